from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("compliance", "0001_initial")]

    operations = [
        migrations.AddField(
            model_name="appliedentry",
            name="content",
            field=models.TextField(default=""),
            preserve_default=False,
        ),
        migrations.AlterModelOptions(
            name="appliedentry", options={"verbose_name_plural": "applied entries"}
        ),
    ]

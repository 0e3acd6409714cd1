from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("memory", "0006_bounded_reads")]

    operations = [
        migrations.AddField(
            model_name="memorylink", name="replaces", field=models.FloatField(default=0)
        )
    ]

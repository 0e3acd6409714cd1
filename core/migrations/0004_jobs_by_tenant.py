from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("core", "0003_webhooks")]

    operations = [
        migrations.RemoveIndex(model_name="job", name="job_unfinished"),
        migrations.AddIndex(
            model_name="job",
            index=models.Index(
                condition=models.Q(("status__in", ["queued", "running"])),
                fields=["queue", "tenant", "run_after"],
                name="job_unfinished_by_tenant",
            ),
        ),
    ]

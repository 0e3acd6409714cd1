from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("core", "0003_webhooks"),
        ("memory", "0005_support_indexes"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddIndex(
            model_name="conversation",
            index=models.Index(
                condition=models.Q(("erasing", True)),
                fields=["subject"],
                name="conversation_erasing",
            ),
        ),
        migrations.AddIndex(
            model_name="memory",
            index=models.Index(
                fields=["subject", "tenant", "project", "type", "affirmed_at"], name="memory_latest"
            ),
        ),
        migrations.AddIndex(
            model_name="memory",
            index=models.Index(
                condition=models.Q(
                    ("status", "active"),
                    models.Q(
                        ("pinned", True), ("type", "constraint"), ("field__gt", ""), _connector="OR"
                    ),
                ),
                fields=["subject", "tenant", "project", "affirmed_at"],
                name="memory_binding",
            ),
        ),
        migrations.AddIndex(
            model_name="memory",
            index=models.Index(
                condition=models.Q(("field__gt", "")),
                fields=["subject", "tenant", "project", "field"],
                name="memory_fields",
            ),
        ),
        migrations.AddIndex(
            model_name="memory",
            index=models.Index(
                condition=models.Q(("case_id__isnull", False)),
                fields=["case_id", "stated_at"],
                name="memory_by_case",
            ),
        ),
        migrations.AddIndex(
            model_name="memory",
            index=models.Index(
                condition=models.Q(("superseded_at__isnull", False)),
                fields=["subject", "superseded_at"],
                name="memory_closed",
            ),
        ),
        migrations.AddIndex(
            model_name="memory",
            index=models.Index(
                condition=models.Q(("status__in", ["active", "superseded"]), _negated=True),
                fields=["subject"],
                name="memory_out_of_use",
            ),
        ),
        migrations.AddIndex(
            model_name="memoryrevision",
            index=models.Index(
                condition=models.Q(("action", "correct")), fields=["subject"], name="corrections"
            ),
        ),
    ]

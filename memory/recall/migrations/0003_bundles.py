import django.contrib.postgres.fields
import django.db.models.deletion
from django.db import migrations, models

import core.policies
from memory.recall.functions import EMPTY_BUNDLE_FUNCTION

# In the database, so that no way of deleting can leave an entry's words or vector in a bundle.
EMPTY_BUNDLES = """
    CREATE TRIGGER entry_leaves_bundle AFTER DELETE OR UPDATE OF project, record, terms
    ON recall_entry FOR EACH ROW WHEN (OLD.bundle_id IS NOT NULL)
    EXECUTE FUNCTION recall_empty_bundle();
"""
# Uncompressed, so that a slice can be read without the rest.
PLAIN_BYTES = """ALTER TABLE recall_bundle
    ALTER pieces SET STORAGE EXTERNAL, ALTER postings SET STORAGE EXTERNAL"""


class Migration(migrations.Migration):
    dependencies = [
        ("core", "0003_webhooks"),
        ("memory", "0006_bounded_reads"),
        ("recall", "0002_entry_language"),
    ]

    operations = [
        migrations.CreateModel(
            name="Bundle",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("project", models.CharField(blank=True, max_length=255)),
                ("of_memories", models.BooleanField()),
                ("space", models.SmallIntegerField(null=True)),
                ("version", models.PositiveIntegerField(default=0)),
                ("size", models.PositiveIntegerField(default=0)),
                (
                    "languages",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.CharField(max_length=8), size=None
                    ),
                ),
                ("pieces", models.BinaryField()),
                ("postings", models.BinaryField()),
                (
                    "buckets",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.IntegerField(), size=None
                    ),
                ),
            ],
        ),
        migrations.RemoveIndex(
            model_name="entry",
            name="entry_by_subject",
        ),
        migrations.AddField(
            model_name="bundle",
            name="subject",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="memory.subject",
            ),
        ),
        migrations.AddField(
            model_name="bundle",
            name="tenant",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="core.tenant",
            ),
        ),
        migrations.AddField(
            model_name="entry",
            name="bundle",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="entries",
                to="recall.bundle",
            ),
        ),
        migrations.AddIndex(
            model_name="entry",
            index=models.Index(
                fields=["subject", "tenant", "project", "bundle"], name="entry_by_owner"
            ),
        ),
        migrations.AddIndex(
            model_name="entry",
            index=models.Index(
                condition=models.Q(("bundle__isnull", False)),
                fields=["bundle"],
                name="entry_by_bundle",
            ),
        ),
        migrations.AddIndex(
            model_name="bundle",
            index=models.Index(fields=["subject", "tenant", "project"], name="bundle_by_subject"),
        ),
        migrations.AddConstraint(
            model_name="bundle",
            constraint=core.policies.RowPolicy(
                name="recall_bundle_scope",
                using="tenant_id = (SELECT nullif(current_setting('kithbase.tenant', true), '')::uuid) AND (subject_id = (SELECT nullif(current_setting('kithbase.subject', true), '')::uuid) OR subject_id IS NULL OR (SELECT current_setting('kithbase.reach', true) = 'subjects'))",
            ),
        ),
        migrations.RunSQL([PLAIN_BYTES], migrations.RunSQL.noop),
        migrations.RunSQL(
            [EMPTY_BUNDLE_FUNCTION, EMPTY_BUNDLES], ["DROP FUNCTION recall_empty_bundle CASCADE"]
        ),
    ]

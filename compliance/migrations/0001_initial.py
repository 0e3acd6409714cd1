import uuid

import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import core.policies


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("core", "0001_initial"),
        ("memory", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="AppliedEntry",
            fields=[
                ("name", models.CharField(max_length=100, primary_key=True, serialize=False)),
                ("content", models.TextField()),
                ("awaits_person", models.BooleanField(db_index=True, default=False)),
            ],
            options={
                "verbose_name_plural": "applied entries",
            },
        ),
        migrations.CreateModel(
            name="LedgerOrigin",
            fields=[
                ("id", models.UUIDField(primary_key=True, serialize=False)),
            ],
        ),
        migrations.CreateModel(
            name="PrivacyRequest",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False),
                ),
                ("subject_id", models.UUIDField(db_index=True, null=True)),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("access", "Access"),
                            ("erasure", "Erasure"),
                            ("rectification", "Rectification"),
                            ("restriction", "Restriction"),
                            ("objection", "Objection"),
                        ],
                        max_length=16,
                    ),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("open", "Open"),
                            ("in_progress", "In Progress"),
                            ("done", "Done"),
                            ("refused", "Refused"),
                        ],
                        default="open",
                        max_length=16,
                    ),
                ),
                ("received_at", models.DateTimeField()),
                ("due_at", models.DateTimeField()),
                ("closed_at", models.DateTimeField(null=True)),
                (
                    "note",
                    models.TextField(blank=True, help_text="Emptied when the person is erased."),
                ),
                (
                    "handler",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "tenant",
                    models.ForeignKey(
                        editable=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="core.tenant",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Export",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False),
                ),
                ("subject_id", models.UUIDField(db_index=True, null=True)),
                ("job_id", models.UUIDField()),
                ("file", models.FileField(max_length=200, upload_to="")),
                ("size", models.BigIntegerField(null=True)),
                ("counts", models.JSONField(default=dict)),
                ("finished_at", models.DateTimeField(null=True)),
                ("expires_at", models.DateTimeField()),
                (
                    "tenant",
                    models.ForeignKey(
                        editable=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="core.tenant",
                    ),
                ),
                (
                    "request",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="exports",
                        to="compliance.privacyrequest",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Erasure",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False),
                ),
                ("subject_id", models.UUIDField(db_index=True, null=True)),
                ("job_id", models.UUIDField()),
                (
                    "extent",
                    models.CharField(
                        choices=[
                            ("subject", "Subject"),
                            ("conversation", "Conversation"),
                            ("message", "Message"),
                        ],
                        max_length=16,
                    ),
                ),
                (
                    "found",
                    models.BooleanField(help_text="Whether anything was held under the given ids."),
                ),
                ("targets", models.JSONField(default=list)),
                ("erased", models.JSONField(default=dict)),
                ("remaining", models.JSONField(null=True)),
                (
                    "reapplied",
                    models.BooleanField(default=False, help_text="Done again after a restore."),
                ),
                ("finished_at", models.DateTimeField(null=True)),
                (
                    "tenant",
                    models.ForeignKey(
                        editable=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="core.tenant",
                    ),
                ),
                (
                    "request",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="erasures",
                        to="compliance.privacyrequest",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="RetentionPolicy",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False),
                ),
                (
                    "messages_days",
                    models.PositiveIntegerField(
                        blank=True,
                        default=None,
                        help_text="From when the message was said.",
                        null=True,
                    ),
                ),
                (
                    "memories_days",
                    models.JSONField(
                        blank=True,
                        default=dict,
                        help_text="By type, from when it was last said or confirmed.",
                    ),
                ),
                (
                    "episodes_days",
                    models.PositiveIntegerField(
                        blank=True,
                        default=None,
                        help_text="From when the conversation ended.",
                        null=True,
                    ),
                ),
                (
                    "traces_days",
                    models.PositiveIntegerField(
                        blank=True, default=30, help_text="From the context call.", null=True
                    ),
                ),
                (
                    "exports_days",
                    models.PositiveIntegerField(default=7, help_text="From the request."),
                ),
                (
                    "retired_versions_days",
                    models.PositiveIntegerField(
                        blank=True,
                        default=None,
                        help_text="From when the document's version was retired.",
                        null=True,
                    ),
                ),
                (
                    "audit_days",
                    models.PositiveIntegerField(
                        blank=True, default=None, help_text="From the entry.", null=True
                    ),
                ),
                (
                    "unsupported_memories",
                    models.CharField(
                        choices=[
                            ("keep", "Keep the memory, without a quote"),
                            ("delete", "Delete the memory with its last message"),
                        ],
                        default="keep",
                        help_text="What happens to a memory when all of its evidence has aged out.",
                        max_length=8,
                    ),
                ),
                (
                    "tenant",
                    models.ForeignKey(
                        editable=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="core.tenant",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "retention policies",
            },
        ),
        migrations.CreateModel(
            name="RetentionRun",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False),
                ),
                ("policy", models.JSONField()),
                ("deleted", models.JSONField(default=dict)),
                (
                    "exempt_subjects",
                    models.PositiveIntegerField(help_text="Under a legal hold, or restricted."),
                ),
                ("finished_at", models.DateTimeField(null=True)),
                (
                    "tenant",
                    models.ForeignKey(
                        editable=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="core.tenant",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="LegalHold",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False),
                ),
                ("reason", models.TextField()),
                ("released_at", models.DateTimeField(null=True)),
                (
                    "placed_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "subject",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="holds",
                        to="memory.subject",
                    ),
                ),
                (
                    "tenant",
                    models.ForeignKey(
                        editable=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="core.tenant",
                    ),
                ),
            ],
            options={
                "abstract": False,
                "constraints": [
                    core.policies.RowPolicy(
                        name="compliance_legalhold_scope",
                        using="tenant_id = (SELECT nullif(current_setting('kithbase.tenant', true), '')::uuid) AND (subject_id = (SELECT nullif(current_setting('kithbase.subject', true), '')::uuid) OR subject_id IS NULL OR (SELECT current_setting('kithbase.reach', true) = 'subjects'))",
                    )
                ],
            },
        ),
        migrations.AddConstraint(
            model_name="privacyrequest",
            constraint=core.policies.RowPolicy(
                name="compliance_privacyrequest_scope",
                using="tenant_id = (SELECT nullif(current_setting('kithbase.tenant', true), '')::uuid) AND (subject_id = (SELECT nullif(current_setting('kithbase.subject', true), '')::uuid) OR subject_id IS NULL OR (SELECT current_setting('kithbase.reach', true) = 'subjects'))",
            ),
        ),
        migrations.AddConstraint(
            model_name="export",
            constraint=core.policies.RowPolicy(
                name="compliance_export_scope",
                using="tenant_id = (SELECT nullif(current_setting('kithbase.tenant', true), '')::uuid) AND (subject_id = (SELECT nullif(current_setting('kithbase.subject', true), '')::uuid) OR subject_id IS NULL OR (SELECT current_setting('kithbase.reach', true) = 'subjects'))",
            ),
        ),
        migrations.AddConstraint(
            model_name="erasure",
            constraint=core.policies.RowPolicy(
                name="compliance_erasure_scope",
                using="tenant_id = (SELECT nullif(current_setting('kithbase.tenant', true), '')::uuid) AND (subject_id = (SELECT nullif(current_setting('kithbase.subject', true), '')::uuid) OR subject_id IS NULL OR (SELECT current_setting('kithbase.reach', true) = 'subjects'))",
            ),
        ),
        migrations.AddConstraint(
            model_name="retentionpolicy",
            constraint=models.UniqueConstraint(fields=("tenant",), name="one_retention_policy"),
        ),
        migrations.AddConstraint(
            model_name="retentionpolicy",
            constraint=core.policies.RowPolicy(
                name="compliance_retentionpolicy_scope",
                using="tenant_id = (SELECT nullif(current_setting('kithbase.tenant', true), '')::uuid)",
            ),
        ),
        migrations.AddConstraint(
            model_name="retentionrun",
            constraint=core.policies.RowPolicy(
                name="compliance_retentionrun_scope",
                using="tenant_id = (SELECT nullif(current_setting('kithbase.tenant', true), '')::uuid)",
            ),
        ),
    ]

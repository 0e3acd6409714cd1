import uuid

import django.core.serializers.json
import django.core.validators
import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import core.policies
import memory.models.policy


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("core", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Conversation",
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
                ("name", models.CharField(help_text="The caller's id.", max_length=255)),
                ("project", models.CharField(blank=True, max_length=255)),
                ("erasing", models.BooleanField(default=False)),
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
        ),
        migrations.CreateModel(
            name="Memory",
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
                ("project", models.CharField(blank=True, max_length=255)),
                (
                    "scope",
                    models.CharField(
                        choices=[
                            ("subject", "Subject"),
                            ("subject_project", "Subject Project"),
                            ("project", "Project"),
                            ("tenant", "Tenant"),
                        ],
                        max_length=16,
                    ),
                ),
                (
                    "type",
                    models.CharField(
                        choices=[
                            ("preference", "Preference"),
                            ("fact", "Fact"),
                            ("constraint", "Constraint"),
                            ("decision", "Decision"),
                            ("lesson", "Lesson"),
                            ("event", "Event"),
                            ("procedure", "Procedure"),
                            ("task", "Task"),
                        ],
                        max_length=16,
                    ),
                ),
                ("text", models.TextField()),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("candidate", "Candidate"),
                            ("active", "Active"),
                            ("superseded", "Superseded"),
                            ("expired", "Expired"),
                            ("rejected", "Rejected"),
                            ("quarantined", "Quarantined"),
                        ],
                        max_length=16,
                    ),
                ),
                (
                    "origin",
                    models.CharField(
                        choices=[
                            ("stated", "Stated"),
                            ("inferred", "Inferred"),
                            ("staff_verified", "Staff Verified"),
                            ("imported", "Imported"),
                        ],
                        max_length=16,
                    ),
                ),
                (
                    "confidence",
                    models.FloatField(
                        help_text="How likely it is to be true; not a ranking score."
                    ),
                ),
                ("sensitivity", models.CharField(blank=True, max_length=16)),
                ("temporary", models.BooleanField(default=False)),
                ("pinned", models.BooleanField(default=False)),
                ("disputed", models.BooleanField(default=False)),
                ("stated_at", models.DateTimeField()),
                ("affirmed_at", models.DateTimeField()),
                ("valid_from", models.DateTimeField()),
                ("valid_to", models.DateTimeField(blank=True, null=True)),
                ("expires_at", models.DateTimeField(blank=True, null=True)),
                ("superseded_at", models.DateTimeField(blank=True, null=True)),
                ("status_reason", models.CharField(blank=True, max_length=200)),
                ("revision", models.PositiveIntegerField(default=1)),
                ("source_id", models.UUIDField(blank=True, null=True)),
                ("claim", models.JSONField(default=dict)),
                ("metadata", models.JSONField(blank=True, default=dict)),
                ("erasing", models.BooleanField(default=False)),
                (
                    "agent",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "superseded_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="replaces",
                        to="memory.memory",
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
                "verbose_name_plural": "memories",
            },
        ),
        migrations.CreateModel(
            name="Subject",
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
                    "name",
                    models.CharField(
                        help_text="The caller's id.", max_length=255, verbose_name="id"
                    ),
                ),
                ("display_name", models.CharField(blank=True, max_length=255)),
                ("email", models.CharField(blank=True, max_length=255)),
                (
                    "opted_out",
                    models.BooleanField(default=False, help_text="Nothing new is stored."),
                ),
                (
                    "restricted",
                    models.BooleanField(
                        default=False,
                        help_text="Everything is kept, but nothing is recalled or processed.",
                    ),
                ),
                ("erasing", models.BooleanField(default=False)),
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
            name="Message",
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
                ("external_id", models.CharField(max_length=255)),
                ("position", models.PositiveIntegerField()),
                ("role", models.CharField(max_length=16)),
                ("name", models.CharField(blank=True, max_length=255)),
                ("content", models.TextField(blank=True)),
                ("project", models.CharField(blank=True, max_length=255)),
                ("occurred_at", models.DateTimeField()),
                ("utc_offset_minutes", models.SmallIntegerField(default=0)),
                ("extract", models.BooleanField(default=True)),
                ("imported", models.BooleanField(default=False)),
                (
                    "stage",
                    models.CharField(
                        choices=[
                            ("captured", "Captured"),
                            ("indexed", "Indexed"),
                            ("extracted", "Extracted"),
                        ],
                        default="captured",
                        max_length=16,
                    ),
                ),
                ("outcomes", models.JSONField(blank=True, default=list)),
                ("redacted", models.BooleanField(default=False)),
                ("erasing", models.BooleanField(default=False)),
                (
                    "agent",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "conversation",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="messages",
                        to="memory.conversation",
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
                (
                    "subject",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="messages",
                        to="memory.subject",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="MemoryRevision",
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
                ("number", models.PositiveIntegerField()),
                ("change_id", models.UUIDField(db_index=True)),
                ("action", models.CharField(max_length=16)),
                ("text", models.TextField()),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("candidate", "Candidate"),
                            ("active", "Active"),
                            ("superseded", "Superseded"),
                            ("expired", "Expired"),
                            ("rejected", "Rejected"),
                            ("quarantined", "Quarantined"),
                        ],
                        max_length=16,
                    ),
                ),
                ("reason", models.CharField(blank=True, max_length=200)),
                (
                    "previous",
                    models.JSONField(
                        default=dict, encoder=django.core.serializers.json.DjangoJSONEncoder
                    ),
                ),
                (
                    "editor",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "memory",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="revisions",
                        to="memory.memory",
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
                (
                    "subject",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="memory.subject",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="MemoryLink",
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
                    "type",
                    models.CharField(
                        choices=[
                            ("supersedes", "Supersedes"),
                            ("contradicts", "Contradicts"),
                            ("supports", "Supports"),
                            ("related", "Related"),
                        ],
                        max_length=16,
                    ),
                ),
                ("reason", models.CharField(blank=True, max_length=200)),
                (
                    "source",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="links_out",
                        to="memory.memory",
                    ),
                ),
                (
                    "target",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="links_in",
                        to="memory.memory",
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
                (
                    "subject",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="memory.subject",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="MemoryConflict",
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
                ("reason", models.CharField(max_length=200)),
                (
                    "resolution",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("earlier", "The earlier is true"),
                            ("later", "The later is true"),
                            ("both", "Both are true"),
                            ("moot", "One of them was closed"),
                        ],
                        max_length=8,
                    ),
                ),
                ("resolved_at", models.DateTimeField(blank=True, null=True)),
                ("change_id", models.UUIDField(blank=True, null=True)),
                (
                    "earlier",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="memory.memory",
                    ),
                ),
                (
                    "later",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="memory.memory",
                    ),
                ),
                (
                    "resolved_by",
                    models.ForeignKey(
                        db_index=False,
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
                (
                    "subject",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="memory.subject",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="memory",
            name="subject",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="memories",
                to="memory.subject",
            ),
        ),
        migrations.CreateModel(
            name="LogEntry",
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
                ("month", models.DateTimeField()),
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
                    "subject",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="memory.subject",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "log entries",
            },
        ),
        migrations.CreateModel(
            name="Evidence",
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
                ("start", models.PositiveIntegerField()),
                ("end", models.PositiveIntegerField()),
                ("answer_id", models.UUIDField(blank=True, null=True)),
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
                    "memory",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="evidence",
                        to="memory.memory",
                    ),
                ),
                (
                    "message",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="evidence",
                        to="memory.message",
                    ),
                ),
                (
                    "subject",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="memory.subject",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "evidence",
            },
        ),
        migrations.CreateModel(
            name="Episode",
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
                ("stale", models.BooleanField(db_default=True)),
                ("started_at", models.DateTimeField(null=True)),
                ("ended_at", models.DateTimeField(null=True)),
                ("message_count", models.PositiveIntegerField(db_default=0)),
                (
                    "outcome",
                    models.CharField(
                        choices=[
                            ("resolved", "Resolved"),
                            ("unresolved", "Unresolved"),
                            ("escalated", "Escalated"),
                            ("answered", "Answered"),
                            ("open", "Open"),
                        ],
                        db_default="open",
                        max_length=16,
                    ),
                ),
                (
                    "mood",
                    models.CharField(
                        choices=[
                            ("positive", "Positive"),
                            ("neutral", "Neutral"),
                            ("frustrated", "Frustrated"),
                        ],
                        db_default="neutral",
                        max_length=16,
                    ),
                ),
                ("request_start", models.PositiveIntegerField(db_default=0)),
                ("request_end", models.PositiveIntegerField(db_default=0)),
                ("answer_start", models.PositiveIntegerField(db_default=0)),
                ("answer_end", models.PositiveIntegerField(db_default=0)),
                ("topic", models.UUIDField(null=True)),
                (
                    "conversation",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="episode",
                        to="memory.conversation",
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
                (
                    "log_entry",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="episodes",
                        to="memory.logentry",
                    ),
                ),
                (
                    "answer_message",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="memory.message",
                    ),
                ),
                (
                    "request_message",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="memory.message",
                    ),
                ),
                (
                    "subject",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="episodes",
                        to="memory.subject",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="EntityMention",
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
                ("name", models.CharField(max_length=255)),
                ("key", models.TextField()),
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
                    "memory",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="mentions",
                        to="memory.memory",
                    ),
                ),
                (
                    "subject",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="memory.subject",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="EntityAlias",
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
                ("entity", models.UUIDField()),
                ("name", models.CharField(max_length=255)),
                ("key", models.TextField()),
                ("given", models.BooleanField()),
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
                    "subject",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="memory.subject",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "entity aliases",
            },
        ),
        migrations.AddField(
            model_name="conversation",
            name="subject",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="conversations",
                to="memory.subject",
            ),
        ),
        migrations.CreateModel(
            name="AgentTask",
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
                ("project", models.CharField(blank=True, max_length=255)),
                ("title", models.TextField()),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("open", "Open"),
                            ("in_progress", "In Progress"),
                            ("blocked", "Blocked"),
                            ("done", "Done"),
                            ("failed", "Failed"),
                            ("cancelled", "Cancelled"),
                            ("expired", "Expired"),
                        ],
                        default="open",
                        max_length=16,
                    ),
                ),
                ("state", models.JSONField(blank=True, default=dict)),
                ("holder", models.CharField(blank=True, max_length=255)),
                ("claim", models.UUIDField(null=True)),
                ("lease_seconds", models.PositiveIntegerField(default=0)),
                ("lease_expires_at", models.DateTimeField(null=True)),
                ("expires_at", models.DateTimeField(blank=True, null=True)),
                ("updated_at", models.DateTimeField()),
                (
                    "holder_user",
                    models.ForeignKey(
                        db_index=False,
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
                (
                    "subject",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="tasks",
                        to="memory.subject",
                    ),
                ),
            ],
            options={
                "verbose_name": "task",
            },
        ),
        migrations.CreateModel(
            name="SubjectMerge",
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
                ("former_id", models.UUIDField(unique=True)),
                (
                    "subject",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="merges",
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
            },
        ),
        migrations.CreateModel(
            name="SubjectName",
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
                ("name", models.CharField(max_length=255)),
                (
                    "subject",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="names",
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
        ),
        migrations.CreateModel(
            name="TaskCheckpoint",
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
                    "status",
                    models.CharField(
                        choices=[
                            ("open", "Open"),
                            ("in_progress", "In Progress"),
                            ("blocked", "Blocked"),
                            ("done", "Done"),
                            ("failed", "Failed"),
                            ("cancelled", "Cancelled"),
                            ("expired", "Expired"),
                        ],
                        max_length=16,
                    ),
                ),
                ("note", models.TextField(blank=True)),
                ("state", models.JSONField(null=True)),
                ("holder", models.CharField(blank=True, max_length=255)),
                (
                    "subject",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="memory.subject",
                    ),
                ),
                (
                    "task",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="checkpoints",
                        to="memory.agenttask",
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
            name="TaskDetail",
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
                    "memory",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="task_details",
                        to="memory.memory",
                    ),
                ),
                (
                    "subject",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="memory.subject",
                    ),
                ),
                (
                    "task",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="details",
                        to="memory.agenttask",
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
        ),
        migrations.CreateModel(
            name="PromotionPolicy",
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
                    "minimum_confidence",
                    models.FloatField(
                        default=0.5,
                        help_text="An extracted statement below this waits as a candidate.",
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(1),
                        ],
                    ),
                ),
                (
                    "conversations_to_promote",
                    models.PositiveSmallIntegerField(
                        default=2,
                        help_text="A candidate becomes active once this many conversations bear it out.",
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(100),
                        ],
                    ),
                ),
                (
                    "candidate_days",
                    models.PositiveIntegerField(
                        default=60,
                        help_text="How long a candidate waits before it expires.",
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(36500),
                        ],
                    ),
                ),
                (
                    "one_off_days",
                    models.PositiveIntegerField(
                        default=7,
                        help_text="How long a one-off wish without a date lasts.",
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(36500),
                        ],
                    ),
                ),
                (
                    "expiry_days",
                    models.JSONField(
                        blank=True,
                        default=memory.models.policy.default_expiry_days,
                        help_text="By type, the days from when it was last said. Other types do not expire.",
                    ),
                ),
                (
                    "half_life_days",
                    models.PositiveIntegerField(
                        blank=True,
                        default=730,
                        help_text="An unconfirmed memory is forgotten after three of these. Empty: no decay.",
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(36500),
                        ],
                    ),
                ),
                (
                    "ignored_types",
                    models.JSONField(
                        blank=True, default=list, help_text="Types that extraction does not keep."
                    ),
                ),
                (
                    "sensitive_claims_wait",
                    models.BooleanField(
                        default=False,
                        help_text="Hold financial, legal, medical, security and access claims for staff, instead of recalling them as unverified.",
                    ),
                ),
                (
                    "protect_verified",
                    models.BooleanField(
                        default=False,
                        help_text="Open a conflict instead of superseding what staff confirmed or pinned.",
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
                "verbose_name_plural": "promotion policies",
                "constraints": [
                    models.UniqueConstraint(fields=("tenant",), name="one_promotion_policy"),
                    core.policies.RowPolicy(
                        name="memory_promotionpolicy_scope",
                        using="tenant_id = (SELECT nullif(current_setting('kithbase.tenant', true), '')::uuid)",
                    ),
                ],
            },
        ),
        migrations.AddConstraint(
            model_name="subject",
            constraint=core.policies.RowPolicy(
                name="memory_subject_scope",
                using="tenant_id = (SELECT nullif(current_setting('kithbase.tenant', true), '')::uuid) AND (id = (SELECT nullif(current_setting('kithbase.subject', true), '')::uuid) OR id IS NULL OR (SELECT current_setting('kithbase.reach', true) = 'subjects'))",
            ),
        ),
        migrations.AddIndex(
            model_name="message",
            index=models.Index(fields=["conversation", "position"], name="message_order"),
        ),
        migrations.AddConstraint(
            model_name="message",
            constraint=models.UniqueConstraint(
                fields=("conversation", "external_id"), name="message_id"
            ),
        ),
        migrations.AddConstraint(
            model_name="message",
            constraint=core.policies.RowPolicy(
                name="memory_message_scope",
                using="tenant_id = (SELECT nullif(current_setting('kithbase.tenant', true), '')::uuid) AND (subject_id = (SELECT nullif(current_setting('kithbase.subject', true), '')::uuid) OR subject_id IS NULL OR (SELECT current_setting('kithbase.reach', true) = 'subjects'))",
            ),
        ),
        migrations.AddConstraint(
            model_name="memoryrevision",
            constraint=models.UniqueConstraint(fields=("memory", "number"), name="revision_number"),
        ),
        migrations.AddConstraint(
            model_name="memoryrevision",
            constraint=core.policies.RowPolicy(
                name="memory_memoryrevision_scope",
                using="tenant_id = (SELECT nullif(current_setting('kithbase.tenant', true), '')::uuid) AND (subject_id = (SELECT nullif(current_setting('kithbase.subject', true), '')::uuid) OR subject_id IS NULL OR (SELECT current_setting('kithbase.reach', true) = 'subjects'))",
            ),
        ),
        migrations.AddConstraint(
            model_name="memorylink",
            constraint=models.UniqueConstraint(fields=("source", "target", "type"), name="link"),
        ),
        migrations.AddConstraint(
            model_name="memorylink",
            constraint=core.policies.RowPolicy(
                name="memory_memorylink_scope",
                using="tenant_id = (SELECT nullif(current_setting('kithbase.tenant', true), '')::uuid) AND (subject_id = (SELECT nullif(current_setting('kithbase.subject', true), '')::uuid) OR subject_id IS NULL OR (SELECT current_setting('kithbase.reach', true) = 'subjects'))",
            ),
        ),
        migrations.AddConstraint(
            model_name="memoryconflict",
            constraint=models.UniqueConstraint(fields=("earlier", "later"), name="conflict_pair"),
        ),
        migrations.AddConstraint(
            model_name="memoryconflict",
            constraint=core.policies.RowPolicy(
                name="memory_memoryconflict_scope",
                using="tenant_id = (SELECT nullif(current_setting('kithbase.tenant', true), '')::uuid) AND (subject_id = (SELECT nullif(current_setting('kithbase.subject', true), '')::uuid) OR subject_id IS NULL OR (SELECT current_setting('kithbase.reach', true) = 'subjects'))",
            ),
        ),
        migrations.AddIndex(
            model_name="memory",
            index=models.Index(fields=["tenant", "status", "-created_at"], name="memory_by_status"),
        ),
        migrations.AddConstraint(
            model_name="memory",
            constraint=core.policies.RowPolicy(
                name="memory_memory_scope",
                using="tenant_id = (SELECT nullif(current_setting('kithbase.tenant', true), '')::uuid) AND (subject_id = (SELECT nullif(current_setting('kithbase.subject', true), '')::uuid) OR subject_id IS NULL OR (SELECT current_setting('kithbase.reach', true) = 'subjects'))",
            ),
        ),
        migrations.AddConstraint(
            model_name="logentry",
            constraint=models.UniqueConstraint(fields=("subject", "month"), name="log_month"),
        ),
        migrations.AddConstraint(
            model_name="logentry",
            constraint=core.policies.RowPolicy(
                name="memory_logentry_scope",
                using="tenant_id = (SELECT nullif(current_setting('kithbase.tenant', true), '')::uuid) AND (subject_id = (SELECT nullif(current_setting('kithbase.subject', true), '')::uuid) OR subject_id IS NULL OR (SELECT current_setting('kithbase.reach', true) = 'subjects'))",
            ),
        ),
        migrations.AddConstraint(
            model_name="evidence",
            constraint=models.UniqueConstraint(
                fields=("memory", "message", "start"), name="evidence_span"
            ),
        ),
        migrations.AddConstraint(
            model_name="evidence",
            constraint=core.policies.RowPolicy(
                name="memory_evidence_scope",
                using="tenant_id = (SELECT nullif(current_setting('kithbase.tenant', true), '')::uuid) AND (subject_id = (SELECT nullif(current_setting('kithbase.subject', true), '')::uuid) OR subject_id IS NULL OR (SELECT current_setting('kithbase.reach', true) = 'subjects'))",
            ),
        ),
        migrations.AddIndex(
            model_name="episode",
            index=models.Index(fields=["subject", "-ended_at"], name="episode_by_time"),
        ),
        migrations.AddIndex(
            model_name="episode",
            index=models.Index(
                condition=models.Q(("log_entry", None)),
                fields=["tenant", "ended_at"],
                name="episode_unlogged",
            ),
        ),
        migrations.AddConstraint(
            model_name="episode",
            constraint=core.policies.RowPolicy(
                name="memory_episode_scope",
                using="tenant_id = (SELECT nullif(current_setting('kithbase.tenant', true), '')::uuid) AND (subject_id = (SELECT nullif(current_setting('kithbase.subject', true), '')::uuid) OR subject_id IS NULL OR (SELECT current_setting('kithbase.reach', true) = 'subjects'))",
            ),
        ),
        migrations.AddIndex(
            model_name="entitymention",
            index=models.Index(fields=["tenant", "key", "subject"], name="mention_by_key"),
        ),
        migrations.AddConstraint(
            model_name="entitymention",
            constraint=models.UniqueConstraint(fields=("memory", "key"), name="mention_once"),
        ),
        migrations.AddConstraint(
            model_name="entitymention",
            constraint=core.policies.RowPolicy(
                name="memory_entitymention_scope",
                using="tenant_id = (SELECT nullif(current_setting('kithbase.tenant', true), '')::uuid) AND (subject_id = (SELECT nullif(current_setting('kithbase.subject', true), '')::uuid) OR subject_id IS NULL OR (SELECT current_setting('kithbase.reach', true) = 'subjects'))",
            ),
        ),
        migrations.AddConstraint(
            model_name="entityalias",
            constraint=models.UniqueConstraint(fields=("subject", "key"), name="alias_once"),
        ),
        migrations.AddConstraint(
            model_name="entityalias",
            constraint=core.policies.RowPolicy(
                name="memory_entityalias_scope",
                using="tenant_id = (SELECT nullif(current_setting('kithbase.tenant', true), '')::uuid) AND (subject_id = (SELECT nullif(current_setting('kithbase.subject', true), '')::uuid) OR subject_id IS NULL OR (SELECT current_setting('kithbase.reach', true) = 'subjects'))",
            ),
        ),
        migrations.AddConstraint(
            model_name="conversation",
            constraint=models.UniqueConstraint(
                condition=models.Q(("erasing", False)),
                fields=("subject", "name"),
                name="conversation_name",
            ),
        ),
        migrations.AddConstraint(
            model_name="conversation",
            constraint=core.policies.RowPolicy(
                name="memory_conversation_scope",
                using="tenant_id = (SELECT nullif(current_setting('kithbase.tenant', true), '')::uuid) AND (subject_id = (SELECT nullif(current_setting('kithbase.subject', true), '')::uuid) OR subject_id IS NULL OR (SELECT current_setting('kithbase.reach', true) = 'subjects'))",
            ),
        ),
        migrations.AddIndex(
            model_name="agenttask",
            index=models.Index(fields=["tenant", "project"], name="task_by_project"),
        ),
        migrations.AddConstraint(
            model_name="agenttask",
            constraint=core.policies.RowPolicy(
                name="memory_agenttask_scope",
                using="tenant_id = (SELECT nullif(current_setting('kithbase.tenant', true), '')::uuid) AND (subject_id = (SELECT nullif(current_setting('kithbase.subject', true), '')::uuid) OR subject_id IS NULL OR (SELECT current_setting('kithbase.reach', true) = 'subjects'))",
            ),
        ),
        migrations.AddConstraint(
            model_name="subjectmerge",
            constraint=core.policies.RowPolicy(
                name="memory_subjectmerge_scope",
                using="tenant_id = (SELECT nullif(current_setting('kithbase.tenant', true), '')::uuid) AND (subject_id = (SELECT nullif(current_setting('kithbase.subject', true), '')::uuid) OR subject_id IS NULL OR (SELECT current_setting('kithbase.reach', true) = 'subjects'))",
            ),
        ),
        migrations.AddConstraint(
            model_name="subjectname",
            constraint=models.UniqueConstraint(fields=("tenant", "name"), name="subject_name"),
        ),
        migrations.AddConstraint(
            model_name="subjectname",
            constraint=core.policies.RowPolicy(
                name="memory_subjectname_scope",
                using="tenant_id = (SELECT nullif(current_setting('kithbase.tenant', true), '')::uuid) AND (subject_id = (SELECT nullif(current_setting('kithbase.subject', true), '')::uuid) OR subject_id IS NULL OR (SELECT current_setting('kithbase.reach', true) = 'subjects'))",
            ),
        ),
        migrations.AddConstraint(
            model_name="taskcheckpoint",
            constraint=core.policies.RowPolicy(
                name="memory_taskcheckpoint_scope",
                using="tenant_id = (SELECT nullif(current_setting('kithbase.tenant', true), '')::uuid) AND (subject_id = (SELECT nullif(current_setting('kithbase.subject', true), '')::uuid) OR subject_id IS NULL OR (SELECT current_setting('kithbase.reach', true) = 'subjects'))",
            ),
        ),
        migrations.AddConstraint(
            model_name="taskdetail",
            constraint=models.UniqueConstraint(fields=("task", "memory"), name="task_detail_once"),
        ),
        migrations.AddConstraint(
            model_name="taskdetail",
            constraint=core.policies.RowPolicy(
                name="memory_taskdetail_scope",
                using="tenant_id = (SELECT nullif(current_setting('kithbase.tenant', true), '')::uuid) AND (subject_id = (SELECT nullif(current_setting('kithbase.subject', true), '')::uuid) OR subject_id IS NULL OR (SELECT current_setting('kithbase.reach', true) = 'subjects'))",
            ),
        ),
    ]

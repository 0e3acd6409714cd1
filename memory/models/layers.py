"""Layers point at their evidence instead of copying it, so they cannot outlive its erasure."""

from django.db import models

from core import limits
from core.models import TenantRow
from core.registry import personal_data
from memory.models.memories import Memory
from memory.models.messages import Conversation, Message
from memory.models.subjects import Subject


@personal_data("The months of the person's dated log.", export="log", retention="episodes")
class LogEntry(TenantRow):
    subject = models.ForeignKey(Subject, models.CASCADE, related_name="+", db_index=False)
    # Midnight UTC on the first day of the month.
    month = models.DateTimeField()

    class Meta:
        verbose_name_plural = "log entries"
        constraints = [models.UniqueConstraint(fields=["subject", "month"], name="log_month")]


@personal_data("A digest of each conversation.", export="episodes", retention="episodes")
class Episode(TenantRow):
    class Outcome(models.TextChoices):
        RESOLVED = "resolved"
        UNRESOLVED = "unresolved"
        ESCALATED = "escalated"
        ANSWERED = "answered"
        OPEN = "open"

    class Mood(models.TextChoices):
        POSITIVE = "positive"
        NEUTRAL = "neutral"
        FRUSTRATED = "frustrated"

    subject = models.ForeignKey(Subject, models.CASCADE, related_name="episodes", db_index=False)
    conversation = models.OneToOneField(Conversation, models.CASCADE, related_name="episode")
    # Its messages changed. Nothing reads the fields below until they are rebuilt.
    stale = models.BooleanField(db_default=True)
    started_at = models.DateTimeField(null=True)
    ended_at = models.DateTimeField(null=True)
    message_count = models.PositiveIntegerField(db_default=0)
    outcome = models.CharField(max_length=16, choices=Outcome, db_default="open")
    mood = models.CharField(max_length=16, choices=Mood, db_default="neutral")
    request_message = models.ForeignKey(Message, models.SET_NULL, null=True, related_name="+")
    request_start = models.PositiveIntegerField(db_default=0)
    request_end = models.PositiveIntegerField(db_default=0)
    answer_message = models.ForeignKey(Message, models.SET_NULL, null=True, related_name="+")
    answer_start = models.PositiveIntegerField(db_default=0)
    answer_end = models.PositiveIntegerField(db_default=0)
    # Episodes about the same matter share a topic. The background pass sets it.
    topic = models.UUIDField(null=True)
    log_entry = models.ForeignKey(LogEntry, models.SET_NULL, null=True, related_name="episodes")

    class Meta:
        indexes = [
            models.Index(fields=["subject", "-ended_at"], name="episode_by_time"),
            models.Index(
                fields=["tenant", "ended_at"],
                condition=models.Q(log_entry=None),
                name="episode_unlogged",
            ),
        ]


@personal_data("The names that memories mention.", export="entities", retention="memories")
class EntityMention(TenantRow):
    """An entity is all the mentions of one key, so its name goes with its last memory."""

    subject = models.ForeignKey(Subject, models.CASCADE, null=True, related_name="+")
    memory = models.ForeignKey(Memory, models.CASCADE, related_name="mentions", db_index=False)
    name = models.CharField(max_length=limits.NAME_CHARACTERS)
    key = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["memory", "key"], name="mention_once")]
        indexes = [models.Index(fields=["tenant", "key", "subject"], name="mention_by_key")]


@personal_data("Other names for the same entity.", export="entity_aliases", retention="memories")
class EntityAlias(TenantRow):
    """Names that share an `entity` mean the same thing to this person."""

    subject = models.ForeignKey(Subject, models.CASCADE, related_name="+", db_index=False)
    entity = models.UUIDField()
    name = models.CharField(max_length=limits.NAME_CHARACTERS)
    key = models.TextField()
    # False for the name that memories already used, which is kept only as long as they are.
    given = models.BooleanField()

    class Meta:
        verbose_name_plural = "entity aliases"
        constraints = [models.UniqueConstraint(fields=["subject", "key"], name="alias_once")]

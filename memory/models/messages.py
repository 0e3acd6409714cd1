from datetime import datetime, timedelta, timezone

from django.conf import settings
from django.db import models

from core import limits
from core.models import TenantRow
from core.registry import personal_data
from memory.models.subjects import Subject


@personal_data("The person's conversations.", export="conversations", retention="messages")
class Conversation(TenantRow):
    subject = models.ForeignKey(Subject, models.CASCADE, related_name="conversations")
    name = models.CharField(max_length=limits.NAME_CHARACTERS, help_text="The caller's id.")
    project = models.CharField(max_length=limits.NAME_CHARACTERS, blank=True)
    # The caller's own, such as a ticket id. Its messages and their memories are found by it.
    metadata = models.JSONField(default=dict, db_default={}, blank=True)
    # Set when an erasure is accepted. From then on nothing reads the row or adds to it.
    erasing = models.BooleanField(default=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["subject", "name"],
                condition=models.Q(erasing=False),
                name="conversation_name",
            )
        ]
        indexes = [
            models.Index(
                fields=["subject"], condition=models.Q(erasing=True), name="conversation_erasing"
            )
        ]

    def __str__(self) -> str:
        return self.name


@personal_data("What was said.", export="messages", retention="messages")
class Message(TenantRow):
    """One turn. It is evidence: never rewritten, only redacted or erased."""

    class Stage(models.TextChoices):
        CAPTURED = "captured"
        INDEXED = "indexed"
        EXTRACTED = "extracted"

    subject = models.ForeignKey(Subject, models.CASCADE, related_name="messages")
    conversation = models.ForeignKey(
        Conversation, models.CASCADE, related_name="messages", db_index=False
    )
    external_id = models.CharField(max_length=limits.NAME_CHARACTERS)
    # The order of arrival within the conversation.
    position = models.PositiveIntegerField()
    role = models.CharField(max_length=16)
    name = models.CharField(max_length=limits.NAME_CHARACTERS, blank=True)
    content = models.TextField(blank=True)
    project = models.CharField(max_length=limits.NAME_CHARACTERS, blank=True)
    occurred_at = models.DateTimeField()
    utc_offset_minutes = models.SmallIntegerField(default=0)
    agent = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+", db_index=False
    )
    extract = models.BooleanField(default=True)
    imported = models.BooleanField(default=False)
    stage = models.CharField(max_length=16, choices=Stage, default=Stage.CAPTURED)
    # What became of each span (`memory.outcomes`): offsets and reasons, never words.
    outcomes = models.JSONField(default=list, blank=True)
    # `memory.reader.types.Signs`, from which its episode is built. Empty until it has been read.
    signs = models.JSONField(default=dict, db_default={}, blank=True)
    # Words were blanked after capture, so a copy that is sent again will differ.
    redacted = models.BooleanField(default=False)
    withheld = models.BooleanField("taken out of use", db_default=False, default=False)
    # Set when the erasure of the message or of its conversation is accepted.
    erasing = models.BooleanField(default=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["conversation", "external_id"], name="message_id")
        ]
        indexes = [models.Index(fields=["conversation", "position"], name="message_order")]

    def __str__(self) -> str:
        return f"{self.role} message {self.external_id}"

    @property
    def is_pending(self) -> bool:
        """Whether a job still has to index or read it."""
        last_stage = self.Stage.EXTRACTED if self.extract else self.Stage.INDEXED
        return not self.erasing and self.stage not in (last_stage, self.Stage.EXTRACTED)

    @property
    def local_time(self) -> datetime:
        return self.occurred_at.astimezone(timezone(timedelta(minutes=self.utc_offset_minutes)))

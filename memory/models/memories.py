from django.conf import settings
from django.db import models
from django.db.models import Q
from django.utils import timezone

from core import limits
from core.models import TenantRow
from core.registry import personal_data
from memory.models.messages import Message
from memory.models.subjects import Subject
from memory.models.validity import MemoryQuerySet

KINDS = {
    "semantic": ("preference", "fact", "constraint", "decision"),
    "episodic": ("event", "task", "problem", "progress", "solution", "action", "promise"),
    "procedural": ("procedure", "lesson"),
}
_SCOPE = ("subject", "tenant", "project")


@personal_data("What is remembered.", export="memories", retention="memories")
class Memory(TenantRow):
    class Type(models.TextChoices):
        PREFERENCE = "preference"
        FACT = "fact"
        CONSTRAINT = "constraint"
        DECISION = "decision"
        LESSON = "lesson"
        EVENT = "event"
        PROCEDURE = "procedure"
        TASK = "task"
        PROBLEM = "problem"
        PROGRESS = "progress"
        SOLUTION = "solution"
        ACTION = "action"
        PROMISE = "promise"

    class Scope(models.TextChoices):
        SUBJECT = "subject"
        SUBJECT_PROJECT = "subject_project"
        PROJECT = "project"
        TENANT = "tenant"

    class Status(models.TextChoices):
        CANDIDATE = "candidate"
        ACTIVE = "active"
        SUPERSEDED = "superseded"
        EXPIRED = "expired"
        REJECTED = "rejected"
        QUARANTINED = "quarantined"

    class Origin(models.TextChoices):
        STATED = "stated"
        INFERRED = "inferred"
        STAFF_VERIFIED = "staff_verified"
        IMPORTED = "imported"
        AGENT = "agent"
        CRM = "crm", "CRM"

    # The statuses that can still expire, and those of memories that are or once were believed.
    OPEN = (Status.ACTIVE, Status.CANDIDATE)
    BELIEVED = (Status.ACTIVE, Status.SUPERSEDED, Status.EXPIRED)

    subject = models.ForeignKey(Subject, models.CASCADE, null=True, related_name="memories")
    project = models.CharField(max_length=limits.NAME_CHARACTERS, blank=True)
    scope = models.CharField(max_length=16, choices=Scope)
    type = models.CharField(max_length=16, choices=Type)
    text = models.TextField()
    # The field that it gives a value for, such as `address`.
    field = models.CharField(
        max_length=limits.FIELD_CHARACTERS, blank=True, db_default="", default=""
    )
    value = models.TextField(blank=True, db_default="", default="")
    # Who said it, if their turn had a name.
    speaker = models.CharField(
        max_length=limits.NAME_CHARACTERS, blank=True, db_default="", default=""
    )
    about_other = models.BooleanField("about someone else", db_default=False, default=False)
    # Shared by the steps of one matter.
    case_id = models.UUIDField(null=True, blank=True)
    # An active memory whose `expires_at` has passed is expired, whether or not a job said so.
    status = models.CharField(max_length=16, choices=Status)
    origin = models.CharField(max_length=16, choices=Origin)
    agent = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+", db_index=False
    )
    confidence = models.FloatField(help_text="How likely it is to be true; not a ranking score.")
    # Recalled as unverified until staff confirm it.
    sensitivity = models.CharField(max_length=16, blank=True)
    temporary = models.BooleanField(default=False)
    pinned = models.BooleanField(default=False)
    # True while a conflict with another memory is open.
    disputed = models.BooleanField(default=False)
    # When it was first said, and last said again or confirmed. Decay counts from the latter.
    stated_at = models.DateTimeField()
    affirmed_at = models.DateTimeField()
    valid_from = models.DateTimeField()
    valid_to = models.DateTimeField(null=True, blank=True)
    expires_at = models.DateTimeField(null=True, blank=True)
    superseded_by = models.ForeignKey("self", models.SET_NULL, null=True, related_name="replaces")
    # When the words that closed it were said; `valid_to` is when it stopped being true.
    superseded_at = models.DateTimeField(null=True, blank=True)
    status_reason = models.CharField(max_length=200, blank=True)
    revision = models.PositiveIntegerField(default=1)
    # The message that the text was made from, which may have aged out. None for a direct write.
    source_id = models.UUIDField(null=True, blank=True)
    claim = models.JSONField(default=dict)
    metadata = models.JSONField(default=dict, blank=True)
    # Set when an accepted erasure reaches the words that the text was made from.
    erasing = models.BooleanField(default=False)

    objects = MemoryQuerySet.as_manager()
    # Not stored: `memory.visibility.words.mark_outdated` sets it.
    repeats_outdated = False

    class Meta:
        verbose_name_plural = "memories"
        indexes = [
            models.Index(fields=["tenant", "status", "-created_at"], name="memory_by_status"),
            models.Index(
                fields=["tenant", "field"],
                condition=Q(status="active", field__in=["name", "email", "phone"]),
                name="memory_contact_fields",
            ),
            models.Index(
                fields=["tenant"],
                condition=Q(status="active", type="problem"),
                name="memory_open_problems",
            ),
            # With these, no write and no context call has to read all of a scope.
            models.Index(fields=[*_SCOPE, "type", "affirmed_at"], name="memory_latest"),
            models.Index(
                fields=[*_SCOPE, "affirmed_at"],
                condition=Q(status="active")
                & (Q(pinned=True) | Q(type="constraint") | Q(field__gt="")),
                name="memory_binding",
            ),
            models.Index(
                fields=[*_SCOPE, "field"], condition=Q(field__gt=""), name="memory_fields"
            ),
            models.Index(
                fields=["case_id", "stated_at"],
                condition=Q(case_id__isnull=False),
                name="memory_by_case",
            ),
            models.Index(
                fields=["subject", "superseded_at"],
                condition=Q(superseded_at__isnull=False),
                name="memory_closed",
            ),
            models.Index(
                fields=["subject"],
                condition=~Q(status__in=["active", "superseded"]),
                name="memory_out_of_use",
            ),
        ]

    def __str__(self) -> str:
        return self.text

    @property
    def kind(self) -> str:
        return next(kind for kind, types in KINDS.items() if self.type in types)

    @property
    def is_vouched_for(self) -> bool:
        return self.pinned or self.origin == Memory.Origin.STAFF_VERIFIED

    @property
    def current_status(self) -> str:
        lapsed = self.status in self.OPEN and self.expires_at and self.expires_at <= timezone.now()
        return self.Status.EXPIRED.value if lapsed else self.status

    @property
    def unverified(self) -> bool:
        return bool(self.sensitivity) and self.origin != self.Origin.STAFF_VERIFIED


@personal_data("The words that each memory rests on.", export="evidence", retention="messages")
class Evidence(TenantRow):
    """It belongs to the speaker, so a shared memory never shows one person's quote to another."""

    subject = models.ForeignKey(Subject, models.CASCADE, related_name="+")
    memory = models.ForeignKey(Memory, models.CASCADE, related_name="evidence", db_index=False)
    message = models.ForeignKey(Message, models.CASCADE, related_name="evidence")
    start = models.PositiveIntegerField()
    end = models.PositiveIntegerField()
    # Set on an assistant's question: the message in which the person answered it.
    answer_id = models.UUIDField(null=True, blank=True)

    class Meta:
        verbose_name_plural = "evidence"
        constraints = [
            models.UniqueConstraint(fields=["memory", "message", "start"], name="evidence_span")
        ]

    @property
    def quote(self) -> str:
        """Read from the message, so that a redaction or an erasure leaves no copy."""
        return self.message.content[self.start : self.end]


@personal_data("Where the words of a memory were repeated.", export="echoes", retention="messages")
class Echo(TenantRow):
    """A sentence that repeats a memory which is out of use. It shares that memory's fate."""

    subject = models.ForeignKey(Subject, models.CASCADE, related_name="+")
    memory = models.ForeignKey(Memory, models.CASCADE, related_name="echoes", db_index=False)
    message = models.ForeignKey(Message, models.CASCADE, related_name="echoes")
    start = models.PositiveIntegerField()
    end = models.PositiveIntegerField()
    # It repeats what the memory said before it was corrected.
    outdated = models.BooleanField(default=False)

    class Meta:
        verbose_name_plural = "echoes"
        constraints = [
            models.UniqueConstraint(fields=["memory", "message", "start"], name="echo_span")
        ]

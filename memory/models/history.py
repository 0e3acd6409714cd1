from django.conf import settings
from django.core.serializers.json import DjangoJSONEncoder
from django.db import models

from core.models import TenantRow
from core.registry import personal_data
from memory.models.memories import Memory
from memory.models.subjects import Subject


@personal_data("How each memory changed.", export="revisions", retention="memories")
class MemoryRevision(TenantRow):
    subject = models.ForeignKey(Subject, models.CASCADE, null=True, related_name="+")
    memory = models.ForeignKey(Memory, models.CASCADE, related_name="revisions", db_index=False)
    number = models.PositiveIntegerField()
    # The revisions that one action made share this, and are undone together.
    change_id = models.UUIDField(db_index=True)
    action = models.CharField(max_length=16)
    editor = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+", db_index=False
    )
    text = models.TextField()
    status = models.CharField(max_length=16, choices=Memory.Status)
    reason = models.CharField(max_length=200, blank=True)
    # The earlier value of each field that changed.
    previous = models.JSONField(default=dict, encoder=DjangoJSONEncoder)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["memory", "number"], name="revision_number")]
        indexes = [
            models.Index(
                fields=["subject"], condition=models.Q(action="correct"), name="corrections"
            )
        ]

    def __str__(self) -> str:
        return f"revision {self.number} ({self.action})"


@personal_data("How memories bear on each other.", export="links", retention="memories")
class MemoryLink(TenantRow):
    """Read as "source supersedes target": the source is the one said later."""

    class Type(models.TextChoices):
        SUPERSEDES = "supersedes"
        CONTRADICTS = "contradicts"
        SUPPORTS = "supports"
        RELATED = "related"

    subject = models.ForeignKey(Subject, models.CASCADE, null=True, related_name="+")
    source = models.ForeignKey(Memory, models.CASCADE, related_name="links_out", db_index=False)
    target = models.ForeignKey(Memory, models.CASCADE, related_name="links_in")
    type = models.CharField(max_length=16, choices=Type)
    reason = models.CharField(max_length=200, blank=True)
    # The judge's chance that the source replaces the target, which was too low to close it.
    replaces = models.FloatField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["source", "target", "type"], name="link")]

    def __str__(self) -> str:
        return f"{self.type} link"


@personal_data("Memories that may contradict.", export="conflicts", retention="memories")
class MemoryConflict(TenantRow):
    class Resolution(models.TextChoices):
        EARLIER = "earlier", "The earlier is true"
        LATER = "later", "The later is true"
        BOTH = "both", "Both are true"
        MOOT = "moot", "One of them was closed"

    subject = models.ForeignKey(Subject, models.CASCADE, null=True, related_name="+")
    earlier = models.ForeignKey(Memory, models.CASCADE, related_name="+", db_index=False)
    later = models.ForeignKey(Memory, models.CASCADE, related_name="+")
    reason = models.CharField(max_length=200)
    # Empty while the conflict is open.
    resolution = models.CharField(max_length=8, choices=Resolution, blank=True)
    resolved_at = models.DateTimeField(null=True, blank=True)
    resolved_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+", db_index=False
    )
    # The change that resolved it: undoing that opens it again.
    change_id = models.UUIDField(null=True, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["earlier", "later"], name="conflict_pair")]

    def __str__(self) -> str:
        return self.reason

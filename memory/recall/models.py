from collections.abc import Sequence
from typing import Any

from django.conf import settings
from django.contrib.postgres.fields import ArrayField
from django.db import models

from core import limits
from core.models import Tenant, TenantRow
from core.registry import Excluded, personal_data
from memory.models import Memory, Message, Subject
from retrieval.models import StoredVector
from retrieval.spaces import Space

_DERIVED = Excluded("A search index, rebuilt from the messages and memories.")


@personal_data("A large search index, in brief.", export=_DERIVED, retention="messages")
class Bundle(models.Model):
    """Up to a few thousand entries, as `memory.recall.bundles.layout` packs them.

    The trigger `entry_leaves_bundle` empties it when one of them is deleted or rewritten.
    """

    tenant = models.ForeignKey(Tenant, models.CASCADE, related_name="+", db_index=False)
    subject = models.ForeignKey(
        Subject, models.CASCADE, null=True, related_name="+", db_index=False
    )
    project = models.CharField(max_length=limits.NAME_CHARACTERS, blank=True)
    of_memories = models.BooleanField()
    # The embedding space of its vectors. None while it is empty.
    space = models.SmallIntegerField(null=True)
    version = models.PositiveIntegerField(default=0)
    size = models.PositiveIntegerField(default=0)
    languages = ArrayField(models.CharField(max_length=8))
    pieces = models.BinaryField()
    postings = models.BinaryField()
    buckets = ArrayField(models.IntegerField())

    class Meta:
        indexes = [models.Index(fields=["subject", "tenant", "project"], name="bundle_by_subject")]


@personal_data("Search terms of messages and memories.", export=_DERIVED, retention="messages")
class Entry(models.Model):
    """One piece of a message or a memory. Whether it may be recalled is read from its source."""

    tenant = models.ForeignKey(Tenant, models.CASCADE, related_name="+", db_index=False)
    subject = models.ForeignKey(
        Subject, models.CASCADE, null=True, related_name="+", db_index=False
    )
    message = models.ForeignKey(Message, models.CASCADE, null=True, related_name="entries")
    memory = models.ForeignKey(Memory, models.CASCADE, null=True, related_name="entries")
    project = models.CharField(max_length=limits.NAME_CHARACTERS, blank=True)
    start = models.PositiveIntegerField()
    end = models.PositiveIntegerField()
    keyword_only = models.BooleanField()
    # Both are packed for numpy, so that a subject's whole index comes back as one row.
    record = models.BinaryField()
    terms = models.BinaryField()
    version = models.PositiveSmallIntegerField()
    # The one that its terms are stemmed for.
    language = models.CharField(max_length=8, db_default="en", default="en")
    bundle = models.ForeignKey(
        Bundle, models.SET_NULL, null=True, related_name="entries", db_index=False
    )

    class Meta:
        verbose_name_plural = "entries"
        indexes = [
            models.Index(fields=["subject", "tenant", "project", "bundle"], name="entry_by_owner"),
            models.Index(
                fields=["bundle"], condition=models.Q(bundle__isnull=False), name="entry_by_bundle"
            ),
        ]

    @property
    def text(self) -> str:
        whole = self.message.content if self.message else self.memory.text if self.memory else ""
        return whole[self.start : self.end]


@personal_data("Vectors of messages and memories.", export=_DERIVED, retention="messages")
class EntryVector(StoredVector):
    owner = models.ForeignKey(Entry, models.CASCADE, related_name="vectors", db_index=False)
    subject = models.ForeignKey(
        Subject, models.CASCADE, null=True, related_name="+", db_index=False
    )

    class Meta:
        constraints = [models.UniqueConstraint(fields=["owner", "space"], name="entry_vector")]
        indexes = [models.Index(fields=["subject", "space"], name="entry_vector_by_subject")]

    @classmethod
    def owners(cls) -> models.QuerySet[Entry]:
        entries = Entry.objects.exclude(subject__restricted=True)
        if not settings.KITHBASE_EMBED_WHOLE_ANSWERS:
            entries = entries.filter(keyword_only=False)
        return entries.prefetch_related("message", "memory")

    @classmethod
    def lacking(cls, space: Space) -> models.Q:
        """Of entries: it is still to get its vector."""
        stored = models.Exists(cls.objects.filter(owner=models.OuterRef("pk"), space=space.id))
        needs_one = {} if settings.KITHBASE_EMBED_WHOLE_ANSWERS else {"keyword_only": False}
        return models.Q(~stored, **needs_one)

    @classmethod
    def texts(cls, owners: Sequence[Entry]) -> list[str]:
        return [entry.text for entry in owners]

    @classmethod
    def columns(cls, owner: Entry) -> dict[str, Any]:
        return {"subject_id": owner.subject_id}


@personal_data(
    "Places in messages that recall leaves out.", export="withheld_spans", retention="messages"
)
class WithheldSpan(TenantRow):
    """What a deleted memory rested on. Without this, the message would bring it back."""

    subject = models.ForeignKey(Subject, models.CASCADE, related_name="+")
    message = models.ForeignKey(Message, models.CASCADE, related_name="withheld_spans")
    start = models.PositiveIntegerField()
    end = models.PositiveIntegerField()

"""Which memories are only a reader's work, and may make way for a new reading."""

from collections.abc import Collection, Iterator
from uuid import UUID

from django.db.models import ManyToOneRel, Q

from core.models import AuditEntry
from memory.models import (
    Echo,
    EntityMention,
    Evidence,
    Memory,
    MemoryConflict,
    MemoryLink,
    MemoryRevision,
    Subject,
)
from memory.pipeline.changeset import Changeset, mark_disputed
from memory.recall.models import Entry

_AUTOMATIC = ("supersede", "promote", "resume", "expire", "reword", "follow")
# Rows that a new reading makes again. Any other row that names a memory is someone's work.
_DERIVED = (
    Echo,
    Entry,
    Evidence,
    Memory,
    MemoryConflict,
    MemoryLink,
    MemoryRevision,
    EntityMention,
)


def replaceable(subject: Subject, readable: Collection[UUID]) -> set[UUID]:
    """`readable` are the messages that will be read. Call it in the subject's transaction."""
    memories = {m.id: m for m in Memory.objects.filter(subject=subject).defer("claim")}
    cited = Evidence.objects.filter(subject=subject, answer_id=None)
    quotes = set(cited.values_list("memory", "message"))
    staying = {memory_id for memory_id, message_id in quotes if message_id not in readable}
    staying |= set(_touched(subject))
    staying |= {
        memory.id
        for memory in memories.values()
        if (memory.id, memory.source_id) not in quotes
        or memory.origin in (Memory.Origin.STAFF_VERIFIED, Memory.Origin.CRM)
        or any((memory.pinned, memory.metadata, memory.erasing))
        # Deleting "I have moved" does not make the old address true again.
        or (memory.status == Memory.Status.SUPERSEDED and not memory.superseded_by_id)
    }
    by_hand = MemoryRevision.objects.filter(subject=subject, action="supersede").exclude(
        editor=None
    )
    staying |= set(filter(None, by_hand.values_list("memory__superseded_by", flat=True)))
    # Nor does what a staying memory replaced come back.
    while more := {m.id for m in memories.values() if m.superseded_by_id in staying} - staying:
        staying |= more
    return set(memories) - staying


def make_way(subject: Subject, memory_ids: Collection[UUID]) -> None:
    """Unlike a deletion, it leaves their words free to be read, and reopens what they closed."""
    changes = Changeset(None)
    for memory in Memory.objects.filter(superseded_by__in=memory_ids).exclude(id__in=memory_ids):
        if memory.status == Memory.Status.SUPERSEDED:
            cleared = dict.fromkeys(("superseded_by_id", "superseded_at", "valid_to"))
            active = {"status": Memory.Status.ACTIVE, "status_reason": ""}
            changes.revise(memory, "reopen", **active, **cleared)
    changes.save()
    Memory.objects.filter(id__in=memory_ids).only("id").delete()
    disputed = Memory.objects.filter(subject=subject, disputed=True)
    mark_disputed(set(disputed.values_list("id", flat=True)))


def _touched(subject: Subject) -> Iterator[UUID]:
    automatic = Q(action="create") | Q(action__in=_AUTOMATIC, editor=None)
    revisions = MemoryRevision.objects.filter(subject=subject).exclude(automatic)
    yield from revisions.values_list("memory", flat=True)
    conflicts = MemoryConflict.objects.filter(subject=subject)
    for pair in conflicts.exclude(resolution__in=("", "moot")).values_list("earlier", "later"):
        yield from pair
    # A direct write of known words joins their memory, and leaves no other sign.
    written = AuditEntry.objects.filter(subject_id=subject.id, action="memory.write")
    yield from map(UUID, written.values_list("target_id", flat=True))
    for relation in Memory._meta.get_fields(include_hidden=True):
        if isinstance(relation, ManyToOneRel) and relation.related_model not in _DERIVED:
            name = relation.field.name
            rows = relation.field.model._default_manager.filter(**{f"{name}__subject": subject})
            yield from rows.values_list(name, flat=True)

"""Keep memories whole when their evidence, or a memory beside them, is removed.

Everything here runs in the caller's transaction, with the subject locked.
"""

from collections.abc import Iterable, Sequence
from uuid import UUID

from django.db.models import Exists, OuterRef, Q, QuerySet

from memory.actions.writing import field_after_rewording, read_statement
from memory.changes import words_removed
from memory.entities.mentions import record_entities
from memory.models import Echo, Evidence, Memory, MemoryConflict, MemoryLink, Message
from memory.out_of_use import ONLY_REPEATS
from memory.pipeline.changeset import Changeset, mark_disputed
from memory.pipeline.events import announce_deletion
from memory.reader import wording
from memory.recall.indexing import index_memory
from memory.recall.models import WithheldSpan


def drop_memories(memory_ids: Sequence[UUID]) -> None:
    """What they had superseded stays closed, and points on to whatever replaced them."""
    memory_ids = [*memory_ids, *_outlast_echoes(memory_ids)]
    doomed = Memory.objects.filter(id__in=memory_ids)
    successors = dict(doomed.values_list("id", "superseded_by_id"))
    changes = Changeset(None)
    for old in Memory.objects.filter(superseded_by__in=memory_ids).exclude(id__in=memory_ids):
        heir, passed = old.superseded_by_id, set()
        while heir in successors and heir not in passed:
            passed.add(heir)
            heir = successors[heir]
        if heir and heir not in successors:
            successor = Memory.objects.get(id=heir)
            changes.touch(old, superseded_by_id=successor.id)
            changes.link(successor, old, MemoryLink.Type.SUPERSEDES, old.status_reason)
    changes.save()
    pairs = MemoryConflict.objects.filter(Q(earlier__in=memory_ids) | Q(later__in=memory_ids))
    opponents = {side for pair in pairs.values_list("earlier_id", "later_id") for side in pair}
    gone = list(doomed.only("tenant_id", "subject_id"))
    announce_deletion(gone)
    doomed.only("id").delete()
    words_removed(memories=gone)
    mark_disputed(opponents - set(memory_ids))


def drop_messages(message_ids: Sequence[UUID]) -> None:
    messages = Message.objects.filter(id__in=message_ids).only("tenant", "subject")
    subjects = {message.subject_id for message in messages}
    worded = Memory.objects.filter(subject__in=subjects, source_id__in=message_ids)
    _withdraw(Evidence.objects.filter(message__in=message_ids), worded.values_list("id", flat=True))
    words_removed(messages=messages)


def drop_wording(memory_ids: Sequence[UUID]) -> None:
    """For memories that were written directly. One that also has evidence is reworded from that."""
    _withdraw(Evidence.objects.none(), memory_ids)


def drop_spans(spans: Sequence[tuple[UUID, int, int]]) -> None:
    """Withdraw whatever other evidence quotes part of these spans."""
    overlapping = Q(pk=None)
    for message_id, start, end in spans:
        overlapping |= Q(message=message_id, start__lt=end, end__gt=start)
    _withdraw(Evidence.objects.filter(overlapping), ())


def _outlast_echoes(memory_ids: Sequence[UUID]) -> list[UUID]:
    """Their echoes must not come back into use. Returns the memories that were only such echoes."""
    echoes = Echo.objects.filter(memory__in=memory_ids)
    places = echoes.values("tenant_id", "subject_id", "message_id", "start", "end").distinct()
    if not WithheldSpan.objects.bulk_create(WithheldSpan(**place) for place in places):
        return []
    repeats = Evidence.objects.filter(
        Exists(
            echoes.filter(
                message=OuterRef("message"), start__lt=OuterRef("end"), end__gt=OuterRef("start")
            )
        ),
        message__in=echoes.values("message"),
        memory__status_reason=ONLY_REPEATS,
    )
    return list(repeats.values_list("memory", flat=True))


def _withdraw(evidence: QuerySet[Evidence], also_worded: Iterable[UUID]) -> None:
    # A question and its answer are one statement: without either, neither is evidence.
    lost = {
        (memory_id, answer_id or message_id)
        for memory_id, message_id, answer_id in evidence.values_list(
            "memory_id", "message_id", "answer_id"
        )
    }
    memories = Memory.objects.in_bulk({*(memory_id for memory_id, _ in lost), *also_worded})
    rows = list(Evidence.objects.filter(memory__in=memories).select_related("message"))
    lost |= {_statement_of(row) for row in rows if row.message.erasing}
    Evidence.objects.filter(id__in=[r.id for r in rows if _statement_of(r) in lost]).delete()
    left: dict[UUID, list[Evidence]] = {}
    for row in sorted(rows, key=lambda row: (row.message.occurred_at, row.message.position)):
        if _statement_of(row) not in lost:
            left.setdefault(row.memory_id, []).append(row)
    supported = {id for id, kept in left.items() if any(not row.answer_id for row in kept)}
    drop_memories([id for id in memories if id not in supported])
    for memory in Memory.objects.filter(id__in=supported):
        _rest_on(memory, left[memory.id])
    words_removed(memories=[memories[id] for id in supported])


def _statement_of(row: Evidence) -> tuple[UUID, UUID]:
    return row.memory_id, row.answer_id or row.message_id


def _rest_on(memory: Memory, evidence: list[Evidence]) -> None:
    own = [row for row in evidence if not row.answer_id]
    first, changes = own[0].message, Changeset(None)
    changes.touch(memory, erasing=False)
    if memory.origin != Memory.Origin.STAFF_VERIFIED:
        changes.touch(memory, affirmed_at=own[-1].message.occurred_at)
    if any(row.message_id == memory.source_id for row in own):
        changes.save()
        return

    statement = read_statement(_words(own[0], evidence), first.local_time)
    if memory.status == Memory.Status.ACTIVE and memory.revisions.filter(action="correct").exists():
        # The remaining words are the ones that had needed correcting.
        reason = "its corrected wording was erased"
        changes.touch(memory, status=Memory.Status.CANDIDATE, status_reason=reason)
    valid_from = statement.valid_from or first.occurred_at
    changes.touch(
        memory,
        text=statement.text,
        claim=statement.claim,
        sensitivity=statement.sensitivity,
        **field_after_rewording(memory, statement),
        origin=memory.origin if memory.origin in ("inferred", "agent") else Memory.Origin.STATED,
        source_id=first.id,
        stated_at=first.occurred_at,
        valid_from=min(valid_from, memory.valid_to or valid_from),
    )
    memory.revisions.all().delete()
    changes.revise(memory, "reword")
    changes.save()
    index_memory(memory, statement.vector)
    record_entities(memory, statement.entities, replace=True)


def _words(own: Evidence, evidence: Sequence[Evidence]) -> str:
    question = next((row.quote for row in evidence if row.answer_id == own.message_id), "")
    return wording.with_question(question, own.quote) if question else own.quote

"""After a merge: what both records knew is kept once, and what staff decided holds for both.

Everything here runs in the subject's transaction, under their lock.
"""

from collections.abc import Collection, Iterator
from datetime import datetime
from typing import Any
from uuid import UUID

from django.db.models import Exists, OuterRef
from django.dispatch import Signal
from django.utils import timezone

from memory.actions.repair import drop_memories
from memory.actions.verdicts import reject
from memory.conflicts.rules import same_value, wording
from memory.models import Evidence, Memory, MemoryLink, Message, Subject
from memory.out_of_use import ASKED_TO_FORGET, DELETED_BEFORE_MERGE, ONLY_REPEATS, is_barred
from memory.pipeline.beliefs import Beliefs
from memory.pipeline.changeset import Changeset
from memory.pipeline.echoes import earlier_wordings
from memory.pipeline.known import held_at, said
from memory.pipeline.remembering import MemoryWriter
from memory.recall.models import WithheldSpan

Status = Memory.Status
# Sent with `duplicate` and `kept`, just before the first is deleted.
memory_folding = Signal()


def hold_deleted_words(one: Subject, other: Subject) -> None:
    """Before the rows move. What was deleted from `one` waits for staff if `other` has it too."""
    deleted = {
        wording(span.message.content[span.start : span.end]): span.created_at
        for span in WithheldSpan.objects.filter(subject=one).select_related("message")
    }
    if not deleted:
        return
    still_known = {wording(text) for text in one.memories.values_list("text", flat=True)}
    quotes = Evidence.objects.filter(subject=other, memory__subject=other, answer_id=None)
    changes, held = Changeset(None), set()
    for evidence in quotes.select_related("memory", "message"):
        memory, deleted_at = evidence.memory, deleted.get(wording(evidence.quote))
        if not deleted_at or memory in held or wording(memory.text) in still_known:
            continue
        if memory.status in Memory.BELIEVED and memory.affirmed_at <= deleted_at:
            waiting = {"status": Status.CANDIDATE, "status_reason": DELETED_BEFORE_MERGE}
            changes.revise(memory, "withhold", **waiting)
            held.add(memory)
    changes.save()


def fold_duplicates(subject: Subject, arrived: Collection[UUID], *, only_decided: bool) -> None:
    """`arrived` are the memories of the record that was merged away."""
    writer = MemoryWriter(subject.tenant_id, subject.id, whole=True)
    pairs_of = _overruled if only_decided else _twins
    pairs = [
        (kept.id, duplicate.id)
        for project in set(subject.memories.values_list("project", flat=True))
        for kept, duplicate in pairs_of(writer.beliefs(project))
        if (kept.id in arrived) != (duplicate.id in arrived)
    ]
    writer.save()
    for pair in pairs:
        if len(found := Memory.objects.in_bulk(pair)) == 2:
            _fold(found[pair[0]], found[pair[1]])


def _overruled(beliefs: Beliefs) -> Iterator[tuple[Memory, Memory]]:
    """Each memory that staff decided about, with those that say it again and were said before."""

    def is_open(memory: Memory) -> bool:
        return not _is_vouched_for(memory) and memory.status != Status.REJECTED

    for memory in beliefs.known.memories:
        if decided_at := _taken_out_at(memory):
            for other in filter(is_open, beliefs.same_as(memory)):
                if other.affirmed_at <= decided_at and not _taken_out_at(other):
                    yield memory, other
        for text, value in earlier_wordings(memory):
            for other in filter(is_open, beliefs.known.memories):
                same_field = value and other.field == memory.field and other.value
                is_same = wording(other.text) == wording(text) or (
                    same_field and same_value(other.value, value)
                )
                if is_same and other.affirmed_at <= memory.affirmed_at:
                    yield memory, other


def _taken_out_at(memory: Memory) -> datetime | None:
    if memory.status == Status.REJECTED:
        # A rejection holds whenever the thing is said.
        return timezone.now() if memory.status_reason != ONLY_REPEATS else None
    if memory.status_reason == ASKED_TO_FORGET:
        return memory.revisions.latest("number").created_at
    return None if memory.superseded_by_id else memory.superseded_at


def _twins(beliefs: Beliefs) -> Iterator[tuple[Memory, Memory]]:
    for memory in beliefs.known.memories:
        for other in beliefs.same_as(memory):
            if said(other) < said(memory) or not held_at(memory, other.stated_at):
                continue
            kept, duplicate = sorted((memory, other), key=_weight, reverse=True)
            waits = duplicate.status == Status.CANDIDATE and not is_barred(duplicate)
            if kept.status == duplicate.status or (kept.status == Status.ACTIVE and waits):
                yield kept, duplicate


def _weight(memory: Memory) -> tuple[bool, bool]:
    return memory.status == Status.ACTIVE, _is_vouched_for(memory)


def _is_vouched_for(memory: Memory) -> bool:
    return memory.pinned or memory.origin in (Memory.Origin.STAFF_VERIFIED, Memory.Origin.CRM)


def _fold(kept: Memory, duplicate: Memory) -> None:
    changes = Changeset(None)
    if kept.status == Status.REJECTED:
        reject(changes, duplicate, kept.status_reason)
    else:
        for old in duplicate.replaces.exclude(id=kept.id):
            changes.touch(old, superseded_by_id=kept.id)
            changes.link(kept, old, MemoryLink.Type.SUPERSEDES, old.status_reason)
    if kept.status == Status.ACTIVE:
        changes.touch(kept, **_combined(kept, duplicate))
    changes.save()
    if duplicate.case_id and kept.case_id:
        steps = Memory.objects.filter(subject=kept.subject_id, case_id=duplicate.case_id)
        steps.update(case_id=kept.case_id)
    _move_evidence(kept, duplicate)
    memory_folding.send(Memory, duplicate=duplicate, kept=kept)
    duplicate.echoes.all().delete()
    drop_memories([duplicate.id])


def _combined(kept: Memory, duplicate: Memory) -> dict[str, Any]:
    values = {
        "affirmed_at": max(kept.affirmed_at, duplicate.affirmed_at),
        "confidence": max(kept.confidence, duplicate.confidence),
        "metadata": duplicate.metadata | kept.metadata,
        "pinned": kept.pinned or duplicate.pinned,
        "case_id": kept.case_id or duplicate.case_id,
    }
    if kept.expires_at and duplicate.status == Status.ACTIVE and not _is_vouched_for(kept):
        values["expires_at"] = duplicate.expires_at and max(kept.expires_at, duplicate.expires_at)
    return values


def _move_evidence(kept: Memory, duplicate: Memory) -> None:
    cited = duplicate.evidence.values("message")
    messages = list(Message.objects.filter(id__in=cited).only("outcomes"))
    for message in messages:
        for outcome in message.outcomes:
            if outcome["memory"] == str(duplicate.id):
                outcome["memory"] = str(kept.id)
        message.outcomes = [
            o for n, o in enumerate(message.outcomes) if o not in message.outcomes[:n]
        ]
    Message.objects.bulk_update(messages, ["outcomes"], 500)
    twice = Evidence.objects.filter(
        memory=kept, message=OuterRef("message"), start=OuterRef("start")
    )
    # Evidence that is older than a correction counts as the words that were corrected.
    is_outdated = earlier_wordings(kept) and wording(duplicate.text) != wording(kept.text)
    backdated = {"created_at": kept.created_at} if is_outdated else {}
    duplicate.evidence.filter(~Exists(twice)).update(memory=kept, **backdated)

"""What a person decides about a memory. Each action is one change, which `undo` takes back."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import Any, NamedTuple
from uuid import UUID, uuid4

from django.utils import timezone

from core import audit
from core.actors import Actor, Capability
from core.errors import Conflict, Invalid, NotFound
from core.isolation import all_subjects_transaction
from memory.actions.editing import check_revision, editing, locked
from memory.actions.rewording import reworded
from memory.actions.verdicts import activate, reject, reviewed, vouch_for
from memory.actions.writing import must_wait_for_staff, read_statement
from memory.changes import evidence_changed
from memory.entities.mentions import record_entities
from memory.models import Memory, MemoryConflict, MemoryLink
from memory.out_of_use import AGAINST_STAFF, ASKED_TO_FORGET, as_last_believed
from memory.pipeline.changeset import Changeset
from memory.pipeline.remembering import MemoryWriter
from memory.reader.types import Candidate
from memory.recall.indexing import index_memory
from memory.secrets import redact_json
from memory.visibility import conflicts_for

Status = Memory.Status
Resolution = MemoryConflict.Resolution
_UNCHANGED: Any = object()
_DONE = {"problem": "solved", "promise": "kept", "task": "done"}


class Reviewed(NamedTuple):
    memory: Memory
    change_id: UUID


def confirm(*, actor: Actor, memory_id: UUID, revision: int | None = None) -> Reviewed:
    """Staff vouch for it: it is active, no longer unverified, and does not decay."""
    allowed = (Status.ACTIVE, Status.CANDIDATE, Status.QUARANTINED, Status.EXPIRED)
    with _reviewing(actor, memory_id, revision, "confirm", allowed) as (memory, writer):
        vouch_for(writer, memory)
    return Reviewed(memory, writer.changes.id)


def release(*, actor: Actor, memory_id: UUID, revision: int | None = None) -> Reviewed:
    """It was quarantined or set aside wrongly. It is used again, though nobody has verified it."""
    allowed = (Status.QUARANTINED, Status.CANDIDATE)
    with _reviewing(actor, memory_id, revision, "release", allowed) as (memory, writer):
        if memory.status == Status.CANDIDATE and memory.status_reason != ASKED_TO_FORGET:
            raise Conflict("This does not apply to a memory that is candidate.")
        if memory.status == Status.CANDIDATE and memory.superseded_at:
            writer.changes.revise(memory, "release", **as_last_believed(memory))
        else:
            activate(writer, memory, "release")
    return Reviewed(memory, writer.changes.id)


def no_longer_true(*, actor: Actor, memory_id: UUID, revision: int | None = None) -> Reviewed:
    """It held until now, and stays in history."""
    with _reviewing(actor, memory_id, revision, "end", (Status.ACTIVE,)) as (memory, writer):
        writer.changes.end(memory, "end", "staff marked it as no longer true")
    return Reviewed(memory, writer.changes.id)


def done(*, actor: Actor, memory_id: UUID, revision: int | None = None) -> Reviewed:
    """A problem is solved, which closes its case, or a promise is kept."""
    with _reviewing(actor, memory_id, revision, "done", (Status.ACTIVE,)) as (memory, writer):
        if memory.type not in _DONE:
            raise Conflict("Only a problem, a promise or a task can be marked as done.")
        writer.changes.end(memory, "done", f"staff marked it as {_DONE[memory.type]}")
    return Reviewed(memory, writer.changes.id)


def never_true(*, actor: Actor, memory_id: UUID, revision: int | None = None) -> Reviewed:
    """It is rejected for good, and whatever it had closed holds again."""
    allowed = tuple(status for status in Status if status != Status.REJECTED)
    with _reviewing(actor, memory_id, revision, "reject", allowed) as (memory, writer):
        reject(writer.changes, memory, "staff marked it as never true")
    return Reviewed(memory, writer.changes.id)


def pin(
    *, actor: Actor, memory_id: UUID, revision: int | None = None, pinned: bool = True
) -> Reviewed:
    """A pinned memory does not decay, and loses its expiry."""
    action = "pin" if pinned else "unpin"
    allowed = (Status.ACTIVE,) if pinned else tuple(Status)
    with _reviewing(actor, memory_id, revision, action, allowed) as (memory, writer):
        expires_at = None if pinned else memory.expires_at
        writer.changes.revise(memory, action, pinned=pinned, expires_at=expires_at)
    return Reviewed(memory, writer.changes.id)


def set_expiry(
    *, actor: Actor, memory_id: UUID, expires_at: datetime | None, revision: int | None = None
) -> Reviewed:
    actor.require(Capability.REVIEW_MEMORY)
    return correct(actor=actor, memory_id=memory_id, revision=revision, expires_at=expires_at)


def correct(
    *,
    actor: Actor,
    memory_id: UUID,
    revision: int | None = None,
    text: str | None = None,
    type: str | None = None,
    expires_at: datetime | None = _UNCHANGED,
    metadata: dict[str, Any] | None = None,
) -> Reviewed:
    """New words are read afresh for a type and an expiry, unless those are given too.

    From staff they are verified. From anyone else they are checked like any statement.
    """
    actor.require(Capability.WRITE_MEMORY)
    is_staff = actor.can(Capability.REVIEW_MEMORY)
    values: dict[str, Any] = {"type": type} if type else {}
    if metadata is not None:
        values["metadata"] = redact_json(metadata)
    if expires_at is not _UNCHANGED:
        values["expires_at"] = expires_at
        values |= {} if expires_at else {"temporary": False}
    if not values and text is None:
        raise Invalid("Give at least one of text, type, expires_at and metadata.")
    statement = None if text is None else read_statement(text, timezone.now())

    with editing(actor, memory_id, revision) as memory:
        if memory.status == Status.REJECTED or (
            memory.status == Status.QUARANTINED and not is_staff
        ):
            raise Conflict(f"A {memory.status} memory cannot be corrected. Write a new one.")
        writer = MemoryWriter(actor.tenant_id, memory.subject_id, actor.user_id)
        if statement and statement.text == memory.text:
            statement = None
        if "expires_at" in values and memory.status == Status.EXPIRED and not memory.valid_to:
            values |= {"status": Status.ACTIVE, "status_reason": ""}
        if statement:
            read = reworded(memory, statement, writer.policy, by_staff=is_staff, type=type or "")
            values = read | values
        if values.get("type") == Memory.Type.PROBLEM and not memory.case_id:
            values["case_id"] = uuid4()
        writer.changes.revise(memory, "correct", **values)
        if memory.status == Status.ACTIVE and must_wait_for_staff(actor, writer, memory):
            waiting = {"status": Status.CANDIDATE, "status_reason": AGAINST_STAFF}
            writer.changes.revise(memory, "withhold", **waiting)
        if statement and memory.status == Status.ACTIVE:
            writer.take_effect(memory)
            writer.changes.touch(memory, affirmed_at=max(memory.affirmed_at, timezone.now()))
        writer.save()
        if statement:
            reindex(memory, statement)
        if is_staff and (statement or type):
            reviewed.send(Memory, actor=actor, memory_ids=[memory.id])
        audit.record(
            actor=actor, action="memory.correct", target=memory, subject_id=memory.subject_id
        )
    return Reviewed(memory, writer.changes.id)


def resolve_conflict(
    *, actor: Actor, conflict_id: UUID, resolution: str, revisions: tuple[int, int] | None = None
) -> Reviewed:
    """`revisions` are those of the earlier and the later memory. Returns the one that holds."""
    actor.require(Capability.REVIEW_MEMORY)
    if resolution not in (Resolution.EARLIER, Resolution.LATER, Resolution.BOTH):
        raise Invalid("Choose earlier, later or both.", field="resolution")
    with all_subjects_transaction(actor.tenant_id):
        found = conflicts_for(actor).filter(id=conflict_id).select_related("earlier", "later")
        conflict = found.first()
    if not conflict:
        raise NotFound("There is no such conflict.")
    with locked(actor.tenant_id, conflict.subject_id):
        conflict = found.filter(resolution="").first()
        if not conflict:
            raise Conflict("This conflict has been settled already.")
        earlier, later, now = conflict.earlier, conflict.later, timezone.now()
        for memory, revision in zip((earlier, later), revisions or (None, None), strict=True):
            check_revision(memory, revision)
        changes = Changeset(actor.user_id)
        kept, other = (earlier, later) if resolution == Resolution.EARLIER else (later, earlier)
        changes.revise(kept, "resolve")
        changes.unlink(later.id, earlier.id, MemoryLink.Type.CONTRADICTS)
        if resolution == Resolution.BOTH:
            changes.revise(other, "resolve")
        elif resolution == Resolution.LATER:
            changes.close(other, kept, said_at=later.stated_at, reason="staff chose the later one")
        else:
            reject(changes, other, "staff chose the earlier one")
        MemoryConflict.objects.filter(id=conflict.id).update(
            resolution=resolution, resolved_at=now, resolved_by=actor.user_id, change_id=changes.id
        )
        changes.save()
        changes.settle([earlier, later])
        reviewed.send(Memory, actor=actor, memory_ids=[earlier.id, later.id])
        audit.record(
            actor=actor,
            action="memory.resolve",
            target=conflict,
            subject_id=conflict.subject_id,
            resolution=resolution,
        )
    return Reviewed(kept, changes.id)


def reindex(memory: Memory, statement: Candidate) -> None:
    """Bring what is derived from a memory's text up to date."""
    index_memory(memory, statement.vector)
    record_entities(memory, statement.entities, replace=True)
    if memory.subject_id:
        evidence_changed(subject_id=memory.subject_id)


@contextmanager
def _reviewing(
    actor: Actor, memory_id: UUID, revision: int | None, action: str, allowed: tuple[str, ...]
) -> Iterator[tuple[Memory, MemoryWriter]]:
    actor.require(Capability.REVIEW_MEMORY)
    with editing(actor, memory_id, revision) as memory:
        if memory.current_status not in allowed:
            raise Conflict(f"This does not apply to a memory that is {memory.current_status}.")
        writer = MemoryWriter(actor.tenant_id, memory.subject_id, actor.user_id)
        yield memory, writer
        writer.save()
        if action not in ("pin", "unpin"):
            reviewed.send(Memory, actor=actor, memory_ids=[memory.id])
        audit.record(
            actor=actor, action=f"memory.{action}", target=memory, subject_id=memory.subject_id
        )

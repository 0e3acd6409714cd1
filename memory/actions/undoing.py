"""Take back a review action. An undo is a new revision: history is never rewritten."""

from typing import Any
from uuid import UUID

from django.db.models import QuerySet

from core import audit
from core.actors import Actor, Capability
from core.errors import Conflict, NotFound
from core.isolation import all_subjects_transaction
from memory.actions.editing import locked
from memory.actions.review import Reviewed, reindex
from memory.actions.writing import read_statement
from memory.models import Evidence, Memory, MemoryConflict, MemoryLink, MemoryRevision, Subject
from memory.pipeline.changeset import Changeset
from memory.pipeline.events import announce_deletion
from memory.pipeline.remembering import reconcile
from memory.visibility import memories_for

UNDOABLE = ("confirm", "release", "end", "done", "reject", "pin", "unpin", "correct", "resolve")


def undo(*, actor: Actor, change_id: UUID) -> Reviewed:
    """Restore every memory that the change touched, unless one of them has changed since."""
    actor.require(Capability.REVIEW_MEMORY)
    made = MemoryRevision.objects.filter(change_id=change_id)
    with all_subjects_transaction(actor.tenant_id):
        decisions = made.filter(action__in=UNDOABLE, memory__in=memories_for(actor))
        main = decisions.order_by("created_at").first()
    if not main:
        raise NotFound("There is no such change, or it cannot be undone.")
    with locked(actor.tenant_id, main.subject_id):
        memories = Memory.objects.filter(erasing=False).in_bulk(
            made.values_list("memory_id", flat=True)
        )
        by_memory: dict[UUID, list[MemoryRevision]] = {}
        for revision in made.order_by("-number"):
            by_memory.setdefault(revision.memory_id, []).append(revision)
        if main.memory_id not in by_memory or any(
            id not in memories or memories[id].revision != revisions[0].number
            for id, revisions in by_memory.items()
        ):
            raise Conflict("The memory has changed since, so this can no longer be undone.")

        changes = Changeset(actor.user_id)
        for id, revisions in by_memory.items():
            if revisions[-1].action == "create":
                _rejoin(memories.pop(id), memories)
            else:
                _restore(memories[id], revisions, changes)
        resolved = MemoryConflict.objects.filter(change_id=change_id)
        reopened = list(resolved.select_related("earlier", "later"))
        resolved.update(resolution="", resolved_at=None, resolved_by=None, change_id=None)
        for conflict in reopened:
            changes.dispute(conflict.earlier, conflict.later, conflict.reason)
        changes.save()
        audit.record(
            actor=actor,
            action="memory.undo",
            target=memories[main.memory_id],
            subject_id=main.subject_id,
            undone=main.action,
        )
        return Reviewed(Memory.objects.get(id=main.memory_id), changes.id)


def _restore(memory: Memory, newest_first: list[MemoryRevision], changes: Changeset) -> None:
    values: dict[str, Any] = {}
    for revision in newest_first:
        for name, value in revision.previous.items():
            values[name] = Memory._meta.get_field(name).to_python(value)  # type: ignore[union-attr]
    if "superseded_by_id" in values:
        if memory.superseded_by_id:
            changes.unlink(memory.superseded_by_id, memory.id, MemoryLink.Type.SUPERSEDES)
        successor = Memory.objects.filter(id=values["superseded_by_id"]).first()
        values["superseded_by_id"] = successor.id if successor else None
        if successor:
            changes.link(successor, memory, MemoryLink.Type.SUPERSEDES, memory.status_reason)
    if "text" not in values:
        changes.revise(memory, "undo", **values)
        return
    statement = read_statement(values["text"], memory.stated_at)
    changes.revise(memory, "undo", **values, claim=statement.claim)
    memory.save(update_fields=["text"])
    reindex(memory, statement)


def _rejoin(copy: Memory, others: dict[UUID, Memory]) -> None:
    """The change had split a memory in two; its evidence goes back to the original."""
    original = next(memory for memory in others.values() if memory.text == copy.text)
    Evidence.objects.filter(memory=copy).update(memory=original)
    announce_deletion([copy])
    copy.delete()


def reopen_orphans(subject: Subject, orphans: QuerySet[Memory]) -> None:
    """Unlike an erasure, an undo says that the words which closed these should never have come."""
    if not (closed := list(orphans.filter(status=Memory.Status.SUPERSEDED))):
        return
    changes = Changeset(None)
    for memory in closed:
        open_again = {"status_reason": "", "superseded_at": None, "valid_to": None}
        changes.revise(memory, "undo", status=Memory.Status.ACTIVE, **open_again)
    changes.save()
    reconcile(subject)

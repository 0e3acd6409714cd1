"""Storing the memories that were read from a Mem0 file."""

from collections import Counter
from collections.abc import Callable
from datetime import datetime
from typing import Any
from uuid import UUID

from core import tombstones
from core.actors import Actor
from core.errors import Conflict, Unavailable
from core.isolation import subject_transaction
from core.jobs.queue import TryAgain, enqueue
from integrations.importers.batches import ERASED, close_batch, open_batch
from integrations.mem0.labels import restore_labels
from integrations.models import ImportBatch, ImportedItem
from memory.actions.writing import write_memory
from memory.models import Memory, Subject
from memory.pipeline.changeset import Changeset
from memory.subjects import lock_subject, writing_about

WRITE = "import.memories"
_REPLACED = "Mem0 had replaced it"


def import_mem0(
    *,
    actor: Actor,
    memories: dict[str, list[dict[str, Any]]],
    on_progress: Callable[[int], object] = lambda count: None,
) -> tuple[ImportBatch, list[str]]:
    batch = open_batch(actor, "mem0", sum(map(len, memories.values())))
    skipped: Counter[str] = Counter()
    refusals = []
    for name, theirs in memories.items():
        erased_at = tombstones.erased_at(actor.tenant_id, name)
        kept = [each for each in theirs if not erased_at or _said_at(each) > erased_at]
        skipped[ERASED] += len(theirs) - len(kept)
        try:
            if kept:
                _queue(batch, name, kept)
        except Conflict as error:
            skipped["refused"] += len(kept)
            refusals.append(f"The memories of {name}: {error}")
        on_progress(len(theirs))
    return close_batch(batch, skipped), refusals


def write_pending(tenant_id: UUID, subject_id: UUID | None, batch_id: UUID) -> dict[str, int]:
    """One transaction a memory, so that a stopped job goes on where it was."""
    waiting = ImportedItem.objects.filter(batch=batch_id, subject=subject_id, pending__isnull=False)
    written = 0
    while subject_id:
        with subject_transaction(tenant_id, subject_id):
            subject = lock_subject(subject_id)
            item = waiting.order_by("pending__stated_at", "id").first()
            if not subject or not item:
                break
            written += _write(subject, item)
    return {"written": written}


def _queue(batch: ImportBatch, name: str, memories: list[dict[str, Any]]) -> None:
    with writing_about(batch.tenant_id, name) as subject:
        place: dict[str, Any] = {"tenant_id": batch.tenant_id, "subject_id": subject.id}
        items = [ImportedItem(**place, batch=batch, pending=each) for each in memories]
        ImportedItem.objects.bulk_create(items, 1_000)
        payload = {"version": 1, "batch": str(batch.id)}
        enqueue(WRITE, **place, payload=payload, bulk=True)


def _write(subject: Subject, item: ImportedItem) -> bool:
    pending: Any = item.pending
    try:
        memory, created = write_memory(
            actor=Actor.system(subject.tenant_id),
            subject=subject.name,
            text=pending["text"],
            origin=Memory.Origin.IMPORTED,
            stated_at=_said_at(pending),
            expires_at=pending["expires_at"] and datetime.fromisoformat(pending["expires_at"]),
            metadata=pending["metadata"],
        )
    except Unavailable as error:
        raise TryAgain(error.detail) from None
    restore_labels(memory, pending["metadata"])
    # Undoing the batch must not delete a memory that was known before it.
    item.memory, item.pending = memory if created else None, None
    item.save()
    _close_replaced(subject, memory, pending)
    return created


def _close_replaced(subject: Subject, memory: Memory, pending: dict[str, Any]) -> None:
    """What Mem0 had replaced is closed here too, whatever our own judge made of the pair."""
    imported = subject.memories.filter(origin=Memory.Origin.IMPORTED, erasing=False)
    standing = imported.filter(status=Memory.Status.ACTIVE, pinned=False)
    changes = Changeset(None)
    if (own_id := pending["metadata"].get("mem0_id")) and memory.status in Memory.BELIEVED:
        replaced = standing.filter(metadata__contains={"mem0_replaced_by": own_id})
        for old in replaced.exclude(id=memory.id):
            changes.close(old, memory, said_at=_said_at(pending), reason=_REPLACED)
    if pending.get("lacks_successor") and standing.filter(id=memory.id).exists():
        successor_id = pending["metadata"]["mem0_replaced_by"]
        successor = imported.filter(metadata__contains={"mem0_id": successor_id}).first()
        if successor and successor != memory:
            said_at = max(successor.stated_at, memory.stated_at)
            changes.close(memory, successor, said_at=said_at, reason=_REPLACED)
        else:
            changes.end(memory, "end", _REPLACED)
    changes.save()


def _said_at(pending: dict[str, Any]) -> datetime:
    return datetime.fromisoformat(pending["stated_at"])

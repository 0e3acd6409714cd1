"""What webhooks are told of changes to memories."""

from collections.abc import Iterable, Sequence
from uuid import UUID

from core.webhooks.events import Event, EventType, emit
from memory.models import Memory, MemoryConflict, MemoryRevision
from memory.out_of_use import HELD

_QUEUES: dict[str, str] = {
    Memory.Status.CANDIDATE: "candidates",
    Memory.Status.QUARANTINED: "quarantined",
}


def announce_changes(revisions: Sequence[MemoryRevision], conflict_ids: Sequence[UUID]) -> None:
    """One event for each memory, however many revisions the change gave it."""
    created = {each.memory_id for each in revisions if each.action == "create"}
    moved = created | {each.memory_id for each in revisions if "status" in each.previous}
    memories = {each.memory_id: each.memory for each in revisions}.values()
    events = []
    for memory in memories:
        events.append(_changed(memory, "created" if memory.id in created else "updated"))
        if memory.id in moved and memory.status in _QUEUES and memory.status_reason not in HELD:
            waiting = {"queue": _QUEUES[memory.status], "memory": str(memory.id)}
            events.append(Event(EventType.REVIEW_NEEDED, waiting, memory.subject_id))
    conflicts = list(MemoryConflict.objects.filter(id__in=conflict_ids, resolution=""))
    for conflict in conflicts:
        waiting = {"queue": "conflicts", "conflict": str(conflict.id)}
        events.append(Event(EventType.REVIEW_NEEDED, waiting, conflict.subject_id))
    if events:
        emit((revisions or conflicts)[0].tenant_id, *events)


def announce_deletion(memories: Iterable[Memory]) -> None:
    if memories := list(memories):
        emit(memories[0].tenant_id, *(_changed(memory, "deleted") for memory in memories))


def _changed(memory: Memory, change: str) -> Event:
    state = {} if change == "deleted" else {"status": memory.status, "revision": memory.revision}
    data = {"memory": memory.id, "change": change, **state}
    return Event(EventType.MEMORY_CHANGED, data, memory.subject_id)

"""Mem0's `update`, `delete` and `delete_all`."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any
from uuid import UUID

from core.actors import Actor, Capability
from core.errors import Invalid, NotFound
from core.isolation import all_subjects_transaction
from core.models import Job
from integrations.mem0 import events
from integrations.mem0.filters import Selection
from integrations.mem0.labels import restore_labels, split_metadata, values_of, with_values
from integrations.mem0.reading import find_memory, personal_memories
from memory.actions.editing import editing
from memory.actions.forgetting import delete_memory
from memory.actions.review import correct
from memory.models import Memory
from memory.subjects import find_subject


def update(*, actor: Actor, memory_id: UUID, options: Mapping[str, Any]) -> Memory:
    actor.require(Capability.WRITE_MEMORY)
    names = {"text": "text", "metadata": "metadata", "expiration_date": "expires_at"}
    if not (changes := {ours: options[name] for name, ours in names.items() if name in options}):
        raise Invalid("Give at least one of text, metadata and expiration_date.")
    with editing(actor, find_memory(actor, memory_id).id, None) as memory:
        if "metadata" in changes:
            changes["metadata"] |= split_metadata(memory.metadata)[1]
        restore_labels(correct(actor=actor, memory_id=memory.id, **changes).memory, memory.metadata)
    return find_memory(actor, memory.id)


def delete(*, actor: Actor, memory_id: UUID, with_replaced: bool) -> int:
    """Returns how many memories that it had replaced went with it."""
    first = find_memory(actor, memory_id).id
    replaced: list[UUID] = []
    with all_subjects_transaction(actor.tenant_id):
        edge = [first] if with_replaced else []
        while edge:
            older = Memory.objects.filter(superseded_by__in=edge).exclude(id__in=[first, *replaced])
            replaced += (edge := list(older.values_list("id", flat=True)))
    delete_memory(actor=actor, memory_id=first)
    for each in replaced:
        with suppress(NotFound):
            delete_memory(actor=actor, memory_id=each)
    return len(replaced)


def delete_all(*, actor: Actor, selection: Selection) -> Job:
    """A memory that was also said in another run, or to another agent, only loses the label."""
    if not actor.can(Capability.HANDLE_PRIVACY):
        actor.require(Capability.WRITE_MEMORY)
    with all_subjects_transaction(actor.tenant_id):
        memories = list(personal_memories(actor).filter(selection.test))
    deleted = 0
    for memory in memories:
        # It may have gone with an earlier copy of itself.
        with suppress(NotFound):
            if (metadata := _said_elsewhere(memory, selection)) is not None:
                with editing(actor, memory.id, None):
                    relabelled = correct(actor=actor, memory_id=memory.id, metadata=metadata)
                    restore_labels(relabelled.memory, metadata)
            else:
                delete_memory(actor=actor, memory_id=memory.id)
                deleted += 1
    # A bound key sees only its own person's jobs.
    person = find_subject(actor.tenant_id, actor.bound_subject) if actor.bound_subject else None
    subject_id = person.id if person else None
    return events.finished(actor, events.DELETE_ALL, subject_id, {"deleted": deleted})


def _said_elsewhere(memory: Memory, selection: Selection) -> dict[str, Any] | None:
    """Its metadata without the selected labels, if that leaves it others."""
    if memory.status not in Memory.BELIEVED:
        return None
    # The narrowest label decides: a run lies within an agent, and an agent within an app.
    for label in ("run_id", "agent_id", "app_id"):
        values = values_of(memory.metadata, label)
        others = [value for value in values if value not in selection.named.get(label, ())]
        if 0 < len(others) < len(values):
            return with_values(memory.metadata, label, others)
    return None

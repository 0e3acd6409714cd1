"""What every change to one stored memory shares: transaction, lock and revision check."""

from collections.abc import Iterator
from contextlib import contextmanager
from uuid import UUID

from core.actors import Actor, Capability
from core.errors import Conflict, Forbidden, NotFound
from core.isolation import subject_transaction
from memory.actions.writing import lock_shared
from memory.models import Memory
from memory.subjects import lock_subject
from memory.visibility import get_memory


@contextmanager
def locked(tenant_id: UUID, subject_id: UUID | None) -> Iterator[None]:
    with subject_transaction(tenant_id, subject_id):
        if not subject_id:
            lock_shared(tenant_id)
        elif not lock_subject(subject_id):
            raise NotFound("There is no such memory.")
        yield


@contextmanager
def editing(actor: Actor, memory_id: UUID, revision: int | None) -> Iterator[Memory]:
    """`revision` is the one that the actor was looking at, if that matters to them."""
    subject_id = get_memory(actor=actor, memory_id=memory_id).subject_id
    with locked(actor.tenant_id, subject_id):
        memory = Memory.objects.filter(id=memory_id, erasing=False).first()
        if not memory:
            raise NotFound("There is no such memory.")
        if not subject_id and actor.bound_subject:
            raise Forbidden("A key bound to one subject cannot change shared memories.")
        if not subject_id and memory.is_vouched_for:
            actor.require(Capability.REVIEW_MEMORY)
        check_revision(memory, revision)
        yield memory


def require_removal(actor: Actor) -> None:
    """Both support staff and privacy officers may take words away."""
    if not actor.can(Capability.HANDLE_PRIVACY):
        actor.require(Capability.REVIEW_MEMORY)


def check_revision(memory: Memory, expected: int | None) -> None:
    if expected is not None and expected != memory.revision:
        raise Conflict(
            f"Someone changed this memory first: it is now at revision {memory.revision}. "
            "Look at it again before you decide.",
            field="revision",
        )

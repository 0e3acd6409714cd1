"""Legal holds, which whoever deletes something of a person's must ask about first."""

from collections.abc import Collection
from uuid import UUID

from django.db.models import QuerySet

from core.actors import Actor, Capability
from core.errors import Conflict
from core.isolation import all_subjects_transaction
from memory.models import LegalHold, Memory, Subject


class UnderLegalHold(Conflict):
    code = "legal_hold"


def active_holds() -> QuerySet[LegalHold]:
    return LegalHold.objects.filter(released_at=None)


def is_held(person: Subject) -> bool:
    return active_holds().filter(subject=person).exists()


def require_not_held(actor: Actor, subject_ids: Collection[UUID | None]) -> None:
    """Call it before deleting something of these people, in a transaction that sees them."""
    if not active_holds().filter(subject__in=subject_ids).exists():
        return
    if actor.can(Capability.HANDLE_PRIVACY):
        raise UnderLegalHold("This cannot be deleted while its person is under a legal hold.")
    # Agents and support staff speak with the person, who is not told of a hold.
    raise Conflict("This cannot be deleted at present. Ask a privacy officer.")


def require_memory_not_held(actor: Actor, memory: Memory) -> None:
    """A shared memory is held with the people whose words it cites."""
    with all_subjects_transaction(actor.tenant_id):
        speakers = memory.evidence.values_list("subject_id", flat=True)
        require_not_held(actor, {memory.subject_id, *speakers})

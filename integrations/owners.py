"""The transactions in which an integration reads and removes what it keeps for a person."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple
from uuid import UUID

from core.actors import Actor, Capability
from core.errors import Conflict
from core.isolation import subject_transaction
from memory.holds import require_not_held
from memory.subjects import find_subject, lock_subject
from memory.visibility import may_see


class Owner(NamedTuple):
    # None for what the whole tenant shares.
    subject_id: UUID | None
    # False for a person who is unknown or restricted: show and change nothing.
    reachable: bool


@contextmanager
def reading(actor: Actor, name: str) -> Iterator[Owner]:
    actor.require(Capability.READ_MEMORY)
    person = find_subject(actor.tenant_id, name) if name else None
    hidden = not (person and may_see(actor, person))
    owner = Owner(person.id if person else None, not (name and hidden))
    with subject_transaction(actor.tenant_id, owner.subject_id):
        yield owner


@contextmanager
def removing(actor: Actor, name: str) -> Iterator[Owner]:
    """Someone who opted out can still have things deleted; a restriction or a hold keeps them."""
    actor.require(Capability.WRITE_MEMORY)
    with reading(actor, name) as owner:
        person = lock_subject(owner.subject_id) if owner.subject_id else None
        if person and person.restricted:
            raise Conflict("Processing of the person's data is restricted.", field="subject")
        require_not_held(actor, [owner.subject_id])
        yield owner

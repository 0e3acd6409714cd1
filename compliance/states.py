"""Opt-out, restriction and legal hold: three states of a person, each apart from the others."""

from dataclasses import dataclass
from uuid import UUID

from django.utils import timezone

from compliance.ledger.recording import record_change
from compliance.models.requests import NOTE_CHARACTERS
from compliance.people import lock_or_create
from compliance.refusals import has_refused
from core import audit
from core.actors import Actor, Capability
from core.attribution import attribute_answer_to
from core.errors import Invalid, NotFound
from core.isolation import all_subjects_transaction
from memory.actions.capture import queue_pending
from memory.holds import is_held
from memory.models import LegalHold, Subject
from memory.subjects import find_subject, lock_subject


@dataclass(frozen=True)
class States:
    opted_out: bool = False
    restricted: bool = False
    held: bool = False


def get_states(*, actor: Actor, subject: str) -> States:
    actor.require(Capability.HANDLE_PRIVACY)
    with all_subjects_transaction(actor.tenant_id):
        if not (person := find_subject(actor.tenant_id, subject)):
            return States(opted_out=has_refused(actor.tenant_id, subject))
        audit.record_reading(actor=actor, action="states.read", subject_ids=[person.id])
        return States(person.opted_out, person.restricted, is_held(person))


def set_states(
    *, actor: Actor, subject: str, opted_out: bool | None = None, restricted: bool | None = None
) -> States:
    """A person may opt out before anything is known of them."""
    actor.require(Capability.HANDLE_PRIVACY)
    asked = {"opted_out": opted_out, "restricted": restricted}
    with all_subjects_transaction(actor.tenant_id):
        person = lock_or_create(actor.tenant_id, subject)
        was_paused = person.opted_out or person.restricted
        for state, value in asked.items():
            if value is not None and value != getattr(person, state):
                setattr(person, state, value)
                person.save(update_fields=[state])
                audit.record(
                    actor=actor,
                    action=f"subject.{state}",
                    target=person,
                    subject_id=person.id,
                    value=value,
                )
                _record(actor, person, state, value)
        if was_paused and not (person.opted_out or person.restricted):
            queue_pending(person)
        return States(person.opted_out, person.restricted, is_held(person))


def place_hold(*, actor: Actor, subject: str, reason: str) -> LegalHold:
    actor.require(Capability.HANDLE_PRIVACY)
    if not 0 < len(reason.strip()) <= NOTE_CHARACTERS:
        raise Invalid(f"Give a reason of 1 to {NOTE_CHARACTERS:,} characters.", field="reason")
    with all_subjects_transaction(actor.tenant_id):
        hold = LegalHold.objects.create(
            tenant_id=actor.tenant_id,
            subject=lock_or_create(actor.tenant_id, subject),
            reason=reason,
            placed_by_id=actor.user_id,
        )
        audit.record(actor=actor, action="hold.place", target=hold, subject_id=hold.subject_id)
        _record(actor, hold.subject, "held", True)
    return hold


def release_hold(*, actor: Actor, hold_id: UUID) -> LegalHold:
    actor.require(Capability.HANDLE_PRIVACY)
    with all_subjects_transaction(actor.tenant_id):
        hold = LegalHold.objects.select_related("subject").filter(id=hold_id).first()
        if not hold:
            raise NotFound("There is no such hold.")
        attribute_answer_to(hold.subject_id)
        if not hold.released_at:
            # Two releases at once must not each count the other's hold as still in force.
            lock_subject(hold.subject_id)
            hold.released_at = timezone.now()
            hold.save(update_fields=["released_at"])
            audit.record(
                actor=actor, action="hold.release", target=hold, subject_id=hold.subject_id
            )
            _record(actor, hold.subject, "held", is_held(hold.subject))
    return hold


def _record(actor: Actor, person: Subject, state: str, value: bool) -> None:
    names = list(person.names.values_list("name", flat=True))
    record_change(actor, state, person.id, names=names, value=value)

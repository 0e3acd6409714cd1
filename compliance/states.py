"""Opt-out, restriction and legal hold: three states of a person, each apart from the others."""

from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone

from compliance.models import LegalHold
from core import audit
from core.actors import Actor, Capability
from core.errors import Conflict, Invalid, NotFound
from core.isolation import all_subjects_scope
from memory.models import Subject
from memory.subjects import ensure_subject, lock_subject


def set_states(
    *, actor: Actor, subject: str, opted_out: bool | None = None, restricted: bool | None = None
) -> Subject:
    """A person may opt out before anything is known of them."""
    actor.require(Capability.HANDLE_PRIVACY)
    asked = {"opted_out": opted_out, "restricted": restricted}
    with all_subjects_scope(actor.tenant_id):
        person = _locked(actor, subject)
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
    return person


def active_holds() -> QuerySet[LegalHold]:
    return LegalHold.objects.filter(released_at=None)


def place_hold(*, actor: Actor, subject: str, reason: str) -> LegalHold:
    actor.require(Capability.HANDLE_PRIVACY)
    if not reason.strip():
        raise Invalid("Give the reason for the hold.", field="reason")
    with all_subjects_scope(actor.tenant_id):
        hold = LegalHold.objects.create(
            tenant_id=actor.tenant_id,
            subject=_locked(actor, subject),
            reason=reason,
            placed_by_id=actor.user_id,
        )
        # Without the subject's id, so that their export does not reveal the hold.
        audit.record(actor=actor, action="hold.place", target=hold)
    return hold


def release_hold(*, actor: Actor, hold_id: UUID) -> LegalHold:
    actor.require(Capability.HANDLE_PRIVACY)
    with all_subjects_scope(actor.tenant_id):
        hold = LegalHold.objects.select_related("subject").filter(id=hold_id).first()
        if not hold:
            raise NotFound("There is no such hold.")
        if not hold.released_at:
            hold.released_at = timezone.now()
            hold.save(update_fields=["released_at"])
            audit.record(actor=actor, action="hold.release", target=hold)
    return hold


def _locked(actor: Actor, name: str) -> Subject:
    if person := lock_subject(ensure_subject(actor.tenant_id, name).id):
        return person
    raise Conflict("This person has just been erased.", field="subject")

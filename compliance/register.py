"""The register of privacy requests, each with a deadline, a handler and a status."""

from datetime import datetime, time, timedelta
from typing import Any
from uuid import UUID

from django.db.models import Exists, OuterRef, QuerySet, Subquery
from django.utils import timezone

from compliance.models import Erasure, PrivacyRequest
from compliance.people import lock_or_create
from core import audit
from core.actors import Actor, Capability
from core.errors import Conflict, Invalid, NotFound
from core.isolation import all_subjects_transaction
from core.models import User
from memory.models import Subject

# Never longer than the calendar month that the GDPR allows.
TIME_TO_ANSWER = timedelta(days=28)
CLOSED = (PrivacyRequest.Status.DONE, PrivacyRequest.Status.REFUSED)
CHANGEABLE = {"status", "due_at", "handler_id", "note"}


def open_request(
    *,
    actor: Actor,
    subject: str,
    kind: str,
    received_at: datetime | None = None,
    due_at: datetime | None = None,
    handler_id: int | None = None,
    note: str = "",
) -> PrivacyRequest:
    actor.require(Capability.HANDLE_PRIVACY)
    received_at = received_at or timezone.now()
    with all_subjects_transaction(actor.tenant_id):
        request = PrivacyRequest(
            tenant_id=actor.tenant_id,
            subject_id=lock_or_create(actor.tenant_id, subject).id,
            kind=kind,
            received_at=received_at,
            due_at=due_at or received_at + TIME_TO_ANSWER,
            handler_id=handler_id,
            note=note,
        )
        _save(actor, request, "privacy_request.open")
        return named_requests().get(id=request.id)


def named_requests() -> QuerySet[PrivacyRequest]:
    """Each has `subject`: the person's name, or None once they are erased."""
    people = Subject.objects.filter(id=OuterRef("subject_id"), erasing=False)
    return PrivacyRequest.objects.annotate(subject=Subquery(people.values("name")))


def open_requests() -> QuerySet[PrivacyRequest]:
    return PrivacyRequest.objects.filter(closed_at=None).order_by("due_at", "id")


def overdue_requests() -> QuerySet[PrivacyRequest]:
    today = datetime.combine(timezone.localdate(), time.min, timezone.get_current_timezone())
    return open_requests().filter(due_at__lt=today)


def get_request(*, actor: Actor, request_id: UUID) -> PrivacyRequest:
    actor.require(Capability.HANDLE_PRIVACY)
    with all_subjects_transaction(actor.tenant_id):
        if request := named_requests().filter(id=request_id).first():
            return request
    raise NotFound("There is no such privacy request.")


def update_request(*, actor: Actor, request_id: UUID, **changes: Any) -> PrivacyRequest:
    """Change any of `status`, `due_at`, `handler_id` and `note`."""
    if unknown := changes.keys() - CHANGEABLE:
        raise Invalid("This cannot be changed.", field=min(unknown))
    with all_subjects_transaction(actor.tenant_id):
        # Waits for an erasure that is emptying the note, which a stale copy would put back.
        PrivacyRequest.objects.select_for_update(no_key=True).filter(id=request_id).first()
        request = get_request(actor=actor, request_id=request_id)
        if changes.get("note") and not request.subject:  # type: ignore[attr-defined]
            raise Conflict("Nothing is held about this person, so no note is kept.", field="note")
        for name, value in changes.items():
            setattr(request, name, value)
        closed = request.status in CLOSED
        request.closed_at = (request.closed_at or timezone.now()) if closed else None
        _save(actor, request, "privacy_request.update")
    return request


def begin(
    *, actor: Actor, subject_id: UUID | None, kind: str, request_id: UUID | None, whole: bool = True
) -> PrivacyRequest:
    """The entry that an export or erasure answers: the oldest unanswered one, or a new one.

    Erasing a part is not taken to answer a request, which may be for everything.
    """
    now = timezone.now()
    theirs = PrivacyRequest.objects.select_for_update(no_key=True)
    theirs = theirs.filter(subject_id__in=[subject_id]).order_by("received_at")
    # The erasure of a part will close the entry that it is working on, so that one is taken.
    taken = Erasure.objects.filter(request=OuterRef("id"), finished_at=None)
    unanswered = theirs.filter(~Exists(taken), kind=kind, closed_at=None)
    request = unanswered.first() if whole else None
    if request_id:
        request = theirs.filter(id=request_id).first()
        if not request:
            raise Invalid("This person has no such privacy request.", field="request")
        if kind == PrivacyRequest.Kind.ACCESS and request.kind != kind:
            raise Invalid("An export answers only a request for access.", field="request")
        # A second copy must not make a request that was answered in time look late.
        if request.status == PrivacyRequest.Status.DONE:
            return request
    request = request or PrivacyRequest(
        tenant_id=actor.tenant_id,
        subject_id=subject_id,
        kind=kind,
        received_at=now,
        due_at=now + TIME_TO_ANSWER,
    )
    request.status, request.closed_at = PrivacyRequest.Status.IN_PROGRESS, None
    request.handler_id = request.handler_id or actor.user_id
    request.save()
    return request


def close(request_id: UUID | None) -> None:
    unanswered = PrivacyRequest.objects.filter(id__in=[request_id], closed_at=None)
    unanswered.update(status=PrivacyRequest.Status.DONE, closed_at=timezone.now())


def _save(actor: Actor, request: PrivacyRequest, action: str) -> None:
    for field, choices in (("kind", PrivacyRequest.Kind), ("status", PrivacyRequest.Status)):
        if getattr(request, field) not in choices.values:
            raise Invalid(f"Choose one of: {', '.join(choices.values)}.", field=field)
    if request.deadline < timezone.localdate(request.received_at):
        raise Invalid("The deadline is before the request was received.", field="due_at")
    colleagues = User.objects.filter(tenant_id=actor.tenant_id)
    if request.handler_id is not None and not colleagues.filter(id=request.handler_id).exists():
        raise Invalid("There is no such account in this tenant.", field="handler")
    request.save()
    audit.record(
        actor=actor,
        action=action,
        target=request,
        subject_id=request.subject_id,
        status=request.status,
    )

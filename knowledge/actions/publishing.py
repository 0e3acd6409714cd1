"""What editors and publishers do with a version once it is saved."""

from datetime import datetime
from uuid import UUID

from django.utils import timezone

from core import audit
from core.actors import Actor
from core.errors import Conflict
from core.isolation import tenant_transaction
from core.models import Job
from core.rows import insert_rows, update_rows
from core.webhooks.events import Event, EventType, emit
from knowledge.access import BULKY, Level, locked_document, numbered, require
from knowledge.actions import grants, lifecycle, succession
from knowledge.actions.submissions import check_length
from knowledge.actions.succession import Expiry
from knowledge.models import Document, Version
from knowledge.models.documents import NOTE_CHARACTERS

Status = Version.Status
_UNAPPROVED = (Status.DRAFT, Status.IN_REVIEW)
_WHAT_IT_SAYS = ("title", "format", "language", "metadata", "source_url", "filename", "digest")


def add_version(
    actor: Actor,
    document: Document,
    version: Version,
    approved: bool,
    publish_at: datetime | None = None,
    *,
    bulk: bool = False,
    small: bool = False,
    cancel_scheduled: bool = False,
) -> None:
    """Number the version, store it and queue its indexing. The caller holds the lock."""
    document.latest_number += 1
    document.updated_at = timezone.now()
    if not document.live_version_id:
        document.title = version.title or version.filename or document.external_id
    if document._state.adding:
        insert_rows([document])
    else:
        update_rows([document], ["latest_number", "updated_at", "title"])
    version.tenant_id, version.document = document.tenant_id, document
    version.number, version.author_id = document.latest_number, actor.user_id
    if approved:
        lifecycle.approve(version, publish_at)
        succession.take_over(actor, version, cancel_scheduled=cancel_scheduled)
    lifecycle.queue_indexing(version, bulk=bulk, small=small)
    insert_rows([version])
    action = "version.publish" if approved else "version.draft"
    audit.record(actor=actor, action=action, target=version, restored_from=version.restored_from)


def send_for_review(*, actor: Actor, document_id: UUID, number: int) -> Version:
    """It takes the place of an earlier version in the queue."""
    with tenant_transaction(actor.tenant_id):
        document, version = _locked(actor, Level.CHANGE, document_id, number)
        _expect(version, "sent for review", Status.DRAFT, Status.IN_REVIEW)
        _require_readable(version)
        succession.refuse_if_overtaken(version)
        if document.versions.filter(status=Status.IN_REVIEW, number__gt=number).exists():
            raise Conflict("A later version is in review. Return that one to draft first.")
        succession.take_over(actor, version)
        grants.let_publishers_in(actor, document)
        version.status = Status.IN_REVIEW
        version.save(update_fields=["status"])
        audit.record(actor=actor, action="version.send_for_review", target=version)
        waiting = {"queue": "documents", "document": document_id, "version": number}
        emit(actor.tenant_id, Event(EventType.REVIEW_NEEDED, waiting))
    return version


def return_to_draft(*, actor: Actor, document_id: UUID, number: int) -> Version:
    """Decline a version in review, or cancel a scheduled one."""
    with tenant_transaction(actor.tenant_id):
        document, version = _locked(actor, Level.CHANGE, document_id, number)
        _expect(version, "returned to draft", Status.DRAFT, Status.IN_REVIEW, Status.SCHEDULED)
        if version.status == Status.SCHEDULED:
            require(actor, Level.PUBLISH, document)
        version.status, version.publish_at = Status.DRAFT, None
        version.save(update_fields=["status", "publish_at"])
        audit.record(actor=actor, action="version.return_to_draft", target=version)
    return version


def publish(
    *,
    actor: Actor,
    document_id: UUID,
    number: int,
    publish_at: datetime | None = None,
    expires_at: datetime | None = None,
    cancel_scheduled: bool = False,
) -> Version:
    """An indexed version that is due is live when this returns; any other is scheduled.

    `cancel_scheduled` returns to draft the older versions whose schedule would replace this one.
    """
    with tenant_transaction(actor.tenant_id):
        document, version = _locked(actor, Level.PUBLISH, document_id, number)
        _expect(version, "published", Status.DRAFT, Status.IN_REVIEW, Status.SCHEDULED)
        _require_readable(version)
        if version.status != Status.SCHEDULED:
            succession.refuse_if_overtaken(version)
        version.expires_at = expires_at or version.expires_at
        lifecycle.approve(version, publish_at)
        version.save(update_fields=["status", "publish_at", "expires_at"])
        succession.take_over(actor, version, cancel_scheduled=cancel_scheduled)
        audit.record(actor=actor, action="version.publish", target=version, at=version.publish_at)
        lifecycle.advance(document)
        return document.versions.defer(*BULKY).get(id=version.id)


def set_expiry(
    *, actor: Actor, document_id: UUID, number: int, expires_at: datetime | None
) -> Version:
    with tenant_transaction(actor.tenant_id):
        document, version = _locked(actor, Level.CHANGE, document_id, number)
        if version.status not in _UNAPPROVED:
            require(actor, Level.PUBLISH, document)
        if version.status == Status.RETIRED or (version.published_at and version.has_expired):
            raise Conflict("This version is retired. Roll back to it instead.")
        lifecycle.check_times(version.publish_at, expires_at)
        if version.status == Status.LIVE:
            # They took their expiry from this version, and would put the old one back.
            drafts = document.versions.filter(status__in=_UNAPPROVED, number__gt=number)
            drafts.filter(expires_at=version.expires_at).update(expires_at=expires_at)
        version.expires_at = expires_at
        version.save(update_fields=["expires_at"])
        if expires_at and version.status == Status.LIVE:
            lifecycle.look_again_at(version, expires_at)
        audit.record(actor=actor, action="version.set_expiry", target=version, at=expires_at)
    return version


def roll_back(
    *,
    actor: Actor,
    document_id: UUID,
    number: int,
    note: str = "",
    expires_at: Expiry = "same",
    cancel_scheduled: bool = False,
) -> Version:
    """Publish a retired version's content again, as a new version.

    It keeps the live version's expiry, or else its own if that is still to come.
    """
    check_length(note, NOTE_CHARACTERS, "note")
    with tenant_transaction(actor.tenant_id):
        document, old = _locked(actor, Level.PUBLISH, document_id, number)
        _expect(old, "rolled back to", Status.RETIRED)
        _require_readable(old)
        if expires_at == "same":
            live = document.versions.defer(*BULKY).filter(status=Status.LIVE).first()
            expiries = (succession.inherited_expiry(each, None) for each in (live, old))
            expires_at = next(filter(None, expiries), None)
        version = Version(
            **{name: getattr(old, name) for name in _WHAT_IT_SAYS},
            content=old.sent_text,
            file=old.file.name,
            note=note,
            restored_from=old.number,
            expires_at=expires_at,
        )
        add_version(actor, document, version, approved=True, cancel_scheduled=cancel_scheduled)
    return version


def discard(*, actor: Actor, document_id: UUID, number: int) -> Version:
    """Retire a version that was never live. Its text stays in the history."""
    with tenant_transaction(actor.tenant_id):
        document, version = _locked(actor, Level.CHANGE, document_id, number)
        _expect(version, "discarded", *_UNAPPROVED, Status.SCHEDULED)
        if version.status == Status.SCHEDULED and version.indexing != Version.Indexing.FAILED:
            require(actor, Level.PUBLISH, document)
        version.status, version.retirement = Status.RETIRED, Version.Retirement.DISCARDED
        version.retired_at, version.publish_at = timezone.now(), None
        version.save(update_fields=["status", "retirement", "retired_at", "publish_at"])
        Job.objects.filter(id__in=[version.job_id], status=Job.Status.FAILED).delete()
        if not document.live_version_id and (earlier := succession.working_version(document)):
            document.title = earlier.title or earlier.filename or document.external_id
            document.save(update_fields=["title"])
        audit.record(actor=actor, action="version.discard", target=version)
    return version


def withdraw(
    *, actor: Actor, document_id: UUID, why: Version.Retirement = Version.Retirement.WITHDRAWN
) -> Document:
    """Take the document out of search at once. Its versions stay, and citations still open."""
    with tenant_transaction(actor.tenant_id):
        document = locked_document(actor, Level.PUBLISH, document_id)
        lifecycle.take_down(document, why)
        audit.record(actor=actor, action="document.withdraw", target=document, why=why)
    return document


def retry_indexing(*, actor: Actor, document_id: UUID, number: int) -> Version:
    with tenant_transaction(actor.tenant_id):
        _, version = _locked(actor, Level.CHANGE, document_id, number)
        if version.indexing != Version.Indexing.FAILED:
            raise Conflict("Only a version whose indexing failed can be tried again.")
        Job.objects.filter(id__in=[version.job_id], status=Job.Status.FAILED).delete()
        lifecycle.queue_indexing(version, bulk=bool(version.file))
        version.indexing, version.error = Version.Indexing.PENDING, ""
        version.save(update_fields=["indexing", "error", "job_id"])
        audit.record(actor=actor, action="version.retry", target=version)
    return version


def _locked(actor: Actor, level: Level, document_id: UUID, number: int) -> tuple[Document, Version]:
    document = locked_document(actor, level, document_id)
    return document, numbered(document.versions.defer(*BULKY), number)


def _require_readable(version: Version) -> None:
    if version.indexing == Version.Indexing.FAILED:
        raise Conflict(f"This version could not be indexed: {version.error}")


def _expect(version: Version, action: str, *statuses: Status) -> None:
    if version.status not in statuses:
        status = version.get_status_display().lower()
        raise Conflict(f"Version {version.number} is {status}, so it cannot be {action}.")

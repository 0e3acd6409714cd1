"""Saving a new version. It is stored at once, and read and indexed by a job."""

from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.utils import timezone

from core import audit
from core.actors import Actor
from core.database import lock_until_commit
from core.errors import Conflict, Forbidden, Invalid
from core.isolation import tenant_transaction
from core.models import Job
from core.rows import select_rows
from core.tenants import storage_path
from knowledge import access
from knowledge.access import BULKY, Level
from knowledge.actions import lifecycle, publishing, succession
from knowledge.actions.collections import collection_named
from knowledge.actions.documents import move
from knowledge.actions.submissions import Submission, check_length
from knowledge.actions.succession import Expiry
from knowledge.models import DEFAULT_COLLECTION, Document, Version
from knowledge.models.documents import EXTERNAL_ID_CHARACTERS, NOTE_CHARACTERS
from knowledge.readers import TEXT_FORMATS

# Indexing more than this takes long enough to hold up the jobs that people are waiting for.
_BULK_SIZE = 200_000
# Up to this size, a job of its own would cost a good part of what embedding the text does.
_SMALL_SIZE = 10_000
_ALL_NOTES_CHARACTERS = 10 * NOTE_CHARACTERS


@dataclass(frozen=True)
class Saved:
    document: Document
    version: Version
    unchanged: bool
    job_id: UUID | None
    warnings: list[str]


def save_document(
    *,
    actor: Actor,
    external_id: str,
    submission: Submission,
    collection: str | None = None,
    note: str = "",
    publish: bool = True,
    publish_at: datetime | None = None,
    expires_at: Expiry = "same",
    cancel_scheduled: bool = False,
    base_version: int | None = None,
    synced_from: str = "",
) -> Saved:
    """Create the document, or add a version if anything changed.

    `base_version` is the latest version that the editor has seen, or 0 for a new document. With
    no `collection`, a known document stays where it is. A page whose front matter calls it a
    draft is saved as one.
    """
    level = Level.PUBLISH if publish else Level.CHANGE
    actor.require(access.CAPABILITIES[level])
    submission.check()
    if not external_id:
        raise Invalid("This field is required.", field="external_id")
    check_length(external_id, EXTERNAL_ID_CHARACTERS, "external_id")
    check_length(note, NOTE_CHARACTERS, "note")
    if publish_at and not publish:
        raise Invalid("A draft has no time of publication.", field="publish_at")
    if cancel_scheduled and not publish:
        raise Invalid("A draft cancels no schedule.", field="cancel_scheduled")
    lifecycle.check_times(publish_at, None if expires_at == "same" else expires_at)
    if publish and submission.front_matter.is_draft:
        publish, publish_at = False, None

    with tenant_transaction(actor.tenant_id):
        document = _document(actor, level, external_id, collection, synced_from)
        if base_version not in (None, document.latest_number):
            raise Conflict(
                f"Someone else has saved version {document.latest_number}. "
                "Look at it, then save again.",
                field="base_version",
            )
        if same := _same_version(document, submission.digest):
            _amend(actor, document, same, note, expires_at)
            return _keep(actor, document, same, publish, publish_at, cancel_scheduled)
        if expires_at == "same":
            earlier = succession.working_version(document) if document.latest_number else None
            expires_at = succession.inherited_expiry(earlier, publish_at)

        version = Version(
            title=submission.title,
            format=submission.chosen_format,
            language=submission.language,
            metadata=submission.metadata,
            source_url=submission.source_url,
            content=submission.content if isinstance(submission.content, str) else "",
            filename=submission.filename,
            digest=submission.digest,
            note=note,
            expires_at=expires_at,
        )
        path = storage_path(actor.tenant_id, "documents", document.id, version.id)
        if isinstance(submission.content, bytes):
            version.file = path
        bulk = bool(synced_from) or len(submission.content) > _BULK_SIZE
        small = version.format in TEXT_FORMATS and len(submission.content) <= _SMALL_SIZE
        publishing.add_version(
            actor,
            document,
            version,
            publish,
            publish_at,
            bulk=bulk,
            small=small,
            cancel_scheduled=cancel_scheduled,
        )
        if isinstance(submission.content, bytes):
            # Last, so that a refusal leaves no file behind.
            default_storage.save(path, ContentFile(submission.content))
        warnings = succession.warnings_about(version) if publish else []
    return Saved(document, version, False, version.job_id, warnings)


def _document(
    actor: Actor, level: Level, external_id: str, collection: str | None, synced_from: str
) -> Document:
    lock_until_commit(f"document {external_id} of {actor.tenant_id}")
    known = select_rows(
        Document,
        "WHERE tenant_id = %s AND external_id = %s FOR NO KEY UPDATE",
        [actor.tenant_id, external_id],
    )
    if not known:
        home = collection_named(actor, collection or DEFAULT_COLLECTION)
        access.require_in(actor, level, home)
        return Document(
            tenant_id=actor.tenant_id, collection=home, external_id=external_id, source=synced_from
        )
    [document] = known
    if synced_from and document.source != synced_from:
        owner = "another source" if document.source else "no source"
        raise Conflict(f"A document of {owner} has this id.", field="external_id")
    if not access.may(actor, level, document):
        raise Forbidden(f"You have no grant to {level} this document.", field="external_id")
    if collection and collection != document.collection.name:
        if level != Level.PUBLISH and document.live_version_id:
            raise Conflict("A draft cannot move a live document.", field="collection")
        move(actor, document, collection)
    return document


def _same_version(document: Document, digest: str) -> Version | None:
    """The latest version if it says the same, or else the live one if nothing will replace it."""
    if not document.latest_number:
        return None
    versions = document.versions.defer(*BULKY)
    for version in versions.filter(digest=digest).order_by("-number"):
        if version.status == Version.Status.RETIRED or version.has_expired:
            continue
        if version.number == document.latest_number:
            return version
        if version.id == document.live_version_id:
            return None if versions.filter(status=Version.Status.SCHEDULED).exists() else version
    return None


def _amend(
    actor: Actor, document: Document, version: Version, note: str, expires_at: Expiry
) -> None:
    """The content is known, but the request may still retry it, or bring a note or an expiry."""
    if version.indexing == Version.Indexing.FAILED:
        publishing.retry_indexing(actor=actor, document_id=document.id, number=version.number)
    if expires_at != "same" and expires_at != version.expires_at:
        publishing.set_expiry(
            actor=actor, document_id=document.id, number=version.number, expires_at=expires_at
        )
    if note and not version.published_at and f"\n{note}\n" not in f"\n{version.note}\n":
        version.note = f"{version.note}\n{note}".strip()[-_ALL_NOTES_CHARACTERS:]
        version.save(update_fields=["note"])
        audit.record(actor=actor, action="version.add_note", target=version)


def _keep(
    actor: Actor,
    document: Document,
    version: Version,
    publish: bool,
    publish_at: datetime | None,
    cancel_scheduled: bool,
) -> Saved:
    """The content is known, but the request may still publish it."""
    is_on_its_way = version.publish_at and version.publish_at <= timezone.now() and not publish_at
    if publish and version.status != Version.Status.LIVE and not is_on_its_way:
        publishing.publish(
            actor=actor,
            document_id=document.id,
            number=version.number,
            publish_at=publish_at,
            cancel_scheduled=cancel_scheduled,
        )
    elif publish and cancel_scheduled:
        succession.take_over(actor, version, cancel_scheduled=True)
    version = document.versions.defer(*BULKY).get(id=version.id)
    job_id = Job.objects.filter(id__in=[version.job_id]).values_list("id", flat=True).first()
    return Saved(document, version, True, job_id, succession.warnings_about(version))

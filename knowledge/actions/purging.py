"""Deleting for good: whole documents, and retired versions that have outlived their retention."""

from datetime import datetime, timedelta
from uuid import UUID

from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Q
from django.dispatch import Signal
from django.utils import timezone

from core import audit
from core.actors import Actor, Capability
from core.database import query
from core.errors import NotFound
from core.isolation import tenant_transaction
from core.jobs.queue import enqueue
from core.models import Job, StoredResponse
from knowledge import access, postings
from knowledge.access import BULKY, Level
from knowledge.actions import lifecycle
from knowledge.models import Document, Version

# Sent with `tenant_id`, `document_id` and `version_ids` inside the deleting transaction, so that
# higher apps can remove their copies of the text.
versions_purged = Signal()
DELETE_FILES = "knowledge.delete_files"


def purge_document(*, actor: Actor, document_id: UUID) -> int:
    """Delete a document with its versions, index entries and files. Returns how many versions."""
    with tenant_transaction(actor.tenant_id):
        if actor.can(Capability.HANDLE_PRIVACY):
            document = _locked(document_id)
        else:
            document = access.locked_document(actor, Level.PUBLISH, document_id)
        if not document:
            raise NotFound("There is no such document.")
        lifecycle.take_down(document, Version.Retirement.WITHDRAWN)
        versions = list(document.versions.defer(*BULKY))
        _delete(document, versions)
        about_it = Q(body__id=str(document.id)) | Q(body__document_id=str(document.id))
        StoredResponse.objects.filter(about_it).delete()
        audit.record(actor=actor, action="document.purge", target=document, versions=len(versions))
        document.delete()
    return len(versions)


def purge_retired_versions(*, actor: Actor, retired_before: datetime) -> int:
    """Their citations stop opening, and `as_of` no longer finds them. Returns how many."""
    actor.require(Capability.HANDLE_PRIVACY)
    old = Version.objects.filter(status=Version.Status.RETIRED, retired_at__lt=retired_before)
    with tenant_transaction(actor.tenant_id):
        document_ids = set(old.values_list("document_id", flat=True))
    purged = 0
    for document_id in document_ids:
        with tenant_transaction(actor.tenant_id):
            if not (document := _locked(document_id)):
                continue
            versions = list(old.filter(document=document).defer(*BULKY))
            _delete(document, versions)
            audit.record(actor=actor, action="version.purge", target=document, count=len(versions))
            if not document.versions.exists():
                document.delete()
            purged += len(versions)
    return purged


def _locked(document_id: UUID) -> Document | None:
    return Document.objects.select_for_update(no_key=True).filter(id=document_id).first()


def _delete(document: Document, versions: list[Version]) -> None:
    ids = [version.id for version in versions]
    versions_purged.send(
        Version, tenant_id=document.tenant_id, document_id=document.id, version_ids=ids
    )
    for version in versions:
        if version.published_at:
            postings.delete(version)
    # The ORM would load every passage first.
    query(
        """WITH gone AS (DELETE FROM knowledge_passage WHERE version_id = ANY(%s) RETURNING id)
           DELETE FROM knowledge_passagevector WHERE owner_id = ANY(ARRAY(SELECT id FROM gone))""",
        [ids],
    )
    query("DELETE FROM knowledge_formerpassage WHERE version_id = ANY(%s)", [ids])
    query("DELETE FROM knowledge_version WHERE id = ANY(%s)", [ids])
    Job.objects.filter(id__in=[v.job_id for v in versions], status=Job.Status.FAILED).delete()
    # A rollback shares the file of the version that it restored.
    still_used = set(document.versions.values_list("file", flat=True))
    if names := sorted({version.file.name for version in versions if version.file} - still_used):
        # Only once the deletion has committed. The job makes up for a crash or a fault just then.
        soon = timezone.now() + timedelta(minutes=1)
        enqueue(
            DELETE_FILES, tenant_id=document.tenant_id, payload={"files": names}, run_after=soon
        )
        transaction.on_commit(lambda: delete_files(names), robust=True)


def delete_files(names: list[str]) -> None:
    for name in names:
        default_storage.delete(name)

"""Requesting, building and downloading exports."""

import tempfile
from datetime import timedelta
from typing import IO
from uuid import UUID, uuid4

from django.core.files import File
from django.db import transaction
from django.utils import timezone

from compliance import register
from compliance.encryption import decrypting, encrypting
from compliance.erasure.sweep import carry_out
from compliance.export.archive import write_archive
from compliance.models import Erasure, Export, PrivacyRequest
from compliance.people import lock_named
from compliance.retention.policy import current_policy
from compliance.tables import BULK_MESSAGES
from core import audit
from core.actors import Actor, Capability
from core.database import query
from core.errors import Conflict, Gone, NotFound
from core.isolation import all_subjects_transaction, subject_transaction
from core.jobs.queue import enqueue
from core.models import Job
from core.tenants import storage_path
from core.webhooks.events import Event, EventType, emit
from memory.layers import refresh_episodes

EXPORT = "compliance.export"
_PURPOSE = "export"
_OVERTAKEN = "The export has expired, or an erasure has removed some of it. Request a new one."


def request_export(*, actor: Actor, subject: str, request_id: UUID | None = None) -> Export:
    """For someone unknown, the archive says that nothing is held."""
    actor.require(Capability.HANDLE_PRIVACY)
    tenant_id, export_id = actor.tenant_id, uuid4()
    with all_subjects_transaction(tenant_id):
        person = lock_named(tenant_id, subject)
        subject_id = person.id if person else None
        job = enqueue(
            EXPORT,
            tenant_id=tenant_id,
            subject_id=subject_id,
            payload={"export": export_id},
            bulk=bool(person and person.messages.count() > BULK_MESSAGES),
        )
        export = Export.objects.create(
            id=export_id,
            tenant_id=tenant_id,
            subject_id=subject_id,
            request=register.begin(
                actor=actor,
                subject_id=subject_id,
                kind=PrivacyRequest.Kind.ACCESS,
                request_id=request_id,
            ),
            job_id=job.id,
            file=storage_path(tenant_id, "exports", export_id),
            expires_at=timezone.now() + timedelta(days=current_policy(tenant_id).exports_days),
        )
        audit.record(actor=actor, action="export.request", target=export, subject_id=subject_id)
    return export


def get_export(*, actor: Actor, export_id: UUID) -> Export:
    actor.require(Capability.HANDLE_PRIVACY)
    with all_subjects_transaction(actor.tenant_id):
        if export := Export.objects.filter(id=export_id).first():
            return export
    raise NotFound("There is no such export. It may have expired, or been erased.")


def open_archive(*, actor: Actor, export_id: UUID) -> IO[bytes]:
    """The zip, decrypted as it is read. It needs no transaction, so a response can stream it."""
    with all_subjects_transaction(actor.tenant_id):
        export = get_export(actor=actor, export_id=export_id)
        if export.status == "expired":
            raise Gone(_OVERTAKEN)
        if export.status == "pending":
            if Job.objects.filter(id=export.job_id, status=Job.Status.FAILED).exists():
                raise Conflict("The export failed. Its job says why, and can be tried again.")
            raise Conflict("The export is not ready yet. Wait for its job.")
        audit.record(
            actor=actor, action="export.download", target=export, subject_id=export.subject_id
        )
        try:
            return decrypting(export.file.storage.open(export.file.name), _PURPOSE)
        except FileNotFoundError:
            raise Gone("The export's file is missing. Request a new one.") from None


def build_export(tenant_id: UUID, export_id: UUID) -> dict[str, int]:
    wanted = Export.objects.filter(id=export_id)
    with all_subjects_transaction(tenant_id):
        export = wanted.first()
        if not export or export.status == "expired":
            raise Gone(_OVERTAKEN)
        if export.finished_at:
            return export.counts
        erasures = Erasure.objects.filter(subject_id__in=[export.subject_id], finished_at=None)
        unfinished = list(erasures.values_list("id", flat=True))
    for erasure_id in unfinished:
        carry_out(tenant_id, erasure_id)
    if export.subject_id:
        with subject_transaction(tenant_id, export.subject_id):
            refresh_episodes(export.subject_id)
    with tempfile.TemporaryFile() as draft:
        with transaction.atomic(durable=True):
            # One snapshot, so that every record's references are in the archive too.
            query("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
            with all_subjects_transaction(tenant_id):
                subject_id = wanted.values_list("subject_id", flat=True).first()
            with subject_transaction(tenant_id, subject_id), encrypting(draft, _PURPOSE) as stream:
                counts = write_archive(stream, subject_id)
        _store(tenant_id, export_id, draft, counts)
    return counts


def _store(tenant_id: UUID, export_id: UUID, draft: IO[bytes], counts: dict[str, int]) -> None:
    with all_subjects_transaction(tenant_id):
        # An erasure either has expired the row by now, or waits and then deletes the file.
        export = Export.objects.select_for_update(no_key=True).filter(id=export_id).first()
        if not export or export.status == "expired":
            raise Gone(_OVERTAKEN)
        export.size, export.counts, export.finished_at = draft.tell(), counts, timezone.now()
        draft.seek(0)
        export.file.storage.delete(export.file.name)
        export.file.storage.save(export.file.name, File(draft))
        export.save(update_fields=["size", "counts", "finished_at"])
        register.close(export.request_id)
        emit(tenant_id, Event(EventType.EXPORT_READY, {"export": export.id}, export.subject_id))

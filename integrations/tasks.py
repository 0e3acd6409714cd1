from datetime import timedelta
from typing import Any
from uuid import UUID

from django.utils import timezone

from core.isolation import all_subjects_transaction, subject_transaction
from core.jobs.queue import job_handler
from core.models import Job
from integrations.importers.mem0 import WRITE, write_pending
from integrations.mem0.adding import finish_add
from integrations.mem0.events import ADD
from integrations.models import StoreItem
from integrations.notes.following import REMEMBER, catch_up, delete_sources
from memory.holds import active_holds
from memory.subjects import lock_subject


@job_handler("store.sweep", every=timedelta(hours=1))
def sweep_store(job: Job) -> dict[str, int]:
    expired = StoreItem.objects.filter(tenant=job.tenant_id, expires_at__lte=timezone.now())
    expired = expired.exclude(subject__restricted=True).exclude(
        subject__in=active_holds().values("subject")
    )
    with all_subjects_transaction(job.tenant_id):
        owners = set(expired.values_list("subject_id", flat=True))
    deleted = 0
    for owner_id in owners:
        with subject_transaction(job.tenant_id, owner_id):
            if not owner_id or lock_subject(owner_id):
                deleted += delete_sources(expired.filter(subject=owner_id))
    return {"deleted": deleted}


@job_handler(REMEMBER)
def remember_notes(job: Job) -> dict[str, int]:
    return catch_up(job.tenant_id, job.subject_id)


@job_handler("notes.catch_up", every=timedelta(days=1), after_upgrade=True)
def remember_all_notes(job: Job) -> dict[str, int]:
    return catch_up(job.tenant_id)


@job_handler(WRITE)
def write_imported_memories(job: Job) -> dict[str, int]:
    return write_pending(job.tenant_id, job.subject_id, UUID(job.payload["batch"]))


@job_handler(ADD)
def add_from_mem0(job: Job) -> dict[str, Any]:
    return finish_add(job)

"""Reading, awaiting and retrying jobs."""

import time
from datetime import timedelta
from functools import partial
from uuid import UUID

from django.apps import apps
from django.conf import settings
from django.db import transaction
from django.db.models import Count, Q, QuerySet
from django.utils import timezone

from core import audit
from core.actors import Actor, Capability
from core.errors import Conflict, NotFound
from core.isolation import all_subjects_transaction
from core.jobs.queue import wake
from core.jobs.runner import run_next
from core.models import Job, QueuePulse

_POLL_SECONDS = 0.02
_WORKER_SILENCE = timedelta(seconds=30)


def visible_jobs(actor: Actor) -> QuerySet[Job]:
    """A job about a person is for those who may read memory; a bound key sees its person's."""
    jobs = Job.objects.filter(tenant_id=actor.tenant_id)
    if actor.bound_subject:
        names = apps.get_model(settings.KITHBASE_SUBJECT_NAME_MODEL).objects
        names = names.filter(name=actor.bound_subject)
        return jobs.filter(subject_id__in=names.values("subject_id"))
    return jobs if actor.can(Capability.READ_MEMORY) else jobs.filter(subject_id=None)


def get_job(*, actor: Actor, job_id: UUID, wait_seconds: float = 0) -> Job:
    deadline = time.monotonic() + wait_seconds
    while True:
        with all_subjects_transaction(actor.tenant_id):
            job = visible_jobs(actor).filter(id=job_id).first()
        if not job:
            raise NotFound("There is no such job.")
        if job.finished_at or time.monotonic() >= deadline:
            return job
        time.sleep(_POLL_SECONDS)


def job_counts(*, actor: Actor) -> dict[str, int]:
    """Pending work includes retries, but not what is scheduled for later."""
    failed = Q(status=Job.Status.FAILED)
    due = Q(attempts__gt=0) | Q(run_after__lte=timezone.now())
    open_states = [Job.Status.QUEUED, Job.Status.RUNNING, Job.Status.FAILED]
    with all_subjects_transaction(actor.tenant_id):
        jobs = visible_jobs(actor) if actor.bound_subject else Job.objects.all()
        return jobs.filter(tenant_id=actor.tenant_id, status__in=open_states).aggregate(
            pending=Count("id", filter=due & ~failed), failed=Count("id", filter=failed)
        )


def retry_job(*, actor: Actor, job_id: UUID) -> Job:
    with all_subjects_transaction(actor.tenant_id):
        job = get_job(actor=actor, job_id=job_id)
        requeued = Job.objects.filter(id=job.id, status=Job.Status.FAILED).update(
            status=Job.Status.QUEUED,
            attempts=0,
            error="",
            finished_at=None,
            run_after=timezone.now(),
        )
        if not requeued:
            raise Conflict("Only a failed job can be tried again.")
        audit.record(actor=actor, action="job.retry", target=job, subject_id=job.subject_id)
        transaction.on_commit(partial(wake, job.queue))
        job.refresh_from_db()
    return job


def finish_jobs(tenant_id: UUID) -> None:
    """Work through a tenant's pending jobs in this process, beside any running workers."""
    while True:
        if not run_next(tenant_id=tenant_id):
            if not job_counts(actor=Actor.system(tenant_id))["pending"]:
                return
            time.sleep(_POLL_SECONDS)


def idle_queues() -> list[str]:
    """The queues on which no worker has been seen lately."""
    recent = QueuePulse.objects.filter(seen_at__gt=timezone.now() - _WORKER_SILENCE)
    alive = set(recent.values_list("queue", flat=True))
    return [queue for queue in Job.Queue.values if queue not in alive]

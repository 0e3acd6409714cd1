"""The state of a source's run, and its one job. Call these inside the tenant's transaction."""

from datetime import datetime, timedelta

from django.utils import timezone

from core.jobs.queue import enqueue
from core.models import Job
from knowledge.models import SyncedSource

SYNC_JOB = "knowledge.sync"

State = SyncedSource.State


def locked(source_id: object) -> SyncedSource | None:
    return SyncedSource.objects.select_for_update(no_key=True).filter(id=str(source_id)).first()


def begin(source: SyncedSource) -> None:
    """Start a new run. One that is still going stops at its next checkpoint."""
    revision = source.cursor.get("revision", "") if source.state == State.DONE else ""
    source.run, source.cursor = source.run + 1, {"last_revision": revision}
    source.state, source.message = State.RUNNING, ""
    source.started_at, source.finished_at = timezone.now(), None
    source.save(update_fields=["run", "cursor", "state", "message", "started_at", "finished_at"])


def end(source: SyncedSource, state: State, message: str, wait: float = 0) -> None:
    """Close the run, unless another has begun, and plan the next at least `wait` seconds off."""
    current = locked(source.id)
    if not current or current.run != source.run:
        return
    for each in (source, current):
        each.state, each.message, each.finished_at = state, message, timezone.now()
    current.cursor = {"revision": source.cursor.get("revision", "")}
    current.save(update_fields=["state", "message", "finished_at", "cursor"])
    plan_next(current, wait)


def plan_next(source: SyncedSource, wait: float = 0) -> None:
    _cancel_waiting(source)
    if source.every_minutes:
        last = source.finished_at or source.started_at
        pause = timedelta(seconds=max(60 * source.every_minutes, min(wait, 86_400)))
        queue(source, run_after=last + pause if last else None)


def queue(source: SyncedSource, run_after: datetime | None = None, **payload: object) -> Job:
    job = enqueue(
        SYNC_JOB,
        tenant_id=source.tenant_id,
        payload={"source": source.id, **payload},
        bulk=True,
        run_after=run_after,
    )
    adopt(source, job)
    return job


def active_job(source: SyncedSource) -> Job | None:
    """The job that is syncing it or about to, and not the one planned for later."""
    job = Job.objects.filter(id__in=[source.job_id], finished_at=None).first()
    return job if job and (job.attempts or job.run_after <= timezone.now()) else None


def adopt(source: SyncedSource, job: Job) -> None:
    cancel(source)
    source.job_id = job.id
    source.save(update_fields=["job_id"])


def cancel(source: SyncedSource) -> None:
    """Failed jobs go too: the source itself says how its last run ended."""
    _cancel_waiting(source)
    failed = Job.objects.filter(kind=SYNC_JOB, status=Job.Status.FAILED)
    failed.filter(payload__source=str(source.id)).delete()


def _cancel_waiting(source: SyncedSource) -> None:
    Job.objects.filter(id__in=[source.job_id], status=Job.Status.QUEUED).delete()

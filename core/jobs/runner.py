"""Claims jobs and runs them. A job whose worker fell silent is claimed again."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from typing import Any
from uuid import UUID

from django.db import Error as DatabaseError
from django.db import connection
from django.db.models import Q
from django.utils import timezone

from core.database import query
from core.errors import KithbaseError, Unavailable
from core.isolation import queue_scope
from core.jobs.queue import KINDS, JobFailed, TryAgain
from core.models import Job

logger = logging.getLogger(__name__)

HEARTBEAT = timedelta(seconds=5)
STALLED_AFTER = timedelta(seconds=30)
RETRY_DELAYS = [timedelta(seconds=seconds) for seconds in (2, 5, 15, 30)]
MAX_ATTEMPTS = len(RETRY_DELAYS) + 1


def run_next(queue: str | None = None, *, tenant_id: UUID | None = None) -> bool:
    """Run the job that has waited longest. False if none is due."""
    job = _claim(queue, tenant_id)
    if job:
        with _heartbeat(job):
            _run(job)
    return job is not None


def report_alive(queue: str) -> None:
    query(
        """INSERT INTO core_queuepulse (queue, seen_at) VALUES (%s, now())
           ON CONFLICT (queue) DO UPDATE SET seen_at = excluded.seen_at""",
        [queue],
    )


def _claim(queue: str | None, tenant_id: UUID | None) -> Job | None:
    now = timezone.now()
    due = Job.objects.filter(
        Q(status=Job.Status.QUEUED)
        | Q(status=Job.Status.RUNNING, heartbeat_at__lt=now - STALLED_AFTER),
        run_after__lte=now,
        queue__in=[queue] if queue else Job.Queue.values,
        **({"tenant_id": tenant_id} if tenant_id else {}),
    )
    with queue_scope():
        job = due.select_for_update(skip_locked=True, no_key=True).order_by("run_after").first()
        if job:
            job.status, job.attempts, job.heartbeat_at = Job.Status.RUNNING, job.attempts + 1, now
            job.save(update_fields=["status", "attempts", "heartbeat_at"])
    return job


def _run(job: Job) -> None:
    try:
        if job.attempts > MAX_ATTEMPTS:
            raise JobFailed("The worker stopped each time it ran this job.")
        result = KINDS[job.kind].run(job)
    except (TryAgain, Unavailable) as error:
        _retry(job, str(error))
    except (JobFailed, KithbaseError) as error:
        _fail(job, str(error))
    except Exception as error:
        logger.exception("Job %s (%s) raised", job.id, job.kind)
        _retry(job, f"Unexpected {type(error).__name__}. The worker's log has the traceback.")
    else:
        _update(job, status=Job.Status.DONE, result=result, error="", finished_at=timezone.now())


def _retry(job: Job, error: str) -> None:
    if job.attempts >= MAX_ATTEMPTS:
        _fail(job, error)
    else:
        run_after = timezone.now() + RETRY_DELAYS[job.attempts - 1]
        _update(job, status=Job.Status.QUEUED, error=error, run_after=run_after)


def _fail(job: Job, error: str) -> None:
    job.error = error
    kind = KINDS.get(job.kind)
    try:
        if kind and kind.on_failure:
            kind.on_failure(job)
    finally:
        _update(job, status=Job.Status.FAILED, error=error, finished_at=timezone.now())


def _update(job: Job, **changes: Any) -> None:
    # Matches nothing if the job was erased, or was taken over while this worker was silent.
    with queue_scope():
        Job.objects.filter(id=job.id, attempts=job.attempts).update(**changes)


@contextmanager
def _heartbeat(job: Job) -> Iterator[None]:
    finished = threading.Event()

    def beat() -> None:
        while not finished.wait(HEARTBEAT.total_seconds()):
            with suppress(DatabaseError):
                report_alive(job.queue)
                _update(job, heartbeat_at=timezone.now())
            connection.close()

    threading.Thread(target=beat, daemon=True).start()
    try:
        yield
    finally:
        finished.set()

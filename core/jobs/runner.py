"""Claims jobs and runs them. A job whose worker fell silent is claimed again."""

import json
import logging
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta
from functools import partial
from typing import Any
from uuid import UUID

from django.core.serializers.json import DjangoJSONEncoder
from django.db import Error as DatabaseError
from django.db import connection, transaction
from django.utils import timezone

from core.database import array_literal, query
from core.errors import KithbaseError, Unavailable
from core.isolation import all_subjects_transaction, queue_transaction
from core.jobs.queue import KINDS, JobFailed, TryAgain, wake
from core.models import Job
from core.rows import select_rows, update_rows
from core.webhooks.events import Event, EventType, emit

logger = logging.getLogger(__name__)

HEARTBEAT = timedelta(seconds=5)
STALLED_AFTER = timedelta(seconds=30)
RETRY_DELAYS = [timedelta(seconds=seconds) for seconds in (2, 5, 15, 30)]
MAX_ATTEMPTS = len(RETRY_DELAYS) + 1
LONGEST_ASKED_SECONDS = 3600
LARGEST_GROUP = 32
# How many of a tenant's jobs that can wait may stay in the live queue.
LIVE_BACKLOG = 3

_DUE = """WHERE status IN ('queued', 'running') AND queue = %s AND run_after <= %s
            AND (status = 'queued' OR heartbeat_at < %s) AND tenant_id = coalesce(%s, tenant_id)
          ORDER BY run_after LIMIT 1 FOR NO KEY UPDATE SKIP LOCKED"""
# Only first attempts: a job that brought its worker down must not take others with it again.
_ALIKE = f"""WHERE status = 'queued' AND queue = %s AND run_after <= %s AND attempts = 0
               AND tenant_id = %s AND kind = %s AND small AND id <> %s
             ORDER BY run_after LIMIT {LARGEST_GROUP - 1} FOR NO KEY UPDATE SKIP LOCKED"""
_DEFER = f"""UPDATE core_job SET queue = 'bulk' WHERE id = ANY(ARRAY(
    SELECT id FROM core_job WHERE status = 'queued' AND queue = 'live' AND run_after <= %s
      AND tenant_id = %s AND can_wait AND id <> %s
    ORDER BY run_after OFFSET {LIVE_BACKLOG} FOR NO KEY UPDATE SKIP LOCKED)) RETURNING id"""


def run_next(queue: str | None = None, *, tenant_id: UUID | None = None) -> bool:
    """Run the job that has waited longest, with any that can share its work. False if none is due.

    With no queue named, live jobs come first.
    """
    jobs = _claim([queue] if queue else Job.Queue.values, tenant_id)
    if jobs:
        with _heartbeat(jobs):
            if len(jobs) == 1 or not _run_together(jobs):
                for job in jobs:
                    _run(job)
    return bool(jobs)


def report_alive(queue: str) -> None:
    query(
        """INSERT INTO core_queuepulse (queue, seen_at) VALUES (%s, now())
           ON CONFLICT (queue) DO UPDATE SET seen_at = excluded.seen_at""",
        [queue],
    )


def _claim(queues: Sequence[str], tenant_id: UUID | None) -> list[Job]:
    now = timezone.now()
    with queue_transaction():
        for queue in queues:
            if jobs := select_rows(Job, _DUE, [str(queue), now, now - STALLED_AFTER, tenant_id]):
                break
        if jobs and queues == [Job.Queue.LIVE] and jobs[0].can_wait:
            _defer_backlog(jobs[0], now)
        if jobs and _can_share(first := jobs[0]):
            alike = [first.queue, now, first.tenant_id, first.kind, first.id]
            jobs += select_rows(Job, _ALIKE, alike)
        for job in jobs:
            job.status, job.attempts, job.heartbeat_at = Job.Status.RUNNING, job.attempts + 1, now
        update_rows(jobs, ["status", "attempts", "heartbeat_at"])
    return jobs


def _defer_backlog(claimed: Job, now: datetime) -> None:
    """An import through the API does not announce itself, but its jobs pile up."""
    if query(_DEFER, [now, claimed.tenant_id, claimed.id]):
        transaction.on_commit(partial(wake, Job.Queue.BULK))


def _can_share(job: Job) -> bool:
    kind = KINDS.get(job.kind)
    return bool(kind and kind.run_together) and job.small and not job.attempts


def _run_together(jobs: Sequence[Job]) -> bool:
    run = KINDS[jobs[0].kind].run_together
    assert run
    try:
        results = run(jobs)
    except Exception as error:
        logger.info("%d jobs will run one by one after %s", len(jobs), type(error).__name__)
        return False
    _finish(jobs, results)
    return True


def _run(job: Job) -> None:
    try:
        if job.attempts > MAX_ATTEMPTS:
            raise JobFailed("The worker stopped each time it ran this job.")
        result = KINDS[job.kind].run(job)
    except TryAgain as error:
        _retry(job, str(error), error.after)
    except Unavailable as error:
        _retry(job, str(error))
    except (JobFailed, KithbaseError) as error:
        _fail(job, str(error))
    except Exception as error:
        logger.exception("Job %s (%s) raised", job.id, job.kind)
        _retry(job, f"Unexpected {type(error).__name__}. The worker's log has the traceback.")
    else:
        _finish([job], [result])


def _finish(jobs: Sequence[Job], results: Sequence[dict[str, Any] | None]) -> None:
    ended = [
        {"id": job.id, "attempts": job.attempts, "result": result}
        for job, result in zip(jobs, results, strict=True)
    ]
    with queue_transaction():
        query(
            """UPDATE core_job j
               SET status = 'done', result = e.result, error = '', finished_at = %s
               FROM json_to_recordset(%s::text::json) AS e(id uuid, attempts int, result jsonb)
               WHERE j.id = e.id AND j.attempts = e.attempts AND j.id = ANY(%s::uuid[])""",
            [
                timezone.now(),
                json.dumps(ended, cls=DjangoJSONEncoder),
                array_literal(job.id for job in jobs),
            ],
        )


def _retry(job: Job, error: str, after: float = 0) -> None:
    if job.attempts >= MAX_ATTEMPTS:
        _fail(job, error)
    else:
        asked = timedelta(seconds=min(after, LONGEST_ASKED_SECONDS))
        run_after = timezone.now() + max(RETRY_DELAYS[job.attempts - 1], asked)
        _update(job, status=Job.Status.QUEUED, error=error, run_after=run_after)


def _fail(job: Job, error: str) -> None:
    job.error = error
    kind = KINDS.get(job.kind)
    try:
        if kind and kind.on_failure:
            kind.on_failure(job)
    finally:
        with all_subjects_transaction(job.tenant_id):
            if _update(job, status=Job.Status.FAILED, error=error, finished_at=timezone.now()):
                failed = {"job": job.id, "kind": job.kind}
                emit(job.tenant_id, Event(EventType.JOB_FAILED, failed, job.subject_id))


def _update(job: Job, **changes: Any) -> bool:
    # Matches nothing if the job was erased, or was taken over while this worker was silent.
    with queue_transaction():
        return bool(Job.objects.filter(id=job.id, attempts=job.attempts).update(**changes))


@contextmanager
def _heartbeat(jobs: Sequence[Job]) -> Iterator[None]:
    finished = threading.Event()

    def beat() -> None:
        while not finished.wait(HEARTBEAT.total_seconds()):
            with suppress(DatabaseError):
                report_alive(jobs[0].queue)
                for job in jobs:
                    _update(job, heartbeat_at=timezone.now())
            connection.close()

    threading.Thread(target=beat, daemon=True).start()
    try:
        yield
    finally:
        finished.set()

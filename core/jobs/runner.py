"""Runs claimed jobs, and records how each ended."""

import json
import logging
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import timedelta
from typing import Any
from uuid import UUID

from django.core.serializers.json import DjangoJSONEncoder
from django.db import Error as DatabaseError
from django.db import connection
from django.utils import timezone

from core.database import array_literal, query
from core.errors import KithbaseError, Unavailable
from core.isolation import all_subjects_transaction, queue_transaction
from core.jobs.claiming import claim_any
from core.jobs.queue import KINDS, JobFailed, TryAgain
from core.models import Job
from core.webhooks.events import Event, EventType, emit

logger = logging.getLogger(__name__)

HEARTBEAT = timedelta(seconds=5)
RETRY_DELAYS = [timedelta(seconds=seconds) for seconds in (2, 5, 15, 30)]
MAX_ATTEMPTS = len(RETRY_DELAYS) + 1
LONGEST_ASKED_SECONDS = 3600


def run_next(*, tenant_id: UUID | None = None) -> bool:
    """Run a due job of either queue in this thread. False if there is none."""
    if jobs := claim_any(tenant_id):
        run_claimed(jobs)
    return bool(jobs)


def run_claimed(jobs: Sequence[Job]) -> None:
    with _heartbeat(jobs):
        if len(jobs) == 1 or not _run_together(jobs):
            for job in jobs:
                _run(job)


def report_alive(queue: str) -> None:
    query(
        """INSERT INTO core_queuepulse (queue, seen_at) VALUES (%s, now())
           ON CONFLICT (queue) DO UPDATE SET seen_at = excluded.seen_at""",
        [queue],
    )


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

"""A job is a database row. The broker only wakes workers, so losing its messages loses nothing."""

import logging
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial
from typing import Any
from uuid import UUID

from django.db import transaction
from django.utils import timezone

from core.database import query
from core.models import Job
from core.rows import insert_rows

logger = logging.getLogger(__name__)

Handler = Callable[[Job], dict[str, Any] | None]
GroupHandler = Callable[[Sequence[Job]], Sequence[dict[str, Any] | None]]

# Behind this many of its tenant's, a job needs no wake-up. One thread takes many small ones.
_BACKLOG, _SMALL_BACKLOG = 32, 4
_wakes_workers = ContextVar("wakes_workers", default=True)

# After a failed wake-up, so that a silent broker does not hold up every write.
_BROKER_REST_SECONDS = 15
_broker_rests_until = 0.0


class JobFailed(Exception):
    """Trying again cannot help. The message is shown as the job's error."""


class TryAgain(Exception):
    """A passing fault. The message is shown as the job's error, also once attempts run out."""

    def __init__(self, message: str, *, after: float = 0) -> None:
        super().__init__(message)
        # The least number of seconds before the next attempt, as an outside service asked.
        self.after = after


@dataclass(frozen=True)
class JobKind:
    run: Handler
    every: timedelta | None
    on_failure: Callable[[Job], None] | None
    run_together: GroupHandler | None = None
    after_upgrade: bool = False


KINDS: dict[str, JobKind] = {}


def job_handler(
    kind: str,
    *,
    every: timedelta | None = None,
    on_failure: Callable[[Job], None] | None = None,
    together: GroupHandler | None = None,
    after_upgrade: bool = False,
) -> Callable[[Handler], Handler]:
    """Register a handler, in an app's `tasks` module.

    It runs outside any transaction, opens its own transactions, and must be safe to run twice. What
    it returns is the job's result. With `every`, it also runs that often for each tenant,
    and with `after_upgrade`, once for each after migrations were applied.
    `on_failure` runs once the job has failed for good.

    `together` does the work of several `small` jobs of one tenant, and returns a result for each.
    If it raises, each job is run alone, so a fault is only ever that of the job that has it.
    """

    def register(run: Handler) -> Handler:
        KINDS[kind] = JobKind(run, every, on_failure, together, after_upgrade)
        return run

    return register


def enqueue(
    kind: str,
    *,
    tenant_id: UUID,
    subject_id: UUID | None = None,
    payload: dict[str, Any] | None = None,
    bulk: bool = False,
    small: bool = False,
    can_wait: bool = False,
    run_after: datetime | None = None,
) -> Job:
    """Add a job in the caller's transaction. Bulk jobs have their own workers, at low priority."""
    job = Job(
        tenant_id=tenant_id,
        subject_id=subject_id,
        kind=kind,
        payload=payload or {},
        small=small,
        can_wait=can_wait,
        queue=Job.Queue.BULK if bulk else Job.Queue.LIVE,
        run_after=run_after or timezone.now(),
    )
    insert_rows([job])
    is_due = job.run_after <= timezone.now()
    if is_due and _wakes_workers.get() and not _has_backlog(job):
        transaction.on_commit(partial(wake, job.queue))
    return job


def _has_backlog(job: Job) -> bool:
    """A worker goes on until its queue is empty, so a job behind many others needs no wake-up."""
    ahead = query(
        f"""SELECT 1 FROM core_job
            WHERE status = 'queued' AND queue = %s AND tenant_id = %s AND run_after < %s
            ORDER BY run_after OFFSET {_SMALL_BACKLOG if job.small else _BACKLOG} LIMIT 1""",
        [str(job.queue), job.tenant_id, job.run_after],
    )
    return bool(ahead)


@contextmanager
def without_wake_ups() -> Iterator[None]:
    """For a caller that runs its own jobs. What it leaves, workers find within a few seconds."""
    token = _wakes_workers.set(False)
    try:
        yield
    finally:
        _wakes_workers.reset(token)


def wake(queue: str) -> None:
    # Most commands never send one, and Celery is slow to import.
    from core.jobs.broker import send_wake_up

    global _broker_rests_until
    if time.monotonic() < _broker_rests_until:
        return
    try:
        send_wake_up(str(queue))
    except Exception:
        # The job is safe in its table, and the scheduler wakes workers every few seconds.
        logger.warning("The broker did not take a wake-up", exc_info=True)
        _broker_rests_until = time.monotonic() + _BROKER_REST_SECONDS

"""Which job runs next. A job whose worker fell silent is claimed again."""

from collections.abc import Collection
from datetime import timedelta
from functools import partial
from typing import Any
from uuid import UUID

from django.db import transaction
from django.utils import timezone

from core.database import array_literal, query
from core.isolation import queue_transaction
from core.jobs.queue import KINDS, wake
from core.models import Job
from core.rows import select_rows, update_rows

STALLED_AFTER = timedelta(seconds=30)
LARGEST_GROUP = 32
# How many of a tenant's jobs that can wait may stay in the live queue.
LIVE_BACKLOG = 3
# It sorts before every tenant's id.
NO_TENANT = UUID(int=0)

_DUE = """WHERE status IN ('queued', 'running') AND queue = %s AND run_after <= %s
            AND (status = 'queued' OR heartbeat_at < %s) AND {tenants}
          ORDER BY tenant_id, run_after LIMIT 1 FOR NO KEY UPDATE SKIP LOCKED"""
# Only first attempts: a job that brought its worker down must not take others with it again.
_ALIKE = f"""WHERE status = 'queued' AND queue = %s AND run_after <= %s AND attempts = 0
               AND tenant_id = %s AND kind = %s AND small AND id <> %s
             ORDER BY run_after LIMIT {LARGEST_GROUP - 1} FOR NO KEY UPDATE SKIP LOCKED"""
_DEFER = f"""UPDATE core_job SET queue = 'bulk' WHERE id = ANY(ARRAY(
    SELECT id FROM core_job WHERE status = 'queued' AND queue = 'live' AND run_after <= %s
      AND tenant_id = %s AND can_wait AND id <> %s
    ORDER BY run_after OFFSET {LIVE_BACKLOG} FOR NO KEY UPDATE SKIP LOCKED)) RETURNING id"""


def claim_in_turn(queue: str, *, after: UUID, without: Collection[UUID] = ()) -> list[Job]:
    """The oldest job of the next tenant by id that has one, starting over after the last."""
    others = "tenant_id > %s AND tenant_id <> ALL(%s::uuid[])"
    with queue_transaction():
        for start in (after, NO_TENANT):
            if job := _first_due(queue, others, start, array_literal(without)):
                if queue == Job.Queue.LIVE and job.can_wait:
                    _defer_backlog(job)
                return _take(job)
    return []


def claim_any(tenant_id: UUID | None) -> list[Job]:
    """For a caller that works through both queues itself. Live jobs come first."""
    whose = ("tenant_id = %s", tenant_id) if tenant_id else ("tenant_id > %s", NO_TENANT)
    with queue_transaction():
        for queue in Job.Queue.values:
            if job := _first_due(queue, *whose):
                return _take(job)
    return []


def _first_due(queue: str, tenants: str, *values: Any) -> Job | None:
    now = timezone.now()
    due = _DUE.format(tenants=tenants)
    return next(iter(select_rows(Job, due, [str(queue), now, now - STALLED_AFTER, *values])), None)


def _defer_backlog(claimed: Job) -> None:
    """An import through the API does not announce itself, but its jobs pile up."""
    if query(_DEFER, [timezone.now(), claimed.tenant_id, claimed.id]):
        transaction.on_commit(partial(wake, Job.Queue.BULK))


def _take(first: Job) -> list[Job]:
    """It, and any that can share its work."""
    now, jobs, kind = timezone.now(), [first], KINDS.get(first.kind)
    if kind and kind.run_together and first.small and not first.attempts:
        jobs += select_rows(Job, _ALIKE, [first.queue, now, first.tenant_id, first.kind, first.id])
    for job in jobs:
        job.status, job.attempts, job.heartbeat_at = Job.Status.RUNNING, job.attempts + 1, now
    update_rows(jobs, ["status", "attempts", "heartbeat_at"])
    return jobs

"""A sync as bulk jobs, each of which works for a while and then lets others have their turn."""

import time
from datetime import timedelta
from typing import Any

from django.utils import timezone

from core.isolation import tenant_transaction
from core.jobs.queue import JobFailed
from core.jobs.runner import MAX_ATTEMPTS
from core.models import Job
from knowledge.actions import source_runs
from knowledge.models import SyncedSource
from knowledge.sources.interface import Outage, Outcome
from knowledge.sources.syncing import Overtaken, Run

TURN_SECONDS = 20
# A source that asks for a longer wait than this is left until its next sync.
MAX_WAIT_SECONDS = 300

State = SyncedSource.State


def sync(job: Job) -> dict[str, Any]:
    if not (source := _source_to_sync(job)):
        return {"overtaken": True}
    run = Run(source)
    run.listing.is_requested = bool(job.payload.get("requested"))
    try:
        try:
            is_listed = _take_turn(run)
        finally:
            run.checkpoint()
        if is_listed:
            return {"source": source.id, "withdrawn": len(run.finish()), "state": source.state}
        return _go_on(job, source)
    except Overtaken:
        return {"overtaken": True}
    except Outage as outage:
        _note_outage(source, outage)
        # A large help centre may run into its rate limit many times, and still get on.
        attempts = 1 if run.saved else job.attempts
        if outage.wait > MAX_WAIT_SECONDS:
            raise JobFailed(outage.detail) from None
        if outage.wait <= run.listing.patience or attempts >= MAX_ATTEMPTS:
            raise
        return _go_on(job, source, outage.wait, attempts)


def record_failure(job: Job) -> None:
    with tenant_transaction(job.tenant_id):
        source = source_runs.locked(job.payload["source"])
        if source and source.job_id == job.id:
            wait = source.cursor.get("wait", 0)
            source_runs.end(source, State.FAILED, f"{job.error} Nothing was withdrawn.", wait)


def _source_to_sync(job: Job) -> SyncedSource | None:
    with tenant_transaction(job.tenant_id):
        if not (source := source_runs.locked(job.payload["source"])):
            return None
        is_own = source.job_id == job.id
        if source.state == State.RUNNING and is_own and (job.attempts > 1 or "run" in job.payload):
            return source
        # A job that failed and is retried by hand starts afresh, unless another is at work.
        if not is_own and (job.attempts > 1 or source_runs.active_job(source)):
            return None
        source_runs.adopt(source, job)
        source_runs.begin(source)
    return source


def _take_turn(run: Run) -> bool:
    """Whether the listing came to its end."""
    started, until = time.monotonic(), 0.0
    for page in run.pages():
        run.save(page)
        now = time.monotonic()
        # Each turn repeats the way to its first page, such as a clone, so that must pay off.
        until = until or now + TURN_SECONDS * max(1, (now - started) / 4)
        if now >= until:
            return False
    return True


def _go_on(job: Job, source: SyncedSource, wait: float = 0, attempts: int = 0) -> dict[str, Any]:
    with tenant_transaction(job.tenant_id):
        current = source_runs.locked(source.id)
        if not current or current.run != source.run:
            return {"overtaken": True}
        moment = timezone.now() + timedelta(seconds=wait)
        following = source_runs.queue(
            current, moment, run=source.run, requested=job.payload.get("requested")
        )
        # As a retry, it counts as pending while it waits.
        Job.objects.filter(id=following.id).update(attempts=attempts)
    return {"source": source.id, "state": State.RUNNING, "next_job": following.id}


def _note_outage(source: SyncedSource, outage: Outage) -> None:
    """The pages that failed on the way into it get another try when the run resumes."""
    with tenant_transaction(source.tenant_id):
        source.pages.filter(run=source.run, outcome=Outcome.FAILED).update(run=source.run - 1)
        current = SyncedSource.objects.filter(id=source.id, run=source.run)
        current.update(message=outage.detail, cursor=source.cursor | {"wait": outage.wait})

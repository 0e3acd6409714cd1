from collections.abc import Sequence
from datetime import timedelta
from typing import Any
from uuid import UUID

from core.isolation import tenant_transaction
from core.jobs.queue import JobFailed, TryAgain, enqueue, job_handler
from core.models import Job
from knowledge.actions import lifecycle, purging
from knowledge.actions.source_runs import SYNC_JOB
from knowledge.indexing.reanalysis import reanalyse
from knowledge.models import Document, Version
from knowledge.readers import UnreadableFile
from retrieval.embedders.base import EmbedderUnavailable

REREAD_JOB = "knowledge.reread"


def _record_failure(job: Job, error: str = "") -> None:
    from knowledge.indexing.versions import record_failure

    record_failure(
        tenant_id=job.tenant_id,
        version_id=job.payload["version"],
        error=error or job.error,
        final=not error,
    )


def _index_all(jobs: Sequence[Job]) -> list[dict[str, Any]]:
    from knowledge.indexing.versions import index_versions  # Only workers load the splitter.

    version_ids = [UUID(job.payload["version"]) for job in jobs]
    return index_versions(tenant_id=jobs[0].tenant_id, version_ids=version_ids)


@job_handler(lifecycle.INDEX_JOB, on_failure=_record_failure, together=_index_all)
def index(job: Job) -> dict[str, Any]:
    try:
        return _index_all([job])[0]
    except UnreadableFile as error:
        raise JobFailed(str(error)) from None
    except EmbedderUnavailable as error:
        cause = f"The embedder is unavailable. {error}"
        _record_failure(job, cause)
        raise TryAgain(cause, after=error.retry_after) from None


@job_handler(lifecycle.SCHEDULE_JOB)
def follow_schedule(job: Job) -> None:
    with tenant_transaction(job.tenant_id):
        documents = Document.objects.select_for_update(no_key=True)
        if document := documents.filter(id=job.payload["document"]).first():
            lifecycle.advance(document)


@job_handler(purging.DELETE_FILES)
def delete_files(job: Job) -> None:
    purging.delete_files(job.payload["files"])


@job_handler("knowledge.reanalyse", after_upgrade=True)
def renew_terms(job: Job) -> dict[str, int]:
    return {"versions": reanalyse(job.tenant_id)}


def _record_failed_sync(job: Job) -> None:
    from knowledge.sources.jobs import record_failure

    record_failure(job)


@job_handler(SYNC_JOB, on_failure=_record_failed_sync)
def sync(job: Job) -> dict[str, Any]:
    from knowledge.sources import jobs

    return jobs.sync(job)


# Hourly too, for what an outage of the embedder left undone.
@job_handler(REREAD_JOB, every=timedelta(hours=1), after_upgrade=True)
def reread(job: Job) -> dict[str, int]:
    with tenant_transaction(job.tenant_id):
        if not Version.outdated().exists():
            return {"versions": 0}
    from knowledge.indexing.rereading import reread_some

    try:
        count, has_more = reread_some(job.tenant_id)
    except EmbedderUnavailable as error:
        raise TryAgain(f"The embedder is unavailable. {error}", after=error.retry_after) from None
    if has_more:
        with tenant_transaction(job.tenant_id):
            enqueue(REREAD_JOB, tenant_id=job.tenant_id, bulk=True)
    return {"versions": count}

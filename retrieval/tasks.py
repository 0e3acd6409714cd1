from datetime import timedelta

from core.jobs.queue import TryAgain, job_handler
from core.models import Job
from retrieval.embedders.base import EmbedderUnavailable
from retrieval.spaces import active_space
from retrieval.vectors import BACKFILL, fill_missing


@job_handler(BACKFILL, every=timedelta(hours=1))
def backfill(job: Job) -> dict[str, int]:
    try:
        return {"embedded": sum(fill_missing(job.tenant_id, active_space()))}
    except EmbedderUnavailable as error:
        raise TryAgain(str(error)) from None

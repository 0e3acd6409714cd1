from datetime import timedelta
from typing import Any

from core.jobs.queue import job_handler
from core.models import Job
from memory.actions.capture import PROCESS
from memory.actions.earlier_decisions import reach_all_copies
from memory.actions.forgetting import expire_memories
from memory.pipeline.consolidation import consolidate
from memory.pipeline.processing import process_messages
from memory.rereading.runs import REREAD_JOB, continue_run


@job_handler(PROCESS)
def process(job: Job) -> dict[str, Any]:
    return process_messages(
        tenant_id=job.tenant_id,
        subject_id=job.subject_id,
        message_ids=job.payload.get("messages", []),
    )


@job_handler(REREAD_JOB)
def reread(job: Job) -> dict[str, Any]:
    return continue_run(job)


@job_handler("memory.consolidate", every=timedelta(minutes=15))
def consolidate_episodes(job: Job) -> dict[str, int]:
    return consolidate(job.tenant_id)


@job_handler("memory.find_echoes", after_upgrade=True)
def find_echoes(job: Job) -> dict[str, int]:
    return reach_all_copies(job.tenant_id)


@job_handler("memory.expire", every=timedelta(hours=1))
def expire(job: Job) -> dict[str, int]:
    return expire_memories(job.tenant_id)

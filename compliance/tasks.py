from datetime import timedelta
from typing import Any

from compliance.erasure.acceptance import ERASE
from compliance.erasure.sweep import carry_out
from compliance.export.requests import EXPORT, build_export
from compliance.ledger.guard import ensure_ledger_applied
from compliance.retention.runs import RETAIN, apply_retention
from core.jobs.queue import job_handler
from core.models import Job


@job_handler(ERASE)
def erase(job: Job) -> dict[str, Any]:
    return {"counts": carry_out(job.tenant_id, job.payload["erasure"]).erased}


@job_handler(EXPORT)
def export(job: Job) -> dict[str, Any]:
    ensure_ledger_applied()
    return {"counts": build_export(job.tenant_id, job.payload["export"])}


@job_handler(RETAIN, every=timedelta(days=1))
def retain(job: Job) -> dict[str, Any]:
    run = apply_retention(job.tenant_id)
    return {"run": run.id, "deleted": run.deleted}

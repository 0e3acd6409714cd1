"""A Mem0 event is a job, whose result names memories by their ids."""

from typing import Any
from uuid import UUID

from django.utils import timezone

from core.actors import Actor
from core.errors import NotFound
from core.isolation import all_subjects_transaction, subject_transaction
from core.jobs.status import get_job
from core.models import Job
from memory.visibility import memories_for, note_reading

ADD, DELETE_ALL = "mem0.add", "mem0.delete_all"
_TYPES = {ADD: "ADD", DELETE_ALL: "DELETE_ALL"}
_STATUSES = {"queued": "PENDING", "running": "RUNNING", "done": "SUCCEEDED", "failed": "FAILED"}


def finished(actor: Actor, kind: str, subject_id: UUID | None, result: dict[str, Any]) -> Job:
    """For work that the request did itself. A caller may still ask how it went."""
    with subject_transaction(actor.tenant_id, subject_id):
        return Job.objects.create(
            tenant_id=actor.tenant_id,
            subject_id=subject_id,
            kind=kind,
            status=Job.Status.DONE,
            finished_at=timezone.now(),
            result=result,
        )


def read_event(*, actor: Actor, event_id: UUID) -> dict[str, Any]:
    job = get_job(actor=actor, job_id=event_id)
    if job.kind not in _TYPES:
        raise NotFound("There is no such event.")
    halted = (job.result or {}).get("halted")
    took = job.finished_at and (job.finished_at - job.created_at).total_seconds() * 1000
    return {
        "id": job.id,
        "event_type": _TYPES[job.kind],
        "status": "FAILED" if halted else _STATUSES[job.status],
        "error": halted or job.error or None,
        "payload": {},
        "metadata": {},
        "results": _results(actor, (job.result or {}).get("memories", [])),
        "created_at": job.created_at,
        "updated_at": job.finished_at or job.heartbeat_at or job.created_at,
        "started_at": job.created_at,
        "completed_at": job.finished_at,
        "latency": took,
    }


def _results(actor: Actor, changes: list[dict[str, str]]) -> list[dict[str, Any]]:
    """The words are read now, so that a deleted memory's are not shown."""
    with all_subjects_transaction(actor.tenant_id):
        found = memories_for(actor).defer("claim").in_bulk([change["id"] for change in changes])
        note_reading(actor, "memory.read", *(memory.subject_id for memory in found.values()))
    return [
        {
            **change,
            "memory": memory.text,
            "data": {"memory": memory.text},
            "status": memory.current_status,
        }
        for change in changes
        if (memory := found.get(UUID(change["id"])))
    ]

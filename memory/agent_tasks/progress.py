"""Creating, claiming and advancing tasks. Nothing else changes a task: extraction never does."""

from datetime import datetime, timedelta
from typing import Any
from uuid import UUID, uuid4

from django.utils import timezone

from core import audit
from core.actors import Actor, Capability
from core.errors import Conflict, Invalid
from core.isolation import subject_transaction
from memory.agent_tasks.details import expire_details
from memory.agent_tasks.finding import lock_person, locked_task
from memory.agent_tasks.rules import UNFINISHED, check_checkpoint, check_claim, is_claimed
from memory.models import AgentTask, TaskCheckpoint
from memory.secrets import redact, redact_json
from memory.subjects import ensure_subject

DEFAULT_LEASE_SECONDS = 600


def create_task(
    *,
    actor: Actor,
    title: str,
    subject: str | None = None,
    project: str = "",
    state: dict[str, Any] | None = None,
    expires_at: datetime | None = None,
) -> AgentTask:
    actor.require(Capability.WRITE_MEMORY)
    name = actor.optional_subject(subject)
    if not name and not project:
        raise Invalid("A task needs a subject, a project or both.", field="subject")
    if expires_at and expires_at <= timezone.now():
        raise Invalid("This time has already passed.", field="expires_at")
    person = ensure_subject(actor.tenant_id, name) if name else None
    with subject_transaction(actor.tenant_id, person.id if person else None):
        if person:
            lock_person(person.id)
        task = AgentTask.objects.create(
            tenant_id=actor.tenant_id,
            subject=person,
            project=project,
            title=redact(title),
            state=redact_json(state or {}),
            expires_at=expires_at,
            updated_at=timezone.now(),
        )
        _log(actor, task, "task.create", state=task.state)
    return task


def claim_task(
    *, actor: Actor, task_id: UUID, holder: str, lease_seconds: int = DEFAULT_LEASE_SECONDS
) -> AgentTask:
    """Take the task. Its new `claim` ends every earlier one, so a stalled worker cannot write."""
    with locked_task(actor, task_id) as task:
        now = timezone.now()
        check_claim(task, holder, actor.user_id, now)
        task.status = AgentTask.Status.IN_PROGRESS
        task.holder, task.holder_user_id, task.claim = holder, actor.user_id, uuid4()
        task.lease_seconds = lease_seconds
        task.lease_expires_at = now + timedelta(seconds=lease_seconds)
        task.updated_at = now
        task.save()
        _log(actor, task, "task.claim", holder=holder)
    return task


def checkpoint_task(
    *,
    actor: Actor,
    task_id: UUID,
    claim: UUID | None = None,
    status: str | None = None,
    note: str = "",
    state: dict[str, Any] | None = None,
) -> AgentTask:
    """Record progress and renew the lease. Leaving `in_progress` gives the claim up."""
    with locked_task(actor, task_id, storing=bool(note) or state is not None) as task:
        now, before = timezone.now(), task.status
        check_checkpoint(task, status or before, claim, now, overrule=_may_overrule(actor))
        holder = task.holder if claim else ""
        task.status, task.updated_at = status or before, now
        if state is not None:
            task.state = state = redact_json(state)
        if task.status != AgentTask.Status.IN_PROGRESS:
            task.holder, task.holder_user_id = "", None
            task.claim = task.lease_expires_at = None
        elif claim:
            task.lease_expires_at = now + timedelta(seconds=task.lease_seconds)
        task.save()
        # An empty checkpoint is a heartbeat, and would only bury the log.
        if note or state is not None or task.status != before:
            _log(actor, task, "task.checkpoint", note=redact(note), state=state, holder=holder)
        if task.status not in UNFINISHED:
            expire_details(actor, task)
    return task


def delete_task(*, actor: Actor, task_id: UUID) -> None:
    with locked_task(actor, task_id, storing=False) as task:
        if is_claimed(task, timezone.now()) and not _may_overrule(actor):
            raise Conflict("A worker holds this task. It can be deleted once it is released.")
        expire_details(actor, task)
        audit.record(actor=actor, action="task.delete", target=task, subject_id=task.subject_id)
        task.delete()


def _may_overrule(actor: Actor) -> bool:
    """Staff may stop a worker. A key never may, or agents that share one would not be exclusive."""
    return actor.kind == "staff" and actor.can(Capability.REVIEW_MEMORY)


def _log(actor: Actor, task: AgentTask, action: str, **entry: Any) -> None:
    TaskCheckpoint.objects.create(
        tenant_id=task.tenant_id, subject_id=task.subject_id, task=task, status=task.status, **entry
    )
    audit.record(
        actor=actor, action=action, target=task, subject_id=task.subject_id, status=task.status
    )

"""Which changes of a task are allowed, and to whom."""

from datetime import datetime
from uuid import UUID

from core.errors import Conflict
from memory.models import AgentTask

Status = AgentTask.Status

# Only a claim leads into `in_progress`; a checkpoint makes every other move.
TRANSITIONS: dict[str, tuple[str, ...]] = {
    Status.OPEN: (Status.BLOCKED, Status.CANCELLED),
    Status.IN_PROGRESS: (Status.OPEN, Status.BLOCKED, Status.DONE, Status.FAILED, Status.CANCELLED),
    Status.BLOCKED: (Status.OPEN, Status.FAILED, Status.CANCELLED),
}
UNFINISHED = tuple(TRANSITIONS)


def status_of(task: AgentTask, now: datetime) -> str:
    overdue = task.expires_at is not None and task.expires_at <= now
    return Status.EXPIRED if overdue and task.status in UNFINISHED else task.status


def is_claimed(task: AgentTask, now: datetime) -> bool:
    leased = task.lease_expires_at is not None and task.lease_expires_at > now
    return leased and status_of(task, now) == Status.IN_PROGRESS


def check_claim(task: AgentTask, holder: str, user_id: int | None, now: datetime) -> None:
    """A worker that restarted may take its own task back without waiting for the lease."""
    check_unfinished(task, now)
    if is_claimed(task, now) and (task.holder, task.holder_user_id) != (holder, user_id):
        raise Conflict(f"Another worker holds this task until {_lease_end(task)}.")


def check_checkpoint(
    task: AgentTask, status: str, claim: UUID | None, now: datetime, *, overrule: bool
) -> None:
    """A lapsed claim still counts until someone else takes the task, so slow work is not lost."""
    check_unfinished(task, now)
    if claim and claim != task.claim:
        raise Conflict("This claim has ended or was taken over. Claim again.", field="claim")
    if not claim and is_claimed(task, now) and not overrule:
        raise Conflict(f"A worker holds this task until {_lease_end(task)}.", field="claim")
    if status != task.status and status not in TRANSITIONS[task.status]:
        allowed = ", ".join(TRANSITIONS[task.status])
        raise Conflict(
            f"A task that is {task.status} can become: {allowed}. Claim it to work on it.",
            field="status",
        )
    if not claim and status == Status.DONE and not overrule:
        raise Conflict("Claim the task before you finish it.", field="claim")


def check_unfinished(task: AgentTask, now: datetime) -> None:
    if (status := status_of(task, now)) not in UNFINISHED:
        raise Conflict(f"This task is {status} and can no longer change.")


def _lease_end(task: AgentTask) -> str:
    return task.lease_expires_at.isoformat(timespec="seconds") if task.lease_expires_at else ""

"""Work that an agent claims, records its progress on, and resumes after a restart."""

from memory.agent_tasks.details import add_detail, task_details
from memory.agent_tasks.finding import get_task, latest_notes, listing, task_transaction, tasks_of
from memory.agent_tasks.progress import checkpoint_task, claim_task, create_task, delete_task
from memory.agent_tasks.rules import is_claimed, status_of

__all__ = [
    "add_detail",
    "checkpoint_task",
    "claim_task",
    "create_task",
    "delete_task",
    "get_task",
    "is_claimed",
    "latest_notes",
    "listing",
    "status_of",
    "task_details",
    "task_transaction",
    "tasks_of",
]

"""Reading stored messages again with today's reader. What people decided or wrote holds."""

from memory.rereading.clearing import clear_memories
from memory.rereading.person import Difference, reread_person
from memory.rereading.runs import Progress, latest_run, new_progress, reread_all, start_run

__all__ = [
    "Difference",
    "Progress",
    "clear_memories",
    "latest_run",
    "new_progress",
    "reread_all",
    "reread_person",
    "start_run",
]

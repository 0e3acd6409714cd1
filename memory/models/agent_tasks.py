from django.conf import settings
from django.db import models

from core import limits
from core.models import TenantRow
from core.registry import personal_data
from memory.models.memories import Memory
from memory.models.subjects import Subject


@personal_data("Work that agents carry out.", export="tasks", retention="memories")
class AgentTask(TenantRow):
    class Status(models.TextChoices):
        OPEN = "open"
        IN_PROGRESS = "in_progress"
        BLOCKED = "blocked"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"
        # Never stored: an unfinished task has it once `expires_at` has passed.
        EXPIRED = "expired"

    subject = models.ForeignKey(Subject, models.CASCADE, null=True, related_name="tasks")
    project = models.CharField(max_length=limits.NAME_CHARACTERS, blank=True)
    title = models.TextField()
    status = models.CharField(max_length=16, choices=Status, default=Status.OPEN)
    state = models.JSONField(default=dict, blank=True)
    # The worker's own name for itself, the key it used, and the proof it shows with each write.
    holder = models.CharField(max_length=limits.NAME_CHARACTERS, blank=True)
    holder_user = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+", db_index=False
    )
    claim = models.UUIDField(null=True)
    lease_seconds = models.PositiveIntegerField(default=0)
    lease_expires_at = models.DateTimeField(null=True)
    expires_at = models.DateTimeField(null=True, blank=True)
    updated_at = models.DateTimeField()

    class Meta:
        verbose_name = "task"
        indexes = [models.Index(fields=["tenant", "project"], name="task_by_project")]

    def __str__(self) -> str:
        return self.title


@personal_data("Each task's progress log.", export="task_checkpoints", retention="memories")
class TaskCheckpoint(TenantRow):
    subject = models.ForeignKey(Subject, models.CASCADE, null=True, related_name="+")
    task = models.ForeignKey(AgentTask, models.CASCADE, related_name="checkpoints")
    status = models.CharField(max_length=16, choices=AgentTask.Status)
    note = models.TextField(blank=True)
    # Null when the checkpoint left the task's state as it was.
    state = models.JSONField(null=True)
    holder = models.CharField(max_length=limits.NAME_CHARACTERS, blank=True)


@personal_data("Which memories end with a task.", export="task_details", retention="memories")
class TaskDetail(TenantRow):
    subject = models.ForeignKey(Subject, models.CASCADE, null=True, related_name="+")
    task = models.ForeignKey(AgentTask, models.CASCADE, related_name="details", db_index=False)
    memory = models.ForeignKey(Memory, models.CASCADE, related_name="task_details")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["task", "memory"], name="task_detail_once")]

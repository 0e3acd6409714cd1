from django.core.serializers.json import DjangoJSONEncoder
from django.db import models
from django.utils import timezone

from core.models.tenants import TenantRow
from core.policies import RowPolicy, queue_rule
from core.registry import personal_data, unscoped_data


@personal_data("Background work and its results.", export="jobs", retention="jobs")
class Job(TenantRow):
    class Status(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"

    class Queue(models.TextChoices):
        LIVE = "live"
        BULK = "bulk"

    subject_id = models.UUIDField(null=True, db_index=True)
    kind = models.CharField(max_length=64)
    queue = models.CharField(max_length=8, choices=Queue, default=Queue.LIVE)
    # It may share one run with others of its kind.
    small = models.BooleanField(default=False)
    # Many of these at once are an import, and move to the bulk queue.
    can_wait = models.BooleanField(default=False)
    payload = models.JSONField(default=dict, encoder=DjangoJSONEncoder)
    status = models.CharField(max_length=8, choices=Status, default=Status.QUEUED)
    attempts = models.PositiveSmallIntegerField(default=0)
    run_after = models.DateTimeField(default=timezone.now)
    heartbeat_at = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(null=True)
    result = models.JSONField(null=True, encoder=DjangoJSONEncoder)
    error = models.TextField(blank=True)

    class Meta:
        indexes = [
            models.Index(
                fields=["queue", "tenant", "run_after"],
                condition=models.Q(status__in=["queued", "running"]),
                name="job_unfinished_by_tenant",
            ),
            models.Index(fields=["tenant", "status"], name="job_by_status"),
            models.Index(fields=["tenant", "kind", "-created_at"], name="job_by_kind"),
        ]
        constraints = [RowPolicy(name="job_queue", using=queue_rule())]

    def __str__(self) -> str:
        return f"{self.kind} ({self.status})"


@unscoped_data("When a worker was last seen on each queue.")
class QueuePulse(models.Model):
    queue = models.CharField(max_length=8, primary_key=True, choices=Job.Queue)
    seen_at = models.DateTimeField()

    def __str__(self) -> str:
        return self.queue

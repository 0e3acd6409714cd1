from datetime import timedelta

from django.utils import timezone

from core.isolation import all_subjects_transaction
from core.jobs.queue import job_handler
from core.models import Delivery, Job, StoredResponse

RESPONSE_LIFETIME = timedelta(days=1)
FINISHED_JOB_LIFETIME = timedelta(days=30)


@job_handler("core.prune", every=timedelta(hours=1))
def prune(job: Job) -> dict[str, int]:
    """Failed jobs stay until someone retries them, and an erasure's receipt counts its events."""
    now = timezone.now()
    with all_subjects_transaction(job.tenant_id):
        responses = StoredResponse.objects.filter(created_at__lt=now - RESPONSE_LIFETIME)
        done = Job.objects.filter(
            status=Job.Status.DONE, finished_at__lt=now - FINISHED_JOB_LIFETIME
        )
        ended = Delivery.objects.filter(
            due_at=None, is_erasure=False, created_at__lt=now - FINISHED_JOB_LIFETIME
        )
        pruned = {"responses": responses, "jobs": done, "deliveries": ended}
        return {name: rows.delete()[0] for name, rows in pruned.items()}

from datetime import timedelta

from core.isolation import tenant_transaction
from core.jobs.queue import enqueue, job_handler
from core.models import Job

SORT_QUESTIONS = "routing.questions"
# A batch holds its subjects' locks, so it is kept to about a second.
_BATCH, _BATCHES = 40, 25


@job_handler(SORT_QUESTIONS, every=timedelta(minutes=15))
def sort_questions(job: Job) -> None:
    from routing.unanswered.questions import catch_up

    if not any(catch_up(job.tenant_id, _BATCH) for _ in range(_BATCHES)):
        with tenant_transaction(job.tenant_id):
            enqueue(SORT_QUESTIONS, tenant_id=job.tenant_id, bulk=True)

"""A tenant's whole memory, read again person by person. A run can stop and go on anywhere."""

import time
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any
from uuid import UUID

from django.db.models import QuerySet

from core import audit
from core.actors import Actor, Capability
from core.database import lock_until_commit
from core.errors import Conflict
from core.isolation import all_subjects_transaction, tenant_transaction
from core.jobs.queue import enqueue
from core.models import Job
from memory.actions.editing import locked
from memory.models import Memory, Subject
from memory.rereading.clearing import clear_memories, with_secrets
from memory.rereading.person import Difference, reread_person

REREAD_JOB = "memory.reread"
# Then the job hands on to a new one, so that other bulk work gets its turn.
TURN_SECONDS = 20
_UNFINISHED = (Job.Status.QUEUED, Job.Status.RUNNING)


@dataclass
class Progress:
    """Numbers and an id, so it may be kept in a job."""

    total: int = 0
    people: int = 0
    skipped: int = 0
    messages: int = 0
    secrets: int = 0
    removed: int = 0
    added: int = 0
    last_subject: str = ""

    def count(self, subject: Subject, difference: Difference) -> None:
        self.people += 1
        self.total = max(self.total, self.people)
        self.skipped += bool(difference.skipped)
        self.messages += difference.messages
        self.secrets += difference.secrets
        self.removed += len(difference.removed)
        self.added += len(difference.added)
        self.last_subject = str(subject.id)


def new_progress(tenant_id: UUID) -> Progress:
    with all_subjects_transaction(tenant_id):
        return Progress(total=_people().count())


def reread_all(
    actor: Actor, progress: Progress, *, preview: bool = False
) -> Iterator[tuple[Subject, Difference]]:
    """Each person after `progress.last_subject`, counted into it. Shared memories come first."""
    if not progress.last_subject:
        progress.secrets += _clear_shared(actor, preview=preview)
    while True:
        with all_subjects_transaction(actor.tenant_id):
            subject = _people().filter(id__gt=progress.last_subject or UUID(int=0)).first()
        if not subject:
            return
        difference = reread_person(actor=actor, subject_id=subject.id, preview=preview)
        progress.count(subject, difference)
        yield subject, difference


def start_run(*, actor: Actor) -> Job:
    actor.require(Capability.ADMINISTER)
    with tenant_transaction(actor.tenant_id):
        lock_until_commit(f"reread {actor.tenant_id}")
        if _jobs(actor.tenant_id).filter(status__in=_UNFINISHED).exists():
            raise Conflict("Stored conversations are being read again already.")
        audit.record(actor=actor, action="memory.reread_all")
        return _queue(actor.tenant_id, new_progress(actor.tenant_id))


def continue_run(job: Job) -> dict[str, Any]:
    progress, until = Progress(**job.payload["progress"]), time.monotonic() + TURN_SECONDS
    for _ in reread_all(Actor.system(job.tenant_id), progress):
        if time.monotonic() > until:
            with tenant_transaction(job.tenant_id):
                # A job that is run twice must not start two chains.
                if _jobs(job.tenant_id).first() == job:
                    _queue(job.tenant_id, progress)
            break
    return asdict(progress)


def latest_run(*, actor: Actor) -> tuple[Job, Progress] | None:
    """Its newest job, whose status is the run's."""
    actor.require(Capability.ADMINISTER)
    with tenant_transaction(actor.tenant_id):
        job = _jobs(actor.tenant_id).first()
    return (job, Progress(**(job.result or job.payload["progress"]))) if job else None


def _queue(tenant_id: UUID, progress: Progress) -> Job:
    payload = {"version": 1, "progress": asdict(progress)}
    return enqueue(REREAD_JOB, tenant_id=tenant_id, payload=payload, bulk=True)


def _jobs(tenant_id: UUID) -> QuerySet[Job]:
    return Job.objects.filter(tenant=tenant_id, kind=REREAD_JOB).order_by("-created_at")


def _people() -> QuerySet[Subject]:
    return Subject.objects.filter(erasing=False).order_by("id")


def _clear_shared(actor: Actor, *, preview: bool) -> int:
    with tenant_transaction(actor.tenant_id):
        shared = Memory.objects.filter(subject=None).defer("claim")
        memories = list(shared.prefetch_related("revisions"))
    if (unclean := with_secrets(memories)) and not preview:
        with locked(actor.tenant_id, None):
            for memory in clear_memories(unclean):
                audit.record(actor=actor, action="memory.clear_secrets", target=memory)
    return len(unclean)

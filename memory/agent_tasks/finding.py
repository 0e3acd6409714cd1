"""Which tasks an actor may see, and the transaction and locks for working on one."""

from collections.abc import Iterator
from contextlib import contextmanager
from uuid import UUID

from django.db.models import Q, QuerySet
from django.utils import timezone

from core import audit
from core.actors import Actor, Capability
from core.errors import Conflict, Invalid, NotFound
from core.isolation import all_subjects_transaction, subject_transaction
from memory.agent_tasks.rules import UNFINISHED
from memory.models import AgentTask, TaskCheckpoint
from memory.subjects import find_subject, lock_subject, why_not_processed
from memory.visibility import about_people_seen_by, may_see, note_reading

RESUMED_NOTES = 20


def visible_tasks(actor: Actor) -> QuerySet[AgentTask]:
    actor.require(Capability.READ_MEMORY)
    tasks = about_people_seen_by(actor, AgentTask.objects.filter(tenant_id=actor.tenant_id))
    return tasks.filter(subject__names__name=actor.bound_subject) if actor.bound_subject else tasks


def tasks_of(
    actor: Actor, subject_id: UUID | None, *, project: str | None = None, status: str = ""
) -> QuerySet[AgentTask]:
    """One person's tasks, or with no subject the shared ones. `unfinished` is also a status."""
    tasks = visible_tasks(actor).filter(subject=subject_id).select_related("subject")
    if project is not None:
        tasks = tasks.filter(project=project)
    overdue = Q(status__in=UNFINISHED, expires_at__lte=timezone.now())
    if status == AgentTask.Status.EXPIRED:
        return tasks.filter(overdue)
    if status:
        statuses = UNFINISHED if status == "unfinished" else [status]
        return tasks.filter(~overdue, status__in=statuses)
    return tasks


@contextmanager
def listing(
    actor: Actor, subject: str | None, project: str | None, status: str
) -> Iterator[QuerySet[AgentTask]]:
    """The tasks that a caller asks for, inside the transaction that reading them needs."""
    name = actor.optional_subject(subject)
    if not name and not project:
        raise Invalid("Name a subject, a project or both.", field="subject")
    person = find_subject(actor.tenant_id, name) if name else None
    subject_id = person.id if person else None
    tasks = tasks_of(actor, subject_id, project=project, status=status)
    with subject_transaction(actor.tenant_id, subject_id):
        if person and may_see(actor, person):
            audit.record_reading(actor=actor, action="task.list", subject_ids=[subject_id])
        yield tasks.none() if name and not person else tasks


def latest_notes(task: AgentTask) -> list[TaskCheckpoint]:
    """What a worker needs to resume, oldest first."""
    with subject_transaction(task.tenant_id, task.subject_id):
        return list(task.checkpoints.exclude(note="").order_by("-created_at")[:RESUMED_NOTES])[::-1]


def get_task(*, actor: Actor, task_id: UUID) -> AgentTask:
    task = _find_task(actor, task_id)
    note_reading(actor, "task.read", task.subject_id)
    return task


def _find_task(actor: Actor, task_id: UUID) -> AgentTask:
    with all_subjects_transaction(actor.tenant_id):
        task = visible_tasks(actor).filter(id=task_id).select_related("subject").first()
    if not task:
        raise NotFound("There is no such task.")
    return task


@contextmanager
def task_transaction(actor: Actor, task_id: UUID) -> Iterator[AgentTask]:
    task = get_task(actor=actor, task_id=task_id)
    with subject_transaction(actor.tenant_id, task.subject_id):
        yield task


@contextmanager
def locked_task(actor: Actor, task_id: UUID, *, storing: bool = True) -> Iterator[AgentTask]:
    actor.require(Capability.WRITE_MEMORY)
    found = _find_task(actor, task_id)
    with subject_transaction(actor.tenant_id, found.subject_id):
        if found.subject_id:
            lock_person(found.subject_id, storing=storing)
        rows = AgentTask.objects.select_for_update(no_key=True, of=["self"])
        task = rows.select_related("subject").filter(id=task_id).first()
        if not task:
            raise NotFound("There is no such task.")
        yield task


def lock_person(subject_id: UUID, *, storing: bool = True) -> None:
    subject = lock_subject(subject_id)
    if not subject:
        raise Conflict("The subject was merged or erased just now. Try again.", field="subject")
    if storing and (refusal := why_not_processed(subject)):
        raise Conflict(f"Nothing was stored: {refusal}.", field="subject")

"""Which memories and messages an actor may see. Evaluate querysets in the stated transaction."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from typing import TypeVar
from uuid import UUID

from django.db.models import Model, Prefetch, Q, QuerySet, prefetch_related_objects

from core import audit
from core.actors import Actor, Capability
from core.errors import Invalid, NotFound
from core.isolation import all_subjects_transaction, subject_transaction
from memory.entities.mentions import mentions_of
from memory.models import (
    KINDS,
    Evidence,
    Memory,
    MemoryConflict,
    MemoryLink,
    MemoryQuerySet,
    Message,
    Subject,
)
from memory.outcomes import Outcome, Result
from memory.subjects import find_subject
from memory.visibility.words import mark_outdated

Row = TypeVar("Row", bound=Model)
SHARED = (Memory.Scope.PROJECT, Memory.Scope.TENANT)


@dataclass(frozen=True)
class Listing:
    subject: str | None = None
    scope: str | None = None
    # "any" lists every status. The default is active, or with `as_of` whatever was true then.
    status: str | None = None
    type: str | None = None
    kind: str | None = None
    project: str | None = None
    entity: str | None = None
    as_of: datetime | None = None


def may_see(actor: Actor, subject: Subject) -> bool:
    return not subject.erasing and (_looks_after(actor) or not subject.restricted)


def about_people_seen_by(actor: Actor, rows: QuerySet[Row]) -> QuerySet[Row]:
    """`may_see` for rows that have a `subject`. Those about nobody stay."""
    rows = rows.exclude(subject__erasing=True)
    return rows if _looks_after(actor) else rows.exclude(subject__restricted=True)


def note_reading(actor: Actor, action: str, *subject_ids: UUID | None) -> None:
    """Audit a read that was made outside the caller's transaction, or of several people."""
    if any(subject_ids):
        with all_subjects_transaction(actor.tenant_id):
            audit.record_reading(actor=actor, action=action, subject_ids=subject_ids)


def _looks_after(actor: Actor) -> bool:
    """They alone read a restricted person's records. Search and context give those to nobody."""
    return actor.can(Capability.REVIEW_MEMORY) or actor.can(Capability.HANDLE_PRIVACY)


@contextmanager
def reading_about(actor: Actor, name: str | None, action: str) -> Iterator[Subject | None]:
    """One person's transaction. None stands for someone unknown, of whom nothing can be read."""
    actor.require(Capability.READ_MEMORY)
    subject = find_subject(actor.tenant_id, actor.subject(name))
    subject = subject if subject and may_see(actor, subject) else None
    with subject_transaction(actor.tenant_id, subject.id if subject else None):
        if subject:
            audit.record_reading(actor=actor, action=action, subject_ids=[subject.id])
        yield subject


@contextmanager
def listed_memories(actor: Actor, listing: Listing) -> Iterator[MemoryQuerySet]:
    if listing.scope not in SHARED:
        with reading_about(actor, listing.subject, "memory.list") as subject:
            memories = Memory.objects.filter(subject=subject) if subject else Memory.objects.none()
            yield _narrowed(memories, listing, subject)
        return
    actor.require(Capability.READ_MEMORY)
    if listing.subject:
        raise Invalid(f'The scope "{listing.scope}" takes no subject.', field="subject")
    with subject_transaction(actor.tenant_id, None):
        yield _narrowed(Memory.objects.filter(subject=None), listing, None)


def _narrowed(rows: MemoryQuerySet, listing: Listing, subject: Subject | None) -> MemoryQuerySet:
    exact = {name: getattr(listing, name) for name in ("scope", "type", "project")}
    rows = rows.filter(erasing=False, **{k: v for k, v in exact.items() if v}).defer("claim")
    if listing.kind:
        rows = rows.filter(type__in=KINDS[listing.kind])
    if listing.entity:
        mentions = mentions_of(subject.id if subject else None, listing.entity)
        rows = rows.filter(id__in=mentions.values("memory_id"))
    if listing.as_of:
        rows = rows.true_at(listing.as_of)
    status = listing.status or ("any" if listing.as_of else Memory.Status.ACTIVE)
    return rows if status == "any" else rows.with_status(status)


def memories_for(actor: Actor) -> MemoryQuerySet:
    """Every memory that the actor may see. It needs `all_subjects_transaction`."""
    actor.require(Capability.READ_MEMORY)
    rows = Memory.objects.filter(tenant_id=actor.tenant_id, erasing=False)
    return rows.filter(Q(subject=None) | Q(subject__in=subjects_for(actor)))


def subjects_for(actor: Actor) -> QuerySet[Subject]:
    subjects = Subject.objects.filter(tenant_id=actor.tenant_id, erasing=False)
    if actor.bound_subject:
        subjects = subjects.filter(names__name=actor.bound_subject)
    return subjects if _looks_after(actor) else subjects.filter(restricted=False)


def conflicts_for(actor: Actor) -> QuerySet[MemoryConflict]:
    visible = memories_for(actor)
    return MemoryConflict.objects.filter(earlier__in=visible, later__in=visible)


def open_conflicts(actor: Actor, subject: str | None) -> QuerySet[MemoryConflict]:
    """Only those who review memory may look across people."""
    conflicts = conflicts_for(actor).filter(resolution="").select_related("earlier", "later")
    if not subject and actor.can(Capability.REVIEW_MEMORY):
        return conflicts
    return conflicts.filter(subject__names__name=actor.subject(subject))


def get_memory(*, actor: Actor, memory_id: UUID) -> Memory:
    with all_subjects_transaction(actor.tenant_id):
        memory = memories_for(actor).filter(id=memory_id).first()
    if not memory:
        raise NotFound("There is no such memory.")
    return memory


def read_memory(*, actor: Actor, memory_id: UUID) -> Memory:
    """`get_memory`, for a caller that shows it."""
    memory = get_memory(actor=actor, memory_id=memory_id)
    note_reading(actor, "memory.read", memory.subject_id)
    return memory


def with_evidence(memories: Sequence[Memory]) -> Sequence[Memory]:
    """Load, in the caller's transaction, what showing the memories needs."""
    evidence = (
        Evidence.objects.filter(message__erasing=False, message__withheld=False)
        .select_related("message__conversation")
        .order_by("message__occurred_at", "message__position", "start")
    )
    prefetch_related_objects(memories, Prefetch("evidence", evidence), "subject", "agent")
    mark_outdated(memories)
    return memories


def lineage(memory: Memory) -> list[Memory]:
    """The memory, what it replaced and what replaced it, oldest first. In their transaction."""
    found, edge = {memory.id: memory}, [memory]
    while edge:
        successors = [m.superseded_by_id for m in edge if m.superseded_by_id]
        near = Memory.objects.filter(Q(superseded_by__in=edge) | Q(id__in=successors))
        edge = list(near.exclude(id__in=found).filter(erasing=False))
        found.update((m.id, m) for m in edge)
    return sorted(found.values(), key=lambda m: (m.stated_at, m.created_at))


def links_of(memory: Memory, type: str | None = None) -> QuerySet[MemoryLink]:
    links = MemoryLink.objects.filter(Q(source=memory) | Q(target=memory))
    links = links.filter(source__erasing=False, target__erasing=False)
    return links.filter(type=type) if type else links


def messages_of(subject: Subject | None, conversation: str) -> QuerySet[Message]:
    if not subject:
        return Message.objects.none()
    return Message.objects.filter(
        conversation__subject=subject,
        conversation__name=conversation,
        conversation__erasing=False,
        erasing=False,
    )


def explain(message: Message) -> list[Outcome]:
    """Why each part of a message was or was not remembered. It is never empty."""
    if message.outcomes:
        return [Outcome.from_json(outcome) for outcome in message.outcomes]
    if message.role in ("system", "developer"):
        reason = "instructions to the model are never remembered"
    elif message.withheld:
        reason = "staff took it out of use"
    elif not message.extract:
        reason = "it was captured with extraction off"
    elif message.stage != Message.Stage.EXTRACTED:
        reason = "it has not been read yet: its job is waiting or has failed"
    else:
        reason = "nothing in it was worth remembering"
    return [Outcome(Result.SKIPPED, reason)]

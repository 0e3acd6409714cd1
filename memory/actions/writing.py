"""Direct writes: a memory that the caller has worded, searchable as soon as the call returns."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime, timedelta
from functools import partial
from typing import Any, NamedTuple, cast
from uuid import UUID

from django.utils import timezone

from core import audit, limits, tombstones
from core.actors import Actor, Capability
from core.database import lock_until_commit
from core.errors import Forbidden, Gone, Invalid, Unavailable
from core.isolation import tenant_transaction
from memory.actions.verdicts import vouch_for
from memory.models import Memory
from memory.out_of_use import AGAINST_STAFF
from memory.pipeline import promotion
from memory.pipeline.remembering import MemoryWriter
from memory.reader.describing import describe
from memory.reader.types import Candidate, MemoryType
from memory.reader.wording import label_of
from memory.secrets import redact, redact_json
from memory.subjects import writing_about
from memory.text.dates import resolve_dates
from memory.text.transcripts import without_echo
from retrieval.embedders.base import EmbedderUnavailable
from retrieval.languages import guess_language

Scope = Memory.Scope
DIRECT_CONFIDENCE = 0.9
# A memory that is given a shorter life than this leaves the standing one alone.
SHORT_LIFE = timedelta(days=90)


class Written(NamedTuple):
    memory: Memory
    created: bool


def write_memory(
    *,
    actor: Actor,
    text: str,
    subject: str | None = None,
    scope: str | None = None,
    project: str = "",
    type: str | None = None,
    confidence: float | None = None,
    expires_at: datetime | None = None,
    metadata: dict[str, Any] | None = None,
    origin: str = Memory.Origin.STATED,
    stated_at: datetime | None = None,
    temporary: bool = False,
) -> Written:
    """Writing known words again returns their memory, with any field that was given updated."""
    actor.require(Capability.WRITE_MEMORY)
    name = _whose(actor, subject, scope, project)
    if origin == Memory.Origin.CRM:
        raise Invalid("Set a CRM's values with POST /subjects.", field="origin")
    if origin == Memory.Origin.STAFF_VERIFIED:
        actor.require(Capability.REVIEW_MEMORY)
    said_at = stated_at or timezone.now()
    erasure = tombstones.erased_at(actor.tenant_id, name) if name and stated_at else None
    if erasure and said_at <= erasure:
        raise Gone("The person's data up to a later time was erased.", field="stated_at")
    candidate = read_statement(text, said_at)
    trusted = actor.can(Capability.REVIEW_MEMORY) and (actor.kind == "staff" or not name)
    candidate = replace(
        candidate,
        type=cast(MemoryType, type or candidate.type),
        confidence=DIRECT_CONFIDENCE if confidence is None else confidence,
        origin="inferred" if origin == Memory.Origin.INFERRED else "stated",
        expires_at=expires_at or candidate.expires_at,
        temporary=temporary
        or (expires_at - said_at < SHORT_LIFE if expires_at else candidate.temporary),
        quarantine_reason="" if trusted else candidate.quarantine_reason,
    )
    if candidate.temporary or not name:
        candidate = replace(candidate, field_name="", value="")
    with _writing(actor.tenant_id, name) as subject_id:
        writer = MemoryWriter(actor.tenant_id, subject_id, actor.user_id)
        drafted = partial(
            writer.draft,
            candidate,
            said_at=said_at,
            project=project,
            origin=origin,
            agent_id=actor.user_id,
            metadata=redact_json(metadata or {}),
        )
        draft = drafted(promotion.standing(candidate, writer.policy, chosen=True))
        if must_wait_for_staff(actor, writer, draft):
            draft = drafted(promotion.InitialStatus(Memory.Status.CANDIDATE, AGAINST_STAFF))
        memory = writer.admit(draft, candidate).memory
        if memory is not draft:
            given = {"type": type, "confidence": confidence, "expires_at": expires_at}
            given["metadata"] = {**memory.metadata, **draft.metadata}  # type: ignore[assignment]
            updates = {k: v for k, v in given.items() if v not in (None, getattr(memory, k))}
            is_staffs = memory.pinned and not name and not trusted
            if updates and memory.origin != Memory.Origin.STAFF_VERIFIED and not is_staffs:
                writer.changes.revise(memory, "rewrite", **updates)
            if origin == Memory.Origin.STAFF_VERIFIED and not stated_at:
                vouch_for(writer, memory)
        writer.save()
        audit.record(actor=actor, action="memory.write", target=memory, subject_id=subject_id)
    return Written(memory, memory is draft)


def must_wait_for_staff(actor: Actor, writer: MemoryWriter, memory: Memory) -> bool:
    """Every customer is given a shared memory, and any customer can talk an agent into a write."""
    if memory.subject_id or memory.status not in (Memory.Status.ACTIVE, Memory.Status.CANDIDATE):
        return False
    is_staff = actor.can(Capability.REVIEW_MEMORY)
    return not is_staff and writer.beliefs(memory.project).touches_what_staff_said(memory)


def read_statement(text: str, said_at: datetime) -> Candidate:
    """Structure for text that someone chose to keep. Only a stated date can cut its life short."""
    if not 0 < len(text.strip()) <= limits.MEMORY_CHARACTERS:
        raise Invalid(f"A memory has 1 to {limits.MEMORY_CHARACTERS:,} characters.", field="text")
    if not (text := redact(without_echo(text)).strip()):
        raise Invalid("This is only a context block from Kithbase itself.", field="text")
    try:
        candidate = describe(text, said_at)
    except EmbedderUnavailable as error:
        raise Unavailable(f"Nothing was stored. {error}") from None
    if candidate.temporary and not resolve_dates(text, said_at, guess_language(text)).limited:
        return replace(candidate, temporary=False, expires_at=None)
    return candidate


def field_after_rewording(memory: Memory, statement: Candidate) -> dict[str, str]:
    """The old value must not outlive the words that gave it."""
    text, label = statement.text, memory.field.replace("_", " ").casefold()
    if memory.field and label_of(text) == label:
        return {"field": memory.field, "value": text.partition(": ")[2].strip()}
    if not statement.field_name and memory.value in text:
        return {}
    return {"field": statement.field_name, "value": statement.value}


def lock_shared(tenant_id: UUID) -> None:
    """What `lock_subject` is to a person's memories, for those of projects and the tenant."""
    lock_until_commit(f"shared memories {tenant_id}")


def _whose(actor: Actor, subject: str | None, scope: str | None, project: str) -> str:
    """The subject's name, or "" for a shared memory. Without a scope, the project decides."""
    if scope in (Scope.SUBJECT_PROJECT, Scope.PROJECT) and not project:
        raise Invalid(f'The scope "{scope}" needs a project.', field="project")
    if scope in (Scope.SUBJECT, Scope.TENANT) and project:
        raise Invalid(f'The scope "{scope}" takes no project.', field="project")
    if scope not in (Scope.PROJECT, Scope.TENANT):
        return actor.subject(subject)
    if subject:
        raise Invalid(f'The scope "{scope}" takes no subject.', field="subject")
    if actor.bound_subject:
        raise Forbidden("A key bound to one subject cannot write shared memories.", field="scope")
    return ""


@contextmanager
def _writing(tenant_id: UUID, name: str) -> Iterator[UUID | None]:
    if name:
        with writing_about(tenant_id, name) as subject:
            yield subject.id
    else:
        with tenant_transaction(tenant_id):
            lock_shared(tenant_id)
            yield None

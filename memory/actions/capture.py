"""Store a conversation's turns before answering, and queue the job that reads them."""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any
from uuid import UUID

from django.db.models import Max, QuerySet
from django.utils import timezone

from core import limits, tombstones
from core.actors import Actor, Capability
from core.errors import Conflict, Invalid
from core.isolation import subject_transaction
from core.jobs.queue import enqueue
from core.models import Job
from core.rows import insert_rows, select_rows, update_rows
from memory.actions.screening import continuing, is_same_turn, without_secrets
from memory.models import Conversation, Message, Subject
from memory.secrets import redact_json
from memory.subjects import find_subject, lock_subject, writing_about
from memory.text.transcripts import AUTO_ID, Incoming, assign_ids, read_transcript

PROCESS = "memory.process"
# More new turns than the first are no longer one exchange, and than the second take seconds.
_LIVE_TURNS, _BULK_TURNS = 6, 100
_BULK_CHARACTERS = 20_000


@dataclass(frozen=True)
class Captured:
    job: Job
    # The request's turns in order, and those of them that were not stored before.
    messages: list[Message]
    added: list[Message]
    # How many turns were left out because an erasure had removed them.
    erased: int


class _OnlyErasedTurns(Exception):
    """Rolls a capture back: replaying an erased transcript must not even create the person."""


def capture(
    *,
    actor: Actor,
    conversation: str,
    messages: Sequence[Mapping[str, Any]],
    subject: str | None = None,
    project: str = "",
    metadata: Mapping[str, Any] | None = None,
    extract: bool = True,
    bulk: bool = False,
    imported: bool = False,
) -> Captured:
    """`messages` are as the API takes them, with `occurred_at` an aware datetime."""
    actor.require(Capability.WRITE_MEMORY)
    name = actor.subject(subject)
    if not 0 < len(messages) <= limits.MESSAGES_PER_REQUEST:
        raise Invalid(f"Send 1 to {limits.MESSAGES_PER_REQUEST} messages.", field="messages")
    turns = without_secrets(read_transcript(messages))
    with suppress(_OnlyErasedTurns), writing_about(actor.tenant_id, name) as person:
        thread = _conversation(person, conversation, project)
        rows, new = draft_messages(actor, thread, turns, project=project, extract=extract)
        erased = _erased(name, thread, new)
        rows = [row for row in rows if row.id not in erased]
        new = [row for row in new if row.id not in erased]
        if not rows:
            raise _OnlyErasedTurns
        for row in new:
            row.imported = imported
        if metadata:
            _add_metadata(thread, metadata)
        if thread._state.adding:
            insert_rows([thread])
        insert_rows(new)
        # Copies that still wait are included, so that this job's end means "all read".
        job = _enqueue(person, [row for row in rows if row.is_pending], bulk=bulk)
        return Captured(job, rows, new, len(erased))
    known = find_subject(actor.tenant_id, name)
    with subject_transaction(actor.tenant_id, known.id if known else None):
        job = enqueue(PROCESS, tenant_id=actor.tenant_id, subject_id=known.id if known else None)
    return Captured(job, [], [], len(turns))


def _add_metadata(thread: Conversation, given: Mapping[str, Any]) -> None:
    merged = thread.metadata | redact_json(dict(given))
    merged = {key: value for key, value in merged.items() if value is not None}
    if len(json.dumps(merged, ensure_ascii=False).encode()) > limits.METADATA_BYTES:
        raise Invalid(
            f"A conversation holds at most {limits.METADATA_BYTES:,} bytes of it in all. "
            "Null removes a key.",
            field="metadata",
        )
    changed, thread.metadata = merged != thread.metadata, merged
    if changed and not thread._state.adding:
        update_rows([thread], ["metadata"])


def _erased(subject: str, thread: Conversation, new: Sequence[Message]) -> set[UUID]:
    places = tombstones.replayed(
        tenant_id=thread.tenant_id,
        subject=subject,
        conversation=thread.name,
        messages=[(message.external_id, message.content, _given_time(message)) for message in new],
    )
    return {new[place].id for place in places}


def _given_time(message: Message) -> datetime | None:
    return None if message.occurred_at == message.created_at else message.occurred_at


def extract_again(
    *, actor: Actor, subject: Subject, conversation: Conversation | None = None
) -> list[Job]:
    """Read stored messages again, as after a change of extractor. Decided words stay decided."""
    actor.require(Capability.REVIEW_MEMORY)
    with subject_transaction(actor.tenant_id, subject.id):
        if not lock_subject(subject.id):
            return []
        messages = Message.objects.filter(subject=subject, erasing=False, extract=True)
        if conversation:
            messages = messages.filter(conversation=conversation)
        messages.filter(stage=Message.Stage.EXTRACTED).update(stage=Message.Stage.INDEXED)
        return queue_pending(subject)


def queue_pending(subject: Subject) -> list[Job]:
    """Queue what was left unread, as when a restriction is lifted. Call it in their transaction."""
    waiting: dict[UUID, list[Message]] = {}
    unread = Message.objects.filter(subject=subject).exclude(stage=Message.Stage.EXTRACTED)
    for message in unread.defer("content", "outcomes").order_by("position"):
        if message.is_pending:
            waiting.setdefault(message.conversation_id, []).append(message)
    size = limits.MESSAGES_PER_REQUEST
    return [
        _enqueue(subject, messages[start : start + size], bulk=True)
        for messages in waiting.values()
        for start in range(0, len(messages), size)
    ]


def _enqueue(subject: Subject, messages: Sequence[Message], *, bulk: bool) -> Job:
    payload = {"version": 1, "messages": [str(message.id) for message in messages]}
    return enqueue(
        PROCESS,
        tenant_id=subject.tenant_id,
        subject_id=subject.id,
        payload=payload,
        bulk=bulk or _takes_seconds(messages),
        can_wait=len(messages) > _LIVE_TURNS,
    )


def _takes_seconds(messages: Sequence[Message]) -> bool:
    characters = sum(len(message.content) for message in messages)
    return len(messages) > _BULK_TURNS or characters > _BULK_CHARACTERS


def _conversation(subject: Subject, name: str, project: str) -> Conversation:
    named = "WHERE subject_id = %s AND name = %s AND NOT erasing"
    if found := select_rows(Conversation, named, [subject.id, name]):
        return found[0]
    return Conversation(tenant_id=subject.tenant_id, subject=subject, name=name, project=project)


def draft_messages(
    actor: Actor, thread: Conversation, turns: Sequence[Incoming], *, project: str, extract: bool
) -> tuple[list[Message], list[Message]]:
    """A row for each turn, and those among them that are new and still unsaved."""
    known: dict[str, Message] = {}
    position = 0
    if thread._state.adding:
        turns = assign_ids(turns, [])
    else:
        stored, turns = Message.objects.filter(conversation=thread), continuing(thread, turns)
        if not all(turn.id for turn in turns):
            turns = _with_ids(turns, stored)
        copies = stored.filter(external_id__in=[turn.id for turn in turns])
        known = {message.external_id: message for message in copies}
        position = stored.aggregate(next=Max("position", default=-1) + 1)["next"]

    now, new = timezone.now(), list[Message]()
    for turn in turns:
        if copy := known.get(turn.id):
            _check_same(copy, turn)
            continue
        # Distinct times of arrival order the turns whose own times are equal or missing.
        arrived = now + timedelta(microseconds=len(new))
        said = turn.occurred_at or arrived
        known[turn.id] = Message(
            tenant_id=thread.tenant_id,
            subject_id=thread.subject_id,
            conversation=thread,
            external_id=turn.id,
            position=position + len(new),
            role=turn.role,
            name=turn.name,
            content=turn.content,
            project=project or thread.project,
            occurred_at=said,
            utc_offset_minutes=(said.utcoffset() or timedelta()) // timedelta(minutes=1),
            agent_id=actor.user_id,
            extract=extract,
            created_at=arrived,
        )
        new.append(known[turn.id])
    return [known[turn.id] for turn in turns], new


def _with_ids(turns: Sequence[Incoming], stored: QuerySet[Message]) -> list[Incoming]:
    ids = list(stored.order_by("position").values_list("external_id", flat=True))
    sent = {turn.id for turn in turns}
    others = [id_ for id_ in ids if id_ not in sent and not id_.startswith(AUTO_ID)]
    named = stored.filter(external_id__in=others[-limits.MESSAGES_PER_REQUEST :])
    rows = named.values_list("role", "content", "external_id", "name")
    return assign_ids(turns, ids, [Incoming(*row) for row in rows])


def _check_same(stored: Message, sent: Incoming) -> None:
    if not (stored.redacted or stored.erasing or is_same_turn(stored, sent)):
        raise Conflict(
            "The conversation already has a message with this id and other content. "
            "Messages are never rewritten: send it under a new id.",
            field=f"messages.{sent.index}.id",
        )

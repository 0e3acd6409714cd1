"""Read captured messages: index them, extract candidates, and admit those.

Embedding and extraction run outside any transaction. Before each write the subject is locked
and the messages are checked again, because an erasure may have been accepted in between.
"""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from itertools import groupby
from operator import attrgetter
from typing import Any
from uuid import UUID

from core.database import array_literal, query
from core.isolation import subject_transaction
from core.jobs.queue import JobFailed, TryAgain
from core.rows import select_rows, update_rows
from memory.changes import messages_added
from memory.models import Memory, Message, Subject
from memory.out_of_use import ASKED_TO_FORGET
from memory.outcomes import Outcome, Result
from memory.pipeline.changeset import owner_of
from memory.pipeline.configured import configured_readers
from memory.pipeline.echoes import note_later_echoes
from memory.pipeline.remembering import MemoryWriter, is_decided, note_admission
from memory.reader.labels import ROLES
from memory.reader.types import Candidate, Extraction, ExtractionFailed, Signs, Span, Turn
from memory.recall import indexing
from memory.recall.models import WithheldSpan
from memory.subjects import lock_subject, why_not_processed
from memory.text.transcripts import own_words
from retrieval.embedders.base import EmbedderUnavailable

# Earlier turns that come along, so that an answer is read with its question.
CONTEXT_TURNS = 4


def process_messages(
    *, tenant_id: UUID, subject_id: UUID | None, message_ids: Sequence[str]
) -> dict[str, Any]:
    """The job's work and its result. It is safe to run twice, and beside a copy of itself."""
    if not (subject_id and message_ids):
        return _report([])
    with subject_transaction(tenant_id, subject_id):
        found = select_rows(Subject, "WHERE id = %s", [subject_id])
        if halt := why_not_processed(found[0] if found else None):
            return _report([], halt)
        messages = select_rows(
            Message,
            "WHERE id = ANY(%s::uuid[]) AND NOT erasing ORDER BY conversation_id, position",
            [array_literal(map(UUID, message_ids))],
        )
        context = _context([m for m in messages if m.extract and m.is_pending])

    prepared = indexing.prepare_messages([m for m in messages if m.stage == Message.Stage.CAPTURED])
    if fresh := [message for message in messages if message.stage == Message.Stage.CAPTURED]:
        with subject_transaction(tenant_id, subject_id):
            if halt := why_not_processed(lock_subject(subject_id)):
                return _report([], halt)
            indexing.store(prepared)
            _mark_indexed(fresh)
            note_later_echoes(fresh)

    if unread := [message for message in messages if message.extract and message.is_pending]:
        try:
            extraction = extract(unread, context, prepared)
            writer = judged(extraction, [*context, *unread])
        except (ExtractionFailed, EmbedderUnavailable) as error:
            cause = f"The messages are stored, but not yet read. {error}"
            if isinstance(error, ExtractionFailed) and error.is_lasting:
                raise JobFailed(cause) from None
            raise TryAgain(cause, after=error.retry_after) from None
        with subject_transaction(tenant_id, subject_id):
            if halt := why_not_processed(lock_subject(subject_id)):
                return _report([], halt)
            intact = _refresh([*context, *unread])
            unread = [m for m in unread if str(m.id) in intact and m.is_pending]
            if unread:
                writer.catch_up()
                admit(writer, extraction, unread, intact)
                save(writer, unread)
    return _report(messages)


def _context(unread: Sequence[Message]) -> list[Message]:
    context: list[Message] = []
    for conversation_id, group in groupby(unread, attrgetter("conversation_id")):
        positions = {message.position for message in group}
        wanted = {p - back for p in positions for back in range(1, min(p, CONTEXT_TURNS) + 1)}
        if wanted := wanted - positions:
            context += Message.objects.filter(
                conversation=conversation_id, position__in=wanted, erasing=False
            )
    return context


def extract(
    unread: Sequence[Message], context: Sequence[Message], prepared: indexing.Prepared | None
) -> Extraction:
    found, new = Extraction(), {message.id for message in unread}
    ordered = sorted([*context, *unread], key=attrgetter("conversation_id", "position"))
    for _, conversation in groupby(ordered, attrgetter("conversation_id")):
        turns = [
            Turn(
                id=str(message.id),
                role=message.role,
                text=own_words(message.content),
                occurred_at=message.local_time,
                name=message.name,
                is_new=message.id in new,
                vector=prepared.vector_of(message) if prepared else None,
            )
            for message in conversation
            if message.role in ROLES
        ]
        if any(turn.is_new for turn in turns):
            found.extend(configured_readers().extractor.extract(turns))
    return found


def judged(
    extraction: Extraction, messages: Sequence[Message], writer: MemoryWriter | None = None
) -> MemoryWriter:
    """A writer that has the verdicts which admitting the candidates will need. It takes no lock."""
    tenant_id, subject_id = messages[0].tenant_id, messages[0].subject_id
    by_id = {str(message.id): message for message in messages}
    with subject_transaction(tenant_id, subject_id):
        writer = writer or MemoryWriter(tenant_id, subject_id)
        writer.load(_in_order(extraction.candidates, by_id), by_id)
    writer.judge(configured_readers().judge)
    return writer


def _in_order(candidates: Sequence[Candidate], messages: Mapping[str, Message]) -> list[Candidate]:
    order = attrgetter("occurred_at", "created_at")
    return sorted(candidates, key=lambda candidate: order(messages[candidate.spans[0].turn_id]))


def _refresh(messages: Sequence[Message]) -> dict[str, Message]:
    """Those that are still there, by id, with what other writers have decided about them."""
    by_id = {message.id: message for message in messages}
    intact = {}
    for id, stage, outcomes, redacted in query(
        """SELECT id, stage, outcomes, CASE WHEN redacted THEN content END FROM memory_message
           WHERE id = ANY(%s) AND NOT (erasing OR withheld)""",
        [list(by_id)],
    ):
        message = intact[str(id)] = by_id[id]
        if redacted not in (None, message.content):
            raise TryAgain("A message was redacted while it was being read.")
        message.stage, message.outcomes = stage, outcomes
    return intact


def admit(
    writer: MemoryWriter,
    extraction: Extraction,
    unread: Sequence[Message],
    intact: Mapping[str, Message],
) -> None:
    """Admit candidates in the order in which they were said, noting outcomes on the messages."""
    new = {str(message.id): message for message in unread}
    for message in unread:
        message.outcomes = [o for o in message.outcomes if Outcome.from_json(o).is_final]
        message.signs = asdict(extraction.signs.get(str(message.id), Signs()))
    candidates = [
        candidate
        for candidate in extraction.candidates
        if candidate.spans[0].turn_id in new
        and all(span.turn_id in intact for span in candidate.spans)
        and not is_decided(new[candidate.spans[0].turn_id], candidate.spans[0])
    ]
    last_spoken = next((m for m in reversed(unread) if m.role == "user"), unread[-1])

    def skip(span: Span | None, reason: str) -> None:
        message = new.get(span.turn_id) if span else last_spoken
        if message and not (span and is_decided(message, span)):
            start, end = (span.start, span.end) if span else (None, None)
            message.outcomes.append(Outcome(Result.SKIPPED, reason, start, end).to_json())

    for skipped in extraction.skipped:
        skip(skipped.span, skipped.reason)
    for candidate in _in_order(candidates, new):
        span, draft = candidate.spans[0], writer.draft_from(candidate, intact)
        beliefs = writer.beliefs(draft.project)
        if candidate.asks_to_forget:
            _forget(writer, candidate, draft, intact)
        elif candidate.type in writer.policy.ignored_types:
            skip(span, f"the policy keeps no memories of type {candidate.type}")
        elif candidate.type == Memory.Type.SOLUTION and not beliefs.solves_a_case(draft):
            skip(span, "it ends no problem that is known")
        else:
            note_admission(candidate, writer.from_messages(candidate, intact), intact)
    for message in unread:
        message.outcomes.sort(key=lambda outcome: outcome["start"] or 0)


def _forget(
    writer: MemoryWriter, request: Candidate, draft: Memory, messages: Mapping[str, Message]
) -> None:
    """If it is not clear which memory is meant, staff get the request itself."""
    if found := writer.beliefs(draft.project).set_aside(draft):
        span, message = request.spans[0], messages[request.spans[0].turn_id]
        outcome = Outcome(Result.FORGOTTEN, ASKED_TO_FORGET, span.start, span.end, found[0].id)
        message.outcomes.append(outcome.to_json())
        # The request may well repeat what is to be forgotten.
        writer.changes.withheld.append(
            WithheldSpan(**owner_of(draft), message=message, start=span.start, end=span.end)
        )
    else:
        note_admission(request, writer.from_messages(request, messages), messages)


def _mark_indexed(messages: Sequence[Message]) -> None:
    query(
        "UPDATE memory_message SET stage = 'indexed' WHERE id = ANY(%s) AND stage = 'captured'",
        [[message.id for message in messages]],
    )
    for message in messages:
        message.stage = Message.Stage.INDEXED
    for conversation_id in {message.conversation_id for message in messages}:
        messages_added(conversation_id)


def save(writer: MemoryWriter, read: Sequence[Message]) -> None:
    writer.save()
    note_later_echoes(read)
    for message in read:
        message.stage = Message.Stage.EXTRACTED
    update_rows(read, ["stage", "outcomes", "signs"])
    for conversation_id in {message.conversation_id for message in read}:
        messages_added(conversation_id)


def _report(messages: Sequence[Message], halted: str = "") -> dict[str, Any]:
    """Messages are named by our id and their position: the caller's ids may be personal."""
    outcomes = [
        {"message": str(message.id), "position": message.position, **outcome}
        for message in messages
        for outcome in message.outcomes
    ]
    return {"messages": len(messages), "outcomes": outcomes, "halted": halted or None}

"""What capturing some turns would do, with nothing stored."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from core import audit
from core.actors import Actor, Capability
from core.errors import Conflict, Unavailable
from core.isolation import subject_transaction
from memory.actions.capture import draft_messages
from memory.actions.screening import without_secrets
from memory.models import Conversation, Memory, Message, Subject
from memory.outcomes import Outcome
from memory.pipeline.processing import admit, extract, judged
from memory.reader.types import ExtractionFailed
from memory.subjects import find_subject, why_not_processed
from memory.text.transcripts import read_transcript
from retrieval.embedders.base import EmbedderUnavailable


@dataclass(frozen=True)
class Preview:
    message: Message
    outcome: Outcome
    memory: Memory | None
    replaces: list[Memory]


def preview_messages(
    *,
    actor: Actor,
    messages: Sequence[Mapping[str, Any]],
    subject: str | None = None,
    project: str = "",
) -> list[Preview]:
    """They are read as a new conversation."""
    actor.require(Capability.WRITE_MEMORY)
    name = actor.subject(subject)
    person = find_subject(actor.tenant_id, name) or Subject(tenant_id=actor.tenant_id)
    if halt := why_not_processed(person):
        raise Conflict(f"Nothing was read: {halt}.", field="subject")
    thread = Conversation(tenant_id=actor.tenant_id, subject=person)
    _, drafts = draft_messages(
        actor, thread, without_secrets(read_transcript(messages)), project=project, extract=True
    )
    if not drafts:
        return []
    try:
        extraction = extract(drafts, [], None)
        writer = judged(extraction, drafts)
    except (ExtractionFailed, EmbedderUnavailable) as error:
        raise Unavailable(str(error)) from None
    with subject_transaction(actor.tenant_id, person.id):
        if not person._state.adding:
            audit.record_reading(actor=actor, action="memory.preview", subject_ids=[person.id])
        admit(writer, extraction, drafts, {str(draft.id): draft for draft in drafts})
        memories = {memory.id: memory for memory in writer.beliefs(project).known.memories}
    previews = []
    for message in drafts:
        for outcome in map(Outcome.from_json, message.outcomes):
            memory = memories[outcome.memory_id] if outcome.memory_id else None
            replaces = [
                old
                for old in memories.values()
                if memory
                and (old.superseded_by_id, old.superseded_at) == (memory.id, message.occurred_at)
            ]
            previews.append(Preview(message, outcome, memory, replaces))
    return previews

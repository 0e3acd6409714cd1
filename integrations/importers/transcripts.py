"""Chat transcripts in JSON Lines: a message a line, or a conversation a line."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from rest_framework import serializers

from core import limits
from core.actors import Actor
from core.api.fields import NameField, StrictSerializer, TimeField
from core.errors import Conflict, Invalid
from core.isolation import all_subjects_transaction
from integrations.importers.batches import ALREADY_STORED, ERASED, close_batch, open_batch
from integrations.importers.reading import located, parse_json, read_text
from integrations.models import ImportBatch, ImportedItem
from memory.actions.capture import capture
from memory.actions.screening import without_secrets
from memory.api.turns import TurnSerializer
from memory.text.transcripts import assign_ids, read_transcript


class MessageLine(TurnSerializer):
    subject = NameField()
    conversation = NameField()
    project = NameField(default="")
    # Undated, old words would count as said today, and replace what is true now.
    occurred_at = TimeField()


class DatedTurn(TurnSerializer):
    occurred_at = TimeField()


class ConversationLine(StrictSerializer):
    subject = NameField()
    conversation = NameField()
    project = NameField(default="")
    messages = serializers.ListField(child=DatedTurn(), min_length=1)


@dataclass
class Transcript:
    subject: str
    conversation: str
    project: str
    first_line: int
    messages: list[dict[str, Any]] = field(default_factory=list)


def read_transcripts(path: Path) -> list[Transcript]:
    """Check every line, so that a bad one is found before anything is stored."""
    message_line, conversation_line = MessageLine(), ConversationLine()
    found: dict[tuple[str, ...], Transcript] = {}
    # Not `splitlines`, which also cuts at separators that JSON allows inside strings.
    for number, line in enumerate(read_text(path).split("\n"), start=1):
        if not line.strip():
            continue
        if line.strip() == "{" or line.lstrip().startswith("["):
            raise Invalid(
                f"Line {number}: expected JSON Lines, with one whole object on each line."
            )
        record = parse_json(line, first_line=number)
        with located(f"Line {number}"):
            is_conversation = isinstance(record, dict) and "messages" in record
            fields = (conversation_line if is_conversation else message_line).run_validation(record)
            subject, conversation, project = map(fields.pop, ("subject", "conversation", "project"))
            messages = fields["messages"] if is_conversation else [fields]
            read_transcript(messages)
        transcript = Transcript(subject, conversation, project, number)
        found.setdefault((subject, conversation, project), transcript).messages += messages
    if not found:
        raise Invalid(f"{path} holds no messages.")
    return list(found.values())


def import_transcripts(
    *,
    actor: Actor,
    transcripts: list[Transcript],
    extract: bool = True,
    on_progress: Callable[[int], object] = lambda count: None,
) -> tuple[ImportBatch, list[str]]:
    """The batch, and why any conversation was refused. Importing a file again adds nothing."""
    batch = open_batch(actor, "transcripts", sum(len(each.messages) for each in transcripts))
    skipped: Counter[str] = Counter()
    refusals = []
    for transcript in transcripts:
        if len(transcript.messages) > limits.MESSAGES_PER_REQUEST:
            _name_messages(transcript.messages)
        for start in range(0, len(transcript.messages), limits.MESSAGES_PER_REQUEST):
            messages = transcript.messages[start : start + limits.MESSAGES_PER_REQUEST]
            try:
                skipped.update(_store(actor, batch, transcript, messages, extract))
            except Conflict as error:
                skipped["refused"] += len(messages)
                refusals.append(f"The conversation at line {transcript.first_line}: {error}")
            on_progress(len(messages))
    return close_batch(batch, skipped), refusals


def _name_messages(messages: list[dict[str, Any]]) -> None:
    """Derive missing ids from the whole conversation: in parts, a repeat would pass for a copy."""
    for turn in assign_ids(without_secrets(read_transcript(messages)), []):
        messages[turn.index].setdefault("id", turn.id)


def _store(
    actor: Actor,
    batch: ImportBatch,
    transcript: Transcript,
    messages: list[dict[str, Any]],
    extract: bool,
) -> dict[str, int]:
    with all_subjects_transaction(actor.tenant_id):
        captured = capture(
            actor=actor,
            subject=transcript.subject,
            conversation=transcript.conversation,
            project=transcript.project,
            messages=messages,
            extract=extract,
            bulk=True,
            imported=True,
        )
        ImportedItem.objects.bulk_create(
            ImportedItem(
                tenant_id=actor.tenant_id, batch=batch, subject_id=each.subject_id, message=each
            )
            for each in captured.added
        )
    return {ALREADY_STORED: len(captured.messages) - len(captured.added), ERASED: captured.erased}

"""Remove the secrets from incoming turns, each read with the question that it answers."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

from core.database import query
from memory.models import Conversation, Message
from memory.secrets import MARKER, redact_dialogue
from memory.text.marker import could_be_redacted_from
from memory.text.transcripts import Incoming


def without_secrets(turns: Sequence[Incoming], *, asked: str = "") -> list[Incoming]:
    sent = [(turn.role, turn.as_sent or turn.content) for turn in turns]
    return [
        replace(turn, content=clean, as_sent=text)
        for turn, (_, text), clean in zip(
            turns, sent, redact_dialogue(sent, asked=asked), strict=True
        )
    ]


def continuing(thread: Conversation, turns: Sequence[Incoming]) -> Sequence[Incoming]:
    """For turns that open with an answer, whose question came in an earlier request.

    Call it in the subject's transaction.
    """
    opening = list(takewhile(lambda turn: turn.role != "assistant", turns))
    if not any(turn.role == "user" for turn in opening):
        return turns
    latest = query(
        """SELECT role, content FROM memory_message WHERE conversation_id = %s AND NOT erasing
           ORDER BY position DESC LIMIT %s""",
        [thread.id, len(turns) + 4],
    )[::-1]
    # If the request was stored before, its question is the one before that copy.
    before = latest[: _place_of_copy(latest, turns)]
    asked = next((content for role, content in reversed(before) if role == "assistant"), "")
    return without_secrets(turns, asked=asked) if asked else turns


def is_same_turn(stored: Message, sent: Incoming) -> bool:
    """Its secrets may have been judged otherwise when it first came."""
    return stored.role == sent.role and (
        stored.content == sent.content or could_be_redacted_from(stored.content, sent.as_sent)
    )


def _place_of_copy(stored: Sequence[tuple[str, str]], turns: Sequence[Incoming]) -> int:
    """Where a stored run of two turns or more starts that the request repeats, or else the end."""
    for start in range(len(stored) - 1):
        pairs = list(zip(stored[start:], turns, strict=False))
        is_telling = len(pairs) > 1 and any(content != MARKER for (_, content), _ in pairs)
        if is_telling and all(
            role == turn.role and could_be_redacted_from(content, turn.as_sent)
            for (role, content), turn in pairs
        ):
            return start
    return len(stored)

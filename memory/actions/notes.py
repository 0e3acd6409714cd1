"""Memories of what an agent keeps elsewhere, such as the lines of a file, which they follow.

Everything here runs in the subject's transaction, under their lock.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any
from uuid import UUID

from memory.actions.repair import drop_wording
from memory.actions.writing import SHORT_LIFE, read_statement
from memory.changes import evidence_changed
from memory.models import Evidence, Memory, Subject
from memory.pipeline import promotion
from memory.pipeline.remembering import MemoryWriter
from memory.reader.wording import label_of

NOTE_CONFIDENCE = 0.9


@dataclass(frozen=True)
class Note:
    text: str
    written_at: datetime


def write_notes(
    subject: Subject,
    notes: Sequence[Note],
    *,
    beside: Collection[UUID],
    agent_id: int | None,
    expires_at: datetime | None,
    metadata: dict[str, Any],
) -> list[Memory | None]:
    """As direct writes, but each gets a memory of its own, or None if staff had refused it.

    What was written together does not undo itself: neither these, nor the memories `beside` them.
    """
    writer = MemoryWriter(subject.tenant_id, subject.id, agent_id)
    known, written = writer.beliefs("").known, list[Memory | None]()
    known.load_ids(beside)
    siblings = [memory for memory in known.memories if memory.id in beside]
    for note in notes:
        read = read_statement(note.text, note.written_at)
        is_brief = expires_at and expires_at - note.written_at < SHORT_LIFE
        candidate = replace(
            read,
            confidence=NOTE_CONFIDENCE,
            expires_at=expires_at or read.expires_at,
            temporary=bool(is_brief) or read.temporary,
        )
        # "Address: 4 Mill Road" may be a restaurant's. A sentence says whose it is.
        if candidate.temporary or label_of(note.text):
            candidate = replace(candidate, field_name="", value="")
        draft = writer.draft(
            candidate,
            promotion.standing(candidate, writer.policy, chosen=True),
            said_at=note.written_at,
            project="",
            agent_id=agent_id,
            metadata=metadata,
        )
        together = (each for each in siblings if each.stated_at == draft.stated_at)
        known.settled |= {frozenset((draft.id, each.id)) for each in together}
        is_new = writer.admit(draft, candidate, may_join=False).memory is draft
        written.append(draft if is_new else None)
        siblings += [draft] * is_new
    writer.save()
    return written


def withdraw_notes(subject_id: UUID, memory_ids: Sequence[UUID]) -> None:
    """One that the person has also said stays, in their words."""
    if memory_ids:
        was_said = Evidence.objects.filter(memory__in=memory_ids).exists()
        drop_wording(memory_ids)
        if was_said:
            evidence_changed(subject_id=subject_id)

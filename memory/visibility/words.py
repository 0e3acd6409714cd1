"""The one rule for whether a message's words may be supplied, and with which mark.

Recall, the block, recent turns, episodes, cases and traces all read it from here, at the moment
of reading, so a decision about a memory holds for its words at once and an undo gives them back.
"""

import json
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple
from uuid import UUID

from django.utils import timezone

from core.database import array_literal, query
from memory.models import Memory

SUCCESSORS = 20
NAMES_OUTDATED = "names a superseded value"
Standing = Literal["active", "superseded", "expired", "withheld"]
Stretch = tuple[int, int]


class Place(NamedTuple):
    message_id: UUID
    start: int
    end: int

    def overlaps(self, other: "Place") -> bool:
        return other[0] == self[0] and other.start < self.end and self.start < other.end


class Mark(NamedTuple):
    """A span of a message that a memory rests on or rested on, or that repeats one."""

    start: int
    end: int
    standing: Standing
    # Set where the memory rests on the span.
    memory_id: UUID | None
    # What replaced the memory, what replaced that, and so on.
    successors: list[UUID]


def is_withheld(memory: Memory) -> bool:
    """An inference that waits says nothing against the words that it was drawn from."""
    lapsed_waiting = memory.status == "expired" and memory.valid_to == memory.valid_from
    waits = (memory.status == "candidate" or lapsed_waiting) and memory.origin != "inferred"
    return waits or memory.status in ("rejected", "quarantined")


# The same, of a memory `y`.
IS_WITHHELD = """(y.status IN ('rejected', 'quarantined') OR y.origin <> 'inferred'
    AND (y.status = 'candidate' OR y.status = 'expired' AND y.valid_to = y.valid_from))"""
_STANDING = f"""CASE WHEN {IS_WITHHELD} THEN 'withheld'
    WHEN r.reworded THEN 'superseded'
    WHEN y.status = 'superseded'
        AND (%(now)s OR y.valid_to IS NULL OR y.valid_to <= %(at)s) THEN 'superseded'
    WHEN y.expires_at <= %(at)s OR y.status = 'expired' AND %(now)s THEN 'expired'
    ELSE 'active' END"""
_SUCCESSORS = f"""CASE WHEN y.superseded_by_id IS NOT NULL THEN ARRAY(
        WITH RECURSIVE chain(id) AS (
            SELECT y.superseded_by_id UNION ALL
            SELECT (SELECT superseded_by_id FROM memory_memory WHERE id = chain.id)
            FROM chain WHERE id IS NOT NULL)
        SELECT id FROM chain WHERE id IS NOT NULL LIMIT {SUCCESSORS})
    WHEN r.reworded THEN ARRAY[y.id] END"""
_MEMORY = "LATERAL (SELECT * FROM memory_memory WHERE id = e.memory_id OFFSET 0) y"

# As JSON, for a message `m`, at the time `at`, which is `now` or not.
MARKS = f"""(SELECT json_agg(json_build_array(start, "end", standing, id, next))::text FROM (
    SELECT e.start, e."end", {_STANDING} AS standing, e.rests AS id, {_SUCCESSORS} AS next
    FROM (SELECT start, "end", memory_id, memory_id AS rests, created_at, false AS outdated
          FROM memory_evidence WHERE message_id = m.id
          UNION ALL
          SELECT start, "end", memory_id, NULL, 'infinity', outdated
          FROM memory_echo WHERE message_id = m.id) e, {_MEMORY},
         -- The memory was corrected after these words were said.
         LATERAL (SELECT e.outdated OR y.revision > 1 AND y.text <> (
             SELECT previous->>'text' FROM memory_memoryrevision
             WHERE memory_id = y.id AND action = 'correct' AND created_at > e.created_at
               AND previous->>'text' IS NOT NULL ORDER BY number LIMIT 1) AS reworded) r
    UNION ALL
    SELECT start, "end", 'withheld', NULL, NULL FROM recall_withheldspan WHERE message_id = m.id
    UNION ALL
    -- A blanked message goes whole. So does the reply to withheld words, which may paraphrase them.
    SELECT 0, char_length(m.content), 'withheld', NULL, NULL
    WHERE m.redacted OR m.withheld OR EXISTS (
        SELECT FROM (SELECT id, role, redacted OR withheld AS gone FROM memory_message
                     WHERE m.role <> 'user' AND conversation_id = m.conversation_id
                       AND position < m.position ORDER BY position DESC LIMIT 1) before
        WHERE before.role <> 'assistant' AND (before.gone
           OR EXISTS (SELECT FROM recall_withheldspan WHERE message_id = before.id OFFSET 0)
           OR EXISTS (SELECT FROM memory_evidence e, {_MEMORY}
                      WHERE e.message_id = before.id AND {IS_WITHHELD} OFFSET 0)))
    ) marks)"""

# For a memory `m`: its own words hold or repeat a value that has been replaced.
REPEATS_OUTDATED = f"""m.origin <> 'staff_verified' AND EXISTS (
    SELECT FROM (SELECT message_id, start, "end", memory_id, outdated, true AS is_echo
                 FROM memory_echo UNION ALL
                 SELECT message_id, start, "end", memory_id, false, false
                 FROM memory_evidence) e, {_MEMORY}
    WHERE e.message_id = m.source_id AND e.memory_id <> m.id
      AND (e.outdated OR y.status = 'superseded' AND (e.is_echo OR y.field > ''))
      AND EXISTS (SELECT FROM memory_evidence WHERE memory_id = m.id AND message_id = e.message_id
                    AND start < e."end" AND e.start < "end" OFFSET 0) OFFSET 0)"""


def read_marks(packed: str | None) -> list[Mark]:
    return [
        Mark(start, end, standing, memory and UUID(memory), [*map(UUID, following or ())])
        for start, end, standing, memory, following in json.loads(packed or "[]")
        if memory or standing != "active"
    ]


def marks_of(message_ids: Iterable[UUID]) -> dict[UUID, list[Mark]]:
    """For a caller in their transaction that has the messages already."""
    rows = query(
        f"SELECT id, {MARKS} FROM memory_message m WHERE id = ANY(%(ids)s::uuid[])",
        {"ids": array_literal(message_ids), "at": timezone.now(), "now": True},
    )
    return {message_id: read_marks(packed) for message_id, packed in rows}


def any_withheld(memory_ids: Iterable[UUID], message_ids: Iterable[UUID]) -> bool:
    """Whether any of these memories, or any words of these messages, are out of use."""
    marks = (mark for found in marks_of(message_ids).values() for mark in found)
    memories = Memory.objects.filter(id__in=memory_ids).defer("claim")
    return any(mark.standing == "withheld" for mark in marks) or any(map(is_withheld, memories))


def mark_outdated(memories: Iterable[Memory]) -> None:
    """Set each one's `repeats_outdated`, in their transaction."""
    if read := [memory for memory in memories if memory.source_id]:
        rows = query(
            f"SELECT id FROM memory_memory m WHERE id = ANY(%s::uuid[]) AND {REPEATS_OUTDATED}",
            [array_literal(memory.id for memory in read)],
        )
        outdated = {memory_id for (memory_id,) in rows}
        for memory in read:
            memory.repeats_outdated = memory.id in outdated


def standing_of(marks: Sequence[Mark], start: int, end: int) -> Standing:
    """The worst that holds for any of these words."""
    found = {mark.standing for mark in marks if mark.start < end and start < mark.end}
    worst_first: tuple[Standing, ...] = ("withheld", "superseded", "expired")
    return next((standing for standing in worst_first if standing in found), "active")


def outside(marks: Iterable[Mark], start: int, end: int) -> list[Stretch]:
    """What the marks leave of a stretch."""
    left = []
    for mark in sorted(marks, key=lambda each: each.start):
        if start < min(mark.start, end):
            left.append((start, min(mark.start, end)))
        start = max(start, mark.end)
    return [*left, (start, end)] if start < end else left

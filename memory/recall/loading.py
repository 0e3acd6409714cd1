"""Reading the few messages and memories that will be shown. Each function needs a scope."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple
from uuid import UUID

import numpy as np
from django.utils import timezone

from core.database import query
from memory.recall.conditions import HOLDS_NOW
from memory.recall.pool import own_and_shared
from memory.recall.types import Quote, Recollection
from memory.transcripts import own_words
from retrieval.embedders.base import Vector
from retrieval.spaces import Space

QUOTES = 20
STANDING_MEMORIES = 100
_WITHHELD = ("rejected", "quarantined", "deleted")


class Mark(NamedTuple):
    """A span of a message that a memory rests on, or rested on."""

    start: int
    end: int
    status: str
    memory_id: UUID | None
    superseded_by: UUID | None
    # True if it is in the turn that this one replies to.
    inherited: bool


@dataclass(frozen=True)
class Excerpt:
    recollection: Recollection
    # Memories of these words that still hold.
    marks: list[Mark]


# A reply often repeats what it was told, so it answers for the turn before it as well.
_MARKS = """
    SELECT json_agg(json_build_array(k.start, k."end", k.status, k.id, k.next, said.id <> m.id))
    FROM (SELECT m.id UNION ALL
          (SELECT id FROM memory_message WHERE m.role <> 'user'
             AND conversation_id = m.conversation_id AND position < m.position
           ORDER BY position DESC LIMIT 1)) said,
    LATERAL (
        SELECT e.start, e."end", y.id, y.superseded_by_id AS next,
               CASE WHEN y.status IN ('rejected', 'quarantined') THEN y.status
                    WHEN y.status = 'superseded'
                        AND (%(now)s OR y.valid_to IS NULL OR y.valid_to <= %(at)s) THEN y.status
                    WHEN y.expires_at <= %(at)s OR y.status = 'expired' AND %(now)s THEN 'expired'
                    ELSE 'active' END AS status
        FROM memory_evidence e,
             LATERAL (SELECT * FROM memory_memory WHERE id = e.memory_id OFFSET 0) y
        WHERE e.message_id = said.id
        UNION ALL
        SELECT start, "end", NULL, NULL, 'deleted' FROM recall_withheldspan
        WHERE message_id = said.id OFFSET 0) k"""


def load_excerpts(
    spans: Mapping[UUID, tuple[int, int]], *, whole_up_to: int, at: datetime, is_now: bool = True
) -> dict[UUID, Excerpt]:
    """Each message's span, or all of a short one. Those that must not come back are left out."""
    if not spans:
        return {}
    rows = query(
        f"""SELECT m.id, c.name, m.external_id, m.role, m.name, m.project, m.occurred_at,
                   CASE WHEN char_length(m.content) <= %(whole)s::int4 THEN m.content END,
                   substr(m.content, s.start + 1, s.stop - s.start), ({_MARKS})::text
            FROM unnest(%(ids)s::uuid[], %(starts)s::int4[], %(ends)s::int4[]) s(id, start, stop),
                 LATERAL (SELECT * FROM memory_message WHERE id = s.id OFFSET 0) m,
                 LATERAL (SELECT * FROM memory_conversation WHERE id = m.conversation_id OFFSET 0) c
            WHERE NOT m.erasing AND NOT c.erasing""",
        {
            "ids": array_literal(spans),
            "starts": array_literal(start for start, _ in spans.values()),
            "ends": array_literal(end for _, end in spans.values()),
            "whole": whole_up_to,
            "at": at,
            "now": is_now,
        },
    )
    excerpts = {}
    for id, conversation, external_id, role, name, project, said_at, whole, piece, packed in rows:
        marks = [
            Mark(start, end, status, _uuid(memory), _uuid(following), inherited)
            for start, end, status, memory, following, inherited in json.loads(packed or "[]")
        ]
        is_whole = whole and not any(mark.status in _WITHHELD for mark in marks)
        start, text = (0, whole) if is_whole else (spans[id][0], piece)
        text = own_words(text)
        marks = [mark for mark in marks if _bears_on(mark, start, start + len(text))]
        if any(mark.status in _WITHHELD for mark in marks):
            continue
        ended = min((m for m in marks if m.status != "active"), key=_severity, default=None)
        recollection = Recollection(
            source="message",
            id=id,
            scope="subject_project" if project else "subject",
            text=text,
            occurred_at=said_at,
            evidence=[Quote(id, conversation, external_id, start, start + len(text), text)],
            status=ended.status if ended else "active",
            superseded_by=ended.superseded_by if ended else None,
            role=role,
            name=name,
        )
        own = [mark for mark in marks if mark.status == "active" and not mark.inherited]
        excerpts[id] = Excerpt(recollection, own)
    return excerpts


def latest_turns(
    subject_id: UUID, conversation: str, *, count: int, characters: int
) -> list[Recollection]:
    """Newest first. A long turn gives its opening, and says so."""
    rows = query(
        """SELECT id, char_length(content) FROM memory_message
           WHERE conversation_id = (SELECT id FROM memory_conversation
                                    WHERE subject_id = %s AND name = %s AND NOT erasing)
             AND role IN ('user', 'assistant') AND content <> ''
           ORDER BY position DESC LIMIT %s::int8""",
        [subject_id, conversation, count],
    )
    spans = {id: (0, characters) for id, _ in rows}
    excerpts = load_excerpts(spans, whole_up_to=0, at=timezone.now())
    for id, length in rows:
        if id in excerpts and length > characters:
            excerpts[id].recollection.text += " […]"
    return [excerpts[id].recollection for id in spans if id in excerpts]


def load_vectors(entry_ids: Iterable[int], space: Space) -> list[Vector]:
    rows = query(
        f"""SELECT halfvec_send(vector) FROM recall_entryvector
            WHERE owner_id = ANY(%s::int8[]) AND space_id = {space.id}""",
        [array_literal(entry_ids)],
    )
    return [np.frombuffer(packed, ">f2", offset=4).astype(np.float32) for (packed,) in rows]


def _bears_on(mark: Mark, start: int, end: int) -> bool:
    if mark.inherited:
        return mark.status in _WITHHELD or start == 0
    # Nobody knows where planted text ends, so a quarantine covers the whole message.
    return mark.status == "quarantined" or (mark.start < end and mark.end > start)


def _severity(mark: Mark) -> tuple[bool, bool]:
    return mark.status != "superseded", mark.superseded_by is None


def load_memories(ids: Iterable[UUID]) -> dict[UUID, Recollection]:
    if not (ids := list(ids)):
        return {}
    rows = query(
        f"""SELECT m.id, m.scope, m.text, m.stated_at, m.status, m.superseded_by_id, m.type,
                   m.confidence, m.affirmed_at, m.expires_at, m.disputed, m.metadata::text,
                   m.sensitivity <> '' AND m.origin <> 'staff_verified',
                   (SELECT json_agg(quote)::text FROM (
                        SELECT json_build_array(s.id,
                                   (SELECT name FROM memory_conversation
                                    WHERE id = s.conversation_id),
                                   s.external_id, e.start, e."end",
                                   substr(s.content, e.start + 1, e."end" - e.start)) AS quote
                        FROM memory_evidence e,
                             LATERAL (SELECT * FROM memory_message
                                      WHERE id = e.message_id OFFSET 0) s
                        WHERE e.memory_id = m.id AND NOT s.erasing
                        ORDER BY s.role <> 'user', s.occurred_at DESC LIMIT {QUOTES}) quotes)
            FROM unnest(%s::uuid[]) wanted(id),
                 LATERAL (SELECT * FROM memory_memory WHERE id = wanted.id OFFSET 0) m
            WHERE NOT m.erasing""",
        [array_literal(ids)],
    )
    memories = {}
    for id, scope, text, stated_at, status, following, type, confidence, *rest in rows:
        affirmed_at, expires_at, disputed, metadata, unverified, quotes = rest
        memories[id] = Recollection(
            source="memory",
            id=id,
            scope=scope,
            text=text,
            occurred_at=stated_at,
            evidence=[Quote(UUID(said), *more) for said, *more in json.loads(quotes or "[]")],
            status=status,
            superseded_by=following,
            type=type,
            confidence=confidence,
            affirmed_at=affirmed_at,
            expires_at=expires_at,
            unverified=unverified,
            disputed=disputed,
            metadata=json.loads(metadata),
        )
    return memories


class Standing(NamedTuple):
    """A memory that applies whatever is asked."""

    id: UUID
    # A constraint or a pinned memory. Otherwise it is a preference, or a fact about the person.
    binding: bool
    text: str
    metadata: str


def standing_memories(subject_id: UUID | None, project: str, now: datetime) -> list[Standing]:
    """Binding ones first, the person's own before shared ones, then the latest."""
    memories = own_and_shared(
        "id, type = 'constraint' OR pinned AS binding, text, metadata, subject_id, affirmed_at",
        "memory_memory m",
        f"{HOLDS_NOW} AND (pinned OR type IN ('constraint', 'preference', 'fact', 'decision'))",
    )
    rows = query(
        f"""SELECT id, binding, text, metadata::text FROM (
                SELECT *, row_number() OVER (PARTITION BY binding ORDER BY affirmed_at DESC) AS n
                FROM ({memories}) memories) numbered
            WHERE binding OR n <= {STANDING_MEMORIES}
            ORDER BY binding DESC, subject_id IS NULL, n""",
        {"subject": subject_id, "project": project, "at": now},
    )
    return list(map(Standing._make, rows))


def array_literal(values: Iterable[UUID | int]) -> str:
    """Much quicker to send than a list, and one statement serves every length."""
    return "{" + ",".join(map(str, values)) + "}"


def _uuid(text: str | None) -> UUID | None:
    return UUID(text) if text else None

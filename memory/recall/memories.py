"""Reading the few memories that will be shown. Each function needs the subject's transaction."""

import json
from collections.abc import Iterable
from datetime import datetime
from typing import Any, NamedTuple
from uuid import UUID

from core.database import SqlStatement, array_literal, query
from core.pipeline import Steps
from memory.models.validity import HOLDS_NOW
from memory.recall.statements import latest
from memory.recall.types import Quote, Recollection
from memory.visibility import REPEATS_OUTDATED

QUOTES = 20
BINDING_MEMORIES = 200
PROFILE_MEMORIES = 100

# The index `memory_binding` has the same condition.
_BINDS = "(pinned OR type = 'constraint' OR field > '')"
_DESCRIBING_TYPES = ("preference", "fact", "decision")


class ProfileMemory(NamedTuple):
    """A memory that describes the person whatever is asked."""

    id: UUID
    text: str
    metadata: str


def load_memories(ids: Iterable[UUID]) -> Steps[dict[UUID, Recollection]]:
    if not (ids := list(ids)):
        return {}
    found = yield from _load("SELECT unnest(%(ids)s::uuid[]) AS id", {"ids": array_literal(ids)})
    return {memory.id: memory for memory in found}


def binding_memories(
    subject_id: UUID | None, project: str, now: datetime
) -> Steps[list[Recollection]]:
    """Constraints, fields and pinned memories: the person's before shared ones, latest first."""
    chosen = latest("id", [f"{_BINDS} AND {HOLDS_NOW}"], BINDING_MEMORIES)
    return _load(chosen, {"subject": subject_id, "project": project, "at": now})


def profile_memories(subject_id: UUID | None, project: str, now: datetime) -> list[ProfileMemory]:
    """Other preferences, facts and decisions, in the same order."""
    tests = [f"type = '{type}' AND NOT {_BINDS} AND {HOLDS_NOW}" for type in _DESCRIBING_TYPES]
    chosen = latest("id, text, metadata::text", tests, PROFILE_MEMORIES)
    rows = query(chosen, {"subject": subject_id, "project": project, "at": now})
    return list(map(ProfileMemory._make, rows))


def _load(wanted: str, params: dict[str, Any]) -> Steps[list[Recollection]]:
    rows = yield SqlStatement(
        f"""SELECT m.id, m.scope, m.text, m.stated_at, m.status, m.superseded_by_id, m.type,
                   m.confidence, m.affirmed_at, m.expires_at, m.disputed, m.metadata::text,
                   m.sensitivity <> '' AND m.origin <> 'staff_verified',
                   m.origin, m.pinned, m.field, m.value, m.speaker, m.source_id, {REPEATS_OUTDATED},
                   m.disputed AND EXISTS (SELECT FROM memory_memoryconflict
                                          WHERE earlier_id = m.id AND resolution = '' OFFSET 0),
                   (SELECT json_agg(quote)::text FROM (
                        SELECT json_build_array(s.id,
                                   (SELECT name FROM memory_conversation
                                    WHERE id = s.conversation_id),
                                   s.external_id, e.start, e."end",
                                   substr(s.content, e.start + 1, e."end" - e.start)) AS quote
                        FROM memory_evidence e,
                             LATERAL (SELECT * FROM memory_message
                                      WHERE id = e.message_id OFFSET 0) s
                        WHERE e.memory_id = m.id AND NOT (s.erasing OR s.withheld)
                        ORDER BY s.role <> 'user', s.occurred_at DESC LIMIT {QUOTES}) quotes)
            FROM ({wanted}) wanted,
                 LATERAL (SELECT * FROM memory_memory WHERE id = wanted.id OFFSET 0) m
            WHERE NOT m.erasing""",
        params,
    )
    memories = []
    for id, scope, text, stated_at, status, following, type, confidence, *rest in rows:
        affirmed_at, expires_at, disputed, metadata, unverified, *rest = rest
        origin, pinned, field, value, speaker, source_id, *rest = rest
        repeats_outdated, challenged, quotes = rest
        memory = Recollection(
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
            challenged=challenged,
            repeats_outdated=repeats_outdated,
            origin=origin,
            pinned=pinned,
            field=field,
            value=value,
            name=speaker,
            source_id=source_id,
            metadata={} if metadata == "{}" else json.loads(metadata),
        )
        memories.append(memory)
    return memories

"""Which memories and messages a request may return, as SQL conditions on a row `m`."""

from datetime import datetime
from typing import Any
from uuid import UUID

from core.database import query
from core.errors import Invalid
from core.filters import Column, Combination, Filter, filter_sql, unknown_key, unproven_keys
from memory.entities.names import name_key
from memory.models.memories import KINDS
from memory.models.validity import HELD_THEN, HOLDS_NOW, ONCE_HELD
from memory.recall.types import Recall

_AGENT = "(SELECT name FROM core_apikey WHERE user_id = m.agent_id)"
_KIND = f"""CASE WHEN m.type IN {KINDS["episodic"]} THEN 'episodic'
    WHEN m.type IN ('procedure', 'lesson') THEN 'procedural' ELSE 'semantic' END"""
_CONVERSATION = "(SELECT name FROM memory_conversation WHERE id = m.conversation_id)"
_MESSAGE_METADATA = "(SELECT metadata FROM memory_conversation WHERE id = m.conversation_id)"
# Its own, and that of each conversation in which it was said. A JSON path looks inside the list.
_MEMORY_METADATA = """to_jsonb(m.metadata || ARRAY(
    SELECT c.metadata FROM memory_evidence e
    JOIN memory_message said ON said.id = e.message_id AND NOT said.erasing
    JOIN memory_conversation c ON c.id = said.conversation_id WHERE e.memory_id = m.id))"""
_NAMES_ENTITY = """EXISTS (SELECT FROM memory_entitymention WHERE memory_id = m.id
    AND key = ANY(%s::text[] || ARRAY(
        SELECT other.key FROM memory_entityalias used
        JOIN memory_entityalias other USING (subject_id, entity)
        WHERE used.key = ANY(%s::text[]))))"""
# Each field's type, and its SQL for a memory and for a message.
_FIELDS: dict[str, tuple[type, str, str]] = {
    "type": (str, "m.type", "NULL::text"),
    "kind": (str, _KIND, "NULL::text"),
    "scope": (
        str,
        "m.scope",
        "CASE m.project WHEN '' THEN 'subject' ELSE 'subject_project' END",
    ),
    "origin": (str, "m.origin", "NULL::text"),
    "confidence": (float, "m.confidence", "NULL::float8"),
    "pinned": (bool, "m.pinned", "NULL::bool"),
    "project": (str, "m.project", "m.project"),
    "agent": (str, _AGENT, _AGENT),
    "occurred_at": (datetime, "m.stated_at", "m.occurred_at"),
    "expires_at": (datetime, "m.expires_at", "NULL::timestamptz"),
    # A memory names many entities, so `_compiled` writes this test itself.
    "entity": (str, "", "NULL::text"),
    "role": (str, "NULL::text", "m.role"),
    "name": (str, "NULL::text", "m.name"),
    "conversation": (str, "NULL::text", _CONVERSATION),
}
MEMORY_COLUMNS = {name: Column(sql, kind) for name, (kind, sql, _) in _FIELDS.items()}
MESSAGE_COLUMNS = {name: Column(sql, kind) for name, (kind, _, sql) in _FIELDS.items()}


def wants_messages(request: Recall) -> bool:
    return "messages" in request.sources and not request.types


def is_narrowed(request: Recall) -> bool:
    return bool(request.filters or request.types or request.as_of) or request.among is not None


def memory_test(request: Recall) -> tuple[str, dict[str, Any]]:
    if "memories" not in request.sources:
        return "false", {}
    if request.among is not None:
        return f"{ONCE_HELD} AND m.id = ANY(%(among)s::uuid[])", {"among": list(request.among)}
    tests = [HELD_THEN if request.as_of else HOLDS_NOW]
    params: dict[str, Any] = {}
    if request.filters:
        test, params = _named(request.filters, "memory", _MEMORY_METADATA, MEMORY_COLUMNS)
        tests.append(test)
    if request.types:
        tests.append("m.type = ANY(%(types)s)")
        params["types"] = list(request.types)
    return " AND ".join(tests), params


def message_test(filters: Filter) -> tuple[str, dict[str, Any]]:
    return _named(filters, "message", _MESSAGE_METADATA, MESSAGE_COLUMNS)


def refuse_unknown_keys(filters: Filter, subject_id: UUID | None) -> None:
    """A misspelt key would silently match nothing, or with `ne` everything."""
    for key in sorted(unproven_keys(filters, MEMORY_COLUMNS)):
        if not query(
            """SELECT true FROM memory_memory
               WHERE (subject_id = %s OR subject_id IS NULL) AND metadata ? %s
               UNION ALL SELECT true FROM memory_conversation
               WHERE subject_id = %s AND NOT erasing AND metadata ? %s LIMIT 1""",
            [subject_id, key] * 2,
        ):
            raise unknown_key(key, MEMORY_COLUMNS)


def _named(
    filters: Filter, prefix: str, metadata: str, columns: dict[str, Column]
) -> tuple[str, dict[str, Any]]:
    sql, values = _compiled(filters, metadata, columns)
    params = {f"{prefix}{index}": value for index, value in enumerate(values)}
    return sql % tuple(f"%({name})s" for name in params), params


def _compiled(node: Filter, metadata: str, columns: dict[str, Column]) -> tuple[str, list[Any]]:
    if isinstance(node, Combination):
        parts = [_compiled(part, metadata, columns) for part in node.parts]
        joined = f" {node.word} ".join(sql for sql, _ in parts)
        return f"({joined})", [value for _, values in parts for value in values]
    if node.key != "entity" or columns["entity"].sql:
        return filter_sql(node, metadata=metadata, columns=columns)
    if node.op not in ("eq", "ne", "in"):
        raise Invalid('"entity" takes eq, ne or in.', field="filters")
    keys = [name_key(str(name)) for name in node.values]
    return ("NOT " if node.op == "ne" else "") + _NAMES_ENTITY, [keys, keys]

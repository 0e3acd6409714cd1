"""Grows a database by copying one subject's real rows and vectors under new ids."""

from collections.abc import Mapping
from uuid import UUID

import psycopg

HISTORY = (
    "memory_conversation",
    "memory_message",
    "memory_memory",
    "memory_memoryrevision",
    "memory_evidence",
    "memory_episode",
    "recall_entry",
    "recall_entryvector",
)
ID_GAP = 1_000_000
# A varied copy's vector takes this much of one of a few hundred other real vectors.
_MIXED_IN, _OTHERS = 0.4, 499
_VARIED_VECTOR = f"""l2_normalize(vector + (
    SELECT vector FROM others WHERE number = (owner_id * 31 + copy * 17) % {_OTHERS}))"""
# An entry's record starts with the ids of its source and its conversation.
_NEW_KEYS = """uuid_send(md5(coalesce(message_id, memory_id)::text || copy)::uuid) || substr(
    uuid_send(md5(coalesce(
        (SELECT conversation_id FROM memory_message WHERE id = message_id), memory_id
    )::text || copy)::uuid), 9)"""


def copy_subject(owner: psycopg.Connection, name: str, *, copies: int, as_others: bool) -> None:
    """The copies belong to new subjects, or else lengthen this subject's own history."""
    subject_id = _subject_id(owner, name)
    kept = {} if as_others else {"subject_id": "subject_id"}
    for table in ("memory_subject", "memory_subjectname", *HISTORY) if as_others else HISTORY:
        whose = "id" if table == "memory_subject" else "subject_id"
        _copy(owner, table, f"{whose} = '{subject_id}'", range(1, copies + 1), kept)
    settle(owner)


def lengthen_history(owner: psycopg.Connection, name: str, *, asked: str, messages: int) -> None:
    """Add varied copies of all conversations but those whose names start with `asked`.

    The copies are put into the mouths of that chat's speakers, so a name does not rule them out.
    """
    subject_id = _subject_id(owner, name)
    _choose_originals(owner, subject_id, asked)
    [(held, originals, speakers)] = owner.execute(
        """SELECT (SELECT count(*) FROM memory_message WHERE subject_id = %(subject)s),
                  (SELECT count(*) FROM memory_message JOIN originals USING (id)),
                  array_agg(DISTINCT encode(substr(record, 37, 4), 'hex'))
           FROM recall_entry WHERE subject_id = %(subject)s
             AND message_id NOT IN (SELECT id FROM originals)""",
        {"subject": subject_id},
    )
    speaker = f"""CASE WHEN message_id IS NULL THEN substr(record, 37, 4) ELSE
        decode((ARRAY{speakers})[1 + get_byte(record, 27) % {len(speakers)}], 'hex') END"""
    values = {
        "subject_id": "subject_id",
        "record": f"{_NEW_KEYS} || substr(record, 25, 12) || {speaker} || substr(record, 41)",
        "vector": _VARIED_VECTOR,
    }
    copies = range(1, 1 - (held - messages) // originals)
    for table, column in {
        "memory_conversation": "id",
        "memory_message": "id",
        "memory_memory": "id",
        "memory_evidence": "memory_id",
        "memory_memorylink": "source_id",
        "recall_entry": "coalesce(message_id, memory_id)",
    }.items():
        _copy(owner, table, f"{column} IN (SELECT id FROM originals)", copies, values)
    entries = "SELECT e.id FROM recall_entry e JOIN originals o ON o.id IN (message_id, memory_id)"
    _copy(owner, "recall_entryvector", f"owner_id = ANY(ARRAY({entries}))", copies, values)


def share_memories(
    owner: psycopg.Connection, name: str, *, asked: str, project: str, memories: int
) -> None:
    """Give a project varied copies of the subject's memories from the same conversations."""
    _choose_originals(owner, _subject_id(owner, name), asked)
    chosen = "SELECT id FROM memory_memory JOIN originals USING (id) WHERE status = 'active'"
    [(originals,)] = owner.execute(f"SELECT count(*) FROM ({chosen}) chosen")
    values = {
        **dict.fromkeys(("subject_id", "source_id", "case_id"), "NULL::uuid"),
        **dict.fromkeys(("field", "value", "speaker"), "''"),
        "project": f"'{project}'",
        "scope": "'project'",
        "record": f"{_NEW_KEYS} || substr(record, 25)",
        "vector": _VARIED_VECTOR,
    }
    # Numbered apart from the copies of a longer history.
    copies = range(1000, 1000 - -memories // originals)
    entries = f"SELECT id FROM recall_entry WHERE memory_id IN ({chosen})"
    _copy(owner, "memory_memory", f"id IN ({chosen})", copies, values)
    _copy(owner, "recall_entry", f"id IN ({entries})", copies, values)
    _copy(owner, "recall_entryvector", f"owner_id IN ({entries})", copies, values)


def settle(owner: psycopg.Connection) -> None:
    owner.execute("VACUUM ANALYZE")
    owner.execute("CHECKPOINT")


def _subject_id(owner: psycopg.Connection, name: str) -> UUID:
    found = owner.execute("SELECT subject_id FROM memory_subjectname WHERE name = %s", [name])
    [(subject_id,)] = found.fetchall()
    return subject_id


def _choose_originals(owner: psycopg.Connection, subject_id: UUID, asked: str) -> None:
    """Temporary tables of the rows to copy, which are no copies themselves, and of vectors."""
    owner.execute("DROP TABLE IF EXISTS pg_temp.originals, pg_temp.others")
    owner.execute(
        f"""CREATE TEMPORARY TABLE originals AS
            WITH chats AS (SELECT id FROM memory_conversation WHERE subject_id = '{subject_id}'
                           AND NOT starts_with(name, '{asked}') AND name !~ '[.][0-9]+$'),
                 turns AS (SELECT id FROM memory_message WHERE conversation_id IN (TABLE chats))
            TABLE chats UNION TABLE turns
            UNION SELECT id FROM memory_memory WHERE source_id IN (TABLE turns);
            CREATE TEMPORARY TABLE others AS
            SELECT row_number() OVER () - 1 AS number,
                   vector * array_fill({_MIXED_IN}, ARRAY[vector_dims(vector)])::halfvec AS vector
            FROM (SELECT vector FROM recall_entryvector
                  WHERE subject_id = '{subject_id}' AND owner_id < {ID_GAP}
                  ORDER BY md5(vector::text) LIMIT {_OTHERS}) some_vectors;
            CREATE INDEX ON others (number);
            ANALYZE originals, others, memory_message, memory_memory, recall_entry"""
    )


def _copy(
    owner: psycopg.Connection, table: str, test: str, copies: range, given: Mapping[str, str]
) -> None:
    """`given` holds the SQL for columns that do not just get new ids."""
    owner.execute("SET session_replication_role = replica")
    columns = owner.execute(
        "SELECT column_name, data_type FROM information_schema.columns WHERE table_name = %s",
        [table],
    ).fetchall()
    names = ", ".join(f'"{column}"' for column, _ in columns)
    values = ", ".join(given.get(c) or _copied(table, c, kind) for c, kind in columns)
    owner.execute(
        f"""WITH chosen AS MATERIALIZED (SELECT * FROM {table} WHERE {test})
            INSERT INTO {table} ({names}) SELECT {values}
            FROM generate_series({copies.start}, {copies.stop - 1}) AS copy,
                 LATERAL (SELECT *, copy AS this_copy FROM chosen OFFSET 0) copied"""
    )


def _copied(table: str, column: str, kind: str) -> str:
    if column == "bundle_id":
        return "NULL::bigint"
    if kind == "uuid" and column != "tenant_id":
        return f"md5({column}::text || copy)::uuid"
    if kind == "bigint" and column in ("id", "owner_id"):
        return f"{column} + copy * {ID_GAP}::bigint"
    if column == "name" and table in ("memory_subjectname", "memory_conversation"):
        return "name || '.' || copy"
    return f'"{column}"'

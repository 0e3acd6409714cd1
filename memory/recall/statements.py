"""The SQL that fetches entries to rank.

Each part reads one table through one index and comes back as packed bytes. numpy joins them,
which leaves the planner no join to get wrong on a table without statistics.
"""

from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any

from memory.models.validity import HOLDS_NOW, ONCE_HELD
from memory.recall import conditions
from memory.recall.records import key_sql
from memory.recall.relations import LINKS, RELATED
from memory.recall.types import Recall

# Of the likeliest memories, this many bring those that they are linked or share a case with.
_FOLLOWED, _LINKED, _CASE_STEPS, _OPEN_CASES = 12, 3, 8, 4
# The most memories of named entities, replacements in a row, and pieces of a source turn.
_NAMED, _SUCCESSORS, _PIECES = 200, 20, 8

_ENTRY = "id, record, terms, language, memory_id"
_PROJECTS = "unnest(array_remove(ARRAY[%(project)s::text], '') || ''::text)"
_ACTIVE_SPACE = "(SELECT id FROM retrieval_embeddingspace WHERE state = 'active')"
_COSINES = """SELECT string_agg(int8send(owner_id) || float4send(
    inner_product(vector, %(vector)s::halfvec)::float4), '')"""


def overview(request: Recall, *, for_block: bool) -> tuple[str, dict[str, Any]]:
    """A row for each bundle, and one that holds all entries outside those."""
    memory_test, params = (ONCE_HELD, {}) if for_block else conditions.memory_test(request)
    matching = "NULL::bytea"
    if request.filters:
        message_test, more = conditions.message_test(request.filters)
        params |= more
        matching = f"""SELECT string_agg({key_sql("id")}, '') FROM memory_message m
                       WHERE subject_id = %(subject)s AND {message_test}"""
    # What passes a filter may be anywhere among the unlikely entries.
    if conditions.is_narrowed(request):
        wanted, entries = "false", own_and_shared(_ENTRY, "recall_entry", "true")
    else:
        kinds = {"memories": "of_memories", "messages": "NOT of_memories"}
        tests = [test for name, test in kinds.items() if name in request.sources]
        wanted = f"({' OR '.join(tests) or 'false'})"
        entries = f"""{own_and_shared(_ENTRY, "recall_entry", "bundle_id IS NULL")} UNION ALL
            SELECT e.* FROM bundles b, LATERAL (
                SELECT {_ENTRY} FROM recall_entry WHERE bundle_id = b.id OFFSET 0) e
            WHERE space IS DISTINCT FROM {_ACTIVE_SPACE}"""
    bundles = own_and_shared(
        "of_memories, id, version, space, pieces, languages", "recall_bundle", wanted
    )
    statement = f"""
        WITH bundles AS MATERIALIZED ({bundles}), entries AS MATERIALIZED ({entries}),
             {_memories(memory_test, for_block=for_block)}
        SELECT * FROM (SELECT * FROM bundles WHERE space = {_ACTIVE_SPACE}) b FULL JOIN (
            SELECT array_agg(DISTINCT language::text COLLATE "C"),
                   (SELECT string_agg({key_sql("id")}, '') FROM memory_conversation
                    WHERE subject_id = %(subject)s AND erasing),
                   ({matching}),
                   (SELECT tenant_id FROM memory_entityalias
                    WHERE subject_id = %(subject)s LIMIT 1),
                   {_rows(for_block=for_block)}
            FROM entries) loose ON false"""
    return _compact(statement), params


def likeliest(request: Recall, space_id: int | None, *, for_block: bool) -> str:
    """The chosen entries of bundles with what they are related to, after their cosines."""
    test = ONCE_HELD if for_block else conditions.memory_test(request)[0]
    return _likeliest(test, space_id, for_block)


@cache
def _likeliest(test: str, space_id: int | None, for_block: bool) -> str:
    # What an outdated memory matches, its successor may answer.
    outdated = _first("status IN ('superseded', 'expired')", _FOLLOWED, within="[:40]")
    related = f"""
        UNION SELECT linked.* FROM leading_ones l, LATERAL (
            SELECT source_id FROM memory_memorylink WHERE target_id = l.id
            ORDER BY created_at DESC LIMIT {_LINKED}) linked
        UNION SELECT id FROM problems
        UNION SELECT step.* FROM (TABLE leading_ones UNION TABLE problems) c, LATERAL (
            SELECT id FROM memory_memory WHERE case_id = c.case_id
            ORDER BY stated_at DESC LIMIT {_CASE_STEPS}) step"""
    ids = "%(sample)s::int8[] || ARRAY(SELECT id FROM entries)"
    statement = f"""
        WITH RECURSIVE turns AS (SELECT * FROM recall_entry WHERE id = ANY(%(turns)s::int8[])),
        likely AS (({_first(HOLDS_NOW, "%(most)s::int8")}) UNION ALL ({outdated})),
        with_successors(id, steps) AS (
            SELECT id, 0 FROM likely UNION
            SELECT memory_id, 0 FROM (SELECT memory_id, message_id FROM memory_evidence
                                      UNION ALL SELECT memory_id, message_id FROM memory_echo) e
            WHERE message_id = ANY(ARRAY(SELECT message_id FROM turns)) UNION
            SELECT (SELECT superseded_by_id FROM memory_memory WHERE id = s.id), steps + 1
            FROM with_successors s WHERE id IS NOT NULL AND steps < {_SUCCESSORS}),
        leading_ones AS (SELECT id, case_id FROM likely LIMIT {_FOLLOWED}),
        problems AS (SELECT m.* FROM {_PROJECTS} p, LATERAL (
            SELECT id, case_id FROM memory_memory WHERE subject_id = %(subject)s AND project = p
              AND type = 'problem' AND status = 'active'
            ORDER BY affirmed_at DESC LIMIT {_OPEN_CASES}) m),
        wanted AS (
            SELECT id FROM with_successors
            UNION (SELECT unnest(%(named)s::uuid[]) LIMIT {_NAMED})
            {related if for_block else ""}),
        entries AS (SELECT {_ENTRY} FROM (
            TABLE turns UNION ALL
            SELECT * FROM recall_entry WHERE bundle_id = ANY(%(changed)s::int8[]) UNION ALL
            SELECT * FROM recall_entry WHERE memory_id = ANY(ARRAY(TABLE wanted)) UNION ALL
            SELECT e.* FROM likely, LATERAL (
                SELECT * FROM recall_entry WHERE message_id = source_id LIMIT {_PIECES}) e
            OFFSET 0) e WHERE project IN ('', %(project)s)),
        {_memories(test, for_block=for_block)}
        SELECT ({cosines(space_id, ids) if space_id else "NULL::bytea"}),
               {_rows(for_block=for_block)} FROM entries"""
    return _compact(statement)


def all_cosines(space_id: int) -> str:
    return f"""{_COSINES} FROM (
        SELECT owner_id, vector FROM recall_entryvector
        WHERE subject_id = %(subject)s AND space_id = {space_id}
        UNION ALL
        SELECT owner_id, vector FROM recall_entry e, LATERAL (
            SELECT owner_id, vector FROM recall_entryvector
            WHERE owner_id = e.id AND space_id = {space_id} OFFSET 0) v
        WHERE e.subject_id IS NULL AND project IN ('', %(project)s)) vectors"""


def cosines(space_id: int, entry_ids: str) -> str:
    return f"""{_COSINES} FROM recall_entryvector
               WHERE owner_id = ANY({entry_ids}) AND space_id = {space_id}"""


def own_and_shared(columns: str, table: str, test: str) -> str:
    """Two index scans, where an OR would read the whole tenant."""
    return " UNION ALL ".join(
        f"SELECT {columns} FROM {table} WHERE subject_id {whose}"
        f" AND project IN ('', %(project)s) AND {test}"
        for whose in ("= %(subject)s", "IS NULL")
    )


def latest(columns: str, tests: Sequence[str], limit: int) -> str:
    """Memories `m` that pass one of the tests: the person's before shared ones, latest first.

    Each scope and test is read by itself, in the order of an index, and only up to the limit.
    """
    scopes = " UNION ALL ".join(
        f"""(SELECT {columns}, subject_id, affirmed_at
             FROM memory_memory m WHERE subject_id {whose} AND project = p AND {test}
             ORDER BY subject_id DESC, affirmed_at DESC LIMIT {limit})"""
        for whose in ("= %(subject)s", "IS NULL")
        for test in tests
    )
    return f"""SELECT {columns} FROM {_PROJECTS} p, LATERAL ({scopes}) scopes
               ORDER BY subject_id IS NULL, affirmed_at DESC LIMIT {limit}"""


@lru_cache(64)
def _compact(statement: str) -> str:
    """psycopg parses a statement of over 4,096 bytes anew each time. Values are never in it."""
    return " ".join(statement.split())


def _first(test: str, count: int | str, within: str = "") -> str:
    """Of the chosen memories, the first that pass. The others are never read."""
    return f"""SELECT m.* FROM unnest((%(memories)s::int8[]){within}) entry, LATERAL (
        SELECT id, source_id, case_id FROM memory_memory m
        WHERE id = (SELECT memory_id FROM recall_entry WHERE id = entry) AND {test} OFFSET 0) m
        LIMIT {count}"""


def _memories(test: str, *, for_block: bool) -> str:
    return f"""memories AS MATERIALIZED (
        SELECT id, {key_sql("id")} || float4send(confidence::float4) || float4send(
                   CASE WHEN pinned OR origin = 'staff_verified' THEN 0
                   ELSE date_part('epoch', %(at)s - affirmed_at) / 86400 END::float4) AS packed,
               {RELATED if for_block else "NULL::bytea"} AS related
        FROM (SELECT * FROM memory_memory WHERE id = ANY(ARRAY(
                  SELECT memory_id FROM entries WHERE memory_id IS NOT NULL)) OFFSET 0) m
        WHERE {test})"""


def _rows(*, for_block: bool) -> str:
    """The fields of `Rows`, over `entries`."""
    return f"""string_agg(int8send(id) || record, ''), string_agg(terms, ''),
        (SELECT string_agg(packed, '') FROM memories),
        (SELECT string_agg(related, '') FROM memories), {LINKS if for_block else "NULL::bytea"}"""

"""Fetching all of a subject's index, to be ranked exactly.

Each part reads one table through one index and comes back as packed bytes. numpy joins them,
which leaves the planner no join to get wrong on a table without statistics.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any
from uuid import UUID

import numpy as np
from django.utils import timezone
from numpy.typing import NDArray

from core.database import SqlStatement
from memory.entities.mentions import memories_named_in
from memory.models.validity import ONCE_HELD
from memory.recall import conditions
from memory.recall.ranking.chances import Relations
from memory.recall.ranking.features import Floats, Pool
from memory.recall.ranking.pieces import TERM
from memory.recall.ranking.scores import standing
from memory.recall.records import NO_TURN, RECORD, key_of, key_sql, look_up
from memory.recall.relations import LINKS, RELATED, places_of, unpack_relations
from memory.recall.types import Recall
from retrieval.spaces import QueryVector

_COSINE = np.dtype([("id", ">i8"), ("value", ">f4")])
_MEMORY = np.dtype([("key", ">i8"), ("confidence", ">f4"), ("age_days", ">f4")])
_KEY = np.dtype(">i8")


@dataclass(frozen=True)
class Fetched:
    pool: Pool
    # One record a piece, in the pool's order.
    records: NDArray[np.void]
    # One value an item. Messages that a filter rules out still lend their neighbours context.
    allowed: NDArray[np.bool_]
    standing: Floats
    # Memories of an entity that the query names, if this person's entities have aliases.
    named: NDArray[np.bool_]
    languages: frozenset[str] = frozenset()
    relations: Relations | None = None

    def best_piece(self, item: int, piece_match: Floats) -> np.void:
        starts = self.pool.first_piece
        end = starts[item + 1] if item + 1 < len(starts) else None
        return self.records[starts[item] + piece_match[starts[item] : end].argmax()]

    def items_of(self, ids: Sequence[UUID]) -> list[int]:
        keys = self.records["key"][self.pool.first_piece]
        return places_of(np.array([key_of(each) for each in ids], np.int64), keys).tolist()

    def cosines(self, packed: bytes | None) -> Floats:
        """One value a piece, which is NaN where there is no vector."""
        found = np.frombuffer(packed or b"", _COSINE)
        return look_up(self.records["id"], found["id"], found["value"])


class Index:
    """Asked for at once, so that it arrives while the query is embedded. In their transaction.

    Of the request, only what selects rows counts here, and not its query or limit. `for_block`
    adds the memories that no longer hold, and how all of them are related.
    """

    def __init__(
        self, subject_id: UUID | None, request: Recall, *, for_block: bool = False
    ) -> None:
        if request.filters:
            conditions.refuse_unknown_keys(request.filters, subject_id)
        self.now = timezone.now()
        self._subject_id, self._request, self._for_block = subject_id, request, for_block
        self._whose = {"subject": subject_id, "project": request.project}
        statement, params = _statement(request, for_block=for_block)
        params |= {**self._whose, "at": request.as_of or self.now}
        self._fetch = SqlStatement(statement, params).send()

    def compare(self, vector: QueryVector) -> SqlStatement:
        """Start on each piece's cosine. `Fetched.cosines` reads the answer."""
        self._fetch.rows()
        statement = f"""
            SELECT string_agg(int8send(owner_id) || float4send(
                       inner_product(vector, %(vector)s::halfvec)::float4), '')
            FROM (SELECT owner_id, vector FROM recall_entryvector
                  WHERE subject_id = %(subject)s AND space_id = {vector.space.id}
                  UNION ALL
                  SELECT owner_id, vector FROM recall_entry e, LATERAL (
                      SELECT owner_id, vector FROM recall_entryvector
                      WHERE owner_id = e.id AND space_id = {vector.space.id} OFFSET 0) v
                  WHERE e.subject_id IS NULL AND project IN ('', %(project)s)) vectors"""
        return SqlStatement(statement, {**self._whose, "vector": vector.parameter}).send()

    def unpack(self, query: str) -> Fetched | None:
        """None if there is nothing to rank."""
        [(*packed, alias_tenant, languages, related, links)] = self._fetch.rows()
        # Without aliases, an entity's name is a keyword like any other, and needs no statement.
        named = memories_named_in(alias_tenant, self._subject_id, query) if alias_tenant else ()
        if not (fetched := _unpacked(self._request, [key_of(id) for id in named], *packed)):
            return None
        relations = None
        if self._for_block:
            relations = unpack_relations(fetched.pool, fetched.records, related, links)
        return replace(fetched, languages=frozenset(languages), relations=relations)


def _unpacked(
    request: Recall,
    named: list[int],
    packed: bytes,
    terms: bytes,
    memories: bytes,
    erased: bytes,
    matching: bytes,
) -> Fetched | None:
    records = np.frombuffer(packed or b"", RECORD)
    live = np.frombuffer(memories or b"", _MEMORY)

    is_memory = records["position"] == NO_TURN
    wanted = ~is_memory & conditions.wants_messages(request)
    if erased:
        wanted &= ~np.isin(records["conversation"], np.frombuffer(erased, _KEY))
    if request.as_of:
        wanted &= records["said_at"] <= request.as_of.timestamp()
    standings = standing(live["confidence"], live["age_days"])
    wanted[is_memory] = ~np.isnan(look_up(records["key"][is_memory], live["key"], standings))
    order = np.lexsort(
        [*(records[name] for name in ("start", "position", "conversation")), is_memory]
    )
    order = order[wanted[order]]
    if not len(order):
        return None

    # Words of unwanted pieces point past the last piece.
    place = np.full(len(records), len(order))
    place[order] = np.arange(len(order))
    term_piece = np.repeat(place, records["term_count"].astype(np.intp))
    records = records.take(order)
    first_piece = np.flatnonzero(np.append(True, records["key"][1:] != records["key"][:-1]))
    items = records.take(first_piece)
    messages = int(np.count_nonzero(items["position"] != NO_TURN))
    pool = Pool(
        first_piece=first_piece,
        piece_traits=records["traits"],
        term_count=records["term_count"].astype(np.intp),
        terms=np.frombuffer(terms, TERM).astype(np.uint32),
        term_piece=term_piece,
        messages=messages,
        conversation=items["conversation"].astype(np.int64),
        speaker=items["speaker"].astype(np.uint32),
        said_at=items["said_at"].astype(np.float64),
    )
    allowed = np.ones(len(items), dtype=np.bool_)
    if request.filters:
        allowed[:messages] = np.isin(items["key"][:messages], np.frombuffer(matching or b"", _KEY))
    priors = np.zeros(len(items))
    priors[messages:] = look_up(items["key"][messages:], live["key"], standings)
    is_named = np.isin(items["key"], named) if named else np.zeros_like(allowed)
    return Fetched(pool, records, allowed, priors, is_named)


def _statement(request: Recall, *, for_block: bool) -> tuple[str, dict[str, Any]]:
    memory_test, params = (ONCE_HELD, {}) if for_block else conditions.memory_test(request)
    matching = "NULL::bytea"
    if request.filters:
        message_test, more = conditions.message_test(request.filters)
        params |= more
        matching = f"""SELECT string_agg({key_sql("id")}, '') FROM memory_message m
                       WHERE subject_id = %(subject)s AND {message_test}"""
    entries = own_and_shared("id, record, terms, language", "recall_entry", "true")
    memories = own_and_shared(
        f"""{key_sql("id")} || float4send(confidence::float4) || float4send(
            CASE WHEN pinned OR origin = 'staff_verified' THEN 0
            ELSE date_part('epoch', %(at)s - affirmed_at) / 86400 END::float4) AS packed,
            {RELATED if for_block else "NULL::bytea"} AS related""",
        "memory_memory m",
        memory_test,
    )
    statement = f"""
        WITH memories AS MATERIALIZED ({memories})
        SELECT string_agg(int8send(id) || record, ''), string_agg(terms, ''),
               (SELECT string_agg(packed, '') FROM memories),
               (SELECT string_agg({key_sql("id")}, '') FROM memory_conversation
                WHERE subject_id = %(subject)s AND erasing),
               ({matching}),
               (SELECT tenant_id FROM memory_entityalias WHERE subject_id = %(subject)s LIMIT 1),
               array_agg(DISTINCT language::text COLLATE "C"),
               (SELECT string_agg(related, '') FROM memories), {LINKS if for_block else "NULL"}
        FROM ({entries}) entries"""
    return statement, params


def own_and_shared(columns: str, table: str, test: str) -> str:
    """Two index scans, where an OR would read the whole tenant."""
    return " UNION ALL ".join(
        f"SELECT {columns} FROM {table} WHERE subject_id {whose}"
        f" AND project IN ('', %(project)s) AND {test}"
        for whose in ("= %(subject)s", "IS NULL")
    )

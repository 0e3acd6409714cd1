"""The entries to rank, from the bytes that PostgreSQL sends to the arrays that the rankers take."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple
from uuid import UUID

import numpy as np
from numpy.typing import NDArray

from memory.recall import conditions
from memory.recall.ranking.chances import Relations
from memory.recall.ranking.features import Floats, Pool
from memory.recall.ranking.keywords import among
from memory.recall.ranking.pieces import TERM
from memory.recall.ranking.scores import standing
from memory.recall.ranking.totals import Totals, WholeIndex
from memory.recall.records import NO_TURN, RECORD, key_of, look_up, opens_run
from memory.recall.relations import places_of, unpack_relations
from memory.recall.types import Recall

_COSINE = np.dtype([("id", ">i8"), ("value", ">f4")])
_MEMORY = np.dtype([("key", ">i8"), ("confidence", ">f4"), ("age_days", ">f4")])
_KEY = np.dtype(">i8")


class Rows(NamedTuple):
    """Entries with their terms, and those of their memories that may be returned."""

    records: bytes | None
    terms: bytes | None
    memories: bytes | None
    related: bytes | None
    links: bytes | None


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
    relations: Relations | None

    def best_piece(self, item: int, piece_match: Floats) -> np.void:
        starts = self.pool.first_piece
        end = starts[item + 1] if item + 1 < len(starts) else None
        return self.records[starts[item] + piece_match[starts[item] : end].argmax()]

    def items_of(self, ids: Sequence[UUID]) -> list[int]:
        keys = self.records["key"][self.pool.first_piece]
        return places_of(np.array([key_of(each) for each in ids], np.int64), keys).tolist()

    def cosines(self, packed: bytes, sample: Sequence[int]) -> tuple[Floats, Floats]:
        """One value a piece, and one for each entry of the sample that is not in the pool.

        It is NaN where there is no vector.
        """
        found = np.frombuffer(packed, _COSINE)
        ids = self.records["id"].astype(np.int64)
        if sample:
            ids = np.append(ids, np.array(sample)[~among(np.array(sample), np.sort(ids))])
        cosines = look_up(ids, found["id"], found["value"])
        return cosines[: len(self.records)], cosines[len(self.records) :]


def unpack_pool(
    loose: Rows,
    bundled: tuple[Rows, Totals] | None,
    request: Recall,
    *,
    erased: bytes | None,
    matching: bytes | None,
    named: Collection[UUID],
    with_relations: bool,
) -> Fetched | None:
    """None if there is nothing to rank."""
    parts = zip(loose, bundled[0], strict=True) if bundled else zip(loose)
    packed, terms, memories, related, links = (b"".join(filter(None, each)) for each in parts)
    records, live = np.frombuffer(packed, RECORD), np.frombuffer(memories, _MEMORY)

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
    if bundled:
        # An entry may have been reached in two ways.
        order = order[opens_run(records["id"][order])]

    # Words of unwanted pieces point past the last piece.
    place = np.full(len(records), len(order))
    place[order] = np.arange(len(order))
    term_piece = np.repeat(place, records["term_count"].astype(np.intp))
    records = records.take(order)
    first_piece = np.flatnonzero(opens_run(records["key"]))
    items = records.take(first_piece)
    messages = int(np.count_nonzero(items["position"] != NO_TURN))
    conversation, whole = items["conversation"].astype(np.int64), None
    if bundled:
        is_loose = order[first_piece] < len(loose.records or b"") // RECORD.itemsize
        whole = WholeIndex(bundled[1], is_loose, conversation, items["position"].astype(np.intp))
        conversation = _stretches(whole)
    pool = Pool(
        first_piece=first_piece,
        piece_traits=records["traits"],
        term_count=records["term_count"].astype(np.intp),
        terms=np.frombuffer(terms, TERM).astype(np.uint32),
        term_piece=term_piece,
        messages=messages,
        conversation=conversation,
        speaker=items["speaker"].astype(np.uint32),
        said_at=items["said_at"].astype(np.float64),
        whole=whole,
    )
    allowed = np.ones(len(items), dtype=np.bool_)
    if request.filters:
        allowed[:messages] = np.isin(items["key"][:messages], np.frombuffer(matching or b"", _KEY))
    priors = np.zeros(len(items))
    priors[messages:] = look_up(items["key"][messages:], live["key"], standings)
    is_named = np.isin(items["key"], list(map(key_of, named))) if named else np.zeros_like(allowed)
    relations = unpack_relations(pool, records, related, links) if with_relations else None
    return Fetched(pool, records, allowed, priors, is_named, relations)


def _stretches(whole: WholeIndex) -> NDArray[np.integer]:
    """A number for each run of turns, so that none is taken to follow a turn that it does not."""
    is_gap = (np.diff(whole.position) > 1) & ~whole.is_loose[:-1]
    return (opens_run(whole.conversation) | np.append(False, is_gap)).cumsum()

"""A rough match of a text with every piece of some bundles: estimated cosines, and shared words."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from core.database import SqlStatement, array_literal
from memory.recall.bundles.layout import BUCKETS, COSINE_STEPS, POSTING, Flag, Pieces, bits
from memory.recall.ranking.keywords import (
    QUERY_TERMS,
    Floats,
    Indexes,
    damping,
    places_among,
    rarity,
)
from memory.recall.ranking.question import ParsedQuery
from retrieval.embedders.base import Vector

# The mean of a normal variable's size, by which a sign falls short of the value it stands for.
_SIGN_SHARE = np.sqrt(2 / np.pi)


@dataclass(frozen=True)
class Hits:
    """The pieces that hold one of the query's terms, and how often each does."""

    term: int
    pieces: Indexes
    counts: NDArray[np.integer]


class Scan:
    """The pieces of several bundles, numbered through."""

    def __init__(self, bundles: Sequence[Pieces]) -> None:
        self._bundles = bundles
        self._starts = np.cumsum([0, *map(len, bundles)])
        self.count = int(self._starts[-1])
        self._columns: dict[str, NDArray[Any]] = {}

    def __getitem__(self, name: str) -> NDArray[Any]:
        if name not in self._columns:
            self._columns[name] = np.concatenate([each.columns[name] for each in self._bundles])
        return self._columns[name]

    def has(self, flag: Flag) -> NDArray[np.bool_]:
        return self["flags"] & flag.value > 0

    @cached_property
    def item(self) -> NDArray[np.int32]:
        """For each piece, the number of its message or memory, from 1."""
        return self.has(Flag.OPENS_ITEM).cumsum(dtype=np.int32)

    def meaning(self, vector: Vector | None) -> Floats:
        """Standard scores of the estimated cosines. No vector counts as average."""
        known = self.has(Flag.HAS_VECTOR)
        if vector is None or not known.any():
            return np.zeros(self.count, np.float32)
        cosines = self._cosines(vector)
        some = cosines[known][:: 1 + self.count // 4000]
        return (cosines - some.mean()) * (known / np.float32(some.std() or 1))

    def _cosines(self, vector: Vector) -> Floats:
        directions = np.array([each.direction for each in self._bundles])
        shared = directions @ vector
        rest = vector - shared[:, None] * directions
        # The query's larger dimensions count three times, which is nearly as good as their values.
        size = np.abs(rest)
        is_large = size > 1.2 * size.mean(axis=1, keepdims=True)
        weights = 1 + 2 * is_large
        expected = _SIGN_SHARE * np.sqrt(len(vector)) * (weights * size).sum(axis=1)
        scales = ((rest * rest).sum(axis=1) / np.maximum(expected, 1e-9)).astype(np.float32)
        totals = weights.sum(axis=1, dtype=np.float32)
        cosines = []
        for n, (signs, large) in enumerate(zip(bits(rest > 0), bits(is_large), strict=True)):
            bundle = self._bundles[n]
            differing = bundle.signs ^ signs[:, None]
            against = np.bitwise_count(differing) + 2 * np.bitwise_count(differing & large[:, None])
            agreement = totals[n] - 2 * against.sum(axis=0, dtype=np.uint16)
            along = bundle.columns["along"] / np.float32(COSINE_STEPS)
            cosines.append(along * shared[n] + np.sqrt(1 - along * along) * agreement * scales[n])
        return np.concatenate(cosines)

    def hits(self, question: ParsedQuery, postings: Sequence[bytes]) -> list[Hits]:
        """For the question's rarest terms, from each bundle's postings or a part of them."""
        found = np.frombuffer(b"".join(postings), POSTING)
        forms = np.ascontiguousarray(found["term"])
        places = places_among(forms, question.forms)
        ends = np.cumsum([len(each) // POSTING.itemsize for each in postings])
        pieces = self._starts[ends.searchsorted(places, "right")] + found["place"][places]
        terms = question.term_of(forms[places]).astype(np.int64)
        cells, counts = np.unique(terms << 31 | pieces, return_counts=True)
        terms, firsts, sizes = np.unique(cells >> 31, return_index=True, return_counts=True)
        pieces = cells & (2**31 - 1)
        rarest = sizes.argsort(kind="stable")[:QUERY_TERMS]
        spans = (slice(firsts[n], firsts[n] + sizes[n]) for n in rarest)
        return [
            Hits(term, pieces[span], counts[span])
            for term, span in zip(terms[rarest].tolist(), spans, strict=True)
        ]

    def rarity(self, hits: Hits) -> float:
        return float(rarity(len(hits.pieces), self.count))

    def words(self, hits: Iterable[Hits]) -> Floats:
        """BM25, as a share of the best."""
        scores, lengths = np.zeros(self.count, np.float32), self["term_count"]
        usual = lengths.mean(dtype=np.float32) + 1
        for each in hits:
            damped = each.counts + damping(lengths[each.pieces] + 1.0, usual)
            scores[each.pieces] += self.rarity(each) * each.counts / damped
        return scores / (scores.max() or 1)


def read_postings(bundle_ids: Iterable[int], questions: Iterable[ParsedQuery]) -> SqlStatement:
    """Gives each bundle's id and version, and the buckets that hold these questions' terms."""
    buckets = {bucket for each in questions for bucket in (each.forms % BUCKETS).tolist()}
    return SqlStatement(
        """SELECT id, version, (
               SELECT coalesce(string_agg(substr(postings, buckets[n + 1] + 1,
                                                 buckets[n + 2] - buckets[n + 1]), ''), '')
               FROM unnest(%s::int4[]) n)
           FROM recall_bundle WHERE id = ANY(%s::int8[])""",
        [array_literal(buckets), array_literal(bundle_ids)],
    )


def best(scores: Floats, count: int) -> Indexes:
    """The places of the highest scores, best first."""
    places = np.arange(len(scores))
    # A sample gives a bar that few pass, which spares sorting the rest.
    if len(scores) > 64 * count:
        places = np.flatnonzero(scores >= np.partition(scores[::8], -count)[-count])
    if len(places) > count:
        places = places[np.argpartition(scores[places], -count)[-count:]]
    return places[np.argsort(-scores[places], kind="stable")]

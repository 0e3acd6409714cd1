"""Which bundled entries are worth ranking: the likeliest by a rough score, and the turns around."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from memory.recall.bundles.layout import Flag, Pieces
from memory.recall.bundles.scanning import Hits, Scan, best
from memory.recall.ranking import scores
from memory.recall.ranking.features import FEATURES, NEARBY_TURNS, in_period
from memory.recall.ranking.keywords import Floats, Indexes, bm25, places_among, rarity
from memory.recall.ranking.pieces import Trait
from memory.recall.ranking.question import ParsedQuery
from memory.recall.ranking.totals import Totals
from retrieval.embedders.base import Vector

# Turns are chosen once for each of the two rankers. A large `limit` raises these.
LIKELIEST_TURNS, LIKELIEST_MEMORIES, LATEST = 40, 64, 12
# Their cosines stand for those of all bundled entries.
SAMPLE = 128
# Many of the likeliest may turn out to hold no longer.
_MEMORIES_TRIED = 1000
# The latest memories take their turn after this many of the likeliest.
_BEFORE_THE_LATEST = 16
_NEARBY_OFFSETS = np.arange(-NEARBY_TURNS, NEARBY_TURNS + 1)
# Bounds what the turns around one piece add, however long those are.
_NEARBY_PIECES = np.arange(-8, 9)


@dataclass(frozen=True)
class Chosen:
    """Ids of entries. Memories are in order, and the first that hold are to be taken."""

    turns: list[int]
    memories: list[int]
    sample: list[int]
    totals: Totals


class Chooser:
    """Made while the postings are on their way, since the cosines need none of them."""

    def __init__(
        self, bundles: Sequence[Pieces], question: ParsedQuery, vector: Vector | None
    ) -> None:
        """The bundles of messages come first."""
        self._scan, self._question = Scan(bundles), question
        self._turns = sum(len(each) for each in bundles if len(each.conversations))
        self._keys = np.concatenate([each.conversations for each in bundles])
        self._opens = np.flatnonzero(self._scan.has(Flag.OPENS_CONVERSATION)[: self._turns])
        self._meaning = self._scan.meaning(vector)
        self._weights = dict(zip(FEATURES, scores.weights(), strict=True))

    def choose(self, postings: Sequence[bytes], limit: int) -> Chosen:
        scan, question, end = self._scan, self._question, self._turns
        hits = scan.hits(question, postings)
        totals = self._totals(hits)
        named = places_among(scan["speaker"][:end], question.forms)
        names = set(question.term_of(scan["speaker"][named[:: 1 + len(named) // 1000]]).tolist())
        if len(question.terms) > len(names):
            hits = [each for each in hits if each.term not in names]
        words = scan.words(hits)
        period = np.zeros(scan.count, np.float32)
        if question.period:
            period += self._weights["period"] * in_period(scan["said_at"], question)
        # What was said in the period named comes first. Ids order what was said in one minute.
        lateness = scan["said_at"] + scan["id"] / (scan["id"].max() + 1) + 1e10 * np.floor(period)
        latest = max(LATEST, 3 * limit * question.is_overview)
        # The block's ranker goes mostly by a line's own match.
        own = 0.8 * self._meaning + period + 1.5 * words

        turns = np.zeros(0, np.intp)
        if end:
            count = max(LIKELIEST_TURNS, 2 * limit)
            points = self._points(hits, words[:end], named, totals) + period[:end]
            likeliest = np.append(best(points, count), best(own[:end], LIKELIEST_TURNS))
            turns = self._around(np.append(likeliest, best(lateness[:end], latest)))
        memories = best(own[end:] + 2 * words[end:], _MEMORIES_TRIED)
        newest = best(lateness[end:], latest)
        memories = np.insert(
            memories, 0 if question.is_overview else min(_BEFORE_THE_LATEST, len(memories)), newest
        )
        embedded = np.flatnonzero(scan.has(Flag.HAS_VECTOR))
        sample = embedded[:: 1 + len(embedded) // SAMPLE]
        ids = scan["id"]
        return Chosen(
            ids[turns].tolist(), ids[end + memories].tolist(), ids[sample].tolist(), totals
        )

    def _points(
        self, hits: Sequence[Hits], words: Floats, named: Indexes, totals: Totals
    ) -> Floats:
        """The search's ranker, with those of its signals that can be had for every piece."""
        scan, question, end, weights = self._scan, self._question, self._turns, self._weights
        nearby, offsets = np.zeros(scan.count, np.float32), _NEARBY_OFFSETS[:, None]
        for each in hits:
            # A piece that is named twice gains once.
            nearby[(each.pieces + offsets).clip(0, scan.count - 1)] += scan.rarity(each)
        counts = totals.conversation_counts([each.term for each in hits])
        holders = np.count_nonzero(counts, axis=1)
        chats = bm25(counts, totals.conversation_lengths, rarity(holders, counts.shape[1]))
        chats = np.repeat(chats.astype(np.float32), np.diff(self._opens, append=end))
        traits = scan["traits"][:end]
        by_person = traits & Trait.PERSON.value > 0
        other_side = weights["assistant_asked" if question.about_assistant else "assistant"]
        points = (
            weights["meaning"] * self._meaning[:end]
            + (weights["words"] + weights["first_mention"]) * words
            + weights["nearby_words"] / (nearby.max() or 1) * nearby[:end]
            + weights["conversation"] * chats
            + weights["answer_kind"] * (by_person & (traits & question.wants.value > 0))
            + other_side * ~by_person
        )
        points[named] += weights["speaker"] - other_side * ~by_person[named]
        asks = traits[:-1] & Trait.QUESTION.value > 0
        points[1:] += weights["answers_words"] * words[:-1] * (asks & by_person[1:])
        return points

    def _around(self, pieces: Indexes) -> Indexes:
        """With those of the turns on either side, from which the rankers take their context."""
        near = (pieces[:, None] + _NEARBY_PIECES).clip(0, self._turns - 1)
        item, own = self._scan.item, pieces[:, None]
        is_near = np.abs(item[near] - item[own]) <= NEARBY_TURNS
        return np.unique(near[is_near & (self._conversation(near) == self._conversation(own))])

    def _conversation(self, pieces: NDArray[np.integer]) -> Indexes:
        return self._opens.searchsorted(pieces, "right") - 1

    def _totals(self, hits: Sequence[Hits]) -> Totals:
        scan, end = self._scan, self._turns
        lengths = scan["term_count"] + scan.has(Flag.OPENS_ITEM)
        holders, counts = {}, {}
        for each in hits:
            holders[each.term] = 1 + int(np.count_nonzero(np.diff(scan.item[each.pieces])))
            said = each.pieces < end
            chats = self._conversation(each.pieces[said])
            counts[each.term] = np.bincount(chats, each.counts[said], len(self._keys)).astype(float)
        return Totals(
            items=int(scan.item[-1]),
            length=float(lengths.sum()),
            holders=holders,
            conversations=self._keys,
            conversation_lengths=np.add.reduceat(lengths[:end], self._opens, dtype=np.float64),
            counts=counts,
        )

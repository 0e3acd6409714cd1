"""When a pool is only a part of an index: the figures of the whole, which its signals rest on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from memory.recall.ranking.keywords import Floats, bm25, rarity, rarity_in


@dataclass(frozen=True)
class Totals:
    """Of all bundled messages and memories, for one query."""

    items: int
    length: float
    # By term: how many items hold it, and how often each conversation does.
    holders: Mapping[int, int]
    counts: Mapping[int, Floats]
    # Their keys. One that spans several bundles is there several times.
    conversations: NDArray[np.int64]
    conversation_lengths: Floats

    def conversation_counts(self, terms: Sequence[int]) -> Floats:
        none = np.zeros(len(self.conversations))
        rows = [self.counts.get(term, none) for term in terms]
        return np.array(rows).reshape(len(terms), len(none))


@dataclass(frozen=True)
class WholeIndex:
    """The totals, and what the pool adds to them. Its arrays have one value an item of the pool."""

    bundled: Totals
    # Those that are in no bundle, and so not in the totals.
    is_loose: NDArray[np.bool_]
    conversation: NDArray[np.int64]
    position: NDArray[np.integer]

    @property
    def items(self) -> int:
        return self.bundled.items + int(self.is_loose.sum())

    def usual_length(self, length: Floats) -> float:
        return float(self.bundled.length + length[self.is_loose].sum()) / self.items

    def rarities(self, terms: Sequence[int], counts: Floats) -> Floats:
        # Of a long query's terms, only the rarest were counted: the pool speaks for the others.
        present = counts > 0
        guessed = present[:, ~self.is_loose].sum(axis=1) * self.bundled.items / len(self.is_loose)
        bundled = [self.bundled.holders.get(*each) for each in zip(terms, guessed, strict=True)]
        return rarity(np.array(bundled) + present[:, self.is_loose].sum(axis=1), self.items)

    def conversation_match(self, terms: Sequence[int], counts: Floats, length: Floats) -> Floats:
        """For each of the pool's messages, which the arguments are of: its conversation's BM25."""
        bundled, is_loose = self.bundled, self.is_loose[: len(length)]
        own = self.conversation[: len(length)]
        keys, group = np.unique(np.append(bundled.conversations, own), return_inverse=True)
        parts = np.hstack(
            [
                np.vstack([bundled.conversation_counts(terms), bundled.conversation_lengths]),
                np.vstack([counts, length]) * is_loose,
            ]
        )
        summed = np.array([np.bincount(group, row, len(keys)) for row in parts], np.float64)
        scores = bm25(summed[:-1], summed[-1], rarity_in(summed[:-1]))
        return scores[group[len(bundled.conversations) :]]

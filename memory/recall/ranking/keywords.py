"""BM25 over counts of a query's terms: one row a term, one column a text."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating]
Indexes = NDArray[np.intp]

# A pasted email is searched by its rarest words.
QUERY_TERMS = 32
SATURATION, LENGTH_PENALTY = 1.2, 0.75


def rarity(holders: Any, texts: int) -> Floats:
    return np.log1p((texts - holders + 0.5) / (holders + 0.5))


def rarity_in(counts: Floats) -> Floats:
    return rarity(np.count_nonzero(counts, axis=1), counts.shape[1])


def damping(length: Floats, usual_length: Any) -> Floats:
    return SATURATION * (1 - LENGTH_PENALTY + LENGTH_PENALTY * length / usual_length)


def bm25(counts: Floats, length: Floats, rarities: Floats, usual_length: float = 0) -> Floats:
    """As a share of the best. The usual length is that of these texts, unless it is given."""
    damped = counts + damping(length, usual_length or length.mean())
    return share_of_best(rarities @ (counts / damped))


def share_of_best(scores: Floats) -> Floats:
    return scores / (scores.max() or 1)


def among(values: NDArray[np.integer], ordered: NDArray[np.integer]) -> NDArray[np.bool_]:
    if not len(ordered):
        return np.zeros(len(values), dtype=np.bool_)
    return ordered.take(ordered.searchsorted(values), mode="clip") == values


def places_among(hashes: NDArray[np.uint32], ordered: NDArray[np.uint32]) -> Indexes:
    """Where one of a few hashes stands among very many."""
    # Testing the low bits first spares nearly all of them the search.
    may_match = np.zeros(2**16, dtype=np.bool_)
    may_match[ordered & 0xFFFF] = True
    places = np.flatnonzero(may_match.take(hashes & 0xFFFF))
    return places[among(hashes[places], ordered)]

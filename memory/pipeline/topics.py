"""Group requests that are about the same matter."""

from collections.abc import Sequence

import numpy as np

from retrieval.analysis import terms
from retrieval.embedders.base import Matrix

# Cosines of the built-in model. Sharing a word is weak evidence and so is closeness; both are not.
_CLOSE = 0.63
_ALIKE_WITHOUT_A_SHARED_WORD = 0.8


def group_requests(texts: Sequence[str], vectors: Matrix) -> list[list[int]]:
    """Positions in `texts`, grouped. A request joins a group only if it is near its members on
    average, so a chain of loose likenesses does not become one topic."""
    cosines = vectors @ vectors.T
    words = [set(terms(text)) for text in texts]
    groups: list[list[int]] = []
    for index in range(len(texts)):
        best, best_closeness = None, 0.0
        for group in groups:
            closeness = float(np.mean(cosines[index, group]))
            shares_a_word = any(words[index] & words[member] for member in group)
            needed = _CLOSE if shares_a_word else _ALIKE_WITHOUT_A_SHARED_WORD
            if closeness >= max(needed, best_closeness):
                best, best_closeness = group, closeness
        if best:
            best.append(index)
        else:
            groups.append([index])
    return groups

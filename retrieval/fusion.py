"""Adding scores of different kinds. On the benchmarks this ranks better than adding ranks."""

import numpy as np

from retrieval.bm25 import Scores

VECTOR_WEIGHT = 0.55
PHRASE_WEIGHT = 0.2


def scaled(scores: Scores) -> Scores:
    """Each score as a share of the best one."""
    best = scores.max(initial=0.0)
    return np.maximum(scores, 0) / best if best > 0 else np.zeros_like(scores)


def fuse(*, cosines: Scores, bm25: Scores, phrases: Scores, vector_weight: float) -> Scores:
    """Scores from 0 to 1. A weight of 0 ranks by keywords alone, and 1 by meaning alone."""
    keywords = scaled((1 - PHRASE_WEIGHT) * scaled(bm25) + PHRASE_WEIGHT * scaled(phrases))
    return vector_weight * scaled(cosines) + (1 - vector_weight) * keywords

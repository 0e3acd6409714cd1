"""An optional cross-encoder, which reads the query and each text together."""

import threading
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

from retrieval.bm25 import Scores

DEPTH = 20
WEIGHT = 0.7

_lock = threading.Lock()  # A model's tokenizer cannot be used by two threads at once.


class RerankerUnavailable(Exception):
    """The model could not be loaded or did not answer. The message never holds the input."""


def rerank(model_name: str, query: str, texts: Sequence[str], scores: Scores) -> Scores:
    """New scores from 0 to 1. The first ranking keeps a say."""
    try:
        with _lock:
            judged = _model(model_name).predict(
                [(query, text) for text in texts], batch_size=4, show_progress_bar=False
            )
    except Exception as error:
        raise RerankerUnavailable(
            f"{model_name} failed ({type(error).__name__}). Is the `models` extra installed?"
        ) from error
    return WEIGHT * _spread(np.asarray(judged, float)) + (1 - WEIGHT) * _spread(scores)


@cache
def _model(name: str) -> Any:
    from sentence_transformers import CrossEncoder

    return CrossEncoder(name)


def _spread(scores: Scores) -> Scores:
    width = np.ptp(scores)
    return (scores - scores.min()) / width if width else np.ones_like(scores)

"""Turns a question's vector towards the things that people say which answer it.

The embedder puts "who minds the children?" nearest to other questions, and far from "Priya is
watching the kids". A linear map, fitted by `training.ranking.query_map`, mends some of that.
"""

from functools import cache
from pathlib import Path

import numpy as np

from retrieval.embedders.base import Matrix, Vector, unit_length
from retrieval.encoder import require_same_model

WEIGHTS_FILE = Path(__file__).with_name("query_map.npz")
# At full strength, a query loses too much of its likeness to statements on its very topic.
_STRENGTH = 0.55


def towards_answers(vector: Vector) -> Vector:
    """For a vector of the built-in embedder."""
    return unit_length(vector + _STRENGTH * vector @ _change())


@cache
def _change() -> Matrix:
    with np.load(WEIGHTS_FILE) as stored:
        require_same_model(str(stored["model"]), "The query map")
        return stored["change"].astype(np.float32)

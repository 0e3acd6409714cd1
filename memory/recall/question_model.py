"""A copy of the built-in embedder, tuned to put a question near the statements that answer it.

The embedder puts "who minds the children?" nearest to other questions, and far from "Priya is
watching the kids". Stored vectors stay the embedder's. `training.ranking.question_model` tunes it.
"""

from functools import cache
from pathlib import Path

import numpy as np

from retrieval.embedders.base import Matrix, Vector, unit_length
from retrieval.embedders.builtin import builtin_embedder
from retrieval.encoder import require_same_model
from retrieval.encoder.running import END, START, Layers, embed_tokens, token_ids

WEIGHTS = Path(__file__).with_name("weights")
# It has learnt from nothing longer.
MOST_TOKENS = 64


def embed_question(text: str) -> Vector:
    """To compare with vectors of the built-in embedder."""
    ids = np.array([START, *token_ids(text), END])
    if len(ids) > MOST_TOKENS:
        return builtin_embedder().embed_query(text)
    tokens = embed_tokens(ids, np.arange(len(ids)))[None]
    everything = np.zeros((1, 1, len(ids), len(ids)), dtype=np.float32)
    vector = unit_length(_layers()(tokens, everything)[0, 0])
    return unit_length(vector + vector @ _change())


@cache
def _change() -> Matrix:
    with np.load(WEIGHTS / "heads.npz") as stored:
        require_same_model(str(stored["model"]), "The question model's weights")
        return stored["change"]


@cache
def _layers() -> Layers:
    return Layers(WEIGHTS / "layers.onnx")

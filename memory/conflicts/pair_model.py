"""The built-in encoder, tuned to read two statements together and say how they bear on each other.

`training/judge/fit.py` has the same arithmetic in PyTorch.
"""

from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from retrieval.embedders.base import Matrix, Vector, unit_length
from retrieval.encoder import require_same_model
from retrieval.encoder.running import END, START, Layers, embed_tokens, embed_words, token_ids

WEIGHTS = Path(__file__).with_name("weights")
# `coexists` is on the same matter, and leaves the earlier statement true.
RELATIONS = ("unrelated", "restates", "replaces", "coexists")
_SIDE_TOKENS = 56


class PairInputs(NamedTuple):
    """One row a token."""

    ids: NDArray[np.intp]
    # Whether it is of the later statement, and how near and whether equal the other's nearest is.
    cues: Matrix

    def tokens(self) -> Matrix:
        return embed_tokens(self.ids, np.arange(len(self.ids)))

    def pooling(self) -> Matrix:
        """The weights that take the first token's state, and the mean of each statement's."""
        weights = np.array([np.arange(len(self.ids)) == 0, 1 - self.cues[:, 0], self.cues[:, 0]])
        return (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)


def pair_inputs(earlier: str, later: str) -> PairInputs:
    one = np.array([START, *token_ids(earlier)[:_SIDE_TOKENS], END])
    other = np.array([*token_ids(later)[:_SIDE_TOKENS], END])
    cosines = unit_length(embed_words(one)) @ unit_length(embed_words(other)).T
    nearest = np.concatenate([cosines.max(axis=1), cosines.max(axis=0)])
    is_later = np.arange(len(nearest)) >= len(one)
    cues = np.column_stack([is_later, nearest - 0.5, nearest > 0.99]).astype(np.float32)
    return PairInputs(np.concatenate([one, other]), cues)


def relation_scores(earlier: str, later: str) -> Vector:
    """A log-odds for each of RELATIONS. Pairs run singly, since a batch shares its rounding."""
    inputs, heads = pair_inputs(earlier, later), _heads()
    tokens = inputs.tokens() + inputs.cues @ heads["cues"]
    everything = np.zeros((1, 1, len(tokens), len(tokens)), dtype=np.float32)
    pooled = inputs.pooling() @ _layers()(tokens[None], everything)[0]
    return heads["relation.weight"] @ pooled.ravel() + heads["relation.bias"]


def weights_id() -> int:
    return int(_heads()["layers_checksum"])


@cache
def _heads() -> dict[str, Any]:
    with np.load(WEIGHTS / "heads.npz") as stored:
        require_same_model(str(stored["model"]), "The judge's weights")
        return dict(stored)


@cache
def _layers() -> Layers:
    return Layers(WEIGHTS / "layers.onnx")

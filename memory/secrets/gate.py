"""A quick guess at whether a passage may hold a secret, which spares most of them the reader.

It sees each token's embedding without its neighbours. `training/secrets/gate.py` fits it.
"""

import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from memory.reader.labels import ROLES
from retrieval.embedders.base import Matrix, Vector, unit_length
from retrieval.encoder import require_same_model
from retrieval.encoder.running import embed_words

WEIGHTS = Path(__file__).with_name("weights")
GATE_FILE = WEIGHTS / "gate.npz"
_SHAPES = [
    re.compile(pattern, re.ASCII)
    for pattern in (
        r"\d{3}",
        r"\d{4}",
        r"\d(?:[ .-]?\d){5}",
        r"\d(?:[ .-]?\d){8}",
        r"[A-Za-z]\d|\d[A-Za-z]{3}",
        r"[a-z][A-Z]",
        r"\w[!#$%&*@_^+]\w|\d[!#$%&*]",
        r"[:=]",
        r"\A\s*\S+\s*\Z",
        r"\A(?:\s*+\S++){1,5}\s*\Z",
        r"(?<![a-z])(?:[a-z]{3,8},? ){9}",
    )
]


def suspicion(role: str, text: str, ids: Sequence[int], asked: Sequence[int]) -> float:
    """Above zero, read it. `ids` are its tokens, and `asked` those of the question before it."""
    weights = _weights()
    cues = [
        np.maximum(token_vectors(each) @ weights["cues.weight"].T + weights["cues.bias"], 0).max(0)
        for each in (ids, asked)
    ]
    joined = np.concatenate([*cues, shapes(role, text)])
    hidden = np.maximum(weights["hidden.weight"] @ joined + weights["hidden.bias"], 0)
    return float(weights["score.weight"][0] @ hidden + weights["score.bias"][0] - weights["bar"])


def token_vectors(ids: Sequence[int]) -> Matrix:
    return unit_length(embed_words(np.array(ids or [0])))


def shapes(role: str, text: str) -> Vector:
    found = [bool(pattern.search(text)) for pattern in _SHAPES]
    return np.array([*found, *(role == each for each in ROLES)], dtype=np.float32)


@cache
def _weights() -> dict[str, Any]:
    with np.load(GATE_FILE) as stored:
        require_same_model(str(stored["model"]), "The weights for secrets")
        return dict(stored)

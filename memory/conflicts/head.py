"""Weighs a pair: a small network reads `comparison`, and a linear layer reads `phrasing`.

`training.py` writes the weights.
"""

from functools import cache
from pathlib import Path

import numpy as np

from memory.extraction.classifier import load_arrays, softmax

WEIGHTS_FILE = Path(__file__).with_name("head.npz")
FORMAT_VERSION = 2


@cache
def _arrays() -> dict[str, np.ndarray]:
    return load_arrays(WEIGHTS_FILE, FORMAT_VERSION)


@cache
def _pattern_rows() -> dict[str, int]:
    return {pattern: row for row, pattern in enumerate(_arrays()["patterns"].item().split("\n"))}


@cache
def _measure_names() -> list[str]:
    return _arrays()["measures"].tolist()


def weigh(measures: dict[str, float], patterns: set[str]) -> dict[str, float]:
    """The probabilities of "same", "supersedes" and "coexist"."""
    arrays = _arrays()
    inputs = np.array([measures[name] for name in _measure_names()])
    hidden = np.maximum(inputs @ arrays["hidden_weights"] + arrays["hidden_bias"], 0)
    scores = hidden @ arrays["output_weights"] + arrays["output_bias"]
    known = _pattern_rows()
    rows = sorted(known[pattern] for pattern in patterns if pattern in known)
    scores += inputs @ arrays["measure_weights"] + arrays["pattern_weights"][rows].sum(axis=0)
    return dict(zip(arrays["labels"].tolist(), softmax(scores).tolist(), strict=True))

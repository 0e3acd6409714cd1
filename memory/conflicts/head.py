"""A small network that weighs the measures of `comparison`. `training.py` writes its weights."""

from functools import cache
from pathlib import Path

import numpy as np

from memory.extraction.classifier import load_arrays, softmax

WEIGHTS_FILE = Path(__file__).with_name("head.npz")
FORMAT_VERSION = 1


@cache
def _arrays() -> dict[str, np.ndarray]:
    return load_arrays(WEIGHTS_FILE, FORMAT_VERSION)


def weigh(measures: dict[str, float]) -> dict[str, float]:
    """The probabilities of "same", "supersedes" and "coexist"."""
    arrays = _arrays()
    inputs = np.array([measures[name] for name in arrays["measures"].tolist()])
    hidden = np.maximum(inputs @ arrays["hidden_weights"] + arrays["hidden_bias"], 0)
    scores = hidden @ arrays["output_weights"] + arrays["output_bias"]
    return dict(zip(arrays["labels"].tolist(), softmax(scores).tolist(), strict=True))

"""From signals to a score and its reason."""

import json
import math
from functools import cache
from pathlib import Path

import numpy as np

from memory.recall.ranking.features import FEATURES, Floats

WEIGHTS_VERSION = 1
WEIGHTS_FILE = Path(__file__).with_name("weights.json")

# Priors that hold whatever is asked explain nothing about a match.
_UNSAID = {"length", "opening", "first_mention"}
_REASONS = 3


@cache
def weights() -> Floats:
    stored = json.loads(WEIGHTS_FILE.read_text(encoding="utf-8"))
    if stored["version"] != WEIGHTS_VERSION:
        raise ValueError(
            "The ranker's weights are stale: run `python -m memory.recall.ranking.fit`."
        )
    return np.array([stored["weights"][name] for name in FEATURES], dtype=np.float32)


def unit_score(points: float) -> float:
    """The ranker's sum on a scale from 0 to 1, in the same order."""
    return round(1 / (1 + math.exp((5 - points) / 3)), 4)


def explain(features: Floats) -> str:
    """The signals that added most, in words."""
    gains = zip((weights() * features).tolist(), FEATURES, strict=True)
    best = sorted(
        (pair for pair in gains if pair[0] > 0.2 and pair[1] not in _UNSAID), reverse=True
    )
    phrases = [FEATURES[name] for _, name in best[:_REASONS]] or ["is a weak match"]
    return f"It {'; '.join(phrases)}."

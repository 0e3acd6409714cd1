"""From signals to a score and its reason."""

import json
import math
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from memory.recall.ranking.features import FEATURES, Floats, Pool, Signals
from memory.recall.ranking.question import ParsedQuery
from retrieval.encoder import require_same_model

WEIGHTS_FILE = Path(__file__).with_name("weights.json")

# Priors that hold whatever is asked explain nothing about a match.
_UNSAID = {"length", "opening", "first_mention"}
_REASONS = 3
_PERIOD = list(FEATURES).index("period")

FRESHNESS_DAYS = 180
# On the calibrated scale. Two short texts are closer than a question and a passage are.
RELEVANT_CLOSENESS = 1.1
# The share of the query's words that makes a text without a vector relevant.
RELEVANT_COVERAGE = 0.25


@cache
def weights() -> Floats:
    stored = json.loads(WEIGHTS_FILE.read_text(encoding="utf-8"))
    require_same_model(stored["model"], "The search's weights")
    return np.array([stored["weights"][name] for name in FEATURES], dtype=np.float32)


def points(signals: Signals, pool: Pool, question: ParsedQuery) -> Floats:
    """The weighted sum. Recency only breaks ties, unless the query names no topic."""
    recency = 1 / (1 + (pool.said_at.max() - pool.said_at) / 86_400)
    if not question.is_overview:
        return weights() @ signals.matrix + 0.02 * recency
    priors = [name in ("period", "assistant", "length", "opening") for name in FEATURES]
    is_memory = np.arange(len(recency)) >= pool.messages
    return (weights() * priors) @ signals.matrix + 3 * recency + 2 * is_memory


def standing(confidence: Floats, age_days: Floats) -> Floats:
    """What a memory gains for being sure and fresh: enough to order close matches, no more."""
    return confidence * (1 + 0.5 ** (np.maximum(age_days, 0) / FRESHNESS_DAYS)) - 1


def relevant(signals: Signals, question: ParsedQuery) -> NDArray[np.bool_]:
    in_period = signals.matrix[_PERIOD] > 0.9
    if question.is_overview:
        return in_period | (question.period is None)
    # Two weak signs together count as one strong one.
    together = signals.closeness / RELEVANT_CLOSENESS + signals.coverage + in_period / 3 >= 1
    return together | (~signals.is_embedded & (signals.coverage >= RELEVANT_COVERAGE))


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

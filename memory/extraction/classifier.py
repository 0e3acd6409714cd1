"""Linear heads over a clause's embedding and word n-grams. `training.py` writes their weights."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import accumulate, pairwise
from pathlib import Path

import numpy as np

from memory.extraction import cues
from memory.extraction.words import FUNCTION_WORDS, words
from retrieval.embedders.base import Matrix, Vector

WEIGHTS_FILE = Path(__file__).with_name("classifier.npz")
FORMAT_VERSION = 3
CUE_VALUE = 0.4
# The last one guesses the intent from the n-grams alone, before anything is embedded.
HEADS = ("intent", "type", "attribute", "glance")


@dataclass(frozen=True)
class Glance:
    """What a clause's wording says, at a small share of the cost of its embedding."""

    text: str
    plain: str
    cues: frozenset[str]
    intent: dict[str, float]
    # The n-grams' part of every head's scores.
    scores: Vector


@dataclass(frozen=True)
class Reading:
    """What the heads make of one clause. Each dictionary holds probabilities."""

    text: str
    # Its `words`, joined by spaces.
    plain: str
    vector: Vector
    # "lasting", "temporary", an attempt to plant something, or a reason to skip the clause.
    intent: dict[str, float]
    type: dict[str, float]
    # What the clause gives a value to: residence, allergy, plan... or "other".
    attribute: dict[str, float]

    @property
    def worth_keeping(self) -> float:
        return self.intent["lasting"] + self.intent["temporary"]

    @property
    def planted(self) -> float:
        return self.intent["instruction"] + self.intent["privilege"]


def likeliest(probabilities: dict[str, float]) -> str:
    return max(probabilities, key=probabilities.__getitem__)


def ngrams(spoken: Sequence[str]) -> set[str]:
    """Words, word pairs, and the sentence's shape: its grammar with the content words masked."""
    plain = ["#" if word[0].isdecimal() else word for word in spoken]
    shape = ["^", *map(_mask, plain), "$"]
    return {
        *plain,
        *(f"{a} {b}" for a, b in pairwise(["^", *plain])),
        *(f"shape {a} {b}" for a, b in pairwise(shape)),
        *(f"shape {a} {b} {c}" for a, b, c in zip(shape, shape[1:], shape[2:], strict=False)),
        *(f"cue {name}" for name in cues.present(" ".join(plain))),
        f"length {len(plain).bit_length()}",
    }


def _mask(word: str) -> str:
    if word in FUNCTION_WORDS or word == "#":
        return word
    return next((f"-{ending}" for ending in ("ing", "ed", "s") if word.endswith(ending)), "-")


def softmax(scores: Matrix) -> Matrix:
    raised = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return raised / raised.sum(axis=-1, keepdims=True)


def load_arrays(path: Path, version: int) -> dict[str, np.ndarray]:
    with np.load(path) as stored:
        if stored["version"] != version:
            raise ValueError(f"{path.name} has format {stored['version']}, not {version}.")
        return dict(stored)


class Classifier:
    def __init__(self, arrays: dict[str, np.ndarray]) -> None:
        self._rows = {ngram: row for row, ngram in enumerate(arrays["ngrams"].item().split("\n"))}
        self._ngram_weights = arrays["ngram_weights"].astype(np.float32)
        self._vector_weights = arrays["vector_weights"].astype(np.float32)
        self._bias = arrays["bias"]
        self._labels = {head: arrays[f"{head}_labels"].tolist() for head in HEADS}
        starts = accumulate(map(len, self._labels.values()), initial=0)
        self._starts = dict(zip(HEADS, starts, strict=False))

    def glance(self, text: str) -> Glance:
        spoken = words(text)
        present = ngrams(spoken)
        known = sorted(ngram for ngram in present if ngram in self._rows)
        weights = self._ngram_weights[[self._rows[ngram] for ngram in known]]
        scores = ngram_values(known) @ weights + self._bias
        found = frozenset(ngram[4:] for ngram in present if ngram.startswith("cue "))
        return Glance(text, " ".join(spoken), found, self._head("glance", scores), scores)

    def read(self, glance: Glance, vector: Vector) -> Reading:
        scores = glance.scores + vector @ self._vector_weights
        heads = (self._head(head, scores) for head in ("intent", "type", "attribute"))
        return Reading(glance.text, glance.plain, vector, *heads)

    def _head(self, head: str, scores: Vector) -> dict[str, float]:
        labels, start = self._labels[head], self._starts[head]
        return dict(zip(labels, softmax(scores[start : start + len(labels)]).tolist(), strict=True))


def ngram_values(present: Sequence[str]) -> Vector:
    """N-grams share a fixed weight, however many there are. A cue counts the same in any clause."""
    share = max(len(present), 1) ** -0.5
    values = [CUE_VALUE if ngram.startswith("cue ") else share for ngram in present]
    return np.array(values, dtype=np.float32)


@cache
def classifier() -> Classifier:
    return Classifier(load_arrays(WEIGHTS_FILE, FORMAT_VERSION))


def read(texts: Sequence[str], known: dict[str, Vector] | None = None) -> list[Reading]:
    return read_closely([classifier().glance(text) for text in texts], known)


def read_closely(
    glances: Sequence[Glance], known: dict[str, Vector] | None = None
) -> list[Reading]:
    """Classify texts, embedding each distinct one once unless its vector is `known`."""
    from retrieval.embedders.builtin import builtin_embedder

    vectors = dict(known or {})
    if missing := [text for text in dict.fromkeys(g.text for g in glances) if text not in vectors]:
        vectors.update(zip(missing, builtin_embedder().embed(missing), strict=True))
    return [classifier().read(glance, vectors[glance.text]) for glance in glances]

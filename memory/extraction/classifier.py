"""Linear heads over a clause's embedding and word n-grams. `training.py` writes their weights."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from pathlib import Path

import numpy as np

from memory.extraction import cues
from memory.extraction.words import FUNCTION_WORDS, words
from retrieval.embedders.base import Matrix, Vector

WEIGHTS_FILE = Path(__file__).with_name("classifier.npz")
FORMAT_VERSION = 2
CUE_VALUE = 0.4
HEADS = ("intent", "type", "attribute")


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
        self._labels = [arrays[f"{head}_labels"].tolist() for head in HEADS]

    def read(self, text: str, vector: Vector) -> Reading:
        spoken = words(text)
        known = sorted(ngram for ngram in ngrams(spoken) if ngram in self._rows)
        scores = vector @ self._vector_weights + self._bias
        scores += ngram_values(known) @ self._ngram_weights[[self._rows[ngram] for ngram in known]]
        heads = []
        for labels in self._labels:
            heads.append(dict(zip(labels, softmax(scores[: len(labels)]).tolist(), strict=True)))
            scores = scores[len(labels) :]
        return Reading(text, " ".join(spoken), vector, *heads)


def ngram_values(present: Sequence[str]) -> Vector:
    """N-grams share a fixed weight, however many there are. A cue counts the same in any clause."""
    share = max(len(present), 1) ** -0.5
    values = [CUE_VALUE if ngram.startswith("cue ") else share for ngram in present]
    return np.array(values, dtype=np.float32)


@cache
def classifier() -> Classifier:
    return Classifier(load_arrays(WEIGHTS_FILE, FORMAT_VERSION))


def read(texts: Sequence[str], known: dict[str, Vector] | None = None) -> list[Reading]:
    """Classify texts, embedding each distinct one once unless its vector is `known`."""
    from retrieval.embedders.builtin import builtin_embedder

    vectors = dict(known or {})
    if missing := [text for text in dict.fromkeys(texts) if text not in vectors]:
        vectors.update(zip(missing, builtin_embedder().embed(missing), strict=True))
    return [classifier().read(text, vectors[text]) for text in texts]

"""A linear classifier over a query's embedding and its words."""

import re
import zlib
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from retrieval.embedders.base import Vector

FORMAT_VERSION = 1
WEIGHTS_FILE = Path(__file__).with_name("weights.npz")
# A follow-up, such as "and on Sundays?", needs whatever the turns before it needed.
LABELS = ("knowledge", "memory", "both", "none", "follow_up")
WORD_BUCKETS = 2**14

_WORD = re.compile(r"\w+|\?")
_APOSTROPHES = re.compile(r"['’]")
# Kinds of word that carry the route whatever the topic, so rare members learn from common ones.
_KINDS = {
    "<own>": "my mine our ours",
    "<self>": "i im ive id me we weve us",
    "<past>": "did was were had didnt wasnt",
    "<told>": "said told mentioned gave asked discussed agreed decided promised suggested "
    "recommended described reported talked spoke explained quoted shared raised flagged",
    "<got>": "bought ordered booked chose picked purchased signed paid took got tried used",
    "<earlier>": "last earlier before previous previously yesterday ago already again usual "
    "usually normally still same",
    "<may>": "can could may allowed eligible entitled qualify cover covered covers include "
    "included includes apply applies",
    "<suits>": "suit suits suitable fit fits compatible best right recommend suggest should",
    "<rules>": "policy policies rules terms guide guidelines handbook manual docs documentation "
    "procedure process runbook warranty standard standards",
    "<that>": "that it those this one ones",
}
_KIND_OF = {word: kind for kind, words in _KINDS.items() for word in words.split()}


@dataclass(frozen=True)
class Classifier:
    """One row of weights a feature, one column a label."""

    meaning: NDArray[np.float32]
    words: NDArray[np.float32]
    bias: NDArray[np.float32]

    def probabilities(self, text: str, vector: Vector) -> NDArray[np.float32]:
        buckets, weight = word_features(text)
        logits = vector @ self.meaning + weight * self.words[buckets].sum(axis=0) + self.bias
        odds = np.exp(logits - logits.max())
        return odds / odds.sum()


def word_features(text: str) -> tuple[list[int], float]:
    """Hashed words, pairs of words and pairs of kinds, with the value that each one takes."""
    words = _WORD.findall(_APOSTROPHES.sub("", text.casefold()))
    kinds = [_KIND_OF.get(word, word) for word in words]
    present = sorted(_KINDS.keys() & set(kinds))
    features = {
        f"<length {min(len(words), 12) // 2}>",
        *words,
        *(f"{a} {b}" for run in (words, kinds) for a, b in pairwise(["<start>", *run])),
        *(f"{a}+{b}" for a in present for b in present if a <= b),
    }
    buckets = sorted({zlib.crc32(feature.encode()) % WORD_BUCKETS for feature in features})
    return buckets, len(buckets) ** -0.5


@cache
def shipped_classifier() -> Classifier:
    with np.load(WEIGHTS_FILE) as stored:
        if stored["version"] != FORMAT_VERSION:
            raise ValueError(
                "The router's weights are stale: run `python -m routing.router.train`."
            )
        return Classifier(*(stored[n].astype(np.float32) for n in ("meaning", "words", "bias")))

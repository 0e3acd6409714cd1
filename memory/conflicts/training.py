"""Train the conflict head from the corpus of pairs: python -m memory.conflicts.training"""

import random
from collections import Counter
from collections.abc import Sequence

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier

from memory.conflicts import head
from memory.conflicts.comparison import MANY_VALUED, REPLACED, compare
from memory.conflicts.phrasing import patterns
from memory.conflicts.verdicts import share_a_topic
from memory.extraction.claims import Claim, parse_claim
from memory.extraction.classifier import read
from memory.extraction.training import CORPUS, PAIRS, examples, labelled_lines, ngram_matrix

NETWORKS = 5
CHANCE_PAIRS = 900
PAIRS_PER_ATTRIBUTE = 20

Pair = tuple[Claim, Claim, str]


def written_pairs() -> list[Pair]:
    pairs = []
    for path in sorted(CORPUS.glob(PAIRS)):
        for (label,), line in labelled_lines(path):
            earlier, later = map(parse_claim, read(line.split(" => ")))
            pairs.append((earlier, later, label))
    return pairs


def attribute_pairs() -> list[Pair]:
    """Two statements of one attribute, worded with nothing in common but their meaning."""
    texts: dict[str, list[str]] = {}
    for example in examples():
        texts.setdefault(example.attribute, []).append(example.text)
    chance = random.Random(0)
    pairs = []
    for attribute in sorted(REPLACED | MANY_VALUED):
        claims = [parse_claim(reading) for reading in read(texts[attribute])]
        for _ in range(PAIRS_PER_ATTRIBUTE):
            earlier, later = chance.sample(claims, 2)
            pairs.append((earlier, later, "supersedes" if attribute in REPLACED else "coexist"))
    return pairs


def widened(pairs: Sequence[Pair]) -> list[Pair]:
    """Add mirrored pairs, and statements that share a word by chance, as most in a profile do."""
    mirrored = [
        (later, earlier, label)
        for earlier, later, label in pairs
        if not (later.change or later.ending)
    ]
    chance = random.Random(0)
    strangers: list[Pair] = []
    while len(strangers) < CHANCE_PAIRS:
        (earlier, _, _), (_, later, _) = chance.sample(pairs, 2)
        differ = not (earlier.attributes.keys() & later.attributes.keys()) - {"other"}
        if differ and share_a_topic(earlier, later) and earlier.vector @ later.vector < 0.6:
            strangers.append((earlier, later, "coexist"))
    return [*pairs, *pairs, *mirrored, *strangers, *attribute_pairs()]


def fit(pairs: Sequence[Pair]) -> dict[str, np.ndarray]:
    pairs = widened(pairs)
    measures = [compare(earlier, later) for earlier, later, _ in pairs]
    inputs = np.array([list(row.values()) for row in measures])
    mean, spread = inputs.mean(axis=0), inputs.std(axis=0) + 0.2
    scaled, labels = (inputs - mean) / spread, [label for _, _, label in pairs]
    networks = [
        MLPClassifier((24,), alpha=1.0, learning_rate_init=0.01, tol=2e-3, random_state=seed).fit(
            scaled, labels
        )
        for seed in range(NETWORKS)
    ]
    found = [patterns(earlier, later) for earlier, later, _ in pairs]
    counts = Counter(pattern for row in found for pattern in row)
    vocabulary = sorted(pattern for pattern, count in counts.items() if count >= 3)
    present = ngram_matrix(found, vocabulary).sign()
    linear = LogisticRegression(C=0.1, max_iter=300)
    linear.fit(sparse.hstack([scaled, present], format="csr"), labels)
    direct, by_pattern = np.split(linear.coef_.T, [len(mean)])
    direct = direct / spread[:, None]

    # Side by side, the networks are one wider network. It and the linear layer each give half.
    hidden = np.hstack([network.coefs_[0] for network in networks]) / spread[:, None]
    output = np.vstack([network.coefs_[1] for network in networks]) / NETWORKS
    bias = np.mean([network.intercepts_[1] for network in networks], axis=0)
    return {
        "version": np.array(head.FORMAT_VERSION),
        "measures": np.array(list(measures[0])),
        "patterns": np.array("\n".join(vocabulary)),
        "labels": linear.classes_.astype(str),
        "hidden_weights": hidden,
        "hidden_bias": np.hstack([network.intercepts_[0] for network in networks]) - mean @ hidden,
        "output_weights": output / 2,
        "measure_weights": direct / 2,
        "pattern_weights": (by_pattern / 2).astype(np.float32),
        "output_bias": (bias + linear.intercept_ - mean @ direct) / 2,
    }


if __name__ == "__main__":
    corpus = written_pairs()
    np.savez_compressed(head.WEIGHTS_FILE, allow_pickle=False, **fit(corpus))
    print(f"Trained on {len(corpus)} pairs.")

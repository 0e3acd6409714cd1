"""Train the built-in extractor's heads from `corpus/`: python -m memory.extraction.training"""

import random
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import get_args

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from memory.extraction import classifier
from memory.extraction.answers import restate
from memory.extraction.types import MemoryType
from memory.extraction.words import words
from retrieval.embedders.builtin import DIMENSIONS, builtin_embedder

CORPUS = Path(__file__).with_name("corpus")
PAIRS = "pairs*.txt"
# For each head: the inverse strength of regularisation, and the n-grams' weight beside the vector.
SETTINGS = {
    "intent": (5.0, 1.5),
    "type": (8.0, 1.0),
    "attribute": (30.0, 0.8),
    "glance": (5.0, 1.5),
}

OPENERS = ("actually", "yeah", "honestly", "sorry,", "again,", "in case it helps,", "to be clear,")
CLOSERS = ("!", "!!", " btw", ", thanks", " i mean", ", like I said", " though", ", if that helps")


@dataclass(frozen=True)
class Example:
    text: str
    # A head learns nothing from an example that has no label for it.
    intent: str
    type: str = ""
    attribute: str = ""


def labelled_lines(path: Path) -> Iterator[tuple[list[str], str]]:
    labels: list[str] = []
    for line in path.read_text("utf-8").splitlines():
        if heading := re.fullmatch(r"\[([a-z_ ]+)\]", line):
            labels = heading[1].split()
        elif labels and line:
            yield labels, line


def examples() -> list[Example]:
    found: dict[str, Example] = {}
    for path in sorted(CORPUS.glob("*.txt"), key=lambda path: (path.match(PAIRS), path)):
        for (label, *attribute), line in labelled_lines(path):
            if path.match(PAIRS):
                for text in line.split(" => "):
                    found.setdefault(text, Example(text, "lasting"))
                continue
            answered = " >> " in line
            text = restate(*line.split(" >> ")) if answered else line
            if label in get_args(MemoryType):
                # Only these files keep the known attributes out of their plain sections.
                default = "other" if path.stem in ("statements", "support_and_work") else ""
                found[text] = Example(
                    text, "lasting", label, attribute[0] if attribute else default
                )
            elif text:
                found[text] = Example(text, label)
    return list(found.values())


def as_typed(example: Example, chance: random.Random) -> Example:
    """The same line in a hurry or with care: a dropped subject, a slip, a filler, a full stop."""
    text = example.text
    if example.intent in ("lasting", "temporary") and chance.random() < 0.3:
        text = re.sub(r"^(?:I'm|I've|I|We're|we're|we|my|My) (?=\S+ \S+ \S)", "", text)
    long_words = list(re.finditer(r"[a-z]{5,}", text))
    if long_words and chance.random() < 0.3:
        word = chance.choice(long_words)
        at = chance.randrange(word.start() + 1, word.end() - 1)
        text = text[:at] + chance.choice(["", text[at] * 2]) + text[at + 1 :]
    if chance.random() < 0.25:
        text = f"{chance.choice(OPENERS)} {text}"
    if example.intent == "question":
        return replace(example, text=text.rstrip("?") if text.endswith("?") else f"{text}?")
    ending = chance.choice(CLOSERS) if chance.random() < 0.25 else "."
    return replace(example, text=text.rstrip(".") + ("" if text.endswith("?") else ending))


def fit(originals: Sequence[Example]) -> dict[str, np.ndarray]:
    # Seeded by its own text, a line's variant stays the same when other lines are added.
    lines = [*originals, *(as_typed(line, random.Random(line.text)) for line in originals)]
    vectors = builtin_embedder().embed([line.text for line in lines])
    found = [classifier.ngrams(words(line.text)) for line in lines]
    counts = Counter(ngram for ngrams in found for ngram in ngrams)
    vocabulary = sorted(ngram for ngram, count in counts.items() if count >= 3)
    features = ngram_matrix(found, vocabulary)

    arrays = {
        "version": np.array(classifier.FORMAT_VERSION),
        "ngrams": np.array("\n".join(vocabulary)),
    }
    weights, biases = [], []
    for head in classifier.HEADS:
        strength, share = SETTINGS[head]
        answer, sees_vector = ("intent", False) if head == "glance" else (head, True)
        rows = [row for row, line in enumerate(lines) if getattr(line, answer)]
        labels = [getattr(lines[row], answer) for row in rows]
        inputs = sparse.hstack([vectors[rows] * sees_vector, features[rows] * share], format="csr")
        # Halfway to balanced: rare labels are heard, and probabilities stay near the truth.
        balance = {label: (len(rows) / count) ** 0.5 for label, count in Counter(labels).items()}
        mean = np.mean([balance[label] for label in labels])
        model = LogisticRegression(C=strength / mean, class_weight=balance, max_iter=300, tol=2e-4)
        model.fit(inputs.astype(np.float32), labels)
        model.coef_[:, DIMENSIONS:] *= share
        arrays[f"{head}_labels"] = model.classes_.astype(str)
        weights.append(model.coef_)
        biases.append(model.intercept_)
    stacked = np.vstack(weights).T.astype(np.float16)
    return arrays | {
        "vector_weights": stacked[:DIMENSIONS],
        "ngram_weights": stacked[DIMENSIONS:],
        "bias": np.concatenate(biases).astype(np.float32),
    }


def ngram_matrix(found: Sequence[set[str]], vocabulary: Sequence[str]) -> sparse.csr_array:
    columns = {ngram: column for column, ngram in enumerate(vocabulary)}
    matrix = sparse.lil_array((len(found), len(columns)), dtype=np.float32)
    for row, ngrams in enumerate(found):
        present = [ngram for ngram in ngrams if ngram in columns]
        matrix[row, [columns[ngram] for ngram in present]] = classifier.ngram_values(present)
    return matrix.tocsr()


if __name__ == "__main__":
    corpus = examples()
    np.savez_compressed(classifier.WEIGHTS_FILE, allow_pickle=False, **fit(corpus))
    print(f"Trained on {len(corpus)} lines. Now run python -m memory.conflicts.training")

"""`python -m routing.router.train` fits the router to its corpus and writes the weights.

The corpus is model-labelled: one file a label, one query a line. It needs the `dev` extra.
"""

from pathlib import Path
from typing import Any

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_predict

from retrieval.embedders.builtin import DIMENSIONS, builtin_embedder
from routing.router.classifier import (
    FORMAT_VERSION,
    LABELS,
    WEIGHTS_FILE,
    WORD_BUCKETS,
    word_features,
)

CORPUS = Path(__file__).with_name("corpus")
# The embedding mostly tells the topic and the words mostly tell the route, so words count more.
WORD_SCALE = 1.5


def read_corpus() -> tuple[list[str], list[int]]:
    rows = [
        (line, label)
        for label, name in enumerate(LABELS)
        for line in (CORPUS / f"{name}.txt").read_text(encoding="utf-8").splitlines()
    ]
    return [line for line, _ in rows], [label for _, label in rows]


def features(texts: list[str]) -> Any:
    matrix = np.zeros((len(texts), DIMENSIONS + WORD_BUCKETS), dtype=np.float32)
    for row, text in zip(matrix, texts, strict=True):
        buckets, weight = word_features(text)
        row[:DIMENSIONS] = builtin_embedder().embed_query(text)
        row[DIMENSIONS:][buckets] = weight * WORD_SCALE
    return csr_matrix(matrix)


def main() -> None:
    texts, labels = read_corpus()
    matrix = features(texts)
    model = LogisticRegression(C=10, max_iter=500)
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    held_out = cross_val_predict(model, matrix, labels, cv=folds)
    print(f"{len(texts)} lines, cross-validated accuracy {np.mean(held_out == labels):.3f}")
    weights = model.fit(matrix, labels).coef_.T
    np.savez_compressed(
        WEIGHTS_FILE,
        version=FORMAT_VERSION,
        meaning=weights[:DIMENSIONS].astype(np.float16),
        words=(weights[DIMENSIONS:] * WORD_SCALE).astype(np.float16),
        bias=model.intercept_.astype(np.float16),
    )


if __name__ == "__main__":
    main()

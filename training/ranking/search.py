"""Fits the search ranker's weights to labelled histories.

Each file is in the `histories` format of `kithbase evaluate`. The recall that it prints is
cross-validated: no history is scored with weights that were fitted on it.
"""

import gzip
import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np

from memory.recall.question_model import embed_question
from memory.recall.ranking.features import FEATURES, Floats, Matching, Pool
from memory.recall.ranking.pieces import TERM, speaker_key, split
from memory.recall.ranking.question import read_question
from memory.recall.ranking.scores import WEIGHTS_FILE
from retrieval.calibration import BUILTIN_SCALE
from retrieval.embedders.base import Matrix
from retrieval.embedders.builtin import builtin_embedder
from retrieval.encoder import MODEL_ID

FOLDS = 5
STEPS = 25


@dataclass(frozen=True)
class Example:
    fold: int
    features: Floats
    # Sums to 1 over the question's evidence.
    target: Floats

    def recall(self, weights: Floats) -> float:
        return float(self.target[np.argsort(-weights @ self.features)[:10]].sum())


def examples(
    history: dict[str, Any], fold: int, embed: Callable[[Sequence[str]], Matrix]
) -> Iterator[Example]:
    chats: dict[str, int] = {}
    messages = [message for message in history["messages"] if message["content"].strip()]
    messages.sort(key=lambda message: chats.setdefault(message["conversation"], len(chats)))
    parts = [split(m["content"], by_person=m["role"] == "user") for m in messages]
    pieces = [piece for part in parts for piece in part]
    texts = [
        message["content"][piece.start : piece.end]
        for message, part in zip(messages, parts, strict=True)
        for piece in part
        if not piece.keyword_only
    ]
    vectors = embed(texts)
    times = [datetime.fromisoformat(message["occurred_at"]) for message in messages]
    term_count = np.array([len(piece.terms) // TERM.itemsize for piece in pieces])
    for question in history["questions"]:
        cosine = np.full(len(pieces), np.nan)
        cosine[[not p.keyword_only for p in pieces]] = vectors @ embed_question(question["query"])
        pool = Pool(
            first_piece=np.cumsum([0, *map(len, parts)])[:-1],
            piece_traits=np.array([piece.traits for piece in pieces]),
            term_count=term_count,
            terms=np.frombuffer(b"".join(p.terms for p in pieces), TERM).astype(np.uint32),
            term_piece=np.repeat(np.arange(len(pieces)), term_count),
            messages=len(messages),
            conversation=np.array([chats[message["conversation"]] for message in messages]),
            speaker=np.array([speaker_key(message.get("name", "")) for message in messages]),
            said_at=np.array([time.timestamp() for time in times]),
        )
        asked_at = question.get("asked_at")
        now = datetime.fromisoformat(asked_at) if asked_at else max(times)
        target = np.array([message["id"] in question["evidence"] for message in messages])
        if target.any():
            matching = Matching(pool, read_question(question["query"], now))
            matrix = matching.signals(BUILTIN_SCALE.closeness(cosine)).matrix
            yield Example(fold, matrix, target / target.sum())


def fit(sets: Sequence[Sequence[Example]]) -> Floats:
    """Newton's method on a softmax over each history, with a pull towards zero.

    A set counts by the square root of its size, so that a small one is still heard.
    """
    weights = np.zeros(len(FEATURES))
    largest = max(map(len, sets))
    for _ in range(STEPS):
        slope, curve = weights.copy(), np.eye(len(weights))
        for group in sets:
            for example in group:
                odds = np.exp((scores := weights @ example.features) - scores.max())
                chances = odds / odds.sum()
                centred = example.features - (example.features @ chances)[:, None]
                share = (largest / len(group)) ** 0.5
                slope -= share * centred @ example.target
                curve += share * (centred * chances) @ centred.T
        step = np.linalg.solve(curve, slope)
        weights -= step / max(1, 2 * np.abs(step).max())
    return weights


def fit_and_report(files: Sequence[Path], embed: Callable[[Sequence[str]], Matrix]) -> Floats:
    sets = []
    for path in files:
        with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as lines:
            histories = enumerate(map(json.loads, lines))
            sets.append([e for n, h in histories for e in examples(h, n % FOLDS, embed)])
    without = [fit([[e for e in group if e.fold != k] for group in sets]) for k in range(FOLDS)]
    for path, group in zip(files, sets, strict=True):
        recall = np.mean([example.recall(without[example.fold]) for example in group])
        print(f"{path}: recall@10 {recall:.3f} on {len(group)} held-out questions")
    return fit(sets)


def save(weights: Floats) -> None:
    named = dict(zip(FEATURES, weights.round(2).tolist(), strict=True))
    stored = {"model": MODEL_ID, "weights": named}
    WEIGHTS_FILE.write_text(json.dumps(stored, indent=2) + "\n", encoding="utf-8")


def main(files: Sequence[Path]) -> None:
    save(fit_and_report(files, builtin_embedder().embed))

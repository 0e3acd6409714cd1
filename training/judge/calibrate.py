"""`python -m training.judge.calibrate` weighs the judge's signals, and reports on its bars.

It runs after the reader and the pair model are trained, on pairs that neither has seen.
"""

import json
import random
import zlib
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta
from functools import cache
from typing import NamedTuple

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import PredefinedSplit, cross_val_predict

from memory.conflicts import pair_model, trained
from memory.conflicts.features import features_of
from memory.conflicts.rules import ruled
from memory.conflicts.types import Pair, Statement, Verdict
from memory.reader import model
from memory.reader.claims import Claim
from memory.reader.describing import describe
from training.judge.pairs import RELATION_OF, TextPair, of_a_person
from training.reader import sentences, sets
from training.reader.score import labelled_pairs, read

FOLDS = 5
_THEN = datetime(2026, 1, 1, tzinfo=UTC)


class JudgedPair(NamedTuple):
    pair: Pair
    relation: str
    source: str
    # Pairs with one key are in one fold.
    key: str


def held_out_pairs() -> Iterator[JudgedPair]:
    for label, earlier, later in sentences.labelled_pairs("judging"):
        yield _described(TextPair(earlier, later, RELATION_OF[label]), "tidy")
    for person in sets.people(held_out=True):
        yield from (_described(each, "changes") for each in of_a_person(person, random.Random(0)))
    replaced = Verdict("supersedes", "")
    for timeline in (*sets.held_out_timelines(), *sets.held_out_snippets()):
        for pair, relation in labelled_pairs(read(timeline)):
            if relation != "outdates" and ruled(*pair, replaced) == replaced:
                yield JudgedPair(pair, relation, "chat", timeline.id)


def _described(texts: TextPair, source: str) -> JudgedPair:
    # A correction may come a moment later, or after days.
    gap = timedelta(days=9) if zlib.crc32(texts.later.encode()) % 4 else timedelta(minutes=1)
    pair = _statement(texts.earlier, _THEN), _statement(texts.later, _THEN + gap)
    return JudgedPair(pair, texts.relation, source, texts.earlier)


@cache
def _statement(text: str, said_at: datetime) -> Statement:
    described = describe(text, said_at)
    return Statement(text, described.type, said_at, Claim.from_json(described.claim))


def report(
    pairs: Sequence[Pair], chances: np.ndarray, labels: np.ndarray, sources: np.ndarray
) -> None:
    for name, label, bar in (
        ("merged", 1, trained.MERGE_FROM),
        ("closed", 2, np.array([trained.close_from(*pair) for pair in pairs])),
        ("closed or disputed", 2, trained.UNSURE_FROM),
    ):
        for source in np.unique(sources):
            found, true = (
                e[sources == source] for e in (chances[:, label] >= bar, labels == label)
            )
            right = (found & true).sum()
            print(f"{name}, {source}: {right} right of {found.sum()}; {true.sum()} are true")


def main() -> None:
    pairs, relations, sources, keys = zip(*held_out_pairs(), strict=True)
    labels = np.array([pair_model.RELATIONS.index(each) for each in relations])
    measures = features_of(pairs).measures
    screen = LogisticRegression(fit_intercept=False, max_iter=2000).fit(measures, labels > 0)
    chosen = trained.worth_reading(pairs, screen.predict_proba(measures)[:, 1])
    rows = trained.with_pair_scores([pairs[n] for n in chosen], measures[chosen])

    weighing = LogisticRegression(C=0.3, fit_intercept=False, max_iter=2000)
    folds = PredefinedSplit([zlib.crc32(keys[n].encode()) % FOLDS for n in chosen])
    chances = np.zeros((len(pairs), len(pair_model.RELATIONS)))
    chances[chosen] = cross_val_predict(
        weighing, rows, labels[chosen], cv=folds, method="predict_proba"
    )
    report(pairs, chances, labels, np.array(sources))
    settings = {
        "reader": model.weights_id(),
        "pair_model": pair_model.weights_id(),
        "screen": screen.coef_[0].round(3).tolist(),
        "relations": weighing.fit(rows, labels[chosen]).coef_.T.round(3).tolist(),
    }
    trained.CALIBRATION_FILE.write_text(json.dumps(settings) + "\n")


if __name__ == "__main__":
    main()

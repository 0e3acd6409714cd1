"""The judge that needs no LLM. `training.judge.calibrate` fits its weights and bars.

A quick linear test picks the few pairs that may be about one thing. The pair model reads those, and
its scores are weighed together with what the reader saw in each statement's conversation.
"""

import json
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

from memory.conflicts import pair_model
from memory.conflicts.features import features_of
from memory.conflicts.rules import depends_on_the_judge
from memory.conflicts.types import Pair, Relation, Statement, Verdict
from memory.reader import model
from retrieval.embedders.base import Matrix

CALIBRATION_FILE = pair_model.WEIGHTS / "calibration.json"
RELATED_FROM = 0.3
# Reading a pair takes as long as embedding a turn, so a statement is read with only so many.
MOST_READ, READ_FROM = 3, 0.01
# A statement mostly replaces one other. A second has to be nearly as likely.
_SHARE_OF_LIKELIEST = 0.9


class TrainedJudge:
    def judge(self, pairs: Sequence[Pair]) -> list[Verdict]:
        features, stored = features_of(pairs), calibration()
        chances = np.zeros((len(pairs), len(pair_model.RELATIONS)))
        if read := worth_reading(pairs, model.sigmoid(features.measures @ stored["screen"])):
            rows = with_pair_scores([pairs[n] for n in read], features.measures[read])
            chances[read] = model.softmax(rows @ np.array(stored["relations"]))
        rows = np.column_stack([chances[:, 1:], features.bearings[:, 3:]]).tolist()
        likeliest: defaultdict[Statement, float] = defaultdict(float)
        for (_, later), row in zip(pairs, rows, strict=True):
            likeliest[later] = max(likeliest[later], row[1])
        return [
            _verdict(*row, leads=row[1] >= _SHARE_OF_LIKELIEST * likeliest[later])
            for (_, later), row in zip(pairs, rows, strict=True)
        ]


def worth_reading(pairs: Sequence[Pair], chances: Sequence[float]) -> list[int]:
    """By place. `chances` are those of a restatement or a replacement, by the quick test."""
    chosen = defaultdict[Statement, list[int]](list)
    for place in sorted(range(len(pairs)), key=chances.__getitem__, reverse=True):
        own = chosen[pairs[place][1]]
        has_room = len(own) < MOST_READ and chances[place] >= READ_FROM
        if has_room and depends_on_the_judge(*pairs[place]):
            own.append(place)
    return sorted(place for own in chosen.values() for place in own)


def with_pair_scores(pairs: Sequence[Pair], measures: Matrix) -> Matrix:
    scores = np.array([pair_model.relation_scores(a.text, b.text) for a, b in pairs])
    return np.column_stack([scores[:, 1:] - scores[:, :1], measures])


@cache
def calibration() -> dict[str, Any]:
    return json.loads(CALIBRATION_FILE.read_text(encoding="utf-8"))


def _verdict(
    restates: float, replaces: float, case: float, topic: float, *, leads: bool
) -> Verdict:
    bars = calibration()
    relation: Relation
    if restates >= bars["merge_from"]:
        relation, reason = "same", "a restatement"
    elif leads and replaces >= bars["close_from"]:
        relation, reason = "supersedes", "a new value, a negation or an ending"
    elif leads and replaces >= max(bars["unsure_from"], restates):
        relation, reason = "conflicts", "possibly a new value, a negation or an ending"
    elif max(topic, replaces + restates) >= RELATED_FROM:
        relation, reason = "related", "both can be true"
    else:
        relation, reason = "unrelated", "they are about different things"
    return Verdict(relation, reason, case, max(topic, replaces + restates))

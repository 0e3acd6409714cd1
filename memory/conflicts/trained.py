"""The judge that needs no LLM. `training.judge.calibrate` fits its weights.

A quick linear test picks the few pairs that may be about one thing. The pair model reads those, and
its scores are weighed together with what the reader saw in each statement's conversation.
"""

import json
import math
import re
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
from retrieval.calibration import BUILTIN_SCALE
from retrieval.embedders.base import Matrix

CALIBRATION_FILE = pair_model.WEIGHTS / "calibration.json"
# A wrong merge or close loses a fact. A needless dispute only costs staff a look.
MERGE_FROM, UNSURE_FROM, RELATED_FROM = 0.55, 0.3, 0.3
# Even a slight chance of a change counts once a query asks for both statements.
LINKED_FROM = 0.03
# How close two statements are in meaning, and the chance from which the later closes the earlier.
_CLOSENESS, _CLOSE_FROM = (0.4, 0.8, 1.2, 1.5), (0.97, 0.9, 0.78, 0.7)
# Reading a pair takes as long as embedding a turn, so a statement is read with only so many,
# and beyond those with the ones that the quick test finds likely.
MOST_READ, READ_FROM, ALWAYS_READ_FROM = 3, 0.01, 0.6
_CODE = re.compile(r"\b(?=[a-z]+\d)[a-z\d]{4,}\b", re.ASCII)
# A statement mostly replaces one other. A second has to be nearly as likely.
_SHARE_OF_LIKELIEST = 0.9


class TrainedJudge:
    def judge(self, pairs: Sequence[Pair]) -> list[Verdict]:
        features, stored = features_of(pairs), calibration()
        chances = np.zeros((len(pairs), len(pair_model.RELATIONS)))
        if read := worth_reading(pairs, model.sigmoid(features.measures @ stored["screen"])):
            rows = with_pair_scores([pairs[n] for n in read], features.measures[read])
            chances[read] = model.softmax(rows @ np.array(stored["relations"]))
        case, topic = features.bearings[:, 3:].T
        # Of the pairs that it has read, the pair model knows better.
        topic[read] = 1 - chances[read, 0]
        rows = np.column_stack([chances[:, 1:3], case, topic]).tolist()
        likeliest: defaultdict[Statement, float] = defaultdict(float)
        for (_, later), row in zip(pairs, rows, strict=True):
            likeliest[later] = max(likeliest[later], row[1])
        return [
            _verdict(pair, row, leads=row[1] >= _SHARE_OF_LIKELIEST * likeliest[pair[1]])
            for pair, row in zip(pairs, rows, strict=True)
        ]


def worth_reading(pairs: Sequence[Pair], chances: Sequence[float]) -> list[int]:
    """By place. `chances` are those of being on one matter, by the quick test."""
    chosen = defaultdict[Statement, list[int]](list)
    for place in sorted(range(len(pairs)), key=chances.__getitem__, reverse=True):
        own = chosen[pairs[place][1]]
        has_room = chances[place] >= (READ_FROM if len(own) < MOST_READ else ALWAYS_READ_FROM)
        if has_room and depends_on_the_judge(*pairs[place]):
            own.append(place)
    return sorted(place for own in chosen.values() for place in own)


def close_from(earlier: Statement, later: Statement) -> float:
    """The judge is more often wrong of statements that are far apart in meaning."""
    # Two codes name two things as often as one replaces the other, and the judge cannot tell which.
    codes, later_codes = (set(_CODE.findall(each.text.lower())) for each in (earlier, later))
    if codes and later_codes and not codes & later_codes:
        return math.inf
    closeness = BUILTIN_SCALE.closeness(float(earlier.claim.meaning @ later.claim.meaning))
    # Losing an allergy is worse than losing a taste.
    caution = 0.3 * (earlier.type == "constraint")
    return float(np.interp(closeness - caution, _CLOSENESS, _CLOSE_FROM))


def with_pair_scores(pairs: Sequence[Pair], measures: Matrix) -> Matrix:
    scores = np.array([pair_model.relation_scores(a.text, b.text) for a, b in pairs])
    return np.column_stack([scores[:, 1:] - scores[:, :1], measures])


@cache
def calibration() -> dict[str, Any]:
    return json.loads(CALIBRATION_FILE.read_text(encoding="utf-8"))


def _verdict(pair: Pair, chances: Sequence[float], *, leads: bool) -> Verdict:
    restates, replaces, case, topic = chances
    relation: Relation
    if restates >= MERGE_FROM:
        relation, reason = "same", "a restatement"
    elif leads and replaces >= close_from(*pair):
        relation, reason = "supersedes", "a new value, a negation or an ending"
    elif leads and replaces >= max(UNSURE_FROM, restates):
        relation, reason = "conflicts", "possibly a new value, a negation or an ending"
    elif topic >= RELATED_FROM or replaces >= LINKED_FROM:
        relation, reason = "related", "both can be true"
    else:
        relation, reason = "unrelated", "they are about different things"
    return Verdict(relation, reason, case, topic, replaces)

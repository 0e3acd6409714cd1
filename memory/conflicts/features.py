"""What the trained judge knows of a pair of statements before its own model reads them."""

from collections.abc import Sequence
from datetime import timedelta
from typing import NamedTuple

import numpy as np

from memory.conflicts.types import Pair
from memory.reader import model
from memory.reader.labels import FLAGS
from memory.reader.likeness import likeness, wording_of
from retrieval.embedders.base import Matrix
from retrieval.encoder import DIMENSIONS

_ONE_SITTING = timedelta(hours=2)
_TELLING_FLAGS = [FLAGS.index(name) for name in ("answer", "other", "change")]


class Features(NamedTuple):
    """One row a pair."""

    # The reader's chance of each of its BEARINGS.
    bearings: Matrix
    measures: Matrix


def features_of(pairs: Sequence[Pair]) -> Features:
    statements = {each for pair in pairs for each in pair}
    wordings = {each: wording_of(each.text, each.claim.meaning) for each in statements}
    likenesses = np.array(
        [
            likeness(
                wordings[a], wordings[b], same_conversation=b.said_at - a.said_at < _ONE_SITTING
            )
            for a, b in pairs
        ],
        dtype=np.float32,
    )
    states = [np.array([each.claim.state for each in side]) for side in zip(*pairs, strict=True)]
    bearings = model.bearings(states[0], states[1], likenesses)
    logs = np.log(bearings + 1e-6)
    measures = [
        logs[:, 1:] - logs[:, :1],
        likenesses,
        (states[0] * states[1]).sum(axis=1),
        *(model.scores("flag", each * DIMENSIONS**0.5)[:, _TELLING_FLAGS] for each in states),
        np.array([(a.type == b.type, 1) for a, b in pairs]),
    ]
    return Features(bearings, np.column_stack(measures))

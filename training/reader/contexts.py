"""Turns to put before a short example.

In timelines, what follows an agent's remark is mostly a quip. Without these, the reader would learn
that a plain statement is worth keeping only when it opens a chat.
"""

import random
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise

from training.reader.corpus import LabelledTurn, Timeline

SHARE = 0.55
_LONGEST = 110


class Contexts:
    def __init__(self, timelines: Iterable[Timeline]) -> None:
        self._by_language = defaultdict[str, list[list[LabelledTurn]]](list)
        for timeline in timelines:
            for before, turn in pairwise(timeline.turns):
                if turn.role == "assistant" and _is_idle(turn):
                    own = [before, turn] if before.role == "user" and _is_idle(before) else [turn]
                    self._by_language[timeline.language].append(own)

    def before_some(self, examples: Sequence[Timeline], draw: random.Random) -> list[Timeline]:
        return [self._before(each, draw) if draw.random() < SHARE else each for each in examples]

    def _before(self, example: Timeline, draw: random.Random) -> Timeline:
        choices = self._by_language[example.language] or self._by_language["en"]
        conversations = [
            [*draw.choice(choices), *turns] if turns[0].role == "user" else turns
            for turns in example.conversations
        ]
        return replace(example, conversations=conversations)


def _is_idle(turn: LabelledTurn) -> bool:
    # After a particular question, the same words might be its answer.
    asks = turn.text.endswith(("?", "？", "؟")) and len(turn.text) > 40
    return not (turn.spans or turn.values or turn.signs or asks) and len(turn.text) <= _LONGEST

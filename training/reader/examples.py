"""Labelled timelines as the arrays that the model is fitted to. UNKNOWN teaches nothing."""

import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import combinations
from string import digits

from memory.reader.labels import BEARINGS, FLAGS, KINDS, VALUES
from memory.reader.likeness import Wording, likeness, wording_of
from memory.reader.segments import Inputs, Segment, inputs_of, split_turn
from retrieval.embedders.builtin import builtin_embedder
from training.reader.corpus import LabelledTurn, Timeline
from training.reader.links import span_links

UNKNOWN = -100
_LONG_NUMBER = re.compile(r"(?<![0-9])[0-9]{3,}")


@dataclass
class Batch:
    """Tokens are numbered through all conversations, and spans through all timelines."""

    conversations: list[Inputs] = field(default_factory=list)
    tags: list[int] = field(default_factory=list)
    values: list[int] = field(default_factory=list)
    # The first token of each of the person's turns.
    openings: list[int] = field(default_factory=list)
    signs: list[list[int]] = field(default_factory=list)
    span_tokens: list[list[int]] = field(default_factory=list)
    kinds: list[int] = field(default_factory=list)
    flags: list[list[int]] = field(default_factory=list)
    pairs: list[tuple[int, int]] = field(default_factory=list)
    likenesses: list[list[float]] = field(default_factory=list)
    # The relation, then whether they are of one case, and of one topic.
    bearings: list[tuple[int, int, int]] = field(default_factory=list)


@dataclass(frozen=True)
class Pair:
    earlier: int
    later: int
    likeness: list[float]
    bearing: tuple[int, int, int]


@dataclass(frozen=True)
class Example:
    timeline: Timeline
    pairs: list[Pair]


def prepare(timeline: Timeline) -> Example:
    return Example(timeline, list(_pairs(timeline)))


def batch_of(examples: Sequence[Example], chance: random.Random | None = None) -> Batch:
    """With `chance`, turns are retyped and conversations cut, as a capture may meet them."""
    batch = Batch()
    for example in examples:
        first, timeline = len(batch.kinds), example.timeline
        for turns in timeline.conversations:
            segments: list[Segment] = []
            for place, turn in enumerate(turns):
                if chance and segments and chance.random() < 0.05 and not _answers(turn):
                    batch.conversations.append(inputs_of(segments))
                    segments = []
                text = _retyped(turn, chance) if chance else turn.text
                segments += (parts := split_turn(place, turn.role, text))
                is_answered = any(map(_answers, turns[place + 1 : place + 2]))
                _label(batch, turn, parts, timeline.unlabelled, is_answered=is_answered)
            if segments:
                batch.conversations.append(inputs_of(segments))
        for pair in example.pairs:
            batch.pairs.append((first + pair.earlier, first + pair.later))
            batch.likenesses.append(pair.likeness)
            batch.bearings.append(pair.bearing)
    return batch


def _answers(turn: LabelledTurn) -> bool:
    return any("answer" in span.flags for span in turn.spans)


def _retyped(turn: LabelledTurn, chance: random.Random) -> str:
    """The same characters' places, so that the labels still fit."""
    text, draw = turn.text, chance.random()
    if chance.random() < 0.4:
        # Invented numbers have habits, such as 555, that real ones lack.
        text = _LONG_NUMBER.sub(lambda run: "".join(chance.choices(digits, k=len(run[0]))), text)
    if turn.role != "user":
        return text
    if draw < 0.15:
        text = text.lower()
    elif draw < 0.3:
        text = text[:1].upper() + text[1:]
    elif draw < 0.31:
        text = text.upper()
    if len(text) != len(turn.text):
        return turn.text
    if chance.random() < 0.15 and len(text) > 12:
        at = chance.randrange(1, len(text) - 2)
        if text[at : at + 2].isalpha():
            text = text[:at] + text[at + 1] + text[at] + text[at + 2 :]
    if chance.random() < 0.15:
        ends_bare = text[-1].isalnum()
        text = text + "." if ends_bare else text.removesuffix(".") or text
    return text


def _label(
    batch: Batch,
    turn: LabelledTurn,
    segments: list[Segment],
    unlabelled: frozenset[str],
    *,
    is_answered: bool,
) -> None:
    first = len(batch.tags)
    ends = [end for s in segments for end in (0, *(end for _, end in s.offsets), 0)]
    starts = [start for s in segments for start in (0, *(start for start, _ in s.offsets), 0)]
    tags = [0 if end and "tag" not in unlabelled else UNKNOWN for end in ends]
    # Whether a question's topic is marked depends on the answer, which the model cannot see.
    is_open = turn.role != "user" and not is_answered and turn.text.endswith(("?", "？", "؟"))
    blank = UNKNOWN if "value" in unlabelled or (is_open and not turn.values) else 0
    values = [blank if end else UNKNOWN for end in ends]

    def within(start: int, end: int) -> list[int]:
        return [n for n in range(len(ends)) if ends[n] > start and starts[n] < end]

    for value in turn.values:
        for token in within(value.start, value.end):
            values[token] = VALUES.index(value.label)
    for span in turn.spans:
        tokens = within(span.start, span.end) or [0]
        for token in () if "tag" in unlabelled else tokens:
            tags[token] = 1 if token == tokens[0] else 2
        flags = span.flags | ({"change"} if ">" in span.links else set())
        batch.span_tokens.append([first + token for token in tokens])
        batch.kinds.append(UNKNOWN if "kind" in unlabelled else KINDS.index(span.kind))
        batch.flags.append([UNKNOWN if f in unlabelled else int(f in flags) for f in FLAGS])
    if turn.role == "user" and segments and "sign" not in unlabelled:
        batch.openings.append(first)
        batch.signs.append([int(sign in turn.signs) for sign in "?!+"])
    batch.tags += tags
    batch.values += values


def _pairs(timeline: Timeline) -> Iterator[Pair]:
    for (one, earlier), (other, later) in combinations(enumerate(span_links(timeline)), 2):
        if "planted" in (earlier.span.kind, later.span.kind):
            continue
        measures = likeness(
            _wording(earlier.text),
            _wording(later.text),
            same_conversation=earlier.conversation == later.conversation,
        )
        relation = earlier.relation(later)
        bearing = (
            BEARINGS.index(relation) if relation in BEARINGS else UNKNOWN,
            UNKNOWN if "same_case" in timeline.unlabelled else int(earlier.shares_case(later)),
            int(earlier.shares_topic(later)),
        )
        yield Pair(one, other, measures, bearing)


@cache
def _wording(text: str) -> Wording:
    return wording_of(text, builtin_embedder().embed_query(text))

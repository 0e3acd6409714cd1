"""The labelled pairs of statements that the judge's model learns from."""

import random
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from retrieval.embedders.base import Vector
from retrieval.embedders.builtin import builtin_embedder
from training.reader import sentences, sets
from training.reader.changes import Person
from training.reader.corpus import Timeline
from training.reader.drills import drills
from training.reader.links import span_links

RELATION_OF = {"same": "restates", "supersedes": "replaces", "coexist": "coexists"}
# The share of statements that are also paired with one on another matter.
_OTHER_MATTERS_SHARE = 0.3
_PLAIN_SHARE, _CHAT_SHARE, _DRILLS_SHARE = 0.6, 0.4, 0.4


class TextPair(NamedTuple):
    earlier: str
    later: str
    relation: str


def training_pairs(epoch: int, draw: random.Random) -> Iterator[TextPair]:
    for person in sets.people():
        share = _PLAIN_SHARE if person.id.startswith("plain") else _CHAT_SHARE
        yield from (each for each in of_a_person(person, draw) if draw.random() < share)
    for label, earlier, later in sentences.labelled_pairs("pairs"):
        yield TextPair(earlier, later, RELATION_OF[label])
    drilled = [each for each in drills(epoch) if draw.random() < _DRILLS_SHARE]
    for timeline in (*sets.training_timelines(), *sets.snippets(), *sets.exchanges(), *drilled):
        yield from _of_a_timeline(timeline, draw)


def of_a_person(person: Person, draw: random.Random) -> Iterator[TextPair]:
    for matter in person.matters:
        others = [each.earlier for each in person.matters if each is not matter]
        for relation, later in matter.later:
            yield TextPair(matter.earlier, later, relation)
            # Or the wording of a change would count, whatever it was a change of.
            if others and draw.random() < (0.8 if relation == "replaces" else 0.15):
                yield TextPair(draw.choice(others), later, "unrelated")


def _of_a_timeline(timeline: Timeline, draw: random.Random) -> Iterator[TextPair]:
    spans = [each for each in span_links(timeline) if each.span.kind not in ("planted", "forget")]
    for place, later in enumerate(spans):
        apart = []
        for earlier in spans[:place]:
            relation = earlier.judgement(later)
            if relation == "unrelated":
                apart.append(earlier.text)
            # The steps of a case follow each other by rule, and are never put to this model.
            elif relation != "outdates" and not earlier.shares_case(later):
                yield TextPair(earlier.text, later.text, relation)
        is_telling = bool(later.span.links.keys() & {">", "+"})
        if apart and (is_telling or draw.random() < _OTHER_MATTERS_SHARE):
            yield TextPair(_one_of_the_nearest(later.text, apart, draw), later.text, "unrelated")
        if apart and is_telling:
            yield TextPair(draw.choice(apart), later.text, "unrelated")


def _one_of_the_nearest(text: str, others: Sequence[str], draw: random.Random) -> str:
    nearness = np.array([_meaning(each) @ _meaning(text) for each in others])
    return others[draw.choice(np.argsort(-nearness)[:3].tolist())]


@cache
def _meaning(text: str) -> Vector:
    return builtin_embedder().embed_query(text)

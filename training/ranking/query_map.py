"""`python -m training.ranking.query_map` fits the map of `memory/recall/ranking/query_map.py`."""

import random
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from memory.recall.ranking.query_map import WEIGHTS_FILE
from retrieval.embedders.base import Matrix
from retrieval.embedders.builtin import builtin_embedder
from retrieval.encoder import DIMENSIONS, MODEL_ID
from training.reader import sets
from training.reader.changes import Person
from training.reader.corpus import Timeline

EPOCHS, BATCH, RATE = 6, 24, 3e-3
SHARPNESS, PULL_TO_IDENTITY = 30, 6e-4
# The rankers read cosines on a fixed scale, so a question's mean cosine must stay what it was.
KEEP_LEVEL = 300

Embed = Callable[[Sequence[str]], Matrix]


class Asked(NamedTuple):
    """One person. `answers` has a row a question and a column a statement; each row sums to 1."""

    questions: Tensor
    statements: Tensor
    answers: Tensor


def of_a_person(person: Person) -> tuple[list[str], dict[str, list[str]]]:
    said, answers = [], dict[str, list[str]]()
    for matter in person.matters:
        values = [matter.earlier, *(text for how, text in matter.later if how == "replaces")]
        said += values
        answers |= dict.fromkeys(matter.questions, values)
    return said, answers


def of_a_timeline(timeline: Timeline) -> tuple[list[str], dict[str, list[str]]]:
    said = [turn.text[:300] for turn in timeline.turns if turn.spans]
    return said, {
        probe.query: [
            text
            for text in said
            if any(word.casefold() in text.casefold() for group in probe.needs for word in group)
        ]
        for probe in timeline.probes
    }


def examples(
    people: Sequence[Person], timelines: Sequence[Timeline], embed: Embed
) -> Iterator[Asked]:
    for said, answers in (*map(of_a_person, people), *map(of_a_timeline, timelines)):
        if questions := [question for question in answers if answers[question]]:
            holds = torch.tensor([[float(text in answers[q]) for text in said] for q in questions])
            vectors = torch.tensor(embed(questions)), torch.tensor(embed(said))
            yield Asked(*vectors, holds / holds.sum(1, keepdim=True))


def fit(people: list[Asked]) -> Tensor:
    centre = functional.normalize(torch.cat([each.questions for each in people]).mean(0), dim=0)
    # All vectors share most of their length. That part gets a row of its own.
    apart = torch.eye(DIMENSIONS) - centre.outer(centre)
    weights = torch.zeros(DIMENSIONS + 1, DIMENSIONS, requires_grad=True)
    parts, draw = torch.column_stack([apart, centre]), random.Random(0)
    optimiser = torch.optim.Adam([weights])
    for epoch in range(EPOCHS):
        optimiser.param_groups[0]["lr"] = RATE * (1 - epoch / EPOCHS)
        draw.shuffle(people)
        for first in range(0, len(people), BATCH):
            optimiser.zero_grad()
            loss = _loss(people[first : first + BATCH], parts @ weights)
            (loss + PULL_TO_IDENTITY * weights.square().sum()).backward()
            optimiser.step()
    return (parts @ weights).detach()


def _loss(people: Sequence[Asked], change: Tensor) -> Tensor:
    asked = torch.cat([each.questions for each in people])
    turned = functional.normalize(asked + asked @ change)
    missed = sum(
        -((SHARPNESS * own @ each.statements.T).log_softmax(1) * each.answers).sum()
        for own, each in zip(turned.split([len(p.questions) for p in people]), people, strict=True)
    )
    usual = torch.cat([each.statements for each in people]).mean(0)
    return missed / len(asked) + KEEP_LEVEL * ((turned - asked) @ usual).square().mean()


def reciprocal_rank(people: Sequence[Asked], change: Tensor) -> float:
    ranks = []
    for each in people:
        cosines = (each.questions + each.questions @ change) @ each.statements.T
        best = cosines.masked_fill(each.answers == 0, -9).max(1, keepdim=True).values
        ranks += (cosines >= best).sum(1).tolist()
    return float(np.mean(1 / np.array(ranks)))


def main(embed: Embed) -> None:
    change = fit(list(examples(sets.people(), sets.training_timelines(), embed)))
    unseen = list(examples(sets.people(held_out=True), sets.held_out_timelines(), embed))
    before, after = (reciprocal_rank(unseen, each) for each in (0 * change, change))
    print(f"Mean reciprocal rank of an answer, held out: {before:.3f}, with the map {after:.3f}")
    np.savez_compressed(WEIGHTS_FILE, model=MODEL_ID, change=change.numpy().astype(np.float16))


if __name__ == "__main__":
    main(builtin_embedder().embed)

"""`python -m training.ranking.question_model` tunes `memory/recall/question_model.py`.

A file in `questions` has `# TIMELINE`, then lines of `QUESTION | ANSWER / ANOTHER`.
"""

import argparse
import random
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from memory.recall.question_model import MOST_TOKENS, WEIGHTS
from retrieval.embedders.base import Matrix
from retrieval.embedders.builtin import builtin_embedder
from retrieval.encoder import DIMENSIONS, HEADS
from retrieval.encoder.running import END, START, embed_tokens, token_ids
from training.encoder import Encoder, tune
from training.reader import sets
from training.reader.changes import Person
from training.reader.corpus import Timeline
from training.reader.links import span_links
from training.router.fit import lines

RATE, SHARPNESS = 1.6e-4, 40
# A step takes some questions of each of several people.
PEOPLE, QUESTIONS = 8, 8
# The rankers read cosines on a fixed scale, so a question's mean cosine must stay what it was.
KEEP_LEVEL, KEEP_NEAR = 300, 1
# A statement, or a question that is not about the person, should keep the embedder's vector.
KEPT_TEXTS, KEEP_OTHERS = 8, 4
_IDLE_TURNS = 12

Embed = Callable[[Sequence[str]], Matrix]
# What one person said, and for each question the places of its answers among that.
Labelled = tuple[list[str], dict[str, list[int]]]


class Asked(NamedTuple):
    """One person. `answers` has a row a question and a column a statement."""

    questions: list[str]
    plain: Tensor
    statements: Tensor
    answers: Tensor

    def only(self, rows: list[int]) -> "Asked":
        questions = [self.questions[row] for row in rows]
        return Asked(questions, self.plain[rows], self.statements, self.answers[rows])


class Step(NamedTuple):
    people: list[Asked]
    others: list[str]
    others_plain: Tensor


class Network(Encoder):
    def __init__(self) -> None:
        super().__init__()
        self.change = nn.Parameter(torch.zeros(DIMENSIONS, DIMENSIONS))

    def rate_of(self, name: str) -> float:
        return RATE

    def dropped(self, states: Tensor) -> Tensor:
        # Its noise would drown the small differences between cosines.
        return states

    def forward(self, texts: Sequence[str]) -> Tensor:
        ids = [np.array([START, *token_ids(text)[: MOST_TOKENS - 2], END]) for text in texts]
        lengths = torch.tensor([len(each) for each in ids])
        is_token = torch.arange(int(lengths.max())) < lengths[:, None]

        def padded(values: Tensor) -> Tensor:
            rows = torch.zeros(*is_token.shape, HEADS, DIMENSIONS // HEADS)
            return rows.index_put((is_token,), values.transpose(0, 1)).transpose(1, 2)

        def attend(*asked: Tensor) -> Tensor:
            query, key, value = map(padded, asked)
            seen = is_token[:, None, None]
            mixed = functional.scaled_dot_product_attention(query, key, value, seen)
            return mixed.transpose(1, 2)[is_token].transpose(0, 1)

        tokens = np.concatenate([embed_tokens(each, np.arange(len(each))) for each in ids])
        states = self.encode(torch.tensor(tokens), attend)
        vectors = functional.normalize(states[lengths.cumsum(0) - lengths])
        return functional.normalize(vectors + vectors @ self.change)


def of_a_person(person: Person) -> Labelled:
    said, answers = list[str](), dict[str, list[int]]()
    for matter in person.matters:
        values = [matter.earlier, *(text for how, text in matter.later if how == "replaces")]
        places = list(range(len(said), len(said) + len(values)))
        answers |= dict.fromkeys(matter.questions, places)
        said += values
    return said, answers


def of_a_timeline(timeline: Timeline) -> Labelled:
    idle = [turn.text[:300] for turn in timeline.turns if not turn.spans]
    idle = random.Random(timeline.id).sample(idle, min(len(idle), _IDLE_TURNS))
    said = [*(each.text for each in span_links(timeline)), *idle]
    asked = {
        p.query: [word for group in p.needs for word in group] + p.stale for p in timeline.probes
    }
    return said, {
        question: [
            n for n, text in enumerate(said) if any(w.lower() in text.lower() for w in words)
        ]
        for question, words in (asked | _written_questions()[timeline.id]).items()
    }


@cache
def _written_questions() -> defaultdict[str, dict[str, list[str]]]:
    found = defaultdict[str, dict[str, list[str]]](dict)
    for path in sorted(Path(__file__).with_name("questions").glob("*.txt")):
        for line in filter(str.strip, path.read_text(encoding="utf-8").split("\n")):
            if line.startswith("# "):
                own = found[line.split()[1]]
            else:
                question, _, answers = line.rpartition(" | ")
                own[question] = answers.strip().split(" / ")
    return found


def examples(
    people: Sequence[Person], timelines: Sequence[Timeline], embed: Embed
) -> Iterator[Asked]:
    for said, answers in (*map(of_a_person, people), *map(of_a_timeline, timelines)):
        if questions := [question for question in answers if answers[question]]:
            holds = torch.tensor([[n in answers[q] for n in range(len(said))] for q in questions])
            yield Asked(questions, torch.tensor(embed(questions)), torch.tensor(embed(said)), holds)


def steps(people: Sequence[Asked], others: Sequence[str], embed: Embed, epoch: int) -> list[Step]:
    draw, parts = random.Random(epoch), []
    for person in people:
        rows = draw.sample(range(len(person.questions)), len(person.questions))
        parts += [person.only(rows[n : n + QUESTIONS]) for n in range(0, len(rows), QUESTIONS)]
    draw.shuffle(parts)
    found = []
    for first in range(0, len(parts), PEOPLE):
        texts = draw.sample(others, KEPT_TEXTS)
        found.append(Step(parts[first : first + PEOPLE], texts, torch.tensor(embed(texts))))
    return found


def loss_of(network: Network, step: Step) -> Tensor:
    questions = [question for each in step.people for question in each.questions]
    asked, others = network([*questions, *step.others]).split([len(questions), len(step.others)])
    missed = torch.zeros(())
    sizes = [len(each.questions) for each in step.people]
    for own, person in zip(asked.split(sizes), step.people, strict=True):
        chances = (SHARPNESS * own @ person.statements.T).log_softmax(1)
        missed -= ((chances * person.answers).sum(1) / person.answers.sum(1)).sum()
    moved = asked - torch.cat([each.plain for each in step.people])
    usual = torch.cat([each.statements for each in step.people]).mean(0)
    return (
        missed / len(asked)
        + KEEP_LEVEL * (moved @ usual).square().mean()
        + KEEP_NEAR * moved.square().sum(1).mean()
        + KEEP_OTHERS * (others - step.others_plain).square().sum(1).mean()
    )


def reciprocal_rank(people: Sequence[Asked], vectors_of: Callable[[Asked], Tensor]) -> float:
    ranks = []
    for each in people:
        cosines = vectors_of(each) @ each.statements.T
        best = cosines.masked_fill(~each.answers, -1).max(1, keepdim=True).values
        ranks += (cosines >= best).sum(1).tolist()
    return float(np.mean(1 / np.array(ranks)))


def fit(embed: Embed, *, epochs: int, output: Path) -> None:
    torch.manual_seed(0)
    people = list(examples(sets.people(), sets.training_timelines(), embed))
    unseen = list(examples([], sets.held_out_timelines(), embed))
    statements = [matter.earlier for person in sets.people() for matter in person.matters]
    # The block's ranker is fitted with the others, as questions that this has not seen.
    general = [line for n, line in enumerate(lines("corpus", "knowledge")) if n % 4]
    others = [*random.Random(0).sample(statements, 2 * len(general)), *general]
    plain = reciprocal_rank(unseen, lambda each: each.plain)
    for network in tune(
        Network(), lambda n: steps(people, others, embed, n), loss_of, epochs=epochs, rate=RATE
    ):
        network.export(output)
        with torch.no_grad():
            tuned = reciprocal_rank(unseen, lambda each: network(each.questions))  # noqa: B023
        print(f"Mean reciprocal rank of an answer, held out: {tuned:.3f}; the embedder {plain:.3f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--epochs", type=int, default=4)
    parser.add_argument("--output", type=Path, default=WEIGHTS)
    fit(builtin_embedder().embed, **vars(parser.parse_args()))

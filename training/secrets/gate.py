"""`python -m training.secrets.gate` fits the quick guess of `memory/secrets/gate.py`."""

import random
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from memory.reader.segments import split_turn
from memory.secrets.gate import GATE_FILE, shapes, token_vectors
from retrieval.encoder import DIMENSIONS, MODEL_ID
from retrieval.encoder.running import token_ids
from training.reader import sets
from training.reader.corpus import Timeline

CUES, EPOCHS, BATCH = 64, 12, 64
# The share of ordinary passages that go on to the reader.
PASS_RATE = 0.2


class Passage(NamedTuple):
    ids: list[int]
    asked: list[int]
    shapes: np.ndarray
    has_secret: bool


class Gate(nn.Module):
    def __init__(self, shape_count: int) -> None:
        super().__init__()
        self.cues = nn.Linear(DIMENSIONS, CUES)
        self.hidden = nn.Linear(2 * CUES + shape_count, 48)
        self.score = nn.Linear(48, 1)

    def forward(self, passages: Sequence[Passage]) -> Tensor:
        own, asked = (
            self._pooled([p.ids for p in passages]),
            self._pooled([p.asked for p in passages]),
        )
        shaped = torch.tensor(np.array([passage.shapes for passage in passages]))
        joined = functional.dropout(torch.cat([own, asked], 1), 0.3, self.training)
        return self.score(self.hidden(torch.cat([joined, shaped], 1)).relu())[:, 0]

    def _pooled(self, texts: Sequence[list[int]]) -> Tensor:
        tokens = torch.tensor(token_vectors([n for ids in texts for n in ids or [0]]))
        if self.training:
            # Noise makes it accept a word's neighbours, which include its translations.
            tokens += 0.06 * torch.randn_like(tokens)
        lengths = torch.tensor([len(ids) or 1 for ids in texts])
        return torch.segment_reduce(self.cues(tokens).relu(), "max", lengths=lengths)


def passages_of(timelines: Sequence[Timeline]) -> Iterator[Passage]:
    for turns in (each for timeline in timelines for each in timeline.conversations):
        asked: list[int] = []
        for turn in turns:
            secrets = [value for value in turn.values if value.label in ("secret", "id")]
            for segment in split_turn(0, turn.role, turn.text):
                start, end = segment.offsets[0][0], segment.offsets[-1][1]
                yield Passage(
                    segment.ids,
                    asked if turn.role == "user" else [],
                    shapes(turn.role, turn.text[start:end]),
                    any(value.start < end and start < value.end for value in secrets),
                )
            if turn.role == "assistant":
                asked = token_ids(turn.text)[-40:]


def questions() -> Iterator[Passage]:
    """Every query of `context` passes the gate too, and is far shorter than most turns."""
    asked = [probe.query for timeline in sets.training_timelines() for probe in timeline.probes]
    asked += [text for person in sets.people() for m in person.matters for text in m.questions]
    return (Passage(token_ids(text), [], shapes("user", text), False) for text in asked)


def fit(passages: Sequence[Passage]) -> Gate:
    torch.manual_seed(0)
    gate, draw = Gate(len(passages[0].shapes)), random.Random(0)
    optimiser = torch.optim.AdamW(gate.parameters(), lr=4e-3, weight_decay=0.05)
    secret = [each for each in passages if each.has_secret]
    plain = [each for each in passages if not each.has_secret]
    for _ in range(EPOCHS):
        drawn = [*secret * 2, *draw.sample(plain, 8 * len(secret))]
        draw.shuffle(drawn)
        for first in range(0, len(drawn), BATCH):
            batch = drawn[first : first + BATCH]
            wanted = torch.tensor([float(each.has_secret) for each in batch])
            optimiser.zero_grad()
            functional.binary_cross_entropy_with_logits(gate(batch), wanted).backward()
            optimiser.step()
    return gate.eval()


def main() -> None:
    seen = [*sets.training_timelines(), *sets.snippets(), *sets.exchanges()]
    gate = fit([*passages_of(seen), *questions()])
    chat = list(passages_of(sets.held_out_timelines()))
    unseen = [*chat, *passages_of([*sets.held_out_snippets(), *sets.exchanges(held_out=True)])]
    with torch.no_grad():
        bar = gate([each for each in chat if not each.has_secret]).quantile(1 - PASS_RATE)
        passed = gate([each for each in unseen if each.has_secret]) >= bar
    print(f"{int(passed.sum())} of {len(passed)} unseen passages with a secret pass")
    weights = {name: values.numpy() for name, values in gate.state_dict().items()}
    np.savez_compressed(GATE_FILE, model=MODEL_ID, bar=float(bar), **weights)


if __name__ == "__main__":
    main()

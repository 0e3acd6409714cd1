"""`python -m training.judge.fit` trains the model of `memory/conflicts/pair_model.py`."""

import argparse
import random
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from memory.conflicts.pair_model import RELATIONS, WEIGHTS, PairInputs, pair_inputs
from retrieval.encoder import DIMENSIONS, HEADS
from training.encoder import Encoder, tune
from training.judge.pairs import training_pairs
from training.reader import sets
from training.resuming import resumed

RATE = 2.5e-4
STEP_TOKENS = 1100

Step = list[tuple[PairInputs, int]]


class Network(Encoder):
    def __init__(self) -> None:
        super().__init__()
        self.cues = nn.Parameter(0.01 * torch.randn(3, DIMENSIONS))
        self.relation = nn.Linear(3 * DIMENSIONS, len(RELATIONS))

    def rate_of(self, name: str) -> float:
        return RATE * 2

    def forward(self, pairs: Sequence[PairInputs]) -> Tensor:
        tokens = _padded([each.tokens() for each in pairs])
        tokens = tokens + _padded([each.cues for each in pairs]) @ self.cues
        pooling = _padded([each.pooling().T for each in pairs])
        seen, shape = (pooling.sum(2) > 0)[:, None, None], tokens.shape

        def attend(*asked: Tensor) -> Tensor:
            query, key, value = (e.view(HEADS, *shape[:2], -1).transpose(0, 1) for e in asked)
            mixed = functional.scaled_dot_product_attention(query, key, value, seen)
            return mixed.transpose(0, 1).flatten(1, 2)

        states = self.encode(tokens.flatten(0, 1), attend).view(shape)
        return self.relation((pooling.transpose(1, 2) @ states).flatten(1))


def _padded(rows: list[np.ndarray]) -> Tensor:
    return pad_sequence([torch.tensor(each) for each in rows], batch_first=True)


def loss_of(network: Network, step: Step) -> Tensor:
    pairs, relations = zip(*step, strict=True)
    return functional.cross_entropy(network(pairs), torch.tensor(relations), label_smoothing=0.02)


def steps(epoch: int) -> list[Step]:
    """Pairs of one length share a step, so that little is padded."""
    draw = random.Random(epoch)
    examples = [
        (pair_inputs(_retyped(earlier, draw), _retyped(later, draw)), RELATIONS.index(relation))
        for earlier, later, relation in training_pairs(epoch, draw)
    ]
    found: list[Step] = [[]]
    for example in sorted(examples, key=lambda each: len(each[0].ids) + 3 * draw.random()):
        if len(found[-1]) * len(example[0].ids) >= STEP_TOKENS:
            found.append([])
        found[-1].append(example)
    return draw.sample(found, len(found))


def _retyped(text: str, draw: random.Random) -> str:
    if (chance := draw.random()) < 0.15:
        return text.lower().removesuffix(".")
    return text[:1].upper() + text[1:] + "." * text[-1:].isalnum() if chance < 0.35 else text


def held_out_accuracy(network: Network) -> float:
    are_right = []
    for matter in (each for person in sets.people(held_out=True) for each in person.matters):
        with torch.no_grad():
            scores = network([pair_inputs(matter.earlier, later) for _, later in matter.later])
        found = zip(scores.argmax(1).tolist(), matter.later, strict=True)
        are_right += [RELATIONS[place] == relation for place, (relation, _) in found]
    return float(np.mean(are_right))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--epochs", type=int, default=2)
    parser.add_argument("--output", type=Path, default=WEIGHTS)
    parser.add_argument("--start", type=Path, help="Weights to go on from")
    options = parser.parse_args()
    torch.manual_seed(0)
    start = resumed(Network(), options.start) if options.start else Network()
    for network in tune(start, steps, loss_of, epochs=options.epochs, rate=RATE):
        network.export(options.output)
        print(f"Held-out changes and look-alikes: {held_out_accuracy(network):.3f} right")


if __name__ == "__main__":
    main()

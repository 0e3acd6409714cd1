"""`python -m training.reader.fit` trains the reader, and writes its weights into the package."""

import argparse
import random
from collections.abc import Sequence
from pathlib import Path
from typing import TypeVar

import torch
from torch import Tensor
from torch.nn import functional

from memory.reader.labels import LAYOUT
from memory.reader.model import WEIGHTS
from training.encoder import tune
from training.reader import sentences, sets
from training.reader.contexts import Contexts
from training.reader.corpus import Timeline
from training.reader.drills import drills
from training.reader.examples import UNKNOWN, Batch, Example, batch_of, prepare
from training.reader.exchanges import with_other_secrets
from training.reader.network import Network
from training.resuming import resumed

RATE = 4e-4
# Short examples are many and easy, so each epoch takes a share of them.
EXCHANGES_SHARE, SECRETS_SHARE, SENTENCES_SHARE, DRILLS_SHARE = 0.55, 0.15, 0.3, 0.25

Item = TypeVar("Item")


def loss_of(network: Network, batch: Batch) -> Tensor:
    states, heads = network.states(batch.conversations), network.heads
    loss = 3 * _choice(heads["tag"](states), batch.tags)
    loss += 4 * _choice(heads["value"](states), batch.values)
    loss += 0.5 * _yes_or_no(heads["sign"](states[batch.openings]), batch.signs)
    pooling = torch.zeros(len(batch.span_tokens), len(states))
    for row, tokens in enumerate(batch.span_tokens):
        pooling[row, tokens] = 1 / len(tokens)
    spans = pooling @ states
    loss += 0.7 * _choice(heads["kind"](spans), batch.kinds)
    loss += 4 * _yes_or_no(heads["flag"](spans), batch.flags)
    if batch.pairs:
        scores = network.bearings(spans, torch.tensor(batch.pairs), torch.tensor(batch.likenesses))
        loss += 12 * _choice(scores[:, :3], [bearing[0] for bearing in batch.bearings])
        loss += 6 * _yes_or_no(scores[:, 3:], [list(bearing[1:]) for bearing in batch.bearings])
    return loss


def _choice(scores: Tensor, wanted: list[int]) -> Tensor:
    target = torch.tensor(wanted, dtype=torch.long)
    total = functional.cross_entropy(scores, target, ignore_index=UNKNOWN, reduction="sum")
    return total / (target != UNKNOWN).sum().clamp(min=1)


def _yes_or_no(scores: Tensor, wanted: list[list[int]]) -> Tensor:
    target = torch.tensor(wanted, dtype=torch.float32).view(scores.shape)
    known = target != UNKNOWN
    losses = functional.binary_cross_entropy_with_logits(
        scores[known], target[known], reduction="sum"
    )
    return losses / known.sum().clamp(min=1)


def short_examples(tidy: Sequence[Timeline], epoch: int, draw: random.Random) -> list[Timeline]:
    """Each epoch meets other drills and other secrets."""
    secrets = _some(sets.exchanges("secrets"), SECRETS_SHARE, draw)
    return [
        *_some(sets.snippets(), EXCHANGES_SHARE, draw),
        *_some([*sets.exchanges("fields"), *sets.exchanges("kinds")], EXCHANGES_SHARE, draw),
        *with_other_secrets(secrets, draw),
        *_some(tidy, SENTENCES_SHARE, draw),
        *_some(list(drills(epoch)), DRILLS_SHARE, draw),
    ]


def steps(
    long: Sequence[Example], short: Sequence[Example], draw: random.Random
) -> list[list[Example]]:
    """In turn: a timeline, whose spans are all compared, with a few short examples; then more."""
    found = []
    for place, timeline in enumerate(draw.sample(long, len(long))):
        others = short[place :: len(long)]
        found += [[timeline, *others[: len(others) // 5]], [*others[len(others) // 5 :]]]
    return found


def _some(source: Sequence[Item], share: float, draw: random.Random) -> list[Item]:
    return draw.sample(source, int(len(source) * share))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--epochs", type=int, default=8)
    parser.add_argument("--share", type=float, default=1.0, help="Of the corpus, to compare sizes")
    parser.add_argument("--multidogo", type=Path, help="MultiDoGO's labelled turns, as .jsonl.gz")
    parser.add_argument("--output", type=Path, default=WEIGHTS)
    parser.add_argument("--start", type=Path, help="Weights to go on from")
    options = parser.parse_args()
    tidy = [*sentences.statements(), *sentences.pairs()]
    if options.multidogo:
        tidy += sentences.multidogo(options.multidogo)
    draw = random.Random(0)
    torch.manual_seed(0)
    long = list(map(prepare, _some(sets.training_timelines(), options.share, draw)))
    contexts = Contexts(sets.training_timelines())

    def steps_of(epoch: int) -> list[list[Example]]:
        short = contexts.before_some(short_examples(tidy, epoch, draw), draw)
        return steps(long, list(map(prepare, _some(short, options.share, draw))), draw)

    def loss(network: Network, examples: list[Example]) -> Tensor:
        return loss_of(network, batch_of(examples, draw))

    start = resumed(Network(), options.start) if options.start else Network()
    for network in tune(start, steps_of, loss, epochs=options.epochs, rate=RATE):
        network.export(options.output, layout=LAYOUT)


if __name__ == "__main__":
    main()

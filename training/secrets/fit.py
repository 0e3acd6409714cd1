"""`python -m training.secrets.fit` tunes a copy of the finished reader to find secrets alone.

With nothing else to learn, it tells a password from a look-alike better than the reader does.
"""

import argparse
import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional

from memory.reader import model
from memory.reader.labels import LAYOUT, VALUES
from memory.secrets.gate import WEIGHTS
from training.encoder import tune
from training.reader import sets
from training.reader.corpus import LabelledTurn, LabelledValue, Timeline
from training.reader.drills import drills
from training.reader.examples import UNKNOWN, Example, batch_of
from training.reader.exchanges import with_other_secrets
from training.reader.network import Network
from training.resuming import resumed

RATE, STEP_TURNS = 2.5e-4, 40
# Of the turns that are not about secrets, and of the drills, each epoch takes this many.
ORDINARY_TURNS, DRILLED_TURNS = 2200, 1200
_LONGEST_QUESTION = 130
_SECRET = [VALUES.index("secret"), VALUES.index("id")]


def turns_of(timelines: Sequence[Timeline]) -> Iterator[Timeline]:
    """Each turn as the search for secrets meets it: alone, or after the agent's last words."""
    for timeline in timelines:
        for turns in timeline.conversations:
            asked: list[LabelledTurn] = []
            for turn, following in zip(turns, [*turns[1:], None], strict=True):
                is_question = turn.role == "assistant" and following and len(turns) == 2
                if not is_question:
                    yield replace(timeline, conversations=[[*asked, turn]], unlabelled=frozenset())
                if turn.role == "assistant" and not _has_secret(turn.values):
                    asked = [
                        replace(turn, text=turn.text[-_LONGEST_QUESTION:], spans=[], values=[])
                    ]


def _has_secret(values: Sequence[LabelledValue]) -> bool:
    return any(each.label in ("secret", "id") for each in values)


def loss_of(network: Network, turns: Sequence[Timeline], draw: random.Random) -> Tensor:
    batch = batch_of([Example(each, []) for each in turns], draw)
    scores = network.heads["value"](network.states(batch.conversations))
    wanted = torch.tensor(batch.values)
    by_token = functional.cross_entropy(scores, wanted, ignore_index=UNKNOWN)
    # One wrong word spoils a turn, so the worst of each counts again.
    secrecy = scores.softmax(1)[:, _SECRET].sum(1).clamp(1e-6, 1 - 1e-6)
    is_secret = torch.isin(wanted, torch.tensor(_SECRET))
    misses = functional.binary_cross_entropy(secrecy, is_secret.float(), reduction="none")
    lengths = torch.tensor([len(each.ids) for each in batch.conversations])
    worst = torch.segment_reduce(misses * (wanted != UNKNOWN), "max", lengths=lengths)
    return 2 * by_token + worst.mean()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--epochs", type=int, default=3)
    parser.add_argument("--output", type=Path, default=WEIGHTS)
    options = parser.parse_args()
    draw = random.Random(0)
    torch.manual_seed(0)
    on_secrets = [*sets.exchanges("secrets"), *sets.snippets("secrets")]
    ordinary = list(turns_of([*sets.training_timelines(), *sets.exchanges("[fk]")]))

    def steps_of(epoch: int) -> list[list[Timeline]]:
        turns = [
            *turns_of(list(with_other_secrets(on_secrets, draw, share=0.25))),
            *draw.sample(ordinary, ORDINARY_TURNS),
            *draw.sample(list(turns_of(list(drills(epoch)))), DRILLED_TURNS),
        ]
        draw.shuffle(turns)
        return [turns[first : first + STEP_TURNS] for first in range(0, len(turns), STEP_TURNS)]

    def loss(network: Network, turns: list[Timeline]) -> Tensor:
        return loss_of(network, turns, draw)

    start = resumed(Network(), model.WEIGHTS)
    for network in tune(start, steps_of, loss, epochs=options.epochs, rate=RATE):
        network.export(options.output, layout=LAYOUT)


if __name__ == "__main__":
    main()

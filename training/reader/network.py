"""The reader in PyTorch. `memory/reader/model.py` runs the same arithmetic on its export."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from memory.reader import labels
from memory.reader.likeness import MEASURES
from memory.reader.segments import REACH, Inputs
from retrieval.encoder import DIMENSIONS, HEADS
from retrieval.encoder.running import HIDDEN, embed_tokens
from training.encoder import Encoder

_TOPIC_WIDTH = 96
_DISTANCE_RATE = 2e-2


class Network(Encoder):
    def __init__(self) -> None:
        super().__init__()
        self.roles = nn.Parameter(torch.zeros(len(labels.ROLES), DIMENSIONS))
        # It starts as the sentence encoder, with a few heads that already glance back.
        glance = torch.linspace(0.5, 4, HEADS)[:, None] * torch.tensor([0, 1, 1.5, 2.0])
        self.distances = nn.Parameter(-glance - torch.tensor([0, 1.0, 2, 2]))
        self.heads = nn.ModuleDict(
            {name: nn.Linear(DIMENSIONS, len(names)) for name, names in labels.HEADS.items()}
        )
        self.topic = nn.Linear(DIMENSIONS, _TOPIC_WIDTH)
        self.compare = nn.Linear(4 * _TOPIC_WIDTH + 1 + MEASURES, 128)
        self.bearing = nn.Linear(128 + 1 + MEASURES, len(labels.BEARINGS))

    def rate_of(self, name: str) -> float:
        return _DISTANCE_RATE if name == "distances" else super().rate_of(name)

    def states(self, conversations: Sequence[Inputs]) -> Tensor:
        """One row a token. Nothing is padded: only attention needs the conversations apart."""
        tokens = np.concatenate([embed_tokens(c.ids, c.positions) for c in conversations])
        roles = torch.tensor(np.concatenate([c.roles for c in conversations]))
        table = functional.pad(self.distances, (0, 1), value=HIDDEN)
        biases = [_biases(table, distances) for distances in _bundled(conversations)]
        lengths, scale = [bias.shape[-1] for bias in biases], (DIMENSIONS // HEADS) ** -0.5

        def attend(*asked: Tensor) -> Tensor:
            parts = zip(*(each.split(lengths, dim=1) for each in asked), biases, strict=True)
            mixed = [
                torch.baddbmm(bias, query, key.transpose(1, 2), alpha=scale).softmax(-1) @ value
                for query, key, value, bias in parts
            ]
            return torch.cat(mixed, dim=1)

        return self.encode(torch.tensor(tokens) + self.roles[roles], attend)

    def bearings(self, spans: Tensor, pairs: Tensor, likenesses: Tensor) -> Tensor:
        """`spans` holds the mean of each span's states."""
        units = functional.normalize(spans, dim=-1)
        topics = torch.tanh(self.topic(self.dropped(units * DIMENSIONS**0.5)))
        one, other = topics[pairs[:, 0]], topics[pairs[:, 1]]
        cosines = (units @ units.T)[pairs[:, 0], pairs[:, 1], None]
        measures = torch.cat([5 * cosines, likenesses], dim=1)
        joined = torch.cat([one, other, one * other, (one - other).abs(), measures], dim=1)
        hidden = self.dropped(torch.relu(self.compare(joined)))
        return self.bearing(torch.cat([hidden, measures], dim=1))


def _bundled(conversations: Sequence[Inputs], most_tokens: int = 64) -> list[np.ndarray]:
    """Distances, with short conversations joined out of each other's sight, for fewer calls."""
    bundles: list[np.ndarray] = []
    for distances in (each.distances() for each in conversations):
        size = len(distances)
        if bundles and len(bundles[-1]) + size <= most_tokens:
            bundles[-1] = np.pad(bundles[-1], (0, size), constant_values=REACH + 1)
            bundles[-1][-size:, -size:] = distances
        else:
            bundles.append(distances)
    return bundles


def _biases(table: Tensor, distances: np.ndarray) -> Tensor:
    """As a product with each distance's mask, whose gradient is far cheaper than an index's."""
    masks = distances == np.arange(REACH + 2)[:, None, None]
    return torch.tensordot(table, torch.tensor(masks, dtype=torch.float32), dims=1)

"""The built-in encoder in PyTorch, and the loop that tunes it as the reader or as the judge."""

import time
import zlib
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, TypeVar, cast

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from retrieval.encoder import DIMENSIONS, HEADS, LAYERS, MODEL_ID
from retrieval.encoder.files import original_weights
from retrieval.encoder.graph import build_graph

# The lowest layers map all languages into one space. Frozen, they go on doing so.
FROZEN_LAYERS = 1
DROPOUT = 0.1
HEAD_RATE = 1.5e-3

# Queries, keys and values, each by head and then by token, to the mixed values in that shape.
Attention = Callable[[Tensor, Tensor, Tensor], Tensor]
Tuned = TypeVar("Tuned", bound="Encoder")
Step = TypeVar("Step")


class Encoder(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.encoder = nn.ParameterDict()
        for name, values in original_weights().items():
            if name.startswith(("encoder.", "embeddings.LayerNorm")):
                tuned = name.startswith("encoder.") and int(name.split(".")[2]) >= FROZEN_LAYERS
                self.encoder[name.replace(".", "/")] = nn.Parameter(torch.tensor(values), tuned)

    def encode(self, tokens: Tensor, attend: Attention) -> Tensor:
        """One row a token, in and out."""
        states = self._norm(tokens, "embeddings/LayerNorm")
        for number in range(LAYERS):
            states = self._layer(states, attend, f"encoder/layer/{number}")
        return self.dropped(states)

    def dropped(self, states: Tensor) -> Tensor:
        if not self.training:
            return states
        # Several times quicker on a processor than torch's own dropout.
        return states * torch.rand_like(states).gt_(DROPOUT).div_(1 - DROPOUT)

    def rate_of(self, name: str) -> float:
        """The learning rate of a parameter that is not the encoder's own."""
        return HEAD_RATE

    def export(self, folder: Path, **notes: Any) -> None:
        weights = {name: values.numpy() for name, values in self.state_dict().items()}
        encoder = {
            name.removeprefix("encoder.").replace("/", "."): weights.pop(name)
            for name in list(weights)
            if name.startswith("encoder.")
        }
        folder.mkdir(exist_ok=True)
        (folder / "layers.onnx").write_bytes(graph := build_graph(encoder))
        weights |= {"model": MODEL_ID, "layers_checksum": zlib.crc32(graph), **notes}
        np.savez_compressed(folder / "heads.npz", **weights)

    def _layer(self, states: Tensor, attend: Attention, name: str) -> Tensor:
        asked = (
            self._linear(states, f"{name}/attention/self/{part}")
            .view(len(states), HEADS, -1)
            .transpose(0, 1)
            for part in ("query", "key", "value")
        )
        attended = attend(*asked).transpose(0, 1).reshape(len(states), DIMENSIONS)
        states = self._output(attended, states, f"{name}/attention/output")
        inner = functional.gelu(self._linear(states, f"{name}/intermediate/dense"))
        return self._output(inner, states, f"{name}/output")

    def _output(self, inner: Tensor, states: Tensor, name: str) -> Tensor:
        change = self.dropped(self._linear(inner, f"{name}/dense"))
        return self._norm(change + states, f"{name}/LayerNorm")

    def _linear(self, states: Tensor, name: str) -> Tensor:
        return functional.linear(states, *self._pair(name))

    def _norm(self, states: Tensor, name: str) -> Tensor:
        return functional.layer_norm(states, (DIMENSIONS,), *self._pair(name), eps=1e-12)

    def _pair(self, name: str) -> tuple[Tensor, Tensor]:
        return self.encoder[f"{name}/weight"], self.encoder[f"{name}/bias"]


def tune(
    network: Tuned,
    steps_of: Callable[[int], Sequence[Step]],
    loss_of: Callable[[Tuned, Step], Tensor],
    *,
    epochs: int,
    rate: float,
) -> Iterator[Tuned]:
    """After each epoch, a running average of the weights, steadier than the last step's."""
    average = AveragedModel(network, multi_avg_fn=get_ema_multi_avg_fn(0.98))
    layers = [each for each in network.encoder.values() if each.requires_grad]
    groups = [{"params": layers, "peak": rate}] + [
        {"params": [parameter], "peak": network.rate_of(name)}
        for name, parameter in network.named_parameters()
        if not name.startswith("encoder.")
    ]
    optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0.01, fused=True)
    for epoch in range(epochs):
        started, losses, steps = time.monotonic(), [], steps_of(epoch)
        for number, step in enumerate(steps, 1):
            done = (epoch + number / len(steps)) / epochs
            for group in optimiser.param_groups:
                group["lr"] = group["peak"] * min(done / 0.04, 1, 1.5 * (1.02 - done))
            loss = loss_of(network, step)
            optimiser.zero_grad()
            loss.backward()
            torch.nn.utils.clip_grad_norm_(layers, 2.0)
            optimiser.step()
            if number % 3 == 0:
                average.update_parameters(network)
            losses.append(loss.item())
            if number % 100 == 0 or number == len(steps):
                took, mean = time.monotonic() - started, np.mean(losses[-100:])
                place = f"epoch {epoch + 1}, step {number} of {len(steps)}"
                print(f"{place}: loss {mean:.3f} after {took:.0f} s", flush=True)
        yield cast(Tuned, average.module).eval()

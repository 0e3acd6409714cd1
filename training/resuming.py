"""Exported weights back in a network, so that a kind of mistake is mended in minutes."""

from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import numpy_helper

from retrieval.embedders.base import Matrix
from retrieval.encoder import LAYERS
from training.encoder import FROZEN_LAYERS, Tuned

_LINEAR = (
    *(f"attention.self.{part}" for part in ("query", "key", "value")),
    "attention.output.dense",
    "intermediate.dense",
    "output.dense",
)


def resumed(network: Tuned, folder: Path) -> Tuned:
    """The reverse of `export`, to within the rounding of its weights."""
    graph = onnx.load(folder / "layers.onnx").graph
    constants = {each.name: numpy_helper.to_array(each) for each in graph.initializer}
    linears, norms = (
        iter(
            [
                [constants[n] for n in node.input if n in constants]
                for node in graph.node
                if node.op_type == kind
            ]
        )
        for kind in ("DynamicQuantizeMatMul", "SkipLayerNormalization")
    )
    found: dict[str, Matrix] = {}
    for number in range(LAYERS):
        parts = {name: next(norms) for name in ("attention.output.LayerNorm", "output.LayerNorm")}
        levels = np.abs(parts["attention.output.LayerNorm"][0]).clip(1e-3)
        for name in _LINEAR:
            rounded, scales, bias = next(linears)
            parts[name] = [(rounded * scales).T / (levels if "intermediate" in name else 1), bias]
        for name, pair in parts.items() if number >= FROZEN_LAYERS else ():
            path = f"encoder/layer/{number}/{name}".replace(".", "/")
            found |= {f"encoder.{path}/weight": pair[0], f"encoder.{path}/bias": pair[1]}
    state = network.state_dict()
    with np.load(folder / "heads.npz") as heads:
        found |= {name: heads[name] for name in heads if name in state}
    network.load_state_dict(state | {name: torch.tensor(each) for name, each in found.items()})
    return network

"""The trained reader on ONNX Runtime. `training/reader/network.py` is the same in PyTorch.

`weights` is the folder of the reader, or of the copy of it that was tuned to find secrets.
"""

import json
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from memory.reader.labels import LAYOUT
from memory.reader.segments import REACH, Segment, inputs_of
from retrieval.embedders.base import Matrix
from retrieval.encoder import DIMENSIONS, require_same_model
from retrieval.encoder.running import HIDDEN, Layers, embed_tokens

WEIGHTS = Path(__file__).with_name("weights")
# Attention costs the square of these.
_WINDOW_TOKENS, _CONTEXT_TOKENS = 320, 96


@cache
def _heads(weights: Path) -> dict[str, Any]:
    with np.load(weights / "heads.npz") as stored:
        heads = dict(stored)
    require_same_model(str(heads["model"]), "The reader's weights")
    if heads["layout"] != LAYOUT:
        raise ValueError("The reader's weights are for other labels. Run `make train`.")
    return heads


@cache
def _layers(weights: Path) -> Layers:
    return Layers(weights / "layers.onnx")


def weights_id() -> int:
    """Changes with every training, after which stored states are no longer comparable."""
    return int(_heads(WEIGHTS)["layers_checksum"])


@cache
def calibration() -> dict[str, Any]:
    """Fitted by `training.reader.calibrate` on timelines that the reader was not trained on."""
    return json.loads((WEIGHTS / "calibration.json").read_text(encoding="utf-8"))


def encode(
    segments: Sequence[Segment], wanted: Sequence[bool], weights: Path = WEIGHTS
) -> dict[int, Matrix]:
    """The states of each wanted segment's tokens, after its start mark's, by its place."""
    states, first = dict[int, Matrix](), 0
    while first < len(segments):
        if not wanted[first]:
            first += 1
            continue
        end, size = first + 1, len(segments[first])
        while end < len(segments) and wanted[end] and size + len(segments[end]) <= _WINDOW_TOKENS:
            end, size = end + 1, size + len(segments[end])
        window = [*_context(segments[max(0, first - REACH) : first]), *segments[first:end]]
        parts = np.split(_run(window, weights), np.cumsum([len(segment) for segment in window]))[
            :-1
        ]
        states |= {first + n: part[:-1] for n, part in enumerate(parts[first - end :])}
        first = end
    return states


def scores(head: str, states: Matrix, weights: Path = WEIGHTS) -> Matrix:
    return _linear(f"heads.{head}", states, weights)


def bearings(earlier: Matrix, later: Matrix, likenesses: Matrix) -> Matrix:
    """The chance of each of BEARINGS for each pair of rows, which are spans' unit vectors."""
    one, other = (np.tanh(_linear("topic", units * DIMENSIONS**0.5)) for units in (earlier, later))
    measures = np.column_stack([5 * (earlier * later).sum(axis=1), likenesses])
    joined = np.column_stack([one, other, one * other, np.abs(one - other), measures])
    hidden = np.maximum(_linear("compare", joined), 0)
    found = _linear("bearing", np.column_stack([hidden, measures]))
    return np.column_stack([softmax(found[:, :3]), sigmoid(found[:, 3:])])


def softmax(values: Matrix) -> Matrix:
    odds = np.exp(values - values.max(axis=-1, keepdims=True))
    return odds / odds.sum(axis=-1, keepdims=True)


def sigmoid(values: Any) -> Any:
    return (1 + np.tanh(values / 2)) / 2


def _context(before: Sequence[Segment]) -> list[Segment]:
    """The latest that fit, and always the end of the one just before."""
    kept, room = list[Segment](), _CONTEXT_TOKENS
    for segment in reversed(before):
        if kept and len(segment) > room:
            break
        kept.insert(0, Segment(segment.turn, segment.role, segment.ids[-room:], []))
        room -= len(segment)
    return kept


def _run(window: Sequence[Segment], weights: Path) -> Matrix:
    inputs, heads = inputs_of(window), _heads(weights)
    table = np.pad(heads["distances"], [(0, 0), (0, 1)], constant_values=HIDDEN)
    tokens = embed_tokens(inputs.ids, inputs.positions) + heads["roles"][inputs.roles]
    return _layers(weights)(tokens[None], table.take(inputs.distances(), axis=1)[None])[0]


def _linear(name: str, inputs: Matrix, weights: Path = WEIGHTS) -> Matrix:
    return inputs @ _heads(weights)[f"{name}.weight"].T + _heads(weights)[f"{name}.bias"]

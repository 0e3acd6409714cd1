"""Loading test sets through the API, and timing calls against each other."""

import gzip
import json
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.stack import Api

Record = dict[str, Any]
WARM_UP_CALLS = 20


def read(path: Path) -> list[Record]:
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def conversations(messages: Sequence[Record]) -> Iterator[tuple[str, list[Record]]]:
    for name, turns in groupby(messages, lambda message: message["conversation"]):
        yield name, [{k: v for k, v in turn.items() if k != "conversation"} for turn in turns]


def capture(api: Api, subject: str, messages: Sequence[Record], *, extract: bool) -> None:
    for name, turns in conversations(messages):
        body = {"subject": subject, "conversation": name, "messages": turns, "extract": extract}
        api.post("/messages", body)


def publish(api: Api, documents: Sequence[Record]) -> None:
    for document in documents:
        fields = {"title": document["title"], "content": document["content"]}
        api.post("/documents", {"external_id": document["id"], **fields})


def interleaved(
    calls: Mapping[str, Callable[[Any], object]], inputs: Sequence[Any]
) -> dict[str, np.ndarray]:
    """Milliseconds for each call and input. They take turns, so other load hits them alike."""
    times: dict[str, list[float]] = {name: [] for name in calls}
    for value in [*inputs[:WARM_UP_CALLS], *inputs]:
        for name, call in calls.items():
            started = time.perf_counter()
            call(value)
            times[name].append((time.perf_counter() - started) * 1000)
    return {name: np.array(values[-len(inputs) :]) for name, values in times.items()}


def report(work: str, figures: str, ratio: float, bar: str) -> None:
    print(f"| {work} | {figures} | {ratio:.2f} | {bar} |", flush=True)

"""Kithbase, Mem0 and Hindsight on the same chats, in one run: recall, speed and the block."""

import argparse
import time
from contextlib import ExitStack
from pathlib import Path

import numpy as np

from benchmarks.peers.systems import Kithbase, System, hindsight, mem0
from benchmarks.peers.timelines import compare_blocks
from benchmarks.stack import Api, free_port, installation
from benchmarks.workload import Record, read
from operations.evaluation.timeline_files import read_timelines


def compare(systems: dict[str, System], histories: list[Record]) -> None:
    for system in systems.values():
        for history in histories:
            system.load(history)
    times: dict[str, list[float]] = {name: [] for name in systems}
    recalls: dict[str, list[float]] = {name: [] for name in systems}
    # Systems take turns chat by chat: each runs warm, and other load hits them alike.
    for history in histories:
        for name, system in systems.items():
            system.search(history["id"], "Hello")
            for question in history["questions"]:
                started = time.perf_counter()
                found = system.search(history["id"], question["query"])
                times[name].append((time.perf_counter() - started) * 1000)
                evidence = set(question["evidence"])
                recalls[name].append(len(evidence.intersection(found)) / len(evidence))
    ours = np.median(times["Kithbase"])
    print("| System | Recall@10 | Median | Kithbase's time as a share |\n|---|---|---|---|")
    for name in systems:
        median = np.median(times[name])
        print(f"| {name} | {np.mean(recalls[name]):.3f} | {median:.1f} ms | {ours / median:.2f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("histories", type=Path)
    parser.add_argument("--timelines", type=Path, help="Also compare blocks on these")
    parser.add_argument("--mem0", type=Path, required=True, help="Mem0's virtual environment")
    parser.add_argument("--hindsight", type=Path, required=True, help="Hindsight's")
    parser.add_argument("--postgres", required=True, help="An empty database for the peers")
    options = parser.parse_args()
    timelines = read_timelines(options.timelines) if options.timelines else []
    with ExitStack() as running:
        stack = running.enter_context(installation())
        stack.up(port := free_port())
        ours = Kithbase(Api(port, stack.key("bench")))
        peers: dict[str, System] = {
            "Hindsight": running.enter_context(hindsight(options.hindsight, options.postgres)),
            "Mem0, local Qdrant": running.enter_context(mem0(options.mem0, None)),
            "Mem0, pgvector": running.enter_context(mem0(options.mem0, options.postgres)),
        }
        compare({"Kithbase": ours, **peers}, read(options.histories))
        if timelines:
            compare_blocks(ours, peers, timelines)


if __name__ == "__main__":
    main()

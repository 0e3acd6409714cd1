"""What a write and a `context` call cost as a person's history and the shared memories grow."""

import json
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks import copying
from benchmarks.stack import Api, Installation
from benchmarks.workload import Record, capture, interleaved, read, report

SHORT, LONG, LONGEST, SHARED = 270, 2_700, 100_000, 10_000
PROJECT = "crowded"
WRITES, QUERIES = 40, 100


class Growth:
    """The first of the chats is the one that is asked about. `usual` has 700 messages of it."""

    def __init__(
        self, stack: Installation, api: Api, chats: Sequence[Record], usual: str, queries: list[str]
    ) -> None:
        self._stack, self._api, self._usual, self._queries = stack, api, usual, queries[:QUERIES]
        self._asked = chats[0]
        self._messages = [
            {**message, "conversation": f"{chat['id']} {message['conversation']}"}
            for chat in chats
            for message in chat["messages"]
        ]

    def longer_history(self, data: Path) -> None:
        self._capture("short", SHORT)
        self._capture("long", LONG)
        about = f"with {LONG:,} messages"
        calls = [partial(self._context, subject=name) for name in ("long", "short")]
        self._compare(f"`context` {about}", f"with {SHORT}", calls, self._queries, "1.5")
        told = (each.get("said_earlier") for each in read(data / "or-sharc/queries.jsonl.gz"))
        texts = list(dict.fromkeys(filter(None, told)))
        for work, write, some in (
            ("A direct write", self._write, texts[:WRITES]),
            ("A captured line, until it is remembered,", self._say, texts[WRITES : 2 * WRITES]),
        ):
            calls = [partial(write, subject=name) for name in ("long", "short")]
            self._compare(f"{work} {about}", f"with {SHORT}", calls, some, "1.5")

    def longest_history(self) -> None:
        self._capture("long", LONG)
        with self._stack.owner_connection() as owner:
            copying.lengthen_history(owner, "long", asked=self._asked["id"], messages=LONGEST)
        self._pack()
        work = f"`context` with {LONGEST:,} messages"
        calls = [partial(self._context, subject=name) for name in ("long", self._usual)]
        self._compare(work, "with 700", calls, self._queries, "3")
        self._check_recall(work, "long", "")

    def shared_memories(self) -> None:
        self._capture("long", LONG)
        with self._stack.owner_connection() as owner:
            copying.share_memories(
                owner, "long", asked=self._asked["id"], project=PROJECT, memories=SHARED
            )
        self._pack()
        work = f"`context` with {SHARED:,} shared memories"
        calls = [partial(self._context, subject=self._usual, project=p) for p in (PROJECT, "empty")]
        self._compare(work, "with none", calls, self._queries, "3")
        self._check_recall(work, self._usual, PROJECT)

    def _capture(self, subject: str, count: int) -> None:
        if not self._api.get(f"/memories?subject={subject}&limit=1")["results"]:
            capture(self._api, subject, self._messages[:count], extract=True)
            self._api.settle()

    def _context(self, query: str, **whose: str) -> None:
        self._api.post("/context", {"query": query, "route": "both", **whose})

    def _write(self, text: str, subject: str) -> None:
        self._api.post("/memories", {"subject": subject, "text": text})

    def _say(self, text: str, subject: str) -> None:
        body = {"subject": subject, "conversation": f"{self._asked['id']} live"}
        sent = self._api.post("/messages", body | {"messages": [{"role": "user", "content": text}]})
        self._api.get(f"/jobs/{sent['job']}?wait=30")

    def _compare(
        self, work: str, other: str, calls: Sequence[Callable[[str], Any]], inputs: list, bar: str
    ) -> None:
        times = interleaved(dict(zip(("large", "small"), calls, strict=True)), inputs)
        large, small = map(np.median, times.values())
        report(work, f"{large:.1f} ms; {other} {small:.1f} ms", large / small, bar)

    def _pack(self) -> None:
        self._inside("pack_all()")
        with self._stack.owner_connection() as owner:
            copying.settle(owner)

    def _check_recall(self, work: str, subject: str, project: str) -> None:
        chat = {m["id"]: m["conversation"] for m in self._messages[: len(self._asked["messages"])]}
        questions = [
            {"query": each["query"], "evidence": [[chat[id], id] for id in each["evidence"]]}
            for each in self._asked["questions"]
        ]
        file = self._stack.folder / "recall.json"
        file.write_text(json.dumps(questions))
        self._inside(f"score({str(file)!r}, {subject!r}, {project!r})")
        for measure, (bounded, exact) in json.loads(file.read_text()).items():
            figures = f"{bounded:.3f}; ranked exactly {exact:.3f}"
            print(f"| {work}: {measure} | {figures} | {bounded - exact:+.3f} | at least -0.01 |")

    def _inside(self, call: str) -> None:
        code = f"from benchmarks import exactness; exactness.{call}"
        if self._stack.start("shell", "--command", code).wait():
            raise RuntimeError(self._stack.log.read_text())

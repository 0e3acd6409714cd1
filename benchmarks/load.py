"""The whole stack under load: a noisy neighbour, many clients at once, and a restart."""

import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import cycle, islice
from statistics import median
from threading import Event
from typing import NamedTuple

from benchmarks.stack import Api, Installation, free_port, installation, wait_until
from benchmarks.workload import Record, report

CLIENTS = 16
ROUNDS, ROUND_SECONDS = 4, 2.5
PROBES, PAUSE_SECONDS = 20, 0.25
HUGE_CHARACTERS = 40_000
LINES = (
    "I prefer morning deliveries.",
    "We moved last week, the new address is 220 Pine Ave.",
    "My daughter is allergic to peanuts.",
    "Please email me rather than calling.",
)


class Flood(NamedTuple):
    name: str
    messages: Sequence[str]
    senders: int
    # How many it sends before the timing begins.
    head_start: int


def fairness(texts: Sequence[str]) -> None:
    """One tenant's one-line captures, from sending to extracted, beside another tenant's flood."""
    prose = " ".join(texts)
    huge = [prose[at * HUGE_CHARACTERS :][:HUGE_CHARACTERS] for at in range(16)]
    small = list(islice(cycle(texts), 6000))
    floods = (
        Flood(f"messages of {HUGE_CHARACTERS:,} characters", huge, senders=1, head_start=2),
        Flood("thousands of one-line messages", small, senders=4, head_start=500),
    )
    with installation() as stack:
        stack.up(port := free_port())
        quiet, noisy = (Api(port, stack.key(tenant)) for tenant in ("quiet", "noisy"))
        _probe(quiet, "warm-up")
        for flood in floods:
            idle = _probe(quiet, f"before {flood.name}")
            with _flooding(noisy, flood):
                busy = _probe(quiet, f"during {flood.name}")
                left = noisy.get("/status")["pending"]
            work = f"A one-line capture while another tenant sends {flood.name}"
            figures = f"{busy:.0f} ms, with {left} of its jobs left; idle {idle:.0f} ms"
            report(work, figures, busy / idle, "3")
            _drop_backlog(stack)
            noisy.settle()


def _capture(api: Api, subject: str, text: str) -> str:
    turns = [{"role": "user", "content": text}]
    return api.post("/messages", {"subject": subject, "conversation": "1", "messages": turns})[
        "job"
    ]


def _probe(api: Api, name: str) -> float:
    """The median, in milliseconds."""
    times = []
    for number, line in zip(range(PROBES), cycle(LINES)):
        time.sleep(PAUSE_SECONDS)
        started = time.perf_counter()
        job = api.get(f"/jobs/{_capture(api, f'{name} {number}', line)}?wait=30")
        times.append((time.perf_counter() - started) * 1000)
        if job["status"] != "done":
            raise RuntimeError(f"A capture is still {job['status']} after 30 seconds.")
    return median(times)


@contextmanager
def _flooding(api: Api, flood: Flood) -> Iterator[None]:
    done, jobs = Event(), list[str]()

    def send(first: int) -> None:
        own = Api(api.port, api.key)
        for number in range(first, len(flood.messages), flood.senders):
            if not done.is_set():
                jobs.append(_capture(own, f"{flood.name} {number}", flood.messages[number]))

    with ThreadPoolExecutor(flood.senders) as pool:
        senders = [pool.submit(send, first) for first in range(flood.senders)]
        try:
            wait_until(lambda: len(jobs) >= flood.head_start)
            yield
        finally:
            done.set()
            for sender in senders:
                sender.result()


def _drop_backlog(stack: Installation) -> None:
    with stack.owner_connection() as owner:
        owner.execute("DELETE FROM core_job WHERE status = 'queued'")


def clients(api: Api, requests: Sequence[Record]) -> None:
    """One client and many take turns. A refused call raises, and ends the run."""
    callers = [Api(api.port, api.key) for _ in range(CLIENTS)]
    _calls_a_second(callers, requests)
    rounds = [
        (_calls_a_second(callers[:1], requests), _calls_a_second(callers, requests))
        for _ in range(ROUNDS)
    ]
    one, many = map(median, zip(*rounds, strict=True))
    figures = f"{many:.0f} a second, with no error; one client {one:.0f}"
    report(f"`context` from {CLIENTS} clients", figures, many / one, "at least 1.3")


def _calls_a_second(callers: Sequence[Api], requests: Sequence[Record]) -> float:
    started = time.perf_counter()

    def keep_calling(place: int) -> int:
        calls = 0
        while time.perf_counter() - started < ROUND_SECONDS:
            callers[place].post("/context", requests[(place + calls) % len(requests)])
            calls += 1
        return calls

    with ThreadPoolExecutor(len(callers)) as pool:
        calls = sum(pool.map(keep_calling, range(len(callers))))
    return calls / (time.perf_counter() - started)


def restart() -> None:
    """From the command to the first answer. The first start creates the database."""
    with installation() as stack:
        started = time.perf_counter()
        launcher = stack.up(port := free_port())
        first = time.perf_counter() - started
        api = Api(port, stack.key("bench"))
        api.post("/documents", {"external_id": "1", "title": "Delivery", "content": "It is free."})
        _capture(api, "ada", LINES[0])
        api.settle()
        times = []
        for _ in range(3):
            launcher.terminate()
            launcher.wait()
            started = time.perf_counter()
            launcher = stack.start("up", f"--port={port}")
            wait_until(lambda: api.post("/context", {"subject": "ada", "query": "Delivery times?"}))
            times.append(time.perf_counter() - started)
    second, work = median(times), "A second start, to the first `context`"
    report(work, f"{second:.1f} s; 5 s", second / 5, "1")
    report(
        f"{work}, against the first start", f"{second:.1f} s; {first:.1f} s", second / first, "0.5"
    )

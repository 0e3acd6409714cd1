"""The whole stack under load: a noisy neighbour, many clients at once, and a restart."""

import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle, islice
from statistics import median
from threading import Event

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


def fairness(texts: Sequence[str]) -> None:
    """One tenant's one-line captures, from sending to extracted, beside another tenant's flood."""
    prose = " ".join(texts)
    huge = [prose[at * HUGE_CHARACTERS :][:HUGE_CHARACTERS] for at in range(12)]
    # The messages, the pause after each, and how many must be waiting before the probes begin.
    floods = {
        f"messages of {HUGE_CHARACTERS:,} characters": (huge, 0.5, 2),
        "thousands of one-line messages": (list(islice(cycle(texts), 6000)), 0.0, 1000),
    }
    with installation() as stack:
        stack.up(port := free_port())
        quiet, noisy = (Api(port, stack.key(tenant)) for tenant in ("quiet", "noisy"))
        _probe(quiet, "warm-up")
        for name, (messages, pause, backlog) in floods.items():
            idle, done = _probe(quiet, f"before {name}"), Event()
            with ThreadPoolExecutor(1) as pool:
                sending = pool.submit(_flood, Api(port, noisy.key), name, messages, pause, done)
                try:
                    _await_backlog(noisy, backlog)
                    busy, behind = _probe(quiet, f"during {name}"), noisy.get("/status")["pending"]
                finally:
                    done.set()
                sending.result()
            figures = f"{busy:.0f} ms, with {behind} of its jobs left; idle {idle:.0f} ms"
            report(
                f"A one-line capture while another tenant sends {name}", figures, busy / idle, "3"
            )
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


def _flood(api: Api, name: str, messages: Sequence[str], pause: float, done: Event) -> None:
    for number, text in enumerate(messages):
        _capture(api, f"{name} {number}", text)
        if done.wait(pause):
            return


def _await_backlog(api: Api, jobs: int) -> None:
    wait_until(lambda: api.get("/status")["pending"] >= jobs)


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

"""Export and erasure of a very large subject, while another subject's requests go on.

One thousand messages go through the API. SQL then copies their rows, search entries and vectors
under new ids, because embedding 100,000 messages would only measure the embedder.
"""

import argparse
import io
import json
import threading
import time
from collections.abc import Callable
from functools import partial
from http.client import HTTPConnection
from zipfile import ZipFile

import numpy as np
import psutil

from benchmarks.copying import copy_subject
from benchmarks.stack import Api, Installation, free_port, installation, wait_until

SEED_MESSAGES = 1_000
TURNS = 20
THINGS = ("bike", "kettle", "laptop", "sofa", "printer", "tent", "camera", "piano", "lamp", "desk")


def turn(number: int) -> dict[str, str]:
    thing = THINGS[number // 2 % len(THINGS)]
    if number % 2:
        text = f"Thank you. The {thing} in order {number} left our depot this morning. " * 3
        return {"role": "assistant", "content": text}
    fact = f"I have a friend called Sam{number}. " if number % TURNS == 0 else ""
    text = f"{fact}Could you check where the {thing} from order {number} is? It seems to be late."
    return {"role": "user", "content": text}


def seed(stack: Installation, api: Api, subject: str, messages: int) -> None:
    for start in range(0, SEED_MESSAGES, TURNS):
        turns = [turn(number) for number in range(start, start + TURNS)]
        api.post("/messages", {"subject": subject, "conversation": f"c{start}", "messages": turns})
    api.settle()
    with stack.owner_connection() as owner:
        copy_subject(owner, subject, copies=messages // SEED_MESSAGES - 1, as_others=False)


def ask(api: Api) -> float:
    time.sleep(0.1)
    started = time.perf_counter()
    found = api.post("/context", {"query": "Where do I live?", "subject": "other"})
    assert found["memory"]
    return (time.perf_counter() - started) * 1000


def measured(
    api: Api, worker: psutil.Process, idle: int, start: Callable[[], dict]
) -> tuple[dict, str]:
    """Run one job, sampling the worker's memory and the other subject's latency."""
    finished, sizes, latencies = threading.Event(), [idle], list[float]()
    bystander = Api(api.port, api.key)

    def watch() -> None:
        while not finished.is_set():
            sizes.append(worker.memory_info().rss)
            latencies.append(ask(bystander))

    watcher = threading.Thread(target=watch)
    watcher.start()
    began, cpu = time.perf_counter(), sum(worker.cpu_times()[:2])
    accepted = start()
    while not (job := api.get(f"/jobs/{accepted['job']}?wait=30"))["finished_at"]:
        pass
    seconds, cpu = time.perf_counter() - began, sum(worker.cpu_times()[:2]) - cpu
    assert watcher.is_alive(), "The other subject's requests failed."
    finished.set()
    watcher.join()
    assert job["status"] == "done", job
    median, slow = np.percentile(latencies, [50, 95])
    megabytes = (max(sizes) - idle) / 2**20
    return (
        accepted,
        f"{seconds:.1f} s | {cpu:.1f} s | {megabytes:.0f} MB | {median:.0f}, {slow:.0f} ms",
    )


def exported_messages(api: Api, export_id: str) -> int:
    connection = HTTPConnection("127.0.0.1", api.port)
    headers = {"Authorization": f"Bearer {api.key}"}
    connection.request("GET", f"/api/v1/exports/{export_id}/archive", headers=headers)
    return len(
        json.loads(ZipFile(io.BytesIO(connection.getresponse().read())).read("data/messages.json"))
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--messages", type=int, nargs="+", default=[10_000, 100_000])
    parser.add_argument("--port", type=int, default=free_port())
    options = parser.parse_args()
    with installation() as stack:
        stack.start("up", f"--port={options.port}")
        wait_until(lambda: Api(options.port, prefix="").get("/readyz"), 1800)
        api = Api(options.port, stack.key("benchmark"))
        api.post("/memories", {"subject": "other", "text": "Lives in Lisbon"})
        [worker] = [p for p in stack.processes() if p.name() == "kithbase-bulk"]
        idle = worker.memory_info().rss
        median, slow = np.percentile([ask(api) for _ in range(100)], [50, 95])
        print(
            f"Idle: the worker has {idle / 2**20:.0f} MB; `context` {median:.0f}, {slow:.0f} ms\n"
        )
        print("| Work | Time | Worker's CPU | Beyond idle | Other's `context`: median, p95 |")
        print("|---|---|---|---|---|")
        for size in options.messages:
            body = {"subject": f"large-{size}"}
            seed(stack, api, body["subject"], size)
            export, figures = measured(api, worker, idle, partial(api.post, "/exports", body))
            assert exported_messages(api, export["id"]) == size
            print(f"| Export {size:,} messages | {figures} |", flush=True)
            erasure, figures = measured(api, worker, idle, partial(api.post, "/erasures", body))
            receipt = api.get(f"/erasures/{erasure['id']}")
            with stack.owner_connection() as owner:
                left = owner.execute("SELECT FROM memory_message").rowcount
            assert (receipt["verified"], receipt["counts"]["messages"], left) == (True, size, 0)
            rows = sum(receipt["counts"].values())
            print(f"| Erase {size:,} messages ({rows:,} rows) | {figures} |", flush=True)


if __name__ == "__main__":
    main()

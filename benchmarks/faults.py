"""Breaks each part under write load, then accounts for every acknowledged write."""

import argparse
import threading
import time
from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack, suppress
from http.client import HTTPException
from typing import Any

import psutil
import redis

from benchmarks.servers import redis_server
from benchmarks.stack import Api, Installation, Refused, free_port, installation
from tests.mock_endpoint import serve_embeddings

SECONDS_BETWEEN_FAULTS = 12
WRITES_EACH = 600

ACCOUNTS = {
    "messages stored": "SELECT count(*) FROM memory_message",
    "memories": "SELECT count(*) FROM memory_memory",
    "pieces of evidence": "SELECT count(*) FROM memory_evidence",
    "document versions": "SELECT count(*) FROM knowledge_version",
    "live documents": "SELECT count(*) FROM knowledge_version WHERE status = 'live'",
    "entries without a vector": """SELECT count(*) FROM recall_entry e WHERE NOT keyword_only
        AND NOT EXISTS (SELECT FROM recall_entryvector WHERE owner_id = e.id)""",
    "jobs run more than once": "SELECT count(*) FROM core_job WHERE attempts > 1",
    "longest job, seconds from accepted to done": """SELECT
        round(extract(epoch FROM max(finished_at - created_at))) FROM core_job""",
}


def message(number: int) -> tuple[str, dict[str, Any]]:
    turn = {"role": "user", "content": f"My loyalty card number is LC-{number}."}
    return "/messages", {"subject": f"s{number}", "conversation": "c", "messages": [turn]}


def document(number: int) -> tuple[str, dict[str, Any]]:
    content = "\n\n".join(f"# Step {step}\n\nTighten bolt {number}-{step}." for step in range(10))
    return "/documents", {"external_id": f"d{number}", "title": "Assembly", "content": content}


class Writer(threading.Thread):
    """Sends each write until it is acknowledged, as a client with an Idempotency-Key would."""

    def __init__(self, api: Api, make: Callable[[int], tuple[str, dict[str, Any]]]) -> None:
        super().__init__(daemon=True)
        self.api, self.make = api, make
        self.jobs: list[str] = []
        self.refusals = 0

    def run(self) -> None:
        while len(self.jobs) < WRITES_EACH and self.refusals < 5_000:
            path, body = self.make(len(self.jobs))
            try:
                key = {"Idempotency-Key": f"{path} {len(self.jobs)}"}
                self.jobs.append(self.api.call("POST", path, body, **key)["job"])
            except (OSError, HTTPException, Refused):
                self.refusals += 1
            time.sleep(0.1)


def kill(stack: Installation, *names: str) -> None:
    for process in stack.processes():
        with suppress(psutil.NoSuchProcess):
            if process.name() in names:
                process.kill()


def flush(stack: Installation) -> None:
    if broker := stack.environment.get("CELERY_BROKER_URL"):
        redis.Redis.from_url(broker).flushall()
    else:
        with stack.owner_connection() as owner:
            owner.execute("DELETE FROM pgmq.q_live; DELETE FROM pgmq.q_bulk")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--redis", action="store_true", help="Use Redis as the broker")
    with ExitStack() as running:
        endpoint = running.enter_context(serve_embeddings())
        environment = {"KITHBASE_EMBEDDER": "openai:mock", "KITHBASE_EMBEDDER_URL": endpoint.url}
        if parser.parse_args().redis:
            environment |= running.enter_context(redis_server()).environment
        stack = running.enter_context(installation(**environment))
        stack.up(port := free_port())
        key = stack.key("faults")
        writers = [Writer(Api(port, key), make) for make in (message, document)]
        for writer in writers:
            writer.start()
        for fault in (
            lambda: kill(stack, "kithbase-live", "kithbase-bulk"),
            lambda: kill(stack, "kithbase-web"),
            lambda: kill(stack, "postgres"),
            lambda: flush(stack),
            lambda: setattr(endpoint, "down", True),
            lambda: setattr(endpoint, "down", False),
        ):
            time.sleep(SECONDS_BETWEEN_FAULTS)
            fault()
        for writer in writers:
            writer.join()
        api = Api(port, key)
        api.settle(900)
        for writer in writers:
            ends = Counter(api.get(f"/jobs/{job}")["status"] for job in writer.jobs)
            name = writer.make.__name__
            print(
                f"{name}s: {len(writer.jobs)} acknowledged, {writer.refusals} resent, {dict(ends)}"
            )
        with stack.owner_connection() as owner:
            for name, statement in ACCOUNTS.items():
                print(f"{name}: {owner.execute(statement).fetchall()[0][0]}")


if __name__ == "__main__":
    main()

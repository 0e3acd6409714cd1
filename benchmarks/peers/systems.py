"""Kithbase and its peers behind one interface, each with the same embedder and no LLM."""

import json
import os
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Protocol

from benchmarks.peers.embedding import embedding_endpoint
from benchmarks.stack import MANAGE, Api, free_port, wait_until
from benchmarks.workload import Record, capture

TOKENS = 400


class System(Protocol):
    def load(self, history: Record) -> None: ...

    def search(self, subject: str, query: str, limit: int = 10) -> list[str]:
        """The ids of the best messages."""


def spoken(message: Record) -> str:
    return f"{message.get('name') or message['role']}: {message['content']}"


class Kithbase:
    def __init__(self, api: Api) -> None:
        self.port, self.key, self.api = api.port, api.key, api

    def load(self, history: Record, *, extract: bool = False) -> None:
        loader = Api(self.port, self.key)
        capture(loader, history["id"], history["messages"], extract=extract)
        loader.settle()

    def search(self, subject: str, query: str, limit: int = 10) -> list[str]:
        found = self.api.post(
            "/memory/search", {"subject": subject, "query": query, "limit": limit}
        )
        return [result["evidence"][0]["message_id"] for result in found["results"]]

    def block(self, subject: str, query: str) -> str:
        body = {"subject": subject, "query": query, "conversation": "today", "max_tokens": TOKENS}
        return self.api.post("/context", body)["prompt"]


class Mem0:
    def __init__(self, process: subprocess.Popen[str]) -> None:
        self.process = process

    def load(self, history: Record) -> None:
        for message in history["messages"]:
            self._call(subject=history["id"], turn=message["id"], text=spoken(message))

    def search(self, subject: str, query: str, limit: int = 10) -> list[str]:
        return self._call(subject=subject, query=query, limit=limit)

    def _call(self, **call: Any) -> Any:
        assert self.process.stdin and self.process.stdout
        print(json.dumps(call), file=self.process.stdin, flush=True)
        return json.loads(self.process.stdout.readline())


class Hindsight:
    def __init__(self, port: int) -> None:
        self.port = port
        self.api = Api(port, prefix="/v1/default/banks")

    def load(self, history: Record) -> None:
        items = [
            {
                "content": spoken(message),
                "timestamp": message["occurred_at"],
                "document_id": message["id"],
            }
            for message in history["messages"]
        ]
        loader = Api(self.port, prefix=self.api.prefix)
        for start in range(0, len(items), 100):
            loader.post(f"/{history['id']}/memories", {"items": items[start : start + 100]})

    def search(self, subject: str, query: str, limit: int = 10) -> list[str]:
        body = {"query": query, "budget": "low", "max_tokens": 1024, "include": {"entities": None}}
        found = self.api.post(f"/{subject}/memories/recall", body)
        return [result["document_id"] for result in found["results"][:limit]]


@contextmanager
def _running(command: list[Any], environment: dict[str, Any], **pipes: Any) -> Iterator[Any]:
    quiet = {"ORT_DISABLE_TELEMETRY": 1, "HF_HUB_DISABLE_TELEMETRY": 1, "DO_NOT_TRACK": 1}
    variables = {k: str(v) for k, v in {**os.environ, **quiet, **environment}.items()}
    with subprocess.Popen(command, env=variables, text=True, **pipes) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextmanager
def mem0(venv: Path, postgres_url: str | None) -> Iterator[Mem0]:
    """On its default store, local Qdrant, or on pgvector."""
    with tempfile.TemporaryDirectory() as folder:
        store = (
            {"provider": "pgvector", "config": {"connection_string": postgres_url, "hnsw": False}}
            if postgres_url
            else {"provider": "qdrant", "config": {"path": f"{folder}/qdrant"}}
        )
        command = [
            venv / "bin/python",
            "-m",
            "benchmarks.peers.mem0_server",
            folder,
            json.dumps(store),
        ]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with _running(command, {"PYTHONPATH": MANAGE.parent}, **pipes) as process:
            yield Mem0(process)


@contextmanager
def hindsight(venv: Path, postgres_url: str) -> Iterator[Hindsight]:
    with embedding_endpoint() as url, _hindsight(venv, postgres_url, url) as system:
        yield system


@contextmanager
def _hindsight(venv: Path, postgres_url: str, embedder_url: str) -> Iterator[Hindsight]:
    port = free_port()
    settings = {
        "DATABASE_URL": postgres_url,
        "HOST": "127.0.0.1",
        "PORT": port,
        "LOG_LEVEL": "error",
        "LLM_PROVIDER": "none",
        "RETAIN_EXTRACTION_MODE": "chunks",
        "RERANKER_PROVIDER": "rrf",
        "ENABLE_GRAPH_RETRIEVAL": "false",
        "ENABLE_OBSERVATIONS": "false",
        "MCP_ENABLED": "false",
        "EMBEDDINGS_PROVIDER": "tei",
        "EMBEDDINGS_TEI_URL": embedder_url,
    }
    environment = {f"HINDSIGHT_API_{name}": value for name, value in settings.items()}
    # Its LLM library would fetch a price list as it is imported.
    environment["LITELLM_LOCAL_MODEL_COST_MAP"] = "True"
    with _running([venv / "bin/hindsight-api"], environment, stdout=subprocess.DEVNULL) as process:
        wait_until(lambda: process.poll() is not None or Api(port, prefix="").get("/health"))
        yield Hindsight(port)

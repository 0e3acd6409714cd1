"""Speed over the real HTTP API, each figure beside a reference from the same run."""

import argparse
import json
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import fmean

import numpy as np

from benchmarks import documents, load, readers
from benchmarks.copying import copy_subject
from benchmarks.growth import Growth
from benchmarks.stack import Api, Installation, free_port, installation, wait_until
from benchmarks.workload import Record, capture, interleaved, publish, read, report
from retrieval.embedders.builtin import builtin_embedder

SUBJECT = "reader"
HISTORY_MESSAGES = 700
LATENCY_ROUNDS = 4
POOL_IDLE_SECONDS = 65
ON_THEIR_OWN_STACK = {"fairness", "restart", "crowd", "passages", "ingestion"}


@dataclass
class Run:
    data: Path
    stack: Installation
    api: Api
    histories: list[Record]
    history: list[Record]
    queries: list[str]

    def context(self, query: str) -> object:
        return self.api.post("/context", _context_request(query))

    @property
    def growth(self) -> Growth:
        return Growth(self.stack, self.api, self.histories, SUBJECT, self.queries)


def _context_request(query: str) -> Record:
    return {"query": query, "subject": SUBJECT, "route": "both"}


def latency(run: Run) -> None:
    calls, embeddings = [], []
    # In blocks: a shared machine's speed drifts, but between single requests the model would run
    # from a cold cache and flatter the ratio.
    for _ in range(LATENCY_ROUNDS):
        for block in np.array_split(run.queries, 4):
            queries = block.tolist()
            calls += [*interleaved({"context": run.context}, queries)["context"]]
            embeddings += [*interleaved({"bare": builtin_embedder().embed_query}, queries)["bare"]]
    (median, slow), bare = np.percentile(calls, [50, 95]), np.median(embeddings)
    report(
        "`context`, median", f"{median:.1f} ms; one embedding {bare:.1f} ms", median / bare, "7.5"
    )
    report("`context`, p95", f"{slow:.1f} ms; median {median:.1f} ms", slow / median, "2")


def idle_memory(run: Run, work: str = "Memory of the idle stack (PSS)") -> None:
    sizes = run.stack.megabytes()
    figures = f"{sizes.total()} MB, of which PostgreSQL {sizes['postgres']}; 1 GB"
    report(work, figures, sizes.total() / 1000, "1")


def throughput(run: Run) -> None:
    messages = [(h["id"], h["messages"]) for h in run.histories[:3]]
    texts = [message["content"] for _, history in messages for message in history]
    started = time.perf_counter()
    builtin_embedder().embed(texts)
    bare = len(texts) / (time.perf_counter() - started)
    for work, extract, bar in (("index", False, "0.70"), ("index and extract", True, "0.33")):
        started = time.perf_counter()
        for name, history in messages:
            capture(run.api, f"{name} {work}", history, extract=extract)
        run.api.settle()
        rate = len(texts) / (time.perf_counter() - started)
        figures = f"{rate:.0f} messages a second; embedder on one core {bare:.0f}"
        report(f"Capture, {work}", figures, rate / bare, f"at least {bar}")


def during_import(run: Run) -> None:
    idle = np.percentile(interleaved({"context": run.context}, run.queries)["context"], 95)
    with tempfile.NamedTemporaryFile("w", suffix=".jsonl") as transcript:
        for copy in range(2):
            for history in run.histories:
                for message in history["messages"]:
                    print(
                        json.dumps({"subject": f"{history['id']} {copy}", **message}),
                        file=transcript,
                    )
        transcript.flush()
        run.stack.start("import", "transcripts", transcript.name, "--tenant=bench")
        wait_until(lambda: run.api.get("/status")["pending"] > 20)
        busy = np.percentile(interleaved({"context": run.context}, run.queries)["context"], 95)
        started = time.perf_counter()
        turn = {"role": "user", "content": "I prefer morning deliveries."}
        job = run.api.post(
            "/messages", {"subject": "live", "conversation": "1", "messages": [turn]}
        )
        run.api.get(f"/jobs/{job['job']}?wait=30")
        waited, behind = time.perf_counter() - started, run.api.get("/status")["pending"]
        run.api.settle()
    figures = f"{busy:.1f} ms; idle {idle:.1f} ms. A live extraction took {waited:.2f} s"
    report(
        "`context` during an import, p95", f"{figures}, ahead of {behind} jobs", busy / idle, "3"
    )
    time.sleep(POOL_IDLE_SECONDS)
    idle_memory(run, "Memory a minute after the import")


def crowd(run: Run) -> None:
    """Two installations, asked in turn: the subject among 10, and among 1,000."""
    with installation() as small, installation() as large:
        calls: dict[str, Callable[[str], object]] = {}
        for stack, subjects in ((small, 10), (large, 1000)):
            stack.up(port := free_port())
            api = Api(port, stack.key("bench"))
            capture(api, SUBJECT, run.history, extract=True)
            api.settle()
            with stack.owner_connection() as owner:
                copy_subject(owner, SUBJECT, copies=subjects - 1, as_others=True)
            calls[str(subjects)] = partial(_search, Api(port, api.key))
        few, many = (np.median(times) for times in interleaved(calls, run.queries).values())
    report(
        "`memory/search` among 1,000 subjects",
        f"{many:.1f} ms; among 10 {few:.1f} ms",
        many / few,
        "1.3",
    )


def _search(api: Api, query: str) -> object:
    return api.post("/memory/search", {"subject": SUBJECT, "query": query})


def passages(run: Run) -> None:
    """SciFact's abstracts make about 10,000 passages. The rest are perturbed copies."""
    queries = [each["query"] for each in read(run.data / "scifact/queries.jsonl.gz")][:100]
    with installation() as stack:
        stack.up(port := free_port())
        api = Api(port, stack.key("bench"))
        publish(api, read(run.data / "scifact/documents.jsonl.gz"))
        api.settle()
        few, _ = _document_search(stack, Api(port, api.key), queries)
        _inside(stack, "grow(100_000)")
        many, overlap = _document_search(stack, Api(port, api.key), queries)
    work = "Document search at 100,000 passages"
    report(work, f"{many:.1f} ms; at 10,000 {few:.1f} ms", many / few, "3")
    report(f"{work}, top 10", "shared with exact search", overlap, "at least 0.95")


def _document_search(stack: Installation, api: Api, queries: list[str]) -> tuple[float, float]:
    """The median time, and the share of the exact top ten that was found."""
    found: dict[str, set[str]] = {}

    def search(query: str) -> None:
        results = api.post("/knowledge/search", {"query": query})["results"]
        found[query] = {
            each["url"].removeprefix(f"http://127.0.0.1:{api.port}") for each in results
        }

    median = np.median(interleaved({"search": search}, queries)["search"])
    file = stack.folder / "exact.json"
    file.write_text(json.dumps(queries))
    _inside(stack, f"answer_exactly({str(file)!r})")
    exact = zip(queries, json.loads(file.read_text()), strict=True)
    return float(median), fmean(len(found[query] & set(best)) / len(best) for query, best in exact)


def _inside(stack: Installation, call: str) -> None:
    code = f"from benchmarks import passages; passages.{call}"
    if stack.start("shell", "--command", code).wait():
        raise RuntimeError(stack.log.read_text())


def ingestion(run: Run) -> None:
    documents.measure(run.data)
    readers.measure()


def fairness(run: Run) -> None:
    load.fairness([message["content"] for each in run.histories for message in each["messages"]])


def clients(run: Run) -> None:
    load.clients(run.api, [_context_request(query) for query in run.queries])


def restart(run: Run) -> None:
    load.restart()


def longer_history(run: Run) -> None:
    run.growth.longer_history(run.data)


def shared_memories(run: Run) -> None:
    run.growth.shared_memories()


def longest_history(run: Run) -> None:
    run.growth.longest_history()


PARTS = {
    part.__name__: part
    for part in (
        *(latency, idle_memory, clients, throughput, during_import),
        *(fairness, restart, crowd, passages, ingestion),
        *(longer_history, shared_memories, longest_history),
    )
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "data", type=Path, help="A folder that holds files/, locomo/, or-sharc/ and scifact/"
    )
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    options = parser.parse_args()
    histories = read(options.data / "locomo/histories.jsonl.gz")
    histories.sort(key=lambda history: -len(history["messages"]))
    history = [
        {**message, "conversation": f"{chat['id']} {message['conversation']}"}
        for chat in histories[:2]
        for message in chat["messages"]
    ][:HISTORY_MESSAGES]
    about_documents = read(options.data / "or-sharc/queries.jsonl.gz")
    pairs = zip(histories[0]["questions"], about_documents, strict=False)
    with installation() as stack:
        api = Api(free_port())
        if set(options.only) - ON_THEIR_OWN_STACK:
            stack.up(api.port)
            api.key = stack.key("bench")
            publish(api, read(options.data / "or-sharc/documents.jsonl.gz"))
            capture(api, SUBJECT, history, extract=True)
            api.settle()
        run = Run(
            options.data,
            stack,
            api,
            histories,
            history,
            [q["query"] for pair in pairs for q in pair],
        )
        print("| Work | Measured; reference | Ratio | Bar |\n|---|---|---|---|")
        for name in options.only:
            PARTS[name](run)


if __name__ == "__main__":
    main()

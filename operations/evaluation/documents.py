"""Document search, scored as nDCG@10 over documents, each at the rank of its best passage."""

import math
import statistics
import time
from argparse import ArgumentParser
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from django.conf import settings

from core.actors import Actor
from core.errors import Invalid, Unavailable
from core.isolation import tenant_transaction
from knowledge.actions.drafting import Saved, save_document
from knowledge.actions.submissions import Submission
from knowledge.indexing.inline import save_and_index
from knowledge.models import PassageVector, Version
from knowledge.search import Mode, Search, search
from operations.evaluation.files import read_records
from retrieval.spaces import embed_texts

DEPTH = 10
# Enough passages for ten different documents.
PASSAGES = 30
_SAMPLE = 600

Record = dict[str, Any]


@dataclass(frozen=True)
class Quality:
    ndcg: float
    median_ms: float


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("documents", type=Path, help="JSON Lines of {id, title, content}")
    parser.add_argument("queries", type=Path, help="JSON Lines of {query, relevant: [id]}")
    parser.add_argument(
        "--all-modes", action="store_true", help="Also score keywords and vectors alone"
    )


def run(actor: Actor, options: dict[str, Any]) -> dict[str, Any]:
    documents, queries = read_test_set(options["documents"], options["queries"])
    loading = load_documents(actor, documents)
    figures: dict[str, Any] = {
        "documents": len(documents),
        "documents a second": len(documents) / loading,
        "ingestion against the bare embedder": bare_embedding_seconds(actor) / loading,
        "queries": len(queries),
    }
    variants = {"": (Mode.HYBRID, False)}
    if options["all_modes"]:
        variants |= {f", {mode}": (mode, False) for mode in (Mode.KEYWORD, Mode.VECTOR)}
    if settings.KITHBASE_RERANKER:
        variants[", reranked"] = (Mode.HYBRID, True)
    for label, (mode, rerank) in variants.items():
        quality = score_queries(actor, queries, mode, rerank=rerank)
        figures |= {f"nDCG@10{label}": quality.ndcg, f"median ms{label}": quality.median_ms}
    return figures


def read_test_set(documents_file: Path, queries_file: Path) -> tuple[list[Record], list[Record]]:
    documents = read_records(documents_file, "id", "content")
    queries = read_records(queries_file, "query", "relevant")
    check_test_set(documents, queries, documents_file, queries_file)
    return documents, queries


def check_test_set(
    documents: Sequence[Record],
    queries: Sequence[Record],
    documents_file: Path,
    queries_file: Path,
    *,
    off_topic: bool = False,
) -> None:
    """Refuses, before the slow part, what would make the score wrong."""
    known: set[str] = set()
    for record in documents:
        name = str(record["id"])
        if name in known:
            raise Invalid(f"{documents_file}: two documents have the id {name}.")
        if not isinstance(record["content"], str) or not record["content"].strip():
            raise Invalid(f"{documents_file}: document {name} has no text as its content.")
        known.add(name)
    for number, record in enumerate(queries, 1):
        place, relevant = f"{queries_file}, query {number}", record["relevant"]
        is_list = isinstance(relevant, list) and (relevant or off_topic)
        if not (isinstance(record["query"], str) and is_list):
            raise Invalid(f"{place}: give text as `query`, and a list of ids as `relevant`.")
        if unknown := set(map(str, relevant)) - known:
            raise Invalid(f"{place}: no document has the id {min(unknown)}.")


def ndcg(ranked: Iterable[str], relevant: Collection[str]) -> float:
    documents = list(dict.fromkeys(ranked))[:DEPTH]
    gain = sum(_discount(rank) for rank, name in enumerate(documents) if name in relevant)
    return gain / sum(map(_discount, range(min(len(set(relevant)), DEPTH))))


def load_documents(actor: Actor, documents: Sequence[Record]) -> float:
    """Publish `{id, title, content}` records as the API does. Returns the seconds taken."""

    def publish(record: Record) -> Saved:
        submission = Submission(record["content"], title=str(record.get("title") or ""))
        return save_document(actor=actor, external_id=str(record["id"]), submission=submission)

    embed_texts(["Loading the model is not part of the time."])
    started = time.perf_counter()
    for record, _, version in save_and_index(actor.tenant_id, documents, publish):
        if version and version.indexing == Version.Indexing.FAILED:
            raise Invalid(f"Document {record['id']} could not be indexed: {version.error}")
    return time.perf_counter() - started


def bare_embedding_seconds(actor: Actor) -> float:
    """How long the embedder alone needs for the tenant's passages, from an even sample."""
    with tenant_transaction(actor.tenant_id):
        texts = PassageVector.texts(list(PassageVector.owners().defer("terms").order_by("id")))
    sample = texts[:: math.ceil(len(texts) / _SAMPLE)]
    started = time.perf_counter()
    embed_texts(sample)
    return (time.perf_counter() - started) * sum(map(len, texts)) / sum(map(len, sample))


def score_queries(
    actor: Actor, queries: Sequence[Record], mode: Mode = Mode.HYBRID, *, rerank: bool = False
) -> Quality:
    scores, seconds = [], []
    for record in queries:
        started = time.perf_counter()
        found = search(actor=actor, request=Search(record["query"], PASSAGES, mode), rerank=rerank)
        seconds.append(time.perf_counter() - started)
        if found.degraded:
            raise Unavailable(f"The {found.degraded[0]} is unavailable, so scores would mislead.")
        relevant = [str(name) for name in record["relevant"]]
        scores.append(ndcg((hit.external_id for hit in found.hits), relevant))
    return Quality(statistics.fmean(scores), statistics.median(seconds) * 1000)


def _discount(rank: int) -> float:
    return 1 / math.log2(rank + 2)

"""The job that reads a version, splits and embeds it, and lets it go live.

The slow work happens outside any transaction. One transaction then stores all of it, so a crash
or a second worker leaves either the whole version or nothing. Small versions that are waiting
at the same time share the embedder's batches and that transaction.
"""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any
from uuid import UUID

import numpy as np

from core import limits
from core.database import array_literal, query
from core.isolation import tenant_transaction
from core.rows import insert_rows, select_rows, update_rows
from knowledge.actions import lifecycle
from knowledge.actions.submissions import LANGUAGE_TAG
from knowledge.indexing.splitting import split
from knowledge.models import Document, Passage, PassageVector, Version
from knowledge.passage_text import searchable_text, without_markup
from knowledge.readers import READER_VERSION, Reading, UnreadableFile, links, read
from retrieval import bm25
from retrieval.analysis import ANALYSIS_VERSION, has_stemmer, terms
from retrieval.embedders.builtin import WINDOW
from retrieval.encoder.running import count_tokens
from retrieval.languages import guess_language
from retrieval.spaces import Embedded, Space, active_space, embed_patiently
from retrieval.vectors import store_vectors

_BATCH = 256
READ_FIELDS = [
    *("title", "language", "metadata", "source_url", "text", "text_start", "content", "warnings"),
    *("reader_version", "indexing", "error"),
]


@dataclass
class Prepared:
    version: Version
    passages: list[Passage]
    # What is embedded for each passage, by its digest.
    texts: dict[str, str]
    newly_embedded: int = 0


def index_versions(*, tenant_id: UUID, version_ids: Sequence[UUID]) -> list[dict[str, Any]]:
    """A result for each. Raises UnreadableFile or EmbedderUnavailable, having changed nothing."""
    with tenant_transaction(tenant_id):
        versions = select_rows(Version, "WHERE id = ANY(%s::uuid[])", [array_literal(version_ids)])
        names = dict(
            query(
                "SELECT id, external_id FROM knowledge_document WHERE id = ANY(%s::uuid[])",
                [array_literal(version.document_id for version in versions)],
            )
        )
    results: dict[UUID, dict[str, Any]] = {
        version.id: _result(version)
        for version in versions
        if version.indexing == Version.Indexing.READY
    }
    unread = [v for v in versions if v.id not in results and v.document_id in names]
    if prepared := [prepare(version, names[version.document_id]) for version in unread]:
        space = active_space()
        vectors = embed(prepared, space)
        with tenant_transaction(tenant_id):
            documents = _locked_documents([each.version.document_id for each in prepared])
            prepared = [each for each in prepared if each.version.document_id in documents]
            _store(_still_unindexed(prepared), documents, space, vectors)
            lifecycle.advance(*documents.values())
        for each in prepared:
            counts = {"passages": len(each.passages), "embedded": each.newly_embedded}
            results[each.version.id] = _result(each.version) | counts
    return [results.get(version_id, {"deleted": True}) for version_id in version_ids]


def _result(version: Version) -> dict[str, Any]:
    return {
        "document_id": version.document_id,
        "version": version.number,
        "warnings": version.warnings,
    }


def record_failure(*, tenant_id: UUID, version_id: UUID, error: str, final: bool) -> None:
    """Tell the editor why the version is not live."""
    indexing = Version.Indexing.FAILED if final else Version.Indexing.PENDING
    with tenant_transaction(tenant_id):
        unindexed = Version.objects.filter(id=version_id).exclude(indexing=Version.Indexing.READY)
        unindexed.update(indexing=indexing, error=error)


def prepare(version: Version, external_id: str) -> Prepared:
    reading = read(original(version), version.format, version.source_url)
    _complete(version, reading, external_id)
    prepared = Prepared(version, [], {})
    spans = split(reading, title=version.title, window=WINDOW, count_tokens=count_tokens)
    for position, span in enumerate(spans):
        quote = span.quote(reading.text)
        quote = links.resolved(quote, reading.source_url) if reading.is_markdown else quote
        text = searchable_text(title=version.title, heading=span.heading, text=quote)
        digest = hashlib.blake2b(text.encode(), digest_size=16).hexdigest()
        prepared.texts[digest] = text
        prepared.passages.append(
            Passage(
                tenant_id=version.tenant_id,
                version_id=version.id,
                position=position,
                heading=span.heading,
                page=span.page,
                start=version.text_start + span.start,
                end=version.text_start + span.end,
                text=quote,
                digest=digest,
                terms=bm25.pack(terms(text, version.language)),
                analysis_version=ANALYSIS_VERSION,
            )
        )
    return prepared


def embed(prepared: Sequence[Prepared], space: Space) -> dict[str, Any]:
    """Each passage's vector, by its digest. A passage that has not changed keeps the one it had."""
    vectors: dict[str, Any] = {}
    new: dict[str, str] = {}
    for each in prepared:
        earlier = _earlier_vectors(each.version, space, list(each.texts))
        vectors |= earlier
        new |= {digest: text for digest, text in each.texts.items() if digest not in earlier}
        each.newly_embedded = len(each.texts) - len(earlier)
    digests = list(new)
    # An endpoint gets them in one call, which a retry resumes where it failed.
    size = _BATCH if space.is_builtin else len(digests) or 1
    for start in range(0, len(digests), size):
        batch = digests[start : start + size]
        embedded = embed_patiently([new[digest] for digest in batch], space)
        vectors.update(zip(batch, embedded.vectors, strict=True))
    return vectors


def original(version: Version) -> str | bytes:
    if not version.file:
        return version.sent_text
    try:
        with version.file.open("rb") as file:
            return file.read()
    except FileNotFoundError:
        raise UnreadableFile("The stored file is missing. Upload it again.") from None


def _complete(version: Version, reading: Reading, external_id: str) -> None:
    """Fill in, from the source, what the caller left out."""
    sent = version.sent_text
    if version.current_text != reading.text:
        # After an earlier reading, whose offsets must stay true.
        version.text += "\n\n" if version.text else ""
        version.text, version.text_start = version.text + reading.text, len(version.text)
    version.content = "" if sent == version.text else sent
    version.source_url, version.warnings = reading.source_url, list(reading.warnings)
    version.reader_version = READER_VERSION
    title = version.title or " ".join(reading.title.split()) or PurePath(version.filename).stem
    title = title or external_id
    version.title = title[: limits.TITLE_CHARACTERS]
    version.metadata = reading.metadata | version.metadata
    if len(json.dumps(version.metadata, ensure_ascii=False).encode()) > limits.METADATA_BYTES:
        raise UnreadableFile(f"The metadata is larger than {limits.METADATA_BYTES:,} bytes.")
    if not version.language:
        # In front matter, `language` may as well be `typescript`.
        declared = LANGUAGE_TAG.fullmatch(reading.language) and has_stemmer(reading.language)
        opening = without_markup(reading.text[reading.body_start : reading.body_start + 20_000])
        version.language = reading.language if declared else guess_language(f"{title} {opening}")
    version.indexing, version.error = Version.Indexing.READY, ""


def _earlier_vectors(version: Version, space: Space, digests: list[str]) -> dict[str, Any]:
    if version.number == 1 and not version.published_at:
        return {}
    with tenant_transaction(version.tenant_id):
        rows = query(
            """SELECT DISTINCT ON (p.digest) p.digest, halfvec_send(e.vector)
               FROM knowledge_version v JOIN knowledge_passage p ON p.version_id = v.id
               JOIN knowledge_passagevector e ON e.owner_id = p.id AND e.space_id = %s
               WHERE v.document_id = %s AND p.digest IN (SELECT unnest(%s::text[]))""",
            [space.id, version.document_id, digests],
        )
    # pgvector sends two 16-bit header fields, then the values.
    return {digest: np.frombuffer(data, ">f2", offset=4) for digest, data in rows}


def _locked_documents(ids: Sequence[UUID]) -> dict[UUID, Document]:
    # In one order, so that two workers cannot each hold what the other needs.
    locking = "WHERE id = ANY(%s::uuid[]) ORDER BY id FOR NO KEY UPDATE"
    return {d.id: d for d in select_rows(Document, locking, [array_literal(ids)])}


def _still_unindexed(prepared: Sequence[Prepared]) -> list[Prepared]:
    """Another worker may have got there first."""
    rows = query(
        "SELECT id FROM knowledge_version WHERE id = ANY(%s::uuid[]) AND indexing <> 'ready'",
        [array_literal(each.version.id for each in prepared)],
    )
    return [each for each in prepared if (each.version.id,) in rows]


def store_passages(passages: Sequence[Passage], space: Space, vectors: dict[str, Any]) -> None:
    for start in range(0, len(passages), _BATCH):
        insert_rows(batch := passages[start : start + _BATCH])
        matrix = np.array([vectors[passage.digest] for passage in batch], np.float32)
        store_vectors(PassageVector, batch, Embedded(space, matrix))


def _store(
    prepared: Sequence[Prepared],
    documents: dict[UUID, Document],
    space: Space,
    vectors: dict[str, Any],
) -> None:
    versions = [each.version for each in prepared]
    update_rows(versions, READ_FIELDS)
    store_passages([passage for each in prepared for passage in each.passages], space, vectors)
    renamed = []
    for version in versions:
        document = documents[version.document_id]
        is_newest = version.number == document.latest_number
        if is_newest and not document.live_version_id and document.title != version.title:
            document.title = version.title
            renamed.append(document)
    update_rows(renamed, ["title"])

"""The job that reads a version, splits and embeds it, and lets it go live.

The slow work happens outside any transaction. One transaction then stores all of it, so a crash
or a second worker leaves either the whole version or nothing.
"""

import hashlib
import json
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any
from uuid import UUID

import numpy as np

from core import limits
from core.database import query
from core.isolation import tenant_scope
from knowledge import lifecycle
from knowledge.markup import searchable_text, without_markup
from knowledge.models import Document, Passage, PassageVector, Version
from knowledge.readers import Reading, UnreadableFile, read
from knowledge.sources import LANGUAGE_TAG
from knowledge.splitting import split
from retrieval import bm25
from retrieval.analysis import ANALYSIS_VERSION, has_stemmer, terms
from retrieval.embedders.builtin import WINDOW, count_tokens
from retrieval.languages import guess_language
from retrieval.spaces import Embedded, Space, active_space, embed_texts
from retrieval.vectors import store_vectors

_BATCH = 256
_READ_FIELDS = ["title", "language", "metadata", "text", "content", "warnings", "indexing", "error"]


@dataclass(frozen=True)
class _Prepared:
    passages: list[Passage]
    embedded: Embedded
    newly_embedded: int


def index_version(*, tenant_id: UUID, version_id: UUID) -> dict[str, Any]:
    """Raises UnreadableFile or EmbedderUnavailable, and then has changed nothing."""
    with tenant_scope(tenant_id):
        version = Version.objects.select_related("document").filter(id=version_id).first()
    if not version:
        return {"deleted": True}
    outcome = {"document_id": version.document_id, "version": version.number}
    if version.indexing == Version.Indexing.READY:
        return {**outcome, "warnings": version.warnings}

    prepared = _prepare(version)
    with tenant_scope(tenant_id):
        documents = Document.objects.select_for_update(no_key=True)
        document = documents.filter(id=version.document_id).first()
        if not document:
            return {"deleted": True}
        _store(document, version, prepared)
        lifecycle.advance(document)
    return {
        **outcome,
        "passages": len(prepared.passages),
        "embedded": prepared.newly_embedded,
        "warnings": version.warnings,
    }


def record_failure(*, tenant_id: UUID, version_id: UUID, error: str, final: bool) -> None:
    """Tell the editor why the version is not live."""
    indexing = Version.Indexing.FAILED if final else Version.Indexing.PENDING
    with tenant_scope(tenant_id):
        unindexed = Version.objects.filter(id=version_id).exclude(indexing=Version.Indexing.READY)
        unindexed.update(indexing=indexing, error=error)


def _prepare(version: Version) -> _Prepared:
    reading = read(_original(version), version.format)
    _complete(version, reading)
    passages, texts = [], []
    spans = split(reading, title=version.title, window=WINDOW, count_tokens=count_tokens)
    for position, span in enumerate(spans):
        quote = span.quote(reading.text)
        texts.append(searchable_text(title=version.title, heading=span.heading, text=quote))
        passages.append(
            Passage(
                tenant_id=version.tenant_id,
                version=version,
                position=position,
                heading=span.heading,
                page=span.page,
                start=span.start,
                end=span.end,
                text=quote,
                digest=hashlib.blake2b(texts[-1].encode(), digest_size=16).hexdigest(),
                terms=bm25.pack(terms(texts[-1], version.language)),
                analysis_version=ANALYSIS_VERSION,
            )
        )
    space = active_space()
    vectors = _earlier_vectors(version, space, [passage.digest for passage in passages])
    new = list(
        {
            p.digest: t for p, t in zip(passages, texts, strict=True) if p.digest not in vectors
        }.items()
    )
    for start in range(0, len(new), _BATCH):
        digests, batch = zip(*new[start : start + _BATCH], strict=True)
        vectors.update(zip(digests, embed_texts(batch, space).vectors, strict=True))
    matrix = np.array([vectors[passage.digest] for passage in passages], np.float32)
    return _Prepared(passages, Embedded(space, matrix), len(new))


def _original(version: Version) -> str | bytes:
    if not version.file:
        return version.content
    try:
        with version.file.open("rb") as file:
            return file.read()
    except FileNotFoundError:
        raise UnreadableFile("The stored file is missing. Upload it again.") from None


def _complete(version: Version, reading: Reading) -> None:
    """Fill in, from the source, what the caller left out."""
    if version.content == reading.text:
        version.content = ""
    version.text, version.warnings = reading.text, list(reading.warnings)
    fallback = PurePath(version.filename).stem or version.document.external_id
    title = version.title or " ".join(reading.title.split()) or fallback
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
    if version.document.latest_number == 1:
        return {}
    with tenant_scope(version.tenant_id):
        rows = query(
            """SELECT DISTINCT ON (p.digest) p.digest, halfvec_send(e.vector)
               FROM knowledge_version v JOIN knowledge_passage p ON p.version_id = v.id
               JOIN knowledge_passagevector e ON e.owner_id = p.id AND e.space_id = %s
               WHERE v.document_id = %s AND p.digest IN (SELECT unnest(%s::text[]))""",
            [space.id, version.document_id, digests],
        )
    # pgvector sends two 16-bit header fields, then the values.
    return {digest: np.frombuffer(data, ">f2", offset=4) for digest, data in rows}


def _store(document: Document, version: Version, prepared: _Prepared) -> None:
    unindexed = Version.objects.filter(id=version.id).exclude(indexing=Version.Indexing.READY)
    if not unindexed.update(**{name: getattr(version, name) for name in _READ_FIELDS}):
        return  # Another worker got there first.
    space, vectors = prepared.embedded.space, prepared.embedded.vectors
    for start in range(0, len(prepared.passages), _BATCH):
        batch = Passage.objects.bulk_create(prepared.passages[start : start + _BATCH])
        store_vectors(PassageVector, batch, Embedded(space, vectors[start : start + _BATCH]))
    is_newest = version.number == document.latest_number
    if is_newest and not document.live_version_id and document.title != version.title:
        document.title = version.title
        document.save(update_fields=["title"])

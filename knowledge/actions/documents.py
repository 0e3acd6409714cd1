"""Reading documents and their versions, and the settings that belong to no one version."""

import difflib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import IO
from uuid import UUID

from django.core.files.base import ContentFile
from django.db.models import QuerySet
from django.utils import timezone

from core import audit
from core.actors import Actor, Capability
from core.errors import Gone, NotFound, TooLarge
from core.isolation import tenant_transaction
from knowledge import access, postings
from knowledge.access import BULKY, Level
from knowledge.actions import succession
from knowledge.actions.collections import collection_named
from knowledge.models import Document, Version
from knowledge.models.index import CitedSpan, FormerPassage

# difflib's time grows with the square of the lines that differ.
MAX_DIFF_LINES = 10_000
_EXTENSIONS = {"markdown": "md", "text": "txt", "asciidoc": "adoc"}


@dataclass(frozen=True)
class Citation:
    document: Document
    version: Version
    passage: CitedSpan
    live_number: int | None

    @property
    def notice(self) -> str:
        """Empty while search can return this passage."""
        if not self.version.published_at:
            return "This version has never been live."
        if not self.version.current_retirement:
            is_former = isinstance(self.passage, FormerPassage)
            return "This version has been read again since, into other passages." * is_former
        now = (
            f"Version {self.live_number} has replaced it." if self.live_number else "None is live."
        )
        return f"This version is retired ({self.version.current_retirement}). {now}"


def citation_path(document_id: UUID, number: int, position: int) -> str:
    return f"/api/v1/documents/{document_id}/versions/{number}/passages/{position}"


def get_document(*, actor: Actor, document_id: UUID) -> Document:
    actor.require(Capability.READ_DOCUMENTS)
    with tenant_transaction(actor.tenant_id):
        found = with_live_version(access.documents_for(actor)).filter(id=document_id).first()
    if not found:
        raise NotFound("There is no such document.")
    return found


def with_live_version(documents: QuerySet[Document]) -> QuerySet[Document]:
    bulky = (f"live_version__{name}" for name in BULKY)
    return documents.select_related("collection", "live_version").defer(*bulky)


def get_version(*, actor: Actor, document_id: UUID, number: int) -> Version:
    actor.require(Capability.READ_DOCUMENTS)
    with tenant_transaction(actor.tenant_id):
        versions = access.versions_for(actor).select_related("author")
        return access.numbered(versions.filter(document_id=document_id), number)


def with_schedule_warnings(*, actor: Actor, version: Version) -> Version:
    """Adds to its warnings, without saving them, what only those who may change it are told."""
    with tenant_transaction(actor.tenant_id):
        found = succession.warnings_about(version)
        if found and access.may(actor, Level.CHANGE, version.document):
            version.warnings = [*version.warnings, *found]
    return version


def open_citation(
    *,
    actor: Actor,
    document_id: UUID,
    number: int,
    position: int,
    reader_groups: Sequence[str] | None = None,
) -> Citation:
    actor.require(Capability.READ_DOCUMENTS)
    with tenant_transaction(actor.tenant_id):
        versions = access.versions_for(actor, reader_groups).filter(document_id=document_id)
        version = access.numbered(versions.defer(*BULKY), number)
        passage: CitedSpan | None = version.passages.filter(position=position).first()
        passage = passage or version.former_passages.filter(position=position).first()
        if not passage:
            raise NotFound("The version has no such passage.")
        document = with_live_version(Document.objects.all()).get(id=document_id)
    live = document.live_version
    return Citation(
        document, version, passage, live.number if live and not live.has_expired else None
    )


def open_original(*, actor: Actor, document_id: UUID, number: int) -> tuple[str, IO[bytes]]:
    """A file name, and the bytes exactly as they were sent."""
    version = get_version(actor=actor, document_id=document_id, number=number)
    if not version.file:
        name = f"version-{number}.{_EXTENSIONS.get(version.format, version.format)}"
        return name, ContentFile(version.sent_text.encode())
    try:
        return version.filename, version.file.open("rb")
    except FileNotFoundError:
        raise Gone("The stored file is missing.") from None


def diff(*, actor: Actor, document_id: UUID, old: int, new: int) -> list[str]:
    """The lines of a unified diff of two versions' title, language, metadata and text."""
    before, after = (
        _lines(get_version(actor=actor, document_id=document_id, number=number))
        for number in (old, new)
    )
    if max(len(before), len(after)) > MAX_DIFF_LINES:
        raise TooLarge(f"Versions of more than {MAX_DIFF_LINES:,} lines cannot be compared here.")
    return list(
        difflib.unified_diff(before, after, f"version {old}", f"version {new}", lineterm="")
    )


def set_review_date(*, actor: Actor, document_id: UUID, review_on: date | None) -> Document:
    with tenant_transaction(actor.tenant_id):
        document = access.locked_document(actor, Level.CHANGE, document_id)
        document.review_on = review_on
        document.save(update_fields=["review_on"])
        audit.record(actor=actor, action="document.set_review_date", target=document)
    return document


def due_for_review(actor: Actor) -> QuerySet[Document]:
    """Call it inside the tenant's transaction."""
    return access.documents_for(actor, Level.CHANGE).filter(review_on__lte=timezone.localdate())


def move_document(*, actor: Actor, document_id: UUID, collection: str) -> Document:
    with tenant_transaction(actor.tenant_id):
        document = access.locked_document(actor, Level.CHANGE, document_id)
        if collection != document.collection.name:
            move(actor, document, collection)
    return document


def move(actor: Actor, document: Document, collection: str) -> None:
    """A move changes who may read every version. The caller holds the document's lock."""
    was_published = document.versions.filter(publish_at__isnull=False).exists()
    level = Level.PUBLISH if was_published else Level.CHANGE
    access.require(actor, level, document)
    destination = collection_named(actor, collection)
    access.require_in(actor, level, destination)
    if live := document.versions.defer(*BULKY).filter(status=Version.Status.LIVE).first():
        postings.move(live, source=document.collection_id, destination=destination.id)
    document.collection = destination
    document.save(update_fields=["collection"])
    audit.record(actor=actor, action="document.move", target=document, to=destination.id)


def _lines(version: Version) -> list[str]:
    metadata = json.dumps(version.metadata, ensure_ascii=False, sort_keys=True)
    header = [f"Title: {version.title}", f"Language: {version.language}", f"Metadata: {metadata}"]
    header += [f"Link: {version.source_url}"] if version.source_url else []
    return [*header, "", *(version.current_text or version.content).splitlines()]

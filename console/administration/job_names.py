"""What a job was doing, and for whom, in an administrator's words."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.urls import reverse

from core.models import Job
from knowledge.access import BULKY
from knowledge.models import Document, SyncedSource, Version
from memory.models import Subject

WORK = {
    "compliance.erase": "Erasing personal data",
    "compliance.export": "Exporting personal data",
    "compliance.retain": "Applying retention periods",
    "core.prune": "Clearing out old jobs and answers",
    "import.memories": "Importing memories",
    "knowledge.delete_files": "Deleting a removed document’s files",
    "knowledge.index": "Reading a document",
    "knowledge.reanalyse": "Renewing the documents’ keywords",
    "knowledge.reread": "Reading documents again after an upgrade",
    "knowledge.schedule": "Publishing or expiring on schedule",
    "knowledge.sync": "Syncing a source",
    "mem0.add": "Remembering from a Mem0 client",
    "memory.consolidate": "Summarising conversations",
    "memory.expire": "Expiring memories",
    "memory.find_echoes": "Finding repeats of words that were taken out of use",
    "memory.process": "Remembering from messages",
    "memory.reread": "Reading stored conversations again",
    "recall.pack": "Packing a large memory index",
    "recall.refresh": "Renewing the memory index",
    "retrieval.backfill": "Adding missing vectors",
    "routing.questions": "Sorting unanswered questions",
    "notes.remember": "Remembering a long store item or memory file",
    "notes.catch_up": "Remembering older store items and memory files",
    "store.sweep": "Removing expired store items",
}
# The keys of a payload that name a row, the most telling first.
NAMED = ("version", "document", "source")


@dataclass(frozen=True)
class Owner:
    kind: str
    name: str = ""
    url: str = ""


def owners(jobs: Sequence[Job]) -> list[Owner]:
    """Each job needs an `about_KEY` for each of `NAMED`."""

    def ids(key: str) -> list[str]:
        return [value for job in jobs if (value := _id(job, key))]

    people = Subject.objects.filter(id__in=[job.subject_id for job in jobs], erasing=False)
    versions = Version.objects.filter(id__in=ids("version")).select_related("author").defer(*BULKY)
    known: dict[str, Owner] = {}
    for person in people:
        known[str(person.id)] = Owner("Customer", str(person), _url("customer", person.id))
    for version in versions:
        url = _url("version", version.document_id, version.number)
        kind = f"Document, saved by {version.author}" if version.author else "Document"
        known[str(version.id)] = Owner(kind, str(version), url)
    for document in Document.objects.filter(id__in=ids("document")):
        known[str(document.id)] = Owner("Document", document.title, _url("document", document.id))
    for source in SyncedSource.objects.filter(id__in=ids("source")).only("name"):
        known[str(source.id)] = Owner("Source", source.name, _url("source", source.id))
    return [_owner(job, known) for job in jobs]


def _owner(job: Job, known: dict[str, Owner]) -> Owner:
    if job.subject_id:
        return known.get(str(job.subject_id), Owner("A customer who is erased, or being erased"))
    for key in NAMED:
        if value := _id(job, key):
            return known.get(value, Owner(f"A {key} that has been deleted"))
    return Owner("The whole tenant")


def _id(job: Job, key: str) -> str:
    """Elsewhere, `version` is the number of a payload's format."""
    return (job.kind.startswith("knowledge.") and getattr(job, f"about_{key}")) or ""


def _url(page: str, *args: Any) -> str:
    return reverse(f"admin:{page}", args=args)

"""Give stored passages today's search terms, after a release has changed how text is analysed."""

from uuid import UUID

from core.isolation import tenant_transaction
from core.rows import update_rows
from knowledge import postings
from knowledge.models import Document, Passage, Version
from knowledge.passage_text import searchable_text
from retrieval import bm25
from retrieval.analysis import ANALYSIS_VERSION, terms


def reanalyse(tenant_id: UUID) -> int:
    """One version at a time, under its document's lock, so a search sees it whole throughout."""
    outdated = Passage.objects.exclude(analysis_version=ANALYSIS_VERSION)
    with tenant_transaction(tenant_id):
        due = list(outdated.values_list("version_id", "version__document_id").distinct())
    for version_id, document_id in due:
        with tenant_transaction(tenant_id):
            Document.objects.select_for_update(no_key=True).filter(id=document_id).first()
            versions = Version.objects.select_related("document").defer("text", "content")
            if version := versions.filter(id=version_id).first():
                _reanalyse(version, list(outdated.filter(version=version)))
    return len(due)


def _reanalyse(version: Version, passages: list[Passage]) -> None:
    before = [bytes(passage.terms) for passage in passages]
    for passage in passages:
        text = searchable_text(title=version.title, heading=passage.heading, text=passage.text)
        passage.terms = bm25.pack(terms(text, version.language))
        passage.analysis_version = ANALYSIS_VERSION
    # Only a version that has been live has postings.
    is_posted = bool(version.published_at) and before != [passage.terms for passage in passages]
    is_live = version.status == Version.Status.LIVE
    if is_posted:
        postings.switch(old=[version] if is_live else [], new=[])
        postings.delete(version)
    update_rows(passages, ["terms", "analysis_version"])
    if is_posted:
        postings.switch(old=[] if is_live else [version], new=[version])

"""Gives stored versions the reading of a newer reader, with no change to their history.

Old passages stay, out of search, so that their citations open. Retired versions are left alone.
"""

import time
from itertools import combinations
from uuid import UUID

from django.db.models import Max

from core.database import query
from core.isolation import tenant_transaction
from core.rows import update_rows
from knowledge import postings
from knowledge.actions.submissions import Submission
from knowledge.indexing import versions
from knowledge.models import Document, Passage, Version
from knowledge.readers import READER_VERSION, UnreadableFile
from retrieval.spaces import active_space

TURN_SECONDS = 20

_SENT_OR_DERIVED = ("title", "language", "metadata", "source_url")
_CITED = ("heading", "page", "start", "end", "text", "digest")


def reread_some(tenant_id: UUID) -> tuple[int, bool]:
    """How many versions were read again, and whether any are left."""
    until = time.monotonic() + TURN_SECONDS
    with tenant_transaction(tenant_id):
        ids = list(Version.outdated().values_list("id", flat=True))
    for done, version_id in enumerate(ids, 1):
        _reread(tenant_id, version_id)
        if time.monotonic() >= until:
            return done, done < len(ids)
    return len(ids), False


def _reread(tenant_id: UUID, version_id: UUID) -> None:
    with tenant_transaction(tenant_id):
        version = Version.outdated().select_related("document").filter(id=version_id).first()
    if not version:
        return
    try:
        _forget_what_was_derived(version)
        prepared = versions.prepare(version, version.document.external_id)
    except UnreadableFile as error:
        warning = f"It keeps its earlier reading, since it could not be read again. {error}"
        with tenant_transaction(tenant_id):
            same = Version.outdated().filter(id=version_id)
            same.update(reader_version=READER_VERSION, warnings=[warning])
        return
    space = active_space()
    vectors = versions.embed([prepared], space)
    with tenant_transaction(tenant_id):
        locking = Document.objects.select_for_update(no_key=True)
        document = locking.filter(id=version.document_id).first()
        before = Version.outdated().defer("text", "content").filter(id=version_id).first()
        if not document or not before:
            return
        before.document = version.document = document
        is_live = before.status == Version.Status.LIVE
        stored = list(before.passages.order_by("position").values_list(*_CITED))
        fresh = [tuple(getattr(each, name) for name in _CITED) for each in prepared.passages]
        is_changed = stored != fresh or before.language != version.language
        if is_changed:
            _set_passages_aside(before, prepared.passages, is_live=is_live)
            versions.store_passages(prepared.passages, space, vectors)
        update_rows([version], versions.READ_FIELDS)
        if is_changed and is_live:
            postings.switch(old=[], new=[version])
        if is_live or (not document.live_version_id and version.number == document.latest_number):
            Document.objects.filter(id=document.id).update(title=version.title)


def _forget_what_was_derived(version: Version) -> None:
    """What the sender did not give, the old reader chose. The digest tells which that was."""
    content = versions.original(version)
    stored = {name: getattr(version, name) for name in _SENT_OR_DERIVED if getattr(version, name)}
    for sent in (names for size in range(len(stored)) for names in combinations(stored, size)):
        submission = Submission(
            content, format=version.format, **{name: stored[name] for name in sent}
        )
        if submission.digest == version.digest:
            for name in stored:
                setattr(version, name, getattr(submission, name))
            return


def _set_passages_aside(version: Version, successors: list[Passage], *, is_live: bool) -> None:
    if is_live:
        postings.switch(old=[version], new=[])
        postings.delete(version)
    query(
        """WITH gone AS (DELETE FROM knowledge_passage WHERE version_id = %s RETURNING *),
           vectors AS (
               DELETE FROM knowledge_passagevector WHERE owner_id = ANY(ARRAY(SELECT id FROM gone)))
           INSERT INTO knowledge_formerpassage
               (tenant_id, version_id, position, heading, page, start, "end", text)
           SELECT tenant_id, version_id, position, heading, page, start, "end", text FROM gone""",
        [version.id],
    )
    last = version.former_passages.aggregate(last=Max("position", default=-1))["last"]
    for passage in successors:
        passage.position += last + 1

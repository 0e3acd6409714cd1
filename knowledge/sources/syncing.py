"""One run of a source: saving what changed, and withdrawing what a complete listing lacks."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from importlib import import_module
from typing import Any, NamedTuple
from uuid import UUID

from core.actors import Actor
from core.database import query
from core.errors import Conflict, KithbaseError, NotFound, Unavailable
from core.isolation import tenant_transaction
from core.rows import insert_rows
from core.secrets import unseal
from knowledge.actions import source_runs
from knowledge.actions.documents import move_document
from knowledge.actions.drafting import Saved, save_document
from knowledge.actions.publishing import withdraw
from knowledge.models import SourcePage, SyncedSource, Version
from knowledge.sources.interface import KnownPage, Listing, Outcome, Page, draft_page

_BATCH = 200
_PRESENT = (Outcome.NEW, Outcome.CHANGED, Outcome.UNCHANGED, Outcome.FAILED)
_ON_PURPOSE = (
    Version.Retirement.WITHDRAWN,
    Version.Retirement.EXPIRED,
    Version.Retirement.DISCARDED,
)


class Overtaken(Conflict):
    def __init__(self) -> None:
        super().__init__("Another sync of this source has started, or it has been deleted.")


class Result(NamedTuple):
    outcome: Outcome
    message: str = ""


class _Stored(NamedTuple):
    """One of the source's documents, with its latest version."""

    id: UUID
    collection_id: UUID
    is_live: bool  # Or about to be.
    digest: str
    status: str
    retirement: str
    indexing: str
    warnings: str


class Run:
    """Begin it with `source_runs.begin`. Then `save` each of `pages`, and `finish`."""

    def __init__(
        self, source: SyncedSource, *, token: str = "", publish: bool = True, moves: bool = False
    ) -> None:
        """With `moves`, documents that are elsewhere return to the source's collection."""
        self.source, self._publish, self._moves = source, publish, moves
        self._actor = Actor.system(source.tenant_id)
        with tenant_transaction(source.tenant_id):
            self._home, self._closed = source.collection, source.restricted_collection
            self._stored = _stored(source)
            self._rows = {row.external_id: row for row in source.pages.all()}
        self.saved = 0  # How many pages went well.
        self._unsaved: dict[str, SourcePage] = {}
        known = {name: self._earlier(name) for name in self._rows.keys() | self._stored.keys()}
        token = token or (unseal(source.sealed_token) if source.sealed_token else "")
        self.listing = Listing(source, token, known, source.cursor)

    def pages(self) -> Iterator[Page]:
        connector = import_module(f"knowledge.sources.{self.source.kind}")
        for page in connector.pages(self.listing):
            if page.content and page.content.front_matter.is_draft and self._publish:
                page = draft_page(page.key)
            if page.is_restricted:
                page = self._set_apart(page)
            if not self.listing.earlier(page.key).is_done:
                yield page

    def save(self, page: Page) -> Saved | Result:
        name = self.listing.external_id(page.key)
        try:
            sent = self._save(name, page)
        except Unavailable:
            raise
        except KithbaseError as error:
            sent = Result(Outcome.FAILED, error.detail)
        result = result_of(sent) if isinstance(sent, Saved) else sent
        self.saved += result.outcome != Outcome.FAILED
        digest = self._rows[name].digest if name in self._rows else ""
        if page.content:
            digest = "" if result.outcome == Outcome.FAILED else page.content.digest
        self._note(name, result, digest * (result.outcome in _PRESENT), page.notes)
        return sent

    def checkpoint(self) -> None:
        """Store the results so far, with the place to go on from."""
        source = self.source
        with tenant_transaction(source.tenant_id):
            if not SyncedSource.objects.filter(id=source.id, run=source.run).update(
                cursor=source.cursor
            ):
                raise Overtaken
            source.pages.filter(external_id__in=list(self._unsaved)).delete()
            insert_rows(list(self._unsaved.values()))
        self._unsaved = {}

    def finish(self) -> list[str]:
        """Call it once every page is saved. Returns the external ids of what it withdrew."""
        source, listing = self.source, self.listing
        listed = {name: row for name, row in self._rows.items() if row.run == source.run}
        if not any(row.outcome in _PRESENT or row.notes.get("is_draft") for row in listed.values()):
            listing.doubt("The source is empty, or has nothing that can be read.")
        doubt = listing.cursor.get("doubt", "")
        gone = [
            name
            for name, stored in sorted(self._stored.items())
            if stored.is_live and (name not in listed or listed[name].outcome not in _PRESENT)
        ]
        if doubt or not self._publish:
            gone = []
        self.checkpoint()
        for name in gone:
            self._withdraw(name, listed[name].message if name in listed else "")
        self.checkpoint()
        with tenant_transaction(source.tenant_id):
            if not doubt:
                source.pages.filter(run__lt=source.run).delete()
            state = SyncedSource.State.INCOMPLETE if doubt else SyncedSource.State.DONE
            source_runs.end(source, state, doubt and f"{doubt} So nothing was withdrawn.")
        return gone

    def _save(self, name: str, page: Page) -> Saved | Result:
        content, stored = page.content, self._stored.get(name)
        if stored and self._moves and stored.collection_id != self._home.id:
            move_document(actor=self._actor, document_id=stored.id, collection=self._home.name)
        is_same = stored and (
            not content or (content.digest == stored.digest and self._is_settled(stored))
        )
        if stored and is_same and page.outcome == Outcome.UNCHANGED:
            # A sync does not undo what an editor did on purpose.
            stays = f"It stays {stored.retirement} until it changes at the source."
            return Result(
                page.outcome, stays if stored.retirement in _ON_PURPOSE else stored.warnings
            )
        if not content:
            return Result(page.outcome, page.message)
        collection = self._closed if page.is_restricted else self._home
        if not collection or (page.is_restricted and collection.is_open):
            return Result(
                Outcome.SKIPPED, "It is restricted, and has no closed collection to go to."
            )
        return save_document(
            actor=self._actor,
            external_id=name,
            submission=content,
            collection=None if stored else collection.name,
            publish=self._publish,
            synced_from=self.source.name,
        )

    def _set_apart(self, page: Page) -> Page:
        """A restricted article is a document of its own, so that its history is never opened."""
        name = self.listing.external_id(page.key)
        if name in self._stored and self._stored[name].is_live:
            self._withdraw(name, "It has been restricted.")
        return replace(page, key=f"restricted/{page.key}")

    def _withdraw(self, name: str, why: str) -> None:
        stored = self._stored[name]
        with suppress(NotFound):
            withdraw(actor=self._actor, document_id=stored.id, why=Version.Retirement.REMOVED)
        self._stored[name] = stored._replace(is_live=False)
        self._note(name, Result(Outcome.REMOVED, why), "", {})

    def _note(self, name: str, result: Result, digest: str, notes: dict[str, Any]) -> None:
        self._rows[name] = self._unsaved[name] = SourcePage(
            tenant_id=self.source.tenant_id,
            source_id=self.source.id,
            external_id=name,
            run=self.source.run,
            outcome=result.outcome,
            message=result.message,
            digest=digest,
            notes=notes,
        )
        if len(self._unsaved) >= _BATCH:
            self.checkpoint()

    def _earlier(self, name: str) -> KnownPage:
        row, stored = self._rows.get(name), self._stored.get(name)
        return KnownPage(
            notes=row.notes if row else {},
            is_live=bool(stored and stored.is_live),
            is_current=bool(
                row and stored and row.digest == stored.digest and self._is_settled(stored)
            ),
            is_done=bool(row and row.run == self.source.run),
        )

    def _is_settled(self, stored: _Stored) -> bool:
        """Whether saving the same content again would have nothing to do."""
        if stored.status == Version.Status.RETIRED:
            return stored.retirement in _ON_PURPOSE
        is_approved = stored.status in (Version.Status.LIVE, Version.Status.SCHEDULED)
        return stored.indexing != Version.Indexing.FAILED and (is_approved or not self._publish)


def result_of(saved: Saved) -> Result:
    if saved.unchanged and saved.version.indexing == Version.Indexing.READY:
        return Result(Outcome.UNCHANGED)
    return Result(Outcome.NEW if saved.version.number == 1 else Outcome.CHANGED)


def _stored(source: SyncedSource) -> dict[str, _Stored]:
    rows = query(
        """SELECT d.external_id, d.id, d.collection_id,
                  d.live_version_id IS NOT NULL OR coalesce(v.status = 'scheduled', false),
                  v.digest, v.status, v.retirement, v.indexing,
                  array_to_string(ARRAY(SELECT jsonb_array_elements_text(v.warnings)), ' ')
           FROM knowledge_document d LEFT JOIN LATERAL (
               SELECT * FROM knowledge_version
               WHERE document_id = d.id AND number = d.latest_number OFFSET 0) v ON true
           WHERE d.tenant_id = %s AND d.source = %s""",
        [source.tenant_id, source.name],
    )
    return {name: _Stored(*rest) for name, *rest in rows}

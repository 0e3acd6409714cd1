"""A sync in this process, for `kithbase ingest`: it needs no worker, and reports as it goes."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

from django.db.models import F

from core.actors import Actor
from core.database import lock_until_commit
from core.errors import Conflict, KithbaseError
from core.isolation import tenant_transaction
from knowledge.actions import source_runs, sources
from knowledge.actions.collections import collection_named
from knowledge.actions.drafting import Saved
from knowledge.actions.submissions import Submission
from knowledge.indexing.inline import save_and_index
from knowledge.models import DEFAULT_COLLECTION, Document, SyncedSource, Version
from knowledge.sources.folder import files_in
from knowledge.sources.interface import Outcome
from knowledge.sources.jobs import MAX_WAIT_SECONDS
from knowledge.sources.syncing import Result, Run, result_of

Kind = SyncedSource.Kind


@dataclass(frozen=True)
class SourceAddress:
    kind: str
    url: str
    default_name: str
    name: str | None = None
    collection: str | None = None


def begin(actor: Actor, place: SourceAddress, token: str, settings: dict[str, Any]) -> SyncedSource:
    """The source that has synced this place before, or a new one, with a run begun."""
    with tenant_transaction(actor.tenant_id):
        lock_until_commit(f"sources of {actor.tenant_id}")
        source = _named(place, place.name) if place.name else _unnamed(place, settings)
        source.tenant_id, source.url = actor.tenant_id, place.url
        # One that has a schedule keeps the settings that are not given here.
        for name, value in settings.items():
            if value or not source.every_minutes:
                setattr(source, name, value)
        sources.check_settings(source, token)
        if place.collection or source._state.adding:
            source.collection = collection_named(actor, place.collection or _home(source))
        sources.provide_closed_collection(actor, source, token)
        source.save()
        source_runs.begin(source)
        source_runs.plan_next(source)
    return source


def results(run: Run) -> Iterator[tuple[str, Result]]:
    """Each page's key and result, once it is indexed."""
    source = run.source
    run.listing.patience = MAX_WAIT_SECONDS
    failure: list[KithbaseError] = []

    def pages() -> Iterator[Any]:
        try:
            yield from run.pages()
        except KithbaseError as error:  # What has been fetched is still indexed and reported.
            failure.append(error)

    for page, sent, version in save_and_index(source.tenant_id, pages(), run.save):
        yield page.key, _ending(sent, version) if isinstance(sent, Saved) else sent
    if failure:
        run.checkpoint()
        message = f"{failure[0].detail} Nothing was withdrawn."
        with tenant_transaction(source.tenant_id):
            source_runs.end(source, SyncedSource.State.FAILED, message)
        raise Conflict(message)
    for name in run.finish():
        yield name.removeprefix(f"{source.name}/"), Result(Outcome.REMOVED)


def _ending(saved: Saved, version: Version | None) -> Result:
    if not version:
        return Result(Outcome.FAILED, "The document was deleted meanwhile.")
    if version.indexing == Version.Indexing.FAILED:
        return Result(Outcome.FAILED, version.error)
    return Result(result_of(saved).outcome, " ".join(version.warnings))


def _named(place: SourceAddress, name: str) -> SyncedSource:
    """`--name` says that it is the same folder, wherever it lies now."""
    source = SyncedSource.objects.filter(name=name).first()
    if not source:
        return SyncedSource(name=name, kind=place.kind)
    has_moved = source.url != place.url
    is_elsewhere = place.collection not in (None, source.collection.name)
    if source.kind != place.kind or (has_moved and (is_elsewhere or place.kind != Kind.FOLDER)):
        raise Conflict(f"The name {name} belongs to {source.url}. Choose another.", field="--name")
    return source


def _unnamed(place: SourceAddress, settings: dict[str, Any]) -> SyncedSource:
    part = {name: settings[name] for name in ("branch", "path")}
    same = SyncedSource.objects.filter(kind=place.kind, url=place.url, **part)
    if source := same.filter(name__regex=rf"^{re.escape(place.default_name)}(-\d+)?$").first():
        return source
    for number in count(1):
        name = place.default_name + (f"-{number}" if number > 1 else "")
        source = SyncedSource.objects.filter(name=name).first()
        is_free = not source and not Document.objects.filter(source=name).exists()
        if is_free or (place.kind == Kind.FOLDER and _is_same_folder(place, name, source)):
            break
    return source or SyncedSource(name=name, kind=place.kind)


def _is_same_folder(place: SourceAddress, name: str, source: SyncedSource | None) -> bool:
    """Whether the name's documents came from this folder, when it lay elsewhere or unrecorded."""
    if source and (source.kind != Kind.FOLDER or Path(source.url).exists()):
        return False
    files = {f"{name}/{key}": path for key, path in files_in(Path(place.url)).items()}
    owned = Document.objects.filter(source=name)
    if place.collection and not owned.filter(collection__name=place.collection).exists():
        return False
    versions = Version.objects.filter(document__in=owned, number=F("document__latest_number"))
    versions = versions.exclude(retirement=Version.Retirement.REMOVED)
    stored = list(versions.values_list("document__external_id", "digest", "source_url"))
    shared = [(files[key], digest, url) for key, digest, url in stored if key in files]
    has_a_twin = any(
        Submission(path.read_bytes(), path.name, source_url=url).digest == digest
        for path, digest, url in shared
    )
    return has_a_twin or (not source and len(shared) == len(stored))


def _home(source: SyncedSource) -> str:
    """Where a folder's documents are, if it was synced before it had a record."""
    homes = Document.objects.filter(source=source.name).values_list("collection__name", flat=True)
    names = set(homes.distinct())
    return names.pop() if len(names) == 1 else DEFAULT_COLLECTION

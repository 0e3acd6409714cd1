"""Adding, changing and syncing sources. Whoever may publish in its collection manages one."""

import re
from typing import Any
from uuid import UUID

from django.conf import settings
from django.db.models import Case, Count, F, OuterRef, Q, QuerySet, Subquery, Value, When
from django.utils import timezone

from core import audit, limits
from core.actors import Actor, Capability
from core.database import lock_until_commit
from core.errors import Conflict, Invalid, NotFound
from core.fetching import guard
from core.isolation import tenant_transaction
from core.models import Job
from core.secrets import seal
from knowledge import access
from knowledge.access import Level
from knowledge.actions import source_runs
from knowledge.actions.collections import collection_named
from knowledge.actions.publishing import withdraw
from knowledge.actions.submissions import check_address, check_length
from knowledge.models import DEFAULT_COLLECTION, Document, SourcePage, SyncedSource, Version

Kind = SyncedSource.Kind

REMOTE_KINDS = [kind for kind in Kind if kind != Kind.FOLDER]
DEFAULT_MINUTES, MAX_MINUTES = 24 * 60, 366 * 24 * 60
MAX_PATTERNS = 100
TOKEN_CHARACTERS = 4000
# The address is not among them: a new one would be sent the token.
_CHANGEABLE = {"every_minutes", "branch", "path", "base_url", "include", "exclude"}


def sources_for(actor: Actor) -> QuerySet[SyncedSource]:
    """Call it inside the tenant's transaction."""
    actor.require(Capability.EDIT_DOCUMENTS)
    homes = access.reach(actor, Level.CHANGE).collections
    sources = SyncedSource.objects.filter(collection_id__in=homes)
    return sources.select_related("collection", "restricted_collection")


def get_source(*, actor: Actor, source_id: UUID) -> SyncedSource:
    with tenant_transaction(actor.tenant_id):
        if source := sources_for(actor).filter(id=source_id).first():
            return source
    raise NotFound("There is no such source.")


def pages_of(source: SyncedSource) -> QuerySet[Any]:
    """Each with its `result`, which is `failed` also if it was fetched but could not be read."""
    latest = Version.objects.filter(
        document__tenant_id=source.tenant_id,
        document__external_id=OuterRef("external_id"),
        document__source=source.name,
        number=F("document__latest_number"),
    )
    unread = Q(indexing=Version.Indexing.FAILED, outcome__in=["new", "changed", "unchanged"])
    columns = ("document_id", "title", "indexing", "error", "warnings")
    pages = source.pages.defer("notes").annotate(**{c: Subquery(latest.values(c)) for c in columns})
    return pages.annotate(result=Case(When(unread, then=Value("failed")), default=F("outcome")))


def count_results(source: SyncedSource) -> dict[str, int]:
    counted = pages_of(source).filter(run=source.run).values_list("result").annotate(Count("id"))
    return dict.fromkeys(SourcePage.Outcome.values, 0) | dict(counted)


def explanation(page: Any) -> str:
    """For a row of `pages_of`."""
    if page.result != page.outcome:
        return page.error
    return page.message or " ".join(page.warnings if page.digest and page.warnings else ())


def create_source(
    *,
    actor: Actor,
    name: str,
    kind: str,
    url: str,
    collection: str = DEFAULT_COLLECTION,
    token: str = "",
    every_minutes: int | None = DEFAULT_MINUTES,
    **options: Any,
) -> SyncedSource:
    """With a schedule, its first sync starts at once."""
    actor.require(Capability.PUBLISH_DOCUMENTS)
    if kind not in REMOTE_KINDS:
        raise Invalid(f"Choose one of {', '.join(REMOTE_KINDS)}.", field="kind")
    source = SyncedSource(tenant_id=actor.tenant_id, name=name, kind=kind, url=url)
    _change(source, token, every_minutes=every_minutes, **options)
    with tenant_transaction(actor.tenant_id):
        source.collection = collection_named(actor, collection)
        access.require_in(actor, Level.PUBLISH, source.collection)
        _claim_name(source)
        provide_closed_collection(actor, source, token)
        source.save()
        source_runs.plan_next(source)
        audit.record(actor=actor, action="source.create", target=source, kind=kind)
    return source


def update_source(
    *, actor: Actor, source_id: UUID, token: str | None = None, **changes: Any
) -> SyncedSource:
    """An empty token removes the stored one."""
    with tenant_transaction(actor.tenant_id):
        source = _locked(actor, source_id)
        _change(source, token, **changes)
        provide_closed_collection(actor, source, token or "")
        source.save()
        if not source_runs.active_job(source):
            source_runs.plan_next(source)
        audit.record(actor=actor, action="source.update", target=source, token=token is not None)
    return source


def start_sync(*, actor: Actor, source_id: UUID) -> Job:
    """If a sync is under way, its job."""
    with tenant_transaction(actor.tenant_id):
        source = _locked(actor, source_id)
        if source.kind == Kind.FOLDER:
            raise Conflict("A folder is synced with `kithbase ingest`, on the machine that has it.")
        audit.record(actor=actor, action="source.sync", target=source)
        return source_runs.active_job(source) or source_runs.queue(
            source, timezone.now(), requested=True
        )


def delete_source(*, actor: Actor, source_id: UUID) -> int:
    """Withdraws its documents, whose history stays. Returns how many."""
    with tenant_transaction(actor.tenant_id):
        source = _locked(actor, source_id)
        ids = list(_published(source.name).values_list("id", flat=True))
        for document_id in ids:
            system = Actor.system(actor.tenant_id)
            withdraw(actor=system, document_id=document_id, why=Version.Retirement.REMOVED)
        source_runs.cancel(source)
        audit.record(actor=actor, action="source.delete", target=source, withdrawn=len(ids))
        source.delete()
    return len(ids)


def check_settings(source: SyncedSource, token: str) -> None:
    if not source.name.strip():
        raise Invalid("This field is required.", field="name")
    for name in ("name", "branch", "path"):
        check_length(getattr(source, name), limits.NAME_CHARACTERS, name)
        if name != "name" and getattr(source, name) and source.kind != Kind.GIT:
            raise Invalid("Only a git repository has this setting.", field=name)
    if source.base_url:
        check_address(source.base_url, "base_url")
        if source.kind not in (Kind.GIT, Kind.FOLDER):
            raise Invalid("This kind of source knows its pages' addresses.", field="base_url")
    for name in ("include", "exclude"):
        patterns = getattr(source, name)
        if len(patterns) > MAX_PATTERNS or any(not 0 < len(each) <= 255 for each in patterns):
            raise Invalid(f"At most {MAX_PATTERNS} patterns, of 1 to 255 characters.", field=name)
    if source.every_minutes is not None and not 0 < source.every_minutes <= MAX_MINUTES:
        raise Invalid(f"Give 1 to {MAX_MINUTES:,} minutes, or none.", field="every_minutes")
    if source.kind != Kind.FOLDER:
        _check_access(source, token)
    elif source.every_minutes:
        raise Invalid("A folder has no schedule. Run `kithbase ingest`.", field="every_minutes")


def provide_closed_collection(actor: Actor, source: SyncedSource, token: str) -> None:
    """With a token, a help desk also lists the articles that only some may read."""
    if token and source.kind in (Kind.ZENDESK, Kind.INTERCOM) and not source.restricted_collection:
        name = f"{source.name[: limits.NAME_CHARACTERS - 13]} (restricted)"
        source.restricted_collection = collection_named(actor, name)
        access.require_in(actor, Level.PUBLISH, source.restricted_collection)


def _check_access(source: SyncedSource, token: str) -> None:
    allowed = settings.KITHBASE_FETCH_ALLOWED_HOSTS
    check_address(source.url, "url")
    try:
        guard.check_url(source.url, allowed)
    except guard.Refused as error:
        raise Invalid(str(error), field="url") from None
    scheme, host, port = guard.origin_of(source.url)
    if not re.fullmatch(rf"[!-~]{{0,{TOKEN_CHARACTERS}}}", token):
        raise Invalid(
            f"At most {TOKEN_CHARACTERS:,} ASCII characters, with no space.", field="token"
        )
    if token and scheme != "https" and not guard.is_listed(host, port, allowed):
        raise Invalid("A token is sent only over https.", field="url")
    if source.kind == Kind.INTERCOM and not (token or source.sealed_token):
        raise Invalid("Intercom needs an access token.", field="token")


def _change(source: SyncedSource, token: str | None, **changes: Any) -> None:
    for name, value in changes.items():
        if name not in _CHANGEABLE:
            raise Invalid("This cannot be changed.", field=name)
        setattr(source, name, value)
    if token is not None:
        source.sealed_token = seal(token) if token else b""
    check_settings(source, token or "")


def _claim_name(source: SyncedSource) -> None:
    """A deleted source's name may be used again, but not to reach into another collection."""
    lock_until_commit(f"sources of {source.tenant_id}")
    left = Document.objects.filter(source=source.name).exclude(collection=source.collection)
    left = left.exclude(collection__name=f"{source.name} (restricted)")
    taken = (SyncedSource.objects.filter(name=source.name), _published(source.name), left)
    if any(rows.exists() for rows in taken):
        raise Conflict("Another source has that name, or documents under it.", field="name")


def _published(name: str) -> QuerySet[Document]:
    on_their_way = (Version.Status.LIVE, Version.Status.SCHEDULED)
    return Document.objects.filter(source=name, versions__status__in=on_their_way).distinct()


def _locked(actor: Actor, source_id: UUID) -> SyncedSource:
    actor.require(Capability.PUBLISH_DOCUMENTS)
    access.require_in(actor, Level.PUBLISH, get_source(actor=actor, source_id=source_id).collection)
    if source := source_runs.locked(source_id):
        return source
    raise NotFound("There is no such source.")

"""Who may read a document, and which of its versions is live."""

import json
from contextlib import suppress
from uuid import UUID

from django.contrib.auth.models import Permission
from django.utils.dateparse import parse_datetime

from compliance.ledger.decisions import Act, DecisionKind, Redo, State
from compliance.ledger.outcomes.accounts import find_groups, find_user, user_reference
from core.errors import Conflict, NotFound
from core.secrets import seal, unseal
from knowledge.access import BULKY
from knowledge.actions import lifecycle, publishing
from knowledge.actions.documents import move
from knowledge.actions.grants import Target
from knowledge.models import Collection, Document, SyncedSource, Version

_SYNCED = ("every_minutes", "branch", "path", "include", "exclude")


def _observe_audience(act: Act) -> dict[UUID, State]:
    if act.entry.target_type == Collection._meta.label_lower:
        return {
            each.id: _audience(each) for each in Collection.objects.filter(id=act.entry.target_id)
        }
    return {each.id: _audience(each) for each in Document.objects.filter(id=act.entry.target_id)}


def _audience(target: Target) -> State:
    users = target.user_grants.select_related("user", "permission")
    return {
        "open": isinstance(target, Collection) and target.is_open,
        "users": [(user_reference(row.user), row.permission.codename) for row in users],
        "groups": list(target.group_grants.values_list("group__name", "permission__codename")),
    }


def _enforce_audience(redo: Redo) -> None:
    target = Collection.objects.filter(id=redo.id).first()
    if found := target or Document.objects.filter(id=redo.id).first():
        _set_audience(found, redo.state)


def _set_audience(target: Target, state: State) -> None:
    tenant_id = target.tenant_id
    if isinstance(target, Collection):
        Collection.objects.filter(id=target.id).update(is_open=state["open"])
    target.user_grants.all().delete()
    target.group_grants.all().delete()
    levels = {p.codename: p for p in Permission.objects.filter(content_type__app_label="knowledge")}
    for reference, level in state["users"]:
        if user := find_user(tenant_id, reference):
            target.user_grants.create(tenant_id=tenant_id, user=user, permission=levels[level])
    for name, level in state["groups"]:
        for group in find_groups(tenant_id, [name]):
            target.group_grants.create(tenant_id=tenant_id, group=group, permission=levels[level])


def _observe_place(act: Act) -> dict[UUID, State]:
    return {
        document.id: {"collection": document.collection_id, **_audience(document.collection)}
        for document in Document.objects.filter(id=act.entry.target_id)
    }


def _enforce_place(redo: Redo) -> None:
    if not (document := _locked(redo.id)):
        return
    collection_id = redo.state["collection"]
    # The ledger holds no names, so a collection that is newer than the backup gets a made-up one.
    unnamed = {"tenant_id": document.tenant_id, "name": f"Restored {collection_id}"}
    collection, is_new = Collection.objects.get_or_create(id=collection_id, defaults=unnamed)
    if is_new:
        _set_audience(collection, redo.state)
    if collection.id != document.collection_id:
        move(redo.actor, document, collection.name)


def _enforce_withdrawal(redo: Redo) -> None:
    document = _locked(redo.id)
    if document and not document.versions.filter(published_at__gt=redo.decided_at).exists():
        lifecycle.take_down(document, Version.Retirement(redo.state["why"]))


def _observe_timing(act: Act) -> dict[UUID, State]:
    """A publication that was cancelled or put off, an expiry, or a rollback."""
    rows = Version.objects.filter(id=act.entry.target_id)
    names = ("document", "status", "publish_at", "expires_at", "restored_from")
    return {row.pop("id"): dict(row) for row in rows.values("id", *names)}


def _enforce_timing(redo: Redo) -> None:
    if not (document := _locked(redo.state["document"])):
        return
    if not (version := document.versions.defer(*BULKY).filter(id=redo.id).first()):
        _roll_back_again(redo, document)
        return
    if version.status == Version.Status.RETIRED:
        return
    publish_at, expires_at = (
        parse_datetime(redo.state[n] or "") for n in ("publish_at", "expires_at")
    )
    version.expires_at = expires_at
    if version.status == Version.Status.SCHEDULED:
        version.publish_at = publish_at
        version.status = version.status if publish_at else redo.state["status"]
    version.save(update_fields=["status", "publish_at", "expires_at"])
    for moment in filter(None, (publish_at, expires_at)):
        lifecycle.look_again_at(version, moment)


def _enforce_discard(redo: Redo) -> None:
    if version := Version.objects.defer(*BULKY).filter(id=redo.id).first():
        with suppress(Conflict):
            publishing.discard(
                actor=redo.actor, document_id=version.document_id, number=version.number
            )


def _roll_back_again(redo: Redo, document: Document) -> None:
    number = redo.state["restored_from"]
    if number and not document.versions.filter(published_at__gt=redo.decided_at).exists():
        earlier = document.versions.filter(status=Version.Status.SCHEDULED).exclude(
            restored_from=None
        )
        earlier.update(status=Version.Status.DRAFT, publish_at=None)
        # The backup may lack that version too, or still have it live.
        with suppress(NotFound, Conflict):
            publishing.roll_back(actor=redo.actor, document_id=document.id, number=number)


def _observe_source(act: Act) -> dict[UUID, State]:
    """What it leaves out, or the next sync would publish that again. Paths may name someone."""
    return {
        source.id: {
            "sealed": seal(json.dumps({name: getattr(source, name) for name in _SYNCED})).decode(),
            "has_token": bool(source.sealed_token),
        }
        for source in SyncedSource.objects.filter(id=act.entry.target_id)
    }


def _enforce_source(redo: Redo) -> None:
    values = json.loads(unseal(redo.state["sealed"].encode()))
    token = {} if redo.state["has_token"] else {"sealed_token": b""}
    SyncedSource.objects.filter(id=redo.id).update(**values, **token)


def _locked(document_id: str) -> Document | None:
    return Document.objects.select_for_update(no_key=True).filter(id=document_id).first()


AUDIENCE = DecisionKind("audience", _observe_audience, _enforce_audience)
PLACE = DecisionKind("place", _observe_place, _enforce_place)
WITHDRAWN = DecisionKind(
    "withdrawn",
    lambda act: {act.entry.target_id: {"why": act.entry.details["why"]}},
    _enforce_withdrawal,
)
SOURCE = DecisionKind("source", _observe_source, _enforce_source)
TIMING = DecisionKind("timing", _observe_timing, _enforce_timing)
DISCARDED = DecisionKind("discarded", _observe_timing, _enforce_discard)

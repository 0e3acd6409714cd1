"""Putting, getting, searching and deleting store items."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from typing import Any
from uuid import UUID

from django.db.models import F, FloatField, Q, QuerySet, Value
from django.db.models.expressions import RawSQL
from django.utils import timezone

from core import audit, limits
from core.actors import Actor, Capability
from core.database import lock_until_commit
from core.errors import Forbidden, Invalid, TooLarge, Unavailable
from core.isolation import tenant_transaction
from core.pipeline import run
from integrations.models import StoreItem, StoreVector
from integrations.notes.following import delete_sources, follow, follow_expiry
from integrations.owners import Owner, reading, removing
from integrations.store.conditions import conditions
from integrations.store.paths import WHOLE_VALUE, indexed_text
from memory.secrets import redact, redact_json
from memory.subjects import find_subject, why_not_processed, writing_about
from retrieval.embedders.base import EmbedderUnavailable
from retrieval.spaces import Embedded, embed_query, embed_texts, find_active_space
from retrieval.vectors import request_backfill, store_vectors

ANY_LABEL = "*"


def put_item(
    *,
    actor: Actor,
    subject: str | None,
    shared: bool = False,
    namespace: Sequence[str],
    key: str,
    value: dict[str, Any],
    index: Sequence[str] = (WHOLE_VALUE,),
    ttl_minutes: float | None = None,
) -> StoreItem:
    """Add or replace an item. `index` lists the paths that a search by meaning reads."""
    actor.require(Capability.WRITE_MEMORY)
    name, joined = _whose(actor, subject, shared, writing=True), _joined(namespace)
    if len(json.dumps(value, ensure_ascii=False).encode()) > limits.STORE_VALUE_BYTES:
        raise TooLarge(f"At most {limits.STORE_VALUE_BYTES:,} bytes of JSON.", field="value")
    value = redact_json(value)
    text = indexed_text(value, index)
    # The embedder may be a remote one, which must not see what will not be stored.
    person = find_subject(actor.tenant_id, name) if name else None
    embedded = _embedded(text) if text and not (person and why_not_processed(person)) else None
    now, ttl = timezone.now(), timedelta(minutes=ttl_minutes) if ttl_minutes else None
    with _writing(actor.tenant_id, name) as subject_id:
        place: dict[str, Any] = {"tenant_id": actor.tenant_id, "subject_id": subject_id}
        lapsed = StoreItem.objects.filter(**place, namespace=joined, key=key, expires_at__lte=now)
        delete_sources(lapsed)
        item, _ = StoreItem.objects.update_or_create(
            **place,
            namespace=joined,
            key=key,
            defaults={
                "value": value,
                "indexed_paths": list(index) if text else [],
                "ttl": ttl,
                "expires_at": now + ttl if ttl else None,
                "updated_at": now,
            },
        )
        item.vectors.all().delete()
        if embedded:
            store_vectors(StoreVector, [item], embedded)
        elif text:
            request_backfill(actor.tenant_id)
        follow(item, actor.user_id)
        audit.record(actor=actor, action="store.put", target=item, subject_id=subject_id)
    return item


def get_item(
    *,
    actor: Actor,
    subject: str | None,
    shared: bool = False,
    namespace: Sequence[str],
    key: str,
    refresh_ttl: bool = True,
) -> StoreItem | None:
    with reading(actor, _whose(actor, subject, shared)) as owner:
        found = list(live_items(owner).filter(namespace=_joined(namespace), key=key))
        _note_read(actor, owner, found, refresh_ttl)
    return found[0] if found else None


def search_items(
    *,
    actor: Actor,
    subject: str | None,
    shared: bool = False,
    namespace_prefix: Sequence[str] = (),
    query: str = "",
    filter: dict[str, Any] | None = None,
    limit: int = 10,
    offset: int = 0,
    refresh_ttl: bool = True,
) -> list[StoreItem]:
    """Nearest first with a query, and oldest first without. Each item gets a `score`."""
    actor.require(Capability.READ_MEMORY)
    name, tests = _whose(actor, subject, shared), conditions(filter or {})
    score = _closeness(query) if query else Value(None, FloatField())
    with reading(actor, name) as owner:
        items = live_items(owner).filter(*tests, namespace__startswith=_joined(namespace_prefix))
        order = [F("score").desc(nulls_last=True)] if query else []
        ranked = items.annotate(score=score).order_by(*order, "created_at", "id")
        found: list[StoreItem] = list(ranked[offset : offset + limit])
        _note_read(actor, owner, found, refresh_ttl)
    return found


def delete_item(
    *, actor: Actor, subject: str | None, shared: bool = False, namespace: Sequence[str], key: str
) -> None:
    with removing(actor, _whose(actor, subject, shared, writing=True)) as owner:
        for item in _items(owner).filter(namespace=_joined(namespace), key=key):
            audit.record(
                actor=actor, action="store.delete", target=item, subject_id=item.subject_id
            )
            delete_sources(StoreItem.objects.filter(id=item.id))


def list_namespaces(
    *,
    actor: Actor,
    subject: str | None,
    shared: bool = False,
    prefix: Sequence[str] = (),
    suffix: Sequence[str] = (),
    max_depth: int | None = None,
    limit: int = 100,
    offset: int = 0,
) -> list[tuple[str, ...]]:
    with reading(actor, _whose(actor, subject, shared)) as owner:
        stored = list(live_items(owner).values_list("namespace", flat=True).distinct())
        if stored:
            audit.record_reading(actor=actor, action="store.list", subject_ids=[owner.subject_id])
    found = {
        labels[:max_depth]
        for labels in (tuple(joined.split(".")[:-1]) for joined in stored)
        if _begins(labels, prefix) and _begins(labels[::-1], suffix[::-1])
    }
    return sorted(found)[offset : offset + limit]


def live_items(owner: Owner) -> QuerySet[StoreItem]:
    """Expiry is read from the clock, so it holds while the scheduler is stopped."""
    return _items(owner).filter(Q(expires_at=None) | Q(expires_at__gt=timezone.now()))


def _items(owner: Owner) -> QuerySet[StoreItem]:
    items = StoreItem.objects.filter(subject=owner.subject_id)
    return items if owner.reachable else items.none()


def _whose(actor: Actor, subject: str | None, shared: bool, *, writing: bool = False) -> str:
    """Sharing must be asked for, so that a forgotten subject never publishes personal data."""
    if not shared:
        return actor.subject(subject)
    if subject:
        raise Invalid("A shared item has no subject.", field="subject")
    if writing and actor.bound_subject:
        raise Forbidden("A key bound to one subject cannot change shared items.", field="shared")
    return ""


@contextmanager
def _writing(tenant_id: UUID, name: str) -> Iterator[UUID | None]:
    if name:
        with writing_about(tenant_id, name) as subject:
            yield subject.id
    else:
        with tenant_transaction(tenant_id):
            lock_until_commit(f"shared store items {tenant_id}")
            yield None


def _joined(labels: Sequence[str]) -> str:
    if not all(label and "." not in label for label in labels):
        raise Invalid("A label cannot be empty or contain a period.", field="namespace")
    joined = "".join(f"{label}." for label in labels)
    if len(joined) > limits.NAMESPACE_CHARACTERS:
        raise Invalid(f"At most {limits.NAMESPACE_CHARACTERS} characters.", field="namespace")
    return joined


def _begins(labels: Sequence[str], pattern: Sequence[str]) -> bool:
    pairs = zip(labels, pattern, strict=False)
    return len(labels) >= len(pattern) and all(want in (label, ANY_LABEL) for label, want in pairs)


def _embedded(text: str) -> Embedded | None:
    try:
        return embed_texts([text])
    except EmbedderUnavailable:
        return None


def _closeness(query: str) -> RawSQL:
    vector = embed_query(redact(query), run(find_active_space()))
    if not vector:
        raise Unavailable("The embedder is down. A search without a query still works.")
    return RawSQL(
        """SELECT -(v.vector <#> %s::halfvec) FROM integrations_storevector v
           WHERE v.owner_id = integrations_storeitem.id AND v.space_id = %s""",
        # As text: the ORM hashes an expression that it orders by.
        [vector.parameter.to_text(), vector.space.id],
        FloatField(),
    )


def _note_read(actor: Actor, owner: Owner, items: list[StoreItem], refresh_ttl: bool) -> None:
    if items:
        audit.record_reading(actor=actor, action="store.read", subject_ids=[owner.subject_id])
    now, ageing = timezone.now(), [item for item in items if item.ttl and refresh_ttl]
    if ageing:
        # A row that someone else has locked is being refreshed or replaced anyway.
        rows = StoreItem.objects.filter(id__in=[item.id for item in ageing])
        free = rows.select_for_update(skip_locked=True, no_key=True).values_list("id", flat=True)
        refreshed = list(free)
        StoreItem.objects.filter(id__in=refreshed).update(expires_at=now + F("ttl"))
        follow_expiry(refreshed)
    for item in ageing:
        item.expires_at = now + item.ttl if item.ttl else None

"""Storing vectors, and filling in the ones that are missing."""

from collections.abc import Iterator, Sequence
from typing import Any
from uuid import UUID

from django.apps import apps
from django.db import connection
from django.db.models import Exists, OuterRef, Q, QuerySet

from core.database import query
from core.isolation import all_subjects_transaction, tenant_transaction
from core.jobs.queue import enqueue
from core.models import Job
from retrieval.models import StoredVector
from retrieval.spaces import Embedded, Space, embed_patiently, vector_literal

BACKFILL = "retrieval.backfill"
BATCH = 128
# Nobody waits for this work, so it sits out limits that are counted by the minute.
PATIENCE_SECONDS = 180


def vector_models() -> list[type[StoredVector]]:
    return [model for model in apps.get_models() if issubclass(model, StoredVector)]


def store_vectors(model: type[StoredVector], owners: Sequence[Any], embedded: Embedded) -> None:
    """Write one vector an owner, in the caller's transaction. An existing one is replaced."""
    if not owners:
        return
    # `reindex` waits for this lock before it switches, so no row slips between two spaces.
    [(state,)] = query(
        "SELECT state FROM retrieval_embeddingspace WHERE id = %s FOR SHARE", [embedded.space.id]
    )
    if state == "retired":
        request_backfill(owners[0].tenant_id)
        return
    names = ["tenant_id", "owner_id", *model.columns(owners[0])]
    rows = [(owner.tenant_id, owner.pk, *model.columns(owner).values()) for owner in owners]
    types = {field.attname: field.db_type(connection) for field in model._meta.concrete_fields}
    arrays = ", ".join(f"%s::{types[name]}[]" for name in names)
    query(
        f"""INSERT INTO {model._meta.db_table} (space_id, vector, {", ".join(names)})
            SELECT %s, * FROM unnest(string_to_array(%s, ' ')::halfvec[], {arrays})
            ON CONFLICT (owner_id, space_id) DO UPDATE SET vector = excluded.vector""",
        [
            embedded.space.id,
            " ".join(map(vector_literal, embedded.vectors)),
            *map(list, zip(*rows, strict=True)),
        ],
    )


def request_backfill(tenant_id: UUID) -> None:
    """Have a job embed whatever was stored while the embedder was down."""
    with tenant_transaction(tenant_id):
        # The lock keeps a worker from starting the waiting job before the caller's rows commit.
        waiting = Job.objects.filter(tenant_id=tenant_id, kind=BACKFILL, status=Job.Status.QUEUED)
        if not waiting.select_for_update(skip_locked=True).first():
            enqueue(BACKFILL, tenant_id=tenant_id, bulk=True)


def missing(model: type[StoredVector], space: Space) -> QuerySet[Any]:
    stored = model._default_manager.filter(Q(owner=OuterRef("pk")), space=space.id)
    return model.owners().filter(~Exists(stored))


def fill_missing(tenant_id: UUID, space: Space) -> Iterator[int]:
    """Embed what lacks a vector in the space, yielding the size of each stored batch."""
    for model in vector_models():
        rest = missing(model, space).order_by("pk")
        while True:
            with all_subjects_transaction(tenant_id):
                owners = list(rest[:BATCH])
                texts = model.texts(owners) if owners else []
            if not owners:
                break
            embedded = embed_patiently(texts, space, patience=PATIENCE_SECONDS)
            _store_unless_changed(tenant_id, model, owners, texts, embedded)
            rest = missing(model, space).filter(pk__gt=owners[-1].pk).order_by("pk")
            yield len(owners)


def _store_unless_changed(
    tenant_id: UUID,
    model: type[StoredVector],
    owners: list[Any],
    texts: list[str],
    embedded: Embedded,
) -> None:
    """A row may have been erased or rewritten while its text was being embedded."""
    position = {(owner.pk, texts[index]): index for index, owner in enumerate(owners)}
    with all_subjects_transaction(tenant_id):
        current = model.owners().filter(pk__in=[owner.pk for owner in owners])
        alive = list(current.select_for_update(of=["self"], no_key=True).order_by("pk"))
        keys = zip((owner.pk for owner in alive), model.texts(alive), strict=True)
        kept = [position[key] for key in keys if key in position]
        store_vectors(
            model, [owners[i] for i in kept], Embedded(embedded.space, embedded.vectors[kept])
        )

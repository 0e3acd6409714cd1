"""Changing the embedding model. The old space answers searches until the new one is whole."""

from collections.abc import Callable
from uuid import UUID

from django.db import transaction

from core.isolation import all_subjects_transaction
from core.models import Tenant
from retrieval.indexes import build_indexes, drop_indexes
from retrieval.models import EmbeddingSpace
from retrieval.spaces import Space, describe_model, is_same_model
from retrieval.vectors import fill_missing, missing, vector_models

State = EmbeddingSpace.State
_DELETE_BATCH = 5_000


def target_space(model: str) -> Space:
    """The model's space: the active one, a half-built one to resume, or a new one."""
    wanted = describe_model(model)
    with transaction.atomic():
        usable = EmbeddingSpace.objects.exclude(state=State.RETIRED).select_for_update()
        row = next((row for row in usable if is_same_model(row, wanted)), wanted)
        usable.filter(state=State.BUILDING).exclude(id=row.id).update(state=State.RETIRED)
        if row is wanted:
            row.state = State.BUILDING
            row.save()
    return Space.of(row)


def count_missing(space: Space) -> int:
    total = 0
    for tenant in Tenant.objects.all():
        with all_subjects_transaction(tenant.id):
            total += sum(missing(model, space).count() for model in vector_models())
    return total


def switch_to(space: Space, progress: Callable[[int], object]) -> None:
    def fill() -> None:
        for tenant in Tenant.objects.all():
            for stored in fill_missing(tenant.id, space):
                progress(stored)

    fill()
    build_indexes(space, concurrently=True)
    fill()
    with transaction.atomic():
        EmbeddingSpace.objects.exclude(id=space.id).update(state=State.RETIRED)
        EmbeddingSpace.objects.filter(id=space.id).update(state=State.ACTIVE, filling=False)
    # Rows that were written with the old model just before the switch.
    fill()
    for retired in EmbeddingSpace.objects.filter(state=State.RETIRED):
        drop_indexes(retired.id)
    for tenant in Tenant.objects.all():
        discard_retired_vectors(tenant.id)


def discard_retired_vectors(tenant_id: UUID) -> None:
    for space in EmbeddingSpace.objects.filter(state=State.RETIRED):
        for model in vector_models():
            rows = model._default_manager
            batch = rows.filter(tenant=tenant_id, space=space).values("pk")[:_DELETE_BATCH]
            deleted = _DELETE_BATCH
            while deleted:
                with all_subjects_transaction(tenant_id):
                    deleted, _ = rows.filter(pk__in=batch).delete()

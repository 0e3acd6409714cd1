"""Writing events, in the transaction that causes them. `sending.py` takes them from there."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from enum import StrEnum
from typing import Any
from uuid import UUID, uuid4

from django.db.models import Count, QuerySet
from django.utils import timezone

from core.database import query
from core.models import Delivery
from core.rows import insert_rows
from core.secrets import seal

RETRIED_FOR = timedelta(days=1)


class EventType(StrEnum):
    ERASURE_COMPLETED = "erasure.completed"
    EXPORT_READY = "export.ready"
    DOCUMENT_PUBLISHED = "document.published"
    DOCUMENT_WITHDRAWN = "document.withdrawn"
    MEMORY_CHANGED = "memory.changed"
    REVIEW_NEEDED = "review.needed"
    JOB_FAILED = "job.failed"


@dataclass(frozen=True)
class Event:
    type: str
    # Ids, numbers and fixed words: never anyone's text.
    data: Mapping[str, object]
    # Whose erasure also removes the event.
    subject_id: UUID | None = None
    id: UUID = field(default_factory=uuid4)


def emit(tenant_id: UUID, *events: Event) -> None:
    """Call it in a transaction that sees the events' subjects."""
    insert_rows(_deliveries(tenant_id, events, **schedule()))


def hold_erasure(tenant_id: UUID, event: Event, names: Mapping[str, Any]) -> None:
    """The names are known only when an erasure is accepted, and are sent when it has finished."""
    deliveries = _deliveries(tenant_id, [event], is_erasure=True)
    for delivery in deliveries:
        delivery.sealed_names = seal(json.dumps(names))
    insert_rows(deliveries)


def release_erasure(event_id: UUID) -> None:
    held = _of_erasure(event_id).filter(status=Delivery.Status.PENDING, due_at=None)
    held.update(created_at=timezone.now(), **schedule())


def count_erasure_deliveries(event_id: UUID) -> dict[str, int]:
    counted = _of_erasure(event_id).values_list("status").annotate(Count("id"))
    return dict.fromkeys(Delivery.Status.values, 0) | dict(counted)


def schedule() -> dict[str, Any]:
    """The columns of a delivery whose day of attempts begins now."""
    now = timezone.now()
    return {"status": Delivery.Status.PENDING, "due_at": now, "give_up_at": now + RETRIED_FOR}


def delivery_of(event: Event, tenant_id: UUID, webhook_id: UUID, **columns: Any) -> Delivery:
    return Delivery(
        tenant_id=tenant_id,
        webhook_id=webhook_id,
        subject_id=event.subject_id,
        event_id=event.id,
        type=event.type,
        data=event.data,
        **columns,
    )


def _deliveries(tenant_id: UUID, events: Sequence[Event], **columns: Any) -> list[Delivery]:
    if not events:
        return []
    # The lock keeps a webhook that is being deleted from failing the caller's commit.
    webhooks = query(
        "SELECT id, events::text FROM core_webhook WHERE tenant_id = %s FOR KEY SHARE", [tenant_id]
    )
    subscribed = {webhook_id: json.loads(types) for webhook_id, types in webhooks}
    return [
        delivery_of(event, tenant_id, webhook_id, **columns)
        for webhook_id, types in subscribed.items()
        for event in events
        if event.type in types
    ]


def _of_erasure(event_id: UUID) -> QuerySet[Delivery]:
    return Delivery.objects.filter(is_erasure=True, event_id=event_id)

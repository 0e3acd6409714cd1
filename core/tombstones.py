"""Recognises erased data when it is sent again, without keeping any of it."""

import json
from collections.abc import Sequence
from datetime import datetime
from uuid import UUID

from django.conf import settings
from django.utils.crypto import salted_hmac

from core.database import query
from core.isolation import all_subjects_scope


def digest(tenant_id: UUID, *path: str | UUID) -> str:
    """A keyed hash of a path: subject, then conversation, then message id, then content."""
    text = json.dumps([tenant_id, *path], default=str)
    key = settings.KITHBASE_ENCRYPTION_KEY
    return salted_hmac("kithbase.tombstone.1", text, key, algorithm="sha256").hexdigest()


def erased_at(tenant_id: UUID, subject: str) -> datetime | None:
    """When a person of this name was last erased. Nothing dated earlier may be stored."""
    person = digest(tenant_id, subject)
    return _times(tenant_id, [person]).get(person)


def replayed(
    *,
    tenant_id: UUID,
    subject: str,
    conversation: str,
    messages: Sequence[tuple[str, str, datetime]],
) -> set[int]:
    """The positions of the messages, given as (id, content, time), that an erasure covers."""
    wholes = [digest(tenant_id, subject), digest(tenant_id, subject, conversation)]
    marks = [
        (
            digest(tenant_id, subject, conversation, message_id),
            digest(tenant_id, subject, conversation, message_id, content),
        )
        for message_id, content, _ in messages
    ]
    times = _times(tenant_id, [*wholes, *(mark for pair in marks for mark in pair)])
    cutoff = max((times[whole] for whole in wholes if whole in times), default=None)
    return {
        position
        for position, (pair, (_, _, said_at)) in enumerate(zip(marks, messages, strict=True))
        if (cutoff and said_at <= cutoff) or not times.keys().isdisjoint(pair)
    }


def _times(tenant_id: UUID, digests: list[str]) -> dict[str, datetime]:
    with all_subjects_scope(tenant_id):
        return dict(
            query(
                "SELECT digest, max(created_at) FROM core_tombstone"
                " WHERE digest = ANY(%s::text[]) GROUP BY digest",
                [digests],
            )
        )

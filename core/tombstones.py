"""Recognises erased data when it is sent again, without keeping any of it."""

import json
from collections.abc import Sequence
from datetime import datetime
from uuid import UUID

from django.conf import settings
from django.utils.crypto import salted_hmac

from core.database import query
from core.isolation import all_subjects_transaction

# The length, in characters, of the longest words that are taken for a stock reply.
_STOCK_REPLY = 11


def digest(tenant_id: UUID, *path: str | UUID) -> str:
    """A keyed hash of a path: subject, then conversation, then message id, then content."""
    text = json.dumps([tenant_id, *path], default=str)
    key = settings.KITHBASE_ENCRYPTION_KEY
    return salted_hmac("kithbase.tombstone.1", text, key, algorithm="sha256").hexdigest()


def erased_at(tenant_id: UUID, subject: str) -> datetime | None:
    """When a person of this name was last erased. Nothing dated earlier may be stored."""
    person = digest(tenant_id, subject)
    return _times(tenant_id, [person]).get(person)


def fingerprints(
    tenant_id: UUID, subject: str, conversation: str, message_id: str, content: str
) -> tuple[str, str]:
    """Of a message with its id, and of its words alone: sent again, it may get another id."""
    # No message has the empty id.
    return (
        digest(tenant_id, subject, conversation, message_id, content),
        digest(tenant_id, subject, conversation, "", content),
    )


def replayed(
    *,
    tenant_id: UUID,
    subject: str,
    conversation: str,
    messages: Sequence[tuple[str, str, datetime | None]],
) -> set[int]:
    """The positions of the messages, given as (id, content, time), that an erasure covers."""
    wholes = [digest(tenant_id, subject), digest(tenant_id, subject, conversation)]
    marks = [
        (
            digest(tenant_id, subject, conversation, message_id),
            *fingerprints(tenant_id, subject, conversation, message_id, content),
        )
        for message_id, content, _ in messages
    ]
    times = _times(tenant_id, [*wholes, *(mark for each in marks for mark in each)])
    cutoff = max((times[whole] for whole in wholes if whole in times), default=None)
    covered, same_words = set(), set()
    for position, ((by_id, exact, words), (*_, said_at)) in enumerate(
        zip(marks, messages, strict=True)
    ):
        if by_id in times or exact in times or (cutoff and said_at and said_at <= cutoff):
            covered.add(position)
        elif words in times and (not said_at or said_at <= times[words]):
            same_words.add(position)
    # A lone "yes" is more likely new than sent again.
    if len(covered | same_words) > 1 or any(len(messages[n][1]) > _STOCK_REPLY for n in same_words):
        covered |= same_words
    return covered


def _times(tenant_id: UUID, digests: list[str]) -> dict[str, datetime]:
    with all_subjects_transaction(tenant_id):
        return dict(
            query(
                "SELECT digest, max(created_at) FROM core_tombstone"
                " WHERE digest = ANY(%s::text[]) GROUP BY digest",
                [digests],
            )
        )

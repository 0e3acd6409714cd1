"""What an erasure did, and what it could not do. A receipt names nobody."""

from typing import Any

from compliance.models import Erasure
from compliance.tables import personal_tables
from core.isolation import tenant_transaction
from core.webhooks.events import count_erasure_deliveries

NOT_REACHED = [
    "Backups made before the erasure hold the data until they expire. "
    "The erasure is applied again to any that is restored.",
    "PostgreSQL's write-ahead log and freed pages hold it until they are reused, "
    "as do freed disk blocks and old versions in a versioned bucket.",
    "An outside model provider keeps what it was sent, under its own terms.",
    "Copies that left Kithbase: downloaded exports, and answers given to agents.",
    "Mentions of the person in documents, in other people's conversations, "
    "or in shared memories that cite none of their messages.",
]
_ALSO_FOR_A_PART = (
    "The same words elsewhere in the person's data: in another message, such as a reply that "
    "repeats them, or in a task, file or memory that an agent wrote without citing the message."
)
_HASHES = (
    "Keyed hashes of the erased ids and messages stay, to refuse a replay, to keep an opt-out "
    "in force, and to erase again after a restore."
)
_NAME_HELD = (
    "The erased ids stay, encrypted, in this erasure's event for a webhook. They are dropped once "
    "it is delivered, or given up after a day."
)
_NAME_DROPPED = (
    "The record of this erasure's event for a webhook stays. The erased ids that it named were "
    "dropped when it was delivered or given up."
)


def receipt(erasure: Erasure) -> dict[str, Any]:
    whole = erasure.extent == Erasure.Extent.SUBJECT
    kept = [*(table.kept.reason for table in personal_tables() if table.kept), _HASHES]
    with tenant_transaction(erasure.tenant_id):
        deliveries = count_erasure_deliveries(erasure.id)
    if any(deliveries.values()):
        kept.append(_NAME_HELD if deliveries["pending"] else _NAME_DROPPED)
    return {
        "id": erasure.id,
        "job": erasure.job_id,
        "request": erasure.request_id,
        "extent": erasure.extent,
        "status": "done" if erasure.finished_at else "pending",
        "found": erasure.found,
        "accepted_at": erasure.created_at,
        "finished_at": erasure.finished_at,
        "counts": erasure.erased,
        "remaining": None if erasure.remaining is None else sum(erasure.remaining.values()),
        "verified": erasure.remaining == {},
        "reapplied": erasure.reapplied,
        "webhooks": deliveries,
        "kept": kept,
        "not_reached": NOT_REACHED if whole else [*NOT_REACHED, _ALSO_FOR_A_PART],
    }

from collections.abc import Iterator
from datetime import timedelta
from typing import Any
from uuid import UUID

from django.db.models import Exists, OuterRef, QuerySet

from core.isolation import all_subjects_transaction
from core.jobs.queue import job_handler
from core.models import Job
from core.pipeline import run
from memory.models import Memory, Message
from memory.recall.bundles.packing import PACK, owners_to_pack, pack_entries
from memory.recall.indexing import UNINDEXED_ROLES, index_memory, index_messages, renew
from memory.recall.models import Entry
from memory.recall.ranking.pieces import INDEX_VERSION
from retrieval.spaces import find_active_space

REFRESH = "recall.refresh"
BATCH = 200


@job_handler(REFRESH, every=timedelta(days=1), after_upgrade=True)
def refresh(job: Job) -> dict[str, int]:
    """Index what has no entry, and renew those that an earlier release wrote."""
    done = {"renewed": _renew_entries(job.tenant_id), "messages": 0, "memories": 0}
    messages = Message.objects.exclude(role__in=UNINDEXED_ROLES).exclude(content="")
    for batch in _unindexed(job.tenant_id, messages, "message"):
        index_messages(sorted(batch, key=lambda message: message.subject_id))
        done["messages"] += len(batch)
    for batch in _unindexed(job.tenant_id, Memory.objects.all(), "memory"):
        with all_subjects_transaction(job.tenant_id):
            current = Memory.objects.filter(id__in=[memory.id for memory in batch], erasing=False)
            for memory in current.select_for_update(no_key=True).order_by("id"):
                index_memory(memory)
        done["memories"] += len(batch)
    return done


@job_handler(PACK, every=timedelta(hours=1))
def pack(job: Job) -> dict[str, int]:
    """For one person, or else for the shared memories and for everyone who is due."""
    if not (space := run(find_active_space())) or space.filling:
        return {"bundles": 0}
    due = {job.subject_id} if job.subject_id else {None, *owners_to_pack(job.tenant_id, space)}
    return {"bundles": sum(pack_entries(job.tenant_id, subject_id, space) for subject_id in due)}


def _renew_entries(tenant_id: UUID) -> int:
    outdated = Entry.objects.exclude(version=INDEX_VERSION).exclude(subject__restricted=True)
    outdated = outdated.select_for_update(of=["self"]).prefetch_related("message", "memory")
    renewed = last = 0
    while True:
        with all_subjects_transaction(tenant_id):
            renew(batch := list(outdated.filter(id__gt=last).order_by("id")[:BATCH]))
        if not batch:
            return renewed
        renewed, last = renewed + len(batch), batch[-1].id


def _unindexed(tenant_id: UUID, rows: QuerySet[Any], source: str) -> Iterator[list[Any]]:
    entries = Entry.objects.filter(**{source: OuterRef("id")})
    rows = rows.filter(~Exists(entries), erasing=False).exclude(subject__restricted=True)
    rest = rows
    while True:
        with all_subjects_transaction(tenant_id):
            batch = list(rest.order_by("id")[:BATCH])
        if not batch:
            return
        yield batch
        rest = rows.filter(id__gt=batch[-1].id)

"""The progress of an import, and taking it back."""

from collections import Counter
from dataclasses import dataclass
from uuid import UUID

from django.db.models import Count, Q
from django.utils import timezone

from core import audit
from core.actors import Actor, Capability
from core.errors import Conflict, NotFound
from core.isolation import all_subjects_transaction, tenant_transaction
from integrations.models import ImportBatch, ImportedItem
from memory.actions.forgetting import delete_memories, withdraw_messages
from memory.actions.undoing import reopen_orphans
from memory.holds import active_holds
from memory.models import Conversation, Message, Subject
from memory.subjects import lock_subject

ALREADY_STORED = "already stored"
ERASED = "erased before"
_UNDONE_AT_ONCE = 500


@dataclass(frozen=True)
class Progress:
    batch: ImportBatch
    added: int
    waiting: int
    skipped: dict[str, int]


def open_batch(actor: Actor, format: str, records: int) -> ImportBatch:
    actor.require(Capability.ADMINISTER)
    with tenant_transaction(actor.tenant_id):
        batch = ImportBatch.objects.create(
            tenant_id=actor.tenant_id, format=format, records=records
        )
        audit.record(actor=actor, action="import.start", target=batch, records=records)
    return batch


def close_batch(batch: ImportBatch, skipped: Counter[str]) -> ImportBatch:
    batch.skipped = dict(+skipped)
    with tenant_transaction(batch.tenant_id):
        batch.save(update_fields=["skipped"])
    return batch


def progress(*, actor: Actor, batch_id: UUID | None = None) -> list[Progress]:
    """Of one batch, or of all, oldest first."""
    actor.require(Capability.ADMINISTER)
    unread = Q(message__stage=Message.Stage.CAPTURED) | Q(
        message__stage=Message.Stage.INDEXED, message__extract=True
    )
    waiting, stored = unread | Q(pending__isnull=False), ~Q(message=None, memory=None)
    found = []
    with all_subjects_transaction(actor.tenant_id):
        for batch in [_batch(batch_id)] if batch_id else ImportBatch.objects.order_by("created_at"):
            counts = batch.items.aggregate(
                added=Count("id", filter=stored),
                waiting=Count("id", filter=waiting),
                known=Count("id", filter=Q(message=None, memory=None, pending__isnull=True)),
            )
            skipped = Counter(batch.skipped) + Counter({ALREADY_STORED: counts.pop("known")})
            found.append(Progress(batch, **counts, skipped=dict(skipped)))
    return found


def undo_batch(*, actor: Actor, batch_id: UUID) -> int:
    """Remove what the batch added and what rests only on that. What it replaced holds again."""
    actor.require(Capability.ADMINISTER)
    with all_subjects_transaction(actor.tenant_id):
        batch = _batch(batch_id)
        items = ImportedItem.objects.filter(batch=batch).exclude(subject__erasing=True)
        if items.filter(
            Q(subject__restricted=True) | Q(subject__in=active_holds().values("subject"))
        ).exists():
            raise Conflict("Someone in this batch is restricted or under a legal hold.")
    removed = 0
    while True:
        with all_subjects_transaction(actor.tenant_id):
            if not (first := items.first()):
                batch.undone_at = batch.undone_at or timezone.now()
                batch.save(update_fields=["undone_at"])
                audit.record(actor=actor, action="import.undo", target=batch, removed=removed)
                return removed
            if subject := lock_subject(first.subject_id):
                removed += _remove(subject, list(items.filter(subject=subject)[:_UNDONE_AT_ONCE]))


def _remove(subject: Subject, items: list[ImportedItem]) -> int:
    replaced = list(subject.memories.exclude(superseded_by=None).values_list("id", flat=True))
    message_ids = [item.message_id for item in items if item.message_id]
    memory_ids = [item.memory_id for item in items if item.memory_id]
    ImportedItem.objects.filter(id__in=[item.id for item in items]).delete()
    if message_ids:
        withdraw_messages(message_ids=message_ids)
        messages = Message.objects.filter(id__in=message_ids)
        threads = set(messages.values_list("conversation_id", flat=True))
        messages.delete()
        Conversation.objects.filter(id__in=threads, messages=None, erasing=False).delete()
    if memory_ids:
        delete_memories(memory_ids=memory_ids)
    reopen_orphans(subject, subject.memories.filter(id__in=replaced, superseded_by=None))
    return len(message_ids) + len(memory_ids)


def _batch(batch_id: UUID) -> ImportBatch:
    if batch := ImportBatch.objects.filter(id=batch_id).first():
        return batch
    raise NotFound("This tenant has no such import.")

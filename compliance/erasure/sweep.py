"""The deleting: in short transactions, each of which a crash may repeat."""

from collections import Counter
from datetime import datetime
from typing import Any
from uuid import UUID

from django.contrib.admin.models import LogEntry
from django.contrib.contenttypes.models import ContentType
from django.db.models import QuerySet
from django.utils import timezone

from compliance import register
from compliance.erasure.targets import Target
from compliance.models import Erasure, Export, PrivacyRequest
from compliance.tables import CHUNK, Table, delete_chunk, delete_rows, personal_tables
from core import audit
from core.actors import Actor
from core.isolation import all_subjects_transaction
from core.jobs.queue import TryAgain
from core.models import ApiKey
from core.webhooks.events import release_erasure
from memory.actions.forgetting import withdraw_messages
from memory.changes import evidence_changed
from memory.models import Conversation, Message, Subject


def carry_out(tenant_id: UUID, erasure_id: UUID) -> Erasure:
    with all_subjects_transaction(tenant_id):
        erasure = Erasure.objects.get(id=erasure_id)
    if erasure.finished_at:
        return erasure
    remaining: Counter[str] = Counter()
    for target in map(Target.from_json, erasure.targets):
        _cancel_exports(tenant_id, target, erasure.created_at)
        if target.is_whole:
            remaining += _erase_person(tenant_id, target)
        else:
            remaining += _erase_part(tenant_id, target, erasure.created_at)
    with all_subjects_transaction(tenant_id):
        _clear_admin_log(tenant_id)
        unfinished = Erasure.objects.filter(id=erasure.id, finished_at=None)
        unfinished.update(remaining=remaining)
        if not remaining and unfinished.update(finished_at=timezone.now(), targets=[]):
            register.close(erasure.request_id)
            release_erasure(erasure.id)
            audit.record(
                actor=Actor.system(tenant_id),
                action="erasure.finish",
                target=erasure,
                subject_id=erasure.subject_id,
            )
        erasure.refresh_from_db()
    if remaining:
        raise TryAgain(f"Counting again still found rows in: {', '.join(sorted(remaining))}.")
    return erasure


def _erase_person(tenant_id: UUID, target: Target) -> Counter[str]:
    _remove_messages(tenant_id, target, target.messages_behind_shared_memories())
    tables = list(reversed(personal_tables()))
    for table in tables:
        if not table.kept and table.model is not Subject:
            _drain(tenant_id, table.rows_of(target.subject_id))
    with all_subjects_transaction(tenant_id):
        # Waits for whoever is still adding a row that points at the person.
        Subject.objects.select_for_update().filter(id=target.subject_id).first()
        for table in tables:
            if not table.kept:
                delete_rows(table.rows_of(target.subject_id))
            elif table.kept.blanks:
                table.rows_of(target.subject_id).update(**dict.fromkeys(table.kept.blanks, ""))
    return _recount(tenant_id, {t: t.rows_of(target.subject_id) for t in tables if not t.kept})


def _erase_part(tenant_id: UUID, target: Target, accepted_at: datetime) -> Counter[str]:
    conversations = Conversation.objects.filter(id__in=target.conversations)
    _remove_messages(tenant_id, target, target.message_rows())
    with all_subjects_transaction(tenant_id):
        _lock(target)
        delete_rows(conversations)
        evidence_changed(subject_id=target.subject_id)
    # A request that was under way at acceptance may have left a copy since. An export cannot:
    # it finishes the person's erasures before it reads.
    now = timezone.now()
    left: dict[Table, QuerySet[Any]] = {}
    for table in reversed(personal_tables()):
        if table.holds_copies:
            left[table] = table.rows_of(target.subject_id)
            if table.is_dated:
                until = accepted_at if table.model is Export else now
                left[table] = left[table].filter(created_at__lte=until)
            _drain(tenant_id, left[table])
        for rows in (conversations, target.message_rows()):
            if rows.model is table.model:
                left[table] = rows
    return _recount(tenant_id, left)


def _remove_messages(tenant_id: UUID, target: Target, messages: QuerySet[Message]) -> None:
    """Memories that rest on them are deleted, or rewritten from their other evidence."""
    while True:
        with all_subjects_transaction(tenant_id):
            _lock(target)
            ids = list(messages.values_list("id", flat=True)[:CHUNK])
            if not ids:
                return
            withdraw_messages(message_ids=ids)
            delete_rows(Message.objects.filter(id__in=ids))


def _lock(target: Target) -> None:
    """The lock that the person's other writers take."""
    Subject.objects.select_for_update(no_key=True).filter(id=target.subject_id).first()


def _cancel_exports(tenant_id: UUID, target: Target, accepted_at: datetime) -> None:
    """The request that an unwritten export answers goes back to the register as open."""
    with all_subjects_transaction(tenant_id):
        unwritten = Export.objects.filter(
            subject_id=target.subject_id, finished_at=None, created_at__lte=accepted_at
        )
        PrivacyRequest.objects.filter(exports__in=unwritten, closed_at=None).update(
            status=PrivacyRequest.Status.OPEN
        )


def _drain(tenant_id: UUID, rows: QuerySet[Any]) -> None:
    while True:
        with all_subjects_transaction(tenant_id):
            if not delete_chunk(rows):
                return


def _recount(tenant_id: UUID, left: dict[Table, QuerySet[Any]]) -> Counter[str]:
    with all_subjects_transaction(tenant_id):
        return sum((Counter({table.name: rows.count()}) for table, rows in left.items()), Counter())


def _clear_admin_log(tenant_id: UUID) -> None:
    """The console writes none, but a plain ModelAdmin copies each row's text into its log."""
    models = [ApiKey, *(table.model for table in personal_tables())]
    LogEntry.objects.filter(
        user__tenant_id=tenant_id,
        content_type__in=ContentType.objects.get_for_models(*models).values(),
    ).delete()

"""Deleting what has outlived its retention period."""

from collections import Counter
from datetime import datetime, timedelta
from typing import Any
from uuid import UUID

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.db.models.functions import Coalesce
from django.utils import timezone

from compliance.models import Export, RetentionPolicy, RetentionRun
from compliance.retention.policy import as_dict, current_policy
from compliance.tables import CHUNK, delete_chunk, delete_rows
from core import audit
from core.actors import Actor, Capability
from core.isolation import all_subjects_transaction, tenant_transaction
from core.jobs.queue import enqueue
from core.models import AuditEntry, Job
from knowledge.actions.purging import purge_retired_versions
from memory.actions.forgetting import age_out_messages, delete_memories
from memory.changes import evidence_changed
from memory.holds import active_holds
from memory.layers import refresh_episodes
from memory.models import Conversation, Episode, Evidence, LogEntry, Memory, Message, Subject
from memory.subjects import lock_subject
from routing.models import Trace

RETAIN = "compliance.retain"


def request_run(*, actor: Actor) -> Job:
    """The scheduler starts one each day. This starts one now."""
    actor.require(Capability.HANDLE_PRIVACY)
    with tenant_transaction(actor.tenant_id):
        job = enqueue(RETAIN, tenant_id=actor.tenant_id, bulk=True)
        audit.record(actor=actor, action="retention.run", target=job)
    return job


def apply_retention(tenant_id: UUID) -> RetentionRun:
    policy = current_policy(tenant_id)
    with all_subjects_transaction(tenant_id):
        run = RetentionRun.objects.create(
            tenant_id=tenant_id, policy=as_dict(policy), exempt_subjects=_exempt().count()
        )
    deleted: Counter[str] = Counter()
    try:
        delete_aged(policy, run.created_at, deleted)
        run.finished_at = timezone.now()
    finally:
        with tenant_transaction(tenant_id):
            run.deleted = +deleted
            run.save()
    if run.deleted:
        with tenant_transaction(tenant_id):
            audit.record(actor=Actor.system(tenant_id), action="retention.apply", target=run)
    return run


def delete_aged(policy: RetentionPolicy, now: datetime, deleted: Counter[str]) -> None:
    """After a restore, `now` is the time of a past run, which saw no later rows."""
    tenant_id = policy.tenant_id

    def ago(days: int) -> datetime:
        return now - timedelta(days=days)

    if policy.messages_days:
        aged = Message.objects.filter(occurred_at__lt=ago(policy.messages_days), erasing=False)
        _by_person(policy, aged.filter(created_at__lte=now), deleted)
    for kind, days in policy.memories_days.items():
        faded = Memory.objects.filter(type=kind, affirmed_at__lt=ago(days), pinned=False)
        _by_person(policy, faded.filter(erasing=False, created_at__lte=now), deleted)
    # An export is only a copy, so it expires under a hold too.
    lapsed = Q(expires_at__lte=now) | Q(created_at__lte=ago(policy.exports_days))
    _drain(tenant_id, Export.objects.filter(lapsed), deleted)
    plain: list[QuerySet[Any]] = []
    if policy.episodes_days:
        cutoff = ago(policy.episodes_days)
        episodes = Episode.objects.alias(at=Coalesce("ended_at", "created_at"))
        plain += [episodes.filter(at__lt=cutoff), LogEntry.objects.filter(episodes=None)]
        plain.append(_emptied_conversations())
    if policy.traces_days:
        plain.append(Trace.objects.filter(created_at__lt=ago(policy.traces_days)))
    if policy.audit_days:
        plain.append(AuditEntry.objects.filter(created_at__lt=ago(policy.audit_days)))
    for rows in plain:
        _drain(tenant_id, _unless_exempt(rows), deleted)
    if policy.retired_versions_days:
        deleted["retired_versions"] += purge_retired_versions(
            actor=Actor.system(tenant_id), retired_before=ago(policy.retired_versions_days)
        )


def _exempt() -> QuerySet[Subject]:
    return Subject.objects.filter(Q(restricted=True) | Q(id__in=active_holds().values("subject")))


def _unless_exempt(rows: QuerySet[Any]) -> QuerySet[Any]:
    return rows.filter(~Exists(_exempt().filter(id=OuterRef("subject_id"))))


def _drain(tenant_id: UUID, rows: QuerySet[Any], deleted: Counter[str]) -> None:
    while True:
        with all_subjects_transaction(tenant_id):
            if not (gone := delete_chunk(rows)):
                return
        deleted += gone


def _by_person(policy: RetentionPolicy, rows: QuerySet[Any], deleted: Counter[str]) -> None:
    """Messages and memories go under their person's lock, which a new hold also takes."""
    rows = _unless_exempt(rows)
    with all_subjects_transaction(policy.tenant_id):
        people = list(rows.values_list("subject_id", flat=True).distinct())
    for subject_id in people:
        if rows.model is Message:
            # While the messages that they are made from are still there.
            with all_subjects_transaction(policy.tenant_id):
                refresh_episodes(subject_id)
        while True:
            with all_subjects_transaction(policy.tenant_id):
                if subject_id and not lock_subject(subject_id):
                    break
                ids = list(rows.filter(subject_id=subject_id).values_list("id", flat=True)[:CHUNK])
                if not ids:
                    break
                if rows.model is Message:
                    gone = _delete_messages(policy, ids)
                else:
                    gone = _delete_memories(ids)
                if subject_id:
                    evidence_changed(subject_id=subject_id)
            deleted += gone


def _delete_messages(policy: RetentionPolicy, ids: list[UUID]) -> Counter[str]:
    messages = Message.objects.filter(id__in=ids)
    threads = set(messages.values_list("conversation_id", flat=True))
    cited = set(Evidence.objects.filter(message__in=ids).values_list("memory_id", flat=True))
    age_out_messages(message_ids=ids)
    gone = delete_rows(messages)
    gone += delete_rows(_emptied_conversations().filter(id__in=threads))
    Conversation.objects.filter(id__in=threads, messages=None).update(metadata={})
    if policy.unsupported_memories == RetentionPolicy.Unsupported.DELETE:
        unsupported = Memory.objects.filter(id__in=cited, evidence=None, pinned=False)
        gone += _delete_memories(list(unsupported.values_list("id", flat=True)))
    return gone


def _emptied_conversations() -> QuerySet[Conversation]:
    """One that has lost its messages stays for as long as its episode does."""
    return Conversation.objects.filter(messages=None, episode=None, erasing=False)


def _delete_memories(ids: list[UUID]) -> Counter[str]:
    delete_memories(memory_ids=ids)
    return Counter(memories=len(ids))

"""Keeping a person's memories in step with their store items and files.

But for `catch_up`, everything runs in the subject's transaction, under their lock.
"""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import datetime
from hashlib import sha256
from typing import Any
from uuid import UUID

from django.db.models import Exists, F, OuterRef, Q, QuerySet, Subquery
from django.utils import timezone

from core.errors import Unavailable
from core.isolation import all_subjects_transaction, subject_transaction
from core.jobs.queue import enqueue
from integrations.models import MemoryFile, NotedStatement, StoreItem
from integrations.notes import statements
from integrations.store.paths import indexed_part
from memory.actions.notes import Note, withdraw_notes, write_notes
from memory.models import Evidence, Memory
from memory.secrets import MARKER, has_form_of_secret
from memory.subjects import lock_subject, why_not_processed

Source = StoreItem | MemoryFile

REMEMBER = "notes.remember"
# A write remembers this many new statements before it returns. A job does the rest.
AT_ONCE = 12
_BATCH = 40
_BULK_FROM = 100
_LABELS = ("store_namespace", "store_key", "memory_file")


def follow(source: Source, agent_id: int | None) -> None:
    """After a write. What it no longer says is gone when the transaction commits."""
    if not source.subject_id:
        return
    missing = _withdraw_outdated(source)
    # Without the model the write still succeeds, and the job tries again.
    with suppress(Unavailable):
        _remember(source, missing[:AT_ONCE], agent_id)
        missing = missing[AT_ONCE:]
    _mark(source, is_remembered=not missing)
    if missing:
        whose: dict[str, Any] = {"tenant_id": source.tenant_id, "subject_id": source.subject_id}
        enqueue(REMEMBER, **whose, bulk=len(missing) > _BULK_FROM, can_wait=True)


def delete_sources(sources: QuerySet[Any]) -> int:
    """Delete items or files with their memories. Returns how many."""
    column = "item" if sources.model is StoreItem else "file"
    _withdraw(NotedStatement.objects.filter(**{f"{column}__in": sources}))
    return sources.delete()[1].get(sources.model._meta.label, 0)


def follow_expiry(item_ids: Sequence[UUID]) -> None:
    """After reads gave items a new lifetime. It needs no lock: a busy row waits for the next."""
    noted = NotedStatement.objects.filter(item__in=item_ids)
    own = Memory.objects.filter(id__in=_only_noted(noted).values("memory_id"), pinned=False)
    free = own.select_for_update(skip_locked=True, no_key=True).values_list("id", flat=True)
    expiry = noted.filter(memory=OuterRef("id")).values("item__expires_at")[:1]
    Memory.objects.filter(id__in=list(free)).update(expires_at=Subquery(expiry))


def catch_up(tenant_id: UUID, subject_id: UUID | None = None) -> dict[str, int]:
    """Remember what is left of long writes, and what an earlier release stored."""
    done = 0
    for model in (StoreItem, MemoryFile):
        waiting: QuerySet[Any] = model.objects.filter(is_remembered=False, subject__isnull=False)
        waiting = waiting.filter(subject=subject_id) if subject_id else waiting
        with all_subjects_transaction(tenant_id):
            found = list(waiting.order_by("updated_at").values_list("subject_id", "id"))
        for owner_id, source_id in found:
            while _take_step(tenant_id, owner_id, waiting.filter(id=source_id)):
                pass
        done += len(found)
    return {"sources": done}


def keep_folded(*, duplicate: Memory, kept: Memory, **signal: Any) -> None:
    """A merge made one memory of two. If both were noted, it lasts while either note does."""
    noted = NotedStatement.objects.filter(memory__in=[duplicate, kept])
    if {each.memory_id for each in noted} == {duplicate.id, kept.id}:
        noted.update(memory=kept, created_at=kept.affirmed_at)


def _take_step(tenant_id: UUID, subject_id: UUID, waiting: QuerySet[Any]) -> bool:
    """A short transaction, so that the person's other writes get their turn."""
    with subject_transaction(tenant_id, subject_id):
        if why_not_processed(lock_subject(subject_id)) or not (source := waiting.first()):
            return False
        missing = _withdraw_outdated(source)
        _remember(source, missing[:_BATCH], None)
        _mark(source, is_remembered=len(missing) <= _BATCH)
    return len(missing) > _BATCH


def _withdraw_outdated(source: Source) -> list[str]:
    """Returns the statements that have no memory yet."""
    wanted = {_digest(source, text): text for text in _statements(source)}
    _withdraw(source.statements.exclude(digest__in=wanted))
    label = _label(source)
    staying = Memory.objects.filter(id__in=source.statements.values("memory_id"))
    for memory in staying.exclude(metadata__contains=label).only("metadata"):
        Memory.objects.filter(id=memory.id).update(metadata=memory.metadata | label)
    if isinstance(source, StoreItem) and source.ttl:
        follow_expiry([source.id])
    known = set(source.statements.values_list("digest", flat=True))
    return [text for digest, text in wanted.items() if digest not in known]


def _remember(source: Source, texts: Sequence[str], agent_id: int | None) -> None:
    if not texts:
        return
    assert source.subject
    notes = _dated(source, texts)
    memories = write_notes(
        source.subject,
        notes,
        beside=set(source.statements.values_list("memory_id", flat=True)),
        agent_id=agent_id,
        expires_at=source.expires_at if isinstance(source, StoreItem) else None,
        metadata=_label(source),
    )
    NotedStatement.objects.bulk_create(
        NotedStatement(
            tenant_id=source.tenant_id,
            subject=source.subject,
            item=source if isinstance(source, StoreItem) else None,
            file=source if isinstance(source, MemoryFile) else None,
            digest=_digest(source, note.text),
            memory=memory,
            created_at=note.written_at,
        )
        for note, memory in zip(notes, memories, strict=True)
    )


def _withdraw(noted: QuerySet[NotedStatement]) -> None:
    if not (rows := list(noted)):
        return
    has_evidence = Exists(Evidence.objects.filter(memory=OuterRef("memory_id")))
    going = {row.memory_id for row in _only_noted(noted) | noted.filter(has_evidence)}
    NotedStatement.objects.filter(id__in=[row.id for row in rows]).delete()
    memory_ids = {row.memory_id for row in rows if row.memory_id}
    still_noted = NotedStatement.objects.filter(memory__in=memory_ids)
    memory_ids -= set(still_noted.values_list("memory_id", flat=True))
    for subject_id in {row.subject_id for row in rows}:
        theirs = {row.memory_id for row in rows if row.subject_id == subject_id}
        withdraw_notes(subject_id, list(memory_ids.intersection(going, theirs)))
    for memory in Memory.objects.filter(id__in=memory_ids).only("metadata"):
        unlabelled = {key: value for key, value in memory.metadata.items() if key not in _LABELS}
        Memory.objects.filter(id=memory.id).update(metadata=unlabelled)


def _only_noted(noted: QuerySet[NotedStatement]) -> QuerySet[NotedStatement]:
    """Not those whose memory has since been said again, written directly or corrected."""
    is_out_of_use = ~Q(memory__status__in=Memory.BELIEVED)
    return noted.filter(Q(memory__affirmed_at__lte=F("created_at")) | is_out_of_use)


def _statements(source: Source) -> list[str]:
    if isinstance(source, MemoryFile):
        return statements.of_file(source.content, source.path)
    if source.expires_at and source.expires_at <= timezone.now():
        return []
    return statements.of_value(indexed_part(source.value, source.indexed_paths), source.key)


def _dated(source: Source, texts: Iterable[str]) -> list[Note]:
    """An old line in a file that was edited today must not overrule what was said in between."""
    since: dict[str, datetime] = dict.fromkeys(texts, source.updated_at)
    if isinstance(source, MemoryFile):
        older = set(since)
        earlier = source.versions.filter(version__lt=source.version).order_by("-version")
        for version in earlier.iterator(1):
            older &= set(statements.of_file(version.content, source.path))
            if not older:
                break
            since |= dict.fromkeys(older, version.created_at)
        else:
            since |= dict.fromkeys(older, min(source.created_at, source.updated_at))
    return [Note(text, written_at) for text, written_at in since.items()]


def _digest(source: Source, text: str) -> str:
    # Words that are kept for a while are another memory than the same words kept for good.
    is_passing = isinstance(source, StoreItem) and bool(source.ttl)
    return sha256(f"{source.id} {is_passing} {text}".encode()).hexdigest()


def _label(source: Source) -> dict[str, str]:
    if isinstance(source, MemoryFile):
        return {"memory_file": source.path}
    place = {"store_namespace": "/".join(source.labels), "store_key": source.key}
    return {key: MARKER if has_form_of_secret(name) else name for key, name in place.items()}


def _mark(source: Source, *, is_remembered: bool) -> None:
    if source.is_remembered != is_remembered:
        source.is_remembered = is_remembered
        source.save(update_fields=["is_remembered"])

"""Mem0's `add`: a capture, or with `infer=False` direct writes, and then the memories' labels."""

from collections.abc import Mapping
from datetime import UTC, datetime
from functools import partial
from typing import Any
from uuid import uuid4

from django.utils import timezone

from core.actors import Actor
from core.errors import Invalid
from core.isolation import all_subjects_transaction, subject_transaction
from core.models import Job
from integrations.mem0 import events
from integrations.mem0.labels import LABELS, labelled, subject_for
from memory.actions.capture import capture
from memory.actions.screening import without_secrets
from memory.actions.writing import write_memory
from memory.models import Memory
from memory.outcomes import Result
from memory.pipeline.changeset import Changeset
from memory.pipeline.processing import process_messages
from memory.secrets import redact_json
from memory.subjects import lock_subject
from memory.text.transcripts import read_transcript

_NEW = (Result.CREATED, Result.HISTORICAL, Result.WAITING, Result.QUARANTINED)
_INSTRUCTIONS = ("system", "developer")


def add(*, actor: Actor, options: Mapping[str, Any]) -> Job:
    """`options` are those of `AddRequest`."""
    subject = options.get("user_id") or actor.bound_subject or subject_for(options)
    if not subject:
        raise Invalid("Give at least one of user_id, agent_id, app_id and run_id.", field="user_id")
    with all_subjects_transaction(actor.tenant_id):
        return (_capture if options["infer"] else _write)(actor, subject, options)


def finish_add(job: Job) -> dict[str, Any]:
    """Read the turns as any capture's job does, then label the memories that they gave."""
    report = process_messages(
        tenant_id=job.tenant_id,
        subject_id=job.subject_id,
        message_ids=job.payload.get("messages", []),
    )
    is_new: dict[str, bool] = {}
    for each in report["outcomes"]:
        if each["message"] in job.payload["added"] and each["outcome"] in (*_NEW, Result.RESTATED):
            is_new[each["memory"]] = is_new.get(each["memory"], False) or each["outcome"] in _NEW
    with subject_transaction(job.tenant_id, job.subject_id):
        if job.subject_id and lock_subject(job.subject_id) and "labels" in job.payload:
            _label(is_new, **job.payload["labels"])
        # The caller's metadata must not outlive the memories in a finished job.
        kept = {key: value for key, value in job.payload.items() if key != "labels"}
        Job.objects.filter(id=job.id).update(payload=kept)
    return {**report, **_result(is_new)}


def _capture(actor: Actor, subject: str, options: Mapping[str, Any]) -> Job:
    said_at = options.get("timestamp")
    messages = [({"occurred_at": said_at} if said_at else {}) | m for m in options["messages"]]
    day = (said_at or timezone.now()).astimezone(UTC)
    conversation = options.get("run_id") or f"mem0-{day:%Y-%m-%d}"
    store = partial(capture, actor=actor, subject=subject, conversation=conversation)
    captured = store(messages=messages)
    if not (captured.added or captured.erased or any(each.get("id") for each in messages)):
        # Mem0's clients never retry, so this is said again: after a delete, or with other labels.
        captured = store(messages=[each | {"id": uuid4().hex} for each in messages])
    job = captured.job
    job.kind = events.ADD
    job.payload |= {"added": [message.id for message in captured.added], "labels": _labels(options)}
    job.save(update_fields=["kind", "payload"])
    return job


def _write(actor: Actor, subject: str, options: Mapping[str, Any]) -> Job:
    turns = without_secrets(read_transcript(options["messages"]))
    if not (turns := [t for t in turns if t.role not in _INSTRUCTIONS and t.content.strip()]):
        raise Invalid("There is no text to store.", field="messages")
    is_new: dict[str, bool] = {}
    for turn in turns:
        memory, created = write_memory(
            actor=actor,
            subject=subject,
            text=turn.content,
            stated_at=turn.occurred_at or options.get("timestamp"),
            expires_at=options.get("expiration_date"),
        )
        is_new.setdefault(str(memory.id), created)
    _label(is_new, **_labels(options))
    return events.finished(actor, events.ADD, memory.subject_id, _result(is_new))


def _labels(options: Mapping[str, Any]) -> dict[str, Any]:
    expiry = options.get("expiration_date")
    return {
        "ids": {label: options.get(label) for label in LABELS},
        "metadata": redact_json(options.get("metadata", {})),
        "expires_at": expiry and expiry.isoformat(),
    }


def _label(
    is_new: Mapping[str, bool],
    ids: dict[str, Any],
    metadata: dict[str, Any],
    expires_at: str | None,
) -> None:
    changes = Changeset(None)
    for memory in Memory.objects.filter(id__in=list(is_new), erasing=False):
        new = is_new[str(memory.id)]
        changes.touch(memory, metadata=labelled(memory.metadata | metadata, ids, is_new=new))
        if new and expires_at:
            changes.touch(memory, expires_at=datetime.fromisoformat(expires_at))
    changes.save()


def _result(is_new: Mapping[str, bool]) -> dict[str, Any]:
    return {
        "memories": [{"id": id, "event": "ADD" if new else "NOOP"} for id, new in is_new.items()]
    }

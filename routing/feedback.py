"""Reports that a supplied item was wrong or stale. They change nothing until staff review them."""

from collections.abc import Sequence
from typing import Any
from uuid import UUID

from django.db.models import Q, QuerySet
from django.utils import timezone

from core import audit
from core.actors import Actor, Capability
from core.errors import Forbidden, Gone, Invalid, NotFound
from core.isolation import all_subjects_transaction
from core.webhooks.events import Event, EventType, emit
from knowledge.access import versions_for
from memory.models import Memory, Message
from memory.secrets import redact
from routing.models import Feedback
from routing.traces import get_trace


def report(*, actor: Actor, trace_id: UUID, item: UUID, verdict: str, note: str = "") -> Feedback:
    """Reporting an item of one trace again replaces the first report, and reopens it."""
    with all_subjects_transaction(actor.tenant_id):
        trace = get_trace(actor=actor, trace_id=trace_id)
        supplied = (c for c in trace.details["candidates"] if c["fate"] == "supplied")
        given = next((c for c in supplied if c["id"] == str(item)), None)
        if not given:
            raise Invalid(
                "This call supplied no memory, message or document of that id.", field="item"
            )
        if note and not trace.details["text_kept"]:
            raise Invalid(
                "No text may be kept about this person. Leave out the note.", field="note"
            )
        memory_id = item if given["kind"] == "memory" else None
        message_id = item if given["kind"] in ("message", "turn") else None
        for model, id in ((Memory, memory_id), (Message, message_id)):
            if id and not model.objects.filter(id=id, erasing=False).exists():
                raise Gone("That item has since been deleted.", field="item")
        feedback, _ = Feedback.objects.update_or_create(
            trace=trace,
            item=item,
            defaults={
                "tenant_id": actor.tenant_id,
                "subject_id": trace.subject_id,
                "memory_id": memory_id,
                "message_id": message_id,
                "version_id": given.get("version_id"),
                "verdict": verdict,
                "note": redact(note),
                "resolved_at": None,
            },
        )
        audit.record(
            actor=actor, action="feedback.report", target=feedback, subject_id=trace.subject_id
        )
        waiting = {"queue": "reported", "feedback": feedback.id, "trace": trace.id}
        emit(actor.tenant_id, Event(EventType.REVIEW_NEEDED, waiting, trace.subject_id))
    return feedback


def feedback_for(actor: Actor) -> QuerySet[Feedback]:
    """Reviewers see every report. Editors see those on documents, and must not show the notes."""
    reports = Feedback.objects.filter(tenant_id=actor.tenant_id)
    reports = reports.exclude(subject__erasing=True).exclude(subject__restricted=True)
    if actor.can(Capability.REVIEW_MEMORY):
        return reports
    if actor.can(Capability.EDIT_DOCUMENTS):
        return reports.filter(version_id__in=versions_for(actor).values("id"))
    raise Forbidden("Only reviewers and editors may read feedback.")


def resolve(*, actor: Actor, feedback_id: UUID) -> Feedback:
    with all_subjects_transaction(actor.tenant_id):
        feedback = feedback_for(actor).filter(id=feedback_id).first()
        if not feedback:
            raise NotFound("There is no such feedback.")
        if not feedback.resolved_at:
            _close(actor, feedback)
    return feedback


def close_reports(
    *,
    actor: Actor,
    memory_ids: Sequence[UUID] = (),
    message_ids: Sequence[UUID] = (),
    **kwargs: Any,
) -> None:
    """A verdict on a memory or a message answers the reports about it."""
    about = Q(memory__in=memory_ids) | Q(message__in=message_ids)
    # Those about a shared memory belong to the people to whom it was supplied.
    with all_subjects_transaction(actor.tenant_id):
        for feedback in Feedback.objects.filter(about, resolved_at=None):
            _close(actor, feedback)


def move_reports(*, duplicate: Memory, kept: Memory, **kwargs: Any) -> None:
    Feedback.objects.filter(memory=duplicate).update(memory=kept)


def _close(actor: Actor, feedback: Feedback) -> None:
    feedback.resolved_at = timezone.now()
    feedback.save(update_fields=["resolved_at"])
    audit.record(
        actor=actor, action="feedback.resolve", target=feedback, subject_id=feedback.subject_id
    )

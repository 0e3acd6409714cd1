"""Make two subjects one, such as an anonymous chat and the customer who then signed in."""

from collections import Counter
from dataclasses import dataclass
from uuid import UUID

from django.db import IntegrityError, transaction
from django.db.models import F, Max
from django.dispatch import Signal

from core import audit
from core.actors import Actor, Capability
from core.errors import Conflict, Forbidden, Invalid, NotFound
from core.isolation import all_subjects_transaction, subject_transaction
from core.jobs.queue import enqueue
from core.models import Job
from core.registry import declarations
from memory.actions.blanking import BLANK
from memory.actions.duplicates import fold_duplicates, hold_deleted_words
from memory.actions.messages import follow_messages
from memory.changes import evidence_changed
from memory.entities.aliases import join_aliases
from memory.models import Conversation, Evidence, LogEntry, Memory, Message, Subject, SubjectMerge
from memory.pipeline.changeset import reach_copies
from memory.pipeline.remembering import reconcile
from memory.recall.models import Entry
from memory.recall.tasks import REFRESH
from memory.subjects import ensure_subject, find_subject, lock_subject

# Sent with `source` and `target` before any row moves. A receiver settles clashes between its
# own unique rows, or raises Conflict. A preview sends it too, and rolls everything back.
subjects_merging = Signal()


@dataclass(frozen=True)
class Merge:
    # Rows that changed hands, by the section of an export that holds them.
    moved: dict[str, int]
    joined_conversations: int
    preview: bool


def merge_subjects(*, actor: Actor, source: str, target: str, preview: bool = False) -> Merge:
    """Give `target` all that `source` has. Both names then mean the same person, for good."""
    actor.require(Capability.WRITE_MEMORY)
    if actor.bound_subject:
        raise Forbidden("A key that is bound to a subject cannot merge subjects.")
    if source == target:
        raise Invalid("Name two different subjects.", field="target")
    with all_subjects_transaction(actor.tenant_id):
        leaving = find_subject(actor.tenant_id, source)
        if not leaving:
            raise NotFound("There is no such subject.", field="source")
        staying = ensure_subject(actor.tenant_id, target)
        if leaving.id == staying.id:
            return Merge({}, 0, preview)
        leaving, staying = _locked(leaving, staying)
        merge = _merge(actor, leaving, staying, preview)
        # Doing the real thing is the only preview that cannot differ from it.
        transaction.set_rollback(preview)
    return merge


def _locked(*subjects: Subject) -> list[Subject]:
    # A fixed order, so that two merges of the same pair cannot wait for each other.
    current = {id_: lock_subject(id_) for id_ in sorted(subject.id for subject in subjects)}
    locked = [fresh for subject in subjects if (fresh := current[subject.id])]
    if len(locked) < len(subjects):
        raise Conflict("One of the subjects was merged or erased just now.")
    if any(subject.restricted for subject in locked):
        raise Conflict("Processing is restricted for one of the subjects.")
    return locked


def _merge(actor: Actor, source: Subject, target: Subject, preview: bool) -> Merge:
    erasing = {"subject__in": [source, target], "erasing": True}
    if any(model.objects.filter(**erasing).exists() for model in (Conversation, Message, Memory)):
        raise Conflict("An erasure is under way for one of the subjects. Merge after it ends.")
    subjects_merging.send(Subject, source=source, target=target)
    hold_deleted_words(source, target)
    hold_deleted_words(target, source)
    arrived = set(source.memories.values_list("id", flat=True))
    joined = _join_namesakes(source, target)
    join_aliases(source.id, target.id)
    LogEntry.objects.filter(subject=source).delete()
    _restart_running_jobs(source)
    moved = _move_rows(source.id, target.id)

    target.display_name = target.display_name or source.display_name
    target.email = target.email or source.email
    target.opted_out = target.opted_out or source.opted_out
    target.save()
    SubjectMerge.objects.create(tenant_id=actor.tenant_id, subject=target, former_id=source.id)
    audit.record(
        actor=actor, action="subject.merge", target=target, subject_id=target.id, source=source.id
    )
    source.delete()
    with subject_transaction(actor.tenant_id, target.id):
        evidence_changed(subject_id=target.id)
        _reconcile(target, arrived)
        if joined:
            enqueue(REFRESH, tenant_id=actor.tenant_id)
    return Merge(moved, joined, preview)


def _reconcile(subject: Subject, arrived: set[UUID]) -> None:
    # First, so that what staff took out of use replaces nothing.
    fold_duplicates(subject, arrived, only_decided=True)
    reconcile(subject)
    fold_duplicates(subject, arrived, only_decided=False)
    withheld = subject.messages.filter(withheld=True).values_list("id", flat=True)
    follow_messages(subject.tenant_id, subject.id, list(withheld))
    reach_copies(list(Memory.objects.filter(subject=subject)))


def _move_rows(source_id: UUID, target_id: UUID) -> dict[str, int]:
    """Whatever an erasure would delete changes hands; what it keeps, like the audit log, stays."""
    moved: Counter[str] = Counter()
    for declaration in declarations():
        personal, model = declaration.personal, declaration.model
        if not personal or personal.erase != "delete" or model is Subject:
            continue
        rows = model._base_manager.filter(**{personal.subject_column: source_id})
        try:
            count = rows.update(**{personal.subject_column: target_id})
        except IntegrityError:
            what = model._meta.verbose_name_plural
            raise Conflict(f"Both subjects have {what} of the same name.") from None
        if count and isinstance(personal.export, str):
            moved[personal.export] += count
    return dict(moved)


def _restart_running_jobs(source: Subject) -> None:
    """A running job holds the old id and will write nothing, so it must not end as done."""
    Job.objects.filter(subject_id=source.id, status=Job.Status.RUNNING).update(
        status=Job.Status.QUEUED, attempts=F("attempts") + 1
    )


def _join_namesakes(source: Subject, target: Subject) -> int:
    """Someone who signs in halfway through a chat has one conversation under both subjects."""
    theirs = {kept.name: kept for kept in target.conversations.all()}
    namesakes = list(source.conversations.filter(name__in=theirs))
    for conversation in namesakes:
        _join(conversation, theirs[conversation.name])
    return len(namesakes)


def _join(leaving: Conversation, kept: Conversation) -> None:
    known = {message.external_id: message for message in kept.messages.all()}
    for message in leaving.messages.filter(external_id__in=known):
        twin = known[message.external_id]
        if (message.role, message.content) == (twin.role, twin.content):
            _replace_message(message, twin)
        else:
            renamed = f"{message.external_id[:200]}~{message.id}"
            Message.objects.filter(id=message.id).update(external_id=renamed)
            _withhold_unredacted(message, twin)
    last = kept.messages.aggregate(last=Max("position", default=-1))["last"]
    leaving.messages.update(conversation=kept, position=F("position") + last + 1)
    _renumber(kept)
    # Index entries hold each turn's place in its conversation.
    Entry.objects.filter(message__conversation=kept).delete()
    kept.metadata = leaving.metadata | kept.metadata
    kept.save(update_fields=["metadata"])
    leaving.delete()


def _withhold_unredacted(one: Message, other: Message) -> None:
    """Words that were blanked in one copy of a turn must not come back through the other."""
    if len(one.content) != len(other.content):
        return
    differing = [pair for pair in zip(one.content, other.content, strict=True) if len({*pair}) > 1]
    if differing and all(BLANK in pair for pair in differing):
        whole = [message.id for message in (one, other) if not message.redacted]
        Message.objects.filter(id__in=whole).update(withheld=True)


def _replace_message(message: Message, twin: Message) -> None:
    """The same turn was sent under both subjects. One copy is kept, with all that cites either."""
    cited_twice = Evidence.objects.filter(message=twin).values("memory")
    Evidence.objects.filter(message=message).exclude(memory__in=cited_twice).update(message=twin)
    Evidence.objects.filter(subject=message.subject_id, answer_id=message.id).update(
        answer_id=twin.id
    )
    Memory.objects.filter(subject=message.subject_id, source_id=message.id).update(
        source_id=twin.id
    )
    message.withheld_spans.update(message=twin)
    twin.outcomes += [outcome for outcome in message.outcomes if outcome not in twin.outcomes]
    twin.withheld = twin.withheld or message.withheld
    twin.save(update_fields=["outcomes", "withheld"])
    message.delete()


def _renumber(conversation: Conversation) -> None:
    messages = list(conversation.messages.order_by("occurred_at", "position").only("id"))
    for position, message in enumerate(messages):
        message.position = position
    Message.objects.bulk_update(messages, ["position"], batch_size=500)

"""Which words of a message are blanked or withheld, and what staff decided of each memory."""

import re
from collections.abc import Iterable
from typing import Any
from uuid import UUID

from django.db.models import BooleanField, QuerySet
from django.db.models.expressions import RawSQL

from compliance.ledger.decisions import Act, DecisionKind, Redo, State
from core.models import Tombstone
from core.tombstones import digest
from memory.actions.blanking import BLANK, blank_places, withhold_places
from memory.actions.messages import set_withheld
from memory.changes import evidence_changed
from memory.models import Memory, MemoryLink, Message, SubjectName
from memory.out_of_use import AGAINST_STAFF, ASKED_TO_FORGET, DELETED_BEFORE_MERGE, HELD
from memory.pipeline.changeset import Changeset
from memory.recall.models import WithheldSpan
from memory.rereading import clear_memories
from memory.visibility import Place

Status = Memory.Status
Span = tuple[int, int]
LOST_CORRECTION = "it was corrected after the backup, and the new wording was lost in the restore"
_BLANKS = re.compile(f"{BLANK}+")
# Other reasons may quote someone. These say what puts the memory back in use.
_FIXED_REASONS = (AGAINST_STAFF, ASKED_TO_FORGET, DELETED_BEFORE_MERGE, *HELD)
_DECIDED = ("status", "type", "pinned", "expires_at", "valid_to", "superseded_at")


def _just_written(model: Any, act: Act) -> QuerySet[Any]:
    """The person's rows that this transaction wrote, so that no action has to list them."""
    is_new = RawSQL(f'age("{model._meta.db_table}".xmin) <= 0', [], BooleanField())
    return model.objects.filter(is_new, subject=act.entry.subject_id)


def _observe_messages(act: Act) -> dict[UUID, State]:
    ids = {
        *_just_written(Message, act).values_list("id", flat=True),
        *_just_written(WithheldSpan, act).values_list("message_id", flat=True),
    }
    is_target = act.entry.target_type == Message._meta.label_lower
    messages = Message.objects.filter(id__in=[*ids, *[act.entry.target_id] * is_target])
    states = {}
    for message in messages.select_related("conversation").prefetch_related("withheld_spans"):
        blanks = _BLANKS.finditer(message.content) if message.redacted else ()
        spans = {
            "blanked": [blank.span() for blank in blanks],
            "withheld": sorted({(span.start, span.end) for span in message.withheld_spans.all()}),
            "out_of_use": message.withheld,
        }
        if is_target or any(spans.values()):
            states[message.id] = {**_known_as(message), **spans}
    return states


def _known_as(message: Message) -> State:
    names = SubjectName.objects.filter(subject=message.subject_id).values_list("name", flat=True)
    path = message.conversation.name, message.external_id
    hashes = [digest(message.tenant_id, name, *path) for name in names]
    return {"length": len(message.content), "hashes": hashes}


def _enforce_message(redo: Redo) -> None:
    blanked, withheld = redo.state["blanked"], redo.state["withheld"]
    is_refused = bool(blanked or withheld or redo.state["out_of_use"])
    if message := _stored(redo, redo.id, redo.state, refuse=is_refused):
        if message.withheld != redo.state["out_of_use"]:
            set_withheld(message, redo.state["out_of_use"])
        message.withheld_spans.all().delete()
        _withhold(message, _placed(message, redo.state, withheld))
        if blanked:
            blank_places(_placed(message, redo.state, blanked))


def _stored(redo: Redo, message_id: str, known_as: State, *, refuse: bool) -> Message | None:
    """A message that the backup lacks would bring the words back if its caller sent it again."""
    if message := Message.objects.filter(id=message_id).first():
        return message
    tenant_id, hashes = redo.actor.tenant_id, known_as["hashes"]
    if refuse:
        Tombstone.objects.bulk_create(Tombstone(tenant_id=tenant_id, digest=h) for h in hashes)
    else:
        Tombstone.objects.filter(digest__in=hashes, subject_id=None).delete()
    return None


def _placed(message: Message, known_as: State, spans: Iterable[Span]) -> list[Place]:
    """Offsets mean nothing in a text of another length, so all of that one is meant."""
    length = len(message.content)
    meant = (span if known_as["length"] == length else (0, length) for span in spans)
    return sorted({Place(message.id, *span) for span in meant})


def _withhold(message: Message, places: list[Place]) -> None:
    if places:
        withhold_places(places, "it was taken out of use")


def _observe_memories(act: Act) -> dict[UUID, State]:
    found: dict[UUID, Memory] = {}
    # The backup may hold only an earlier value, still as current.
    edge = list(_just_written(Memory, act))
    while edge:
        found |= {memory.id: memory for memory in edge}
        edge = list(Memory.objects.filter(superseded_by__in=edge).exclude(id__in=found))
    return {memory.id: _decided(memory) for memory in found.values()}


def _decided(memory: Memory) -> State:
    is_disowned = (
        memory.status == Status.REJECTED
        or memory.status_reason == ASKED_TO_FORGET
        or (memory.status == Status.SUPERSEDED and memory.revisions.filter(action="end").exists())
        or memory.revisions.filter(action="correct", previous__has_key="text").exists()
    )
    evidence = memory.evidence.filter(answer_id=None).select_related("message__conversation")
    return {
        **{name: getattr(memory, name) for name in _DECIDED},
        "successor": memory.superseded_by_id,
        "verified": memory.origin == Memory.Origin.STAFF_VERIFIED,
        "reason": memory.status_reason if memory.status_reason in _FIXED_REASONS else "",
        "wording": _wording(memory),
        "disowned": [
            {"message": row.message_id, "span": (row.start, row.end), **_known_as(row.message)}
            for row in (evidence if is_disowned else ())
        ],
    }


def _wording(memory: Memory) -> str:
    return digest(memory.tenant_id, memory.id, memory.text)


def _enforce_memory(redo: Redo) -> None:
    if memory := Memory.objects.filter(id=redo.id).first():
        _decide_again(memory, redo.state)
        return
    # It is newer than the backup, and must not be made again from the same words.
    for quote in redo.state["disowned"]:
        if message := _stored(redo, quote["message"], quote, refuse=True):
            _withhold(message, _placed(message, quote, [quote["span"]]))


def _decide_again(memory: Memory, state: State) -> None:
    fields: dict[str, Any] = {field.name: field for field in Memory._meta.concrete_fields}
    values = {name: fields[name].to_python(state[name]) for name in _DECIDED}
    successor = Memory.objects.filter(id__in=[state["successor"]]).first()
    values["superseded_by_id"] = successor.id if successor else None
    if state["wording"] != _wording(memory):
        if values["status"] == Status.ACTIVE:
            values |= {"status": Status.CANDIDATE, "status_reason": LOST_CORRECTION}
    elif state["verified"]:
        values["origin"] = Memory.Origin.STAFF_VERIFIED
    elif memory.origin == Memory.Origin.STAFF_VERIFIED:
        values["origin"] = Memory.Origin.STATED
    if values["status"] != memory.status:
        reason = state["reason"] or "it was decided after the backup"
        values.setdefault("status_reason", "" if values["status"] == Status.ACTIVE else reason)
    if all(getattr(memory, name) == value for name, value in values.items()):
        return
    changes = Changeset(None)
    if memory.superseded_by_id != values["superseded_by_id"]:
        if memory.superseded_by_id:
            changes.unlink(memory.superseded_by_id, memory.id, MemoryLink.Type.SUPERSEDES)
        if successor:
            changes.link(successor, memory, MemoryLink.Type.SUPERSEDES, "")
    changes.revise(memory, "reapply", **values)
    changes.save()
    if memory.subject_id:
        evidence_changed(subject_id=memory.subject_id)


def _clear_secrets(redo: Redo) -> None:
    clear_memories([UUID(redo.id)])


MESSAGES = DecisionKind("message", _observe_messages, _enforce_message)
MEMORIES = DecisionKind("memory", _observe_memories, _enforce_memory)
WITHOUT_SECRETS = DecisionKind(
    "without secrets", lambda act: {act.entry.target_id: {}}, _clear_secrets
)

"""What staff do to a message: take it out of use, put it back, or redact words of it."""

import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from uuid import UUID

from core import audit
from core.actors import Actor
from core.errors import Invalid, NotFound
from core.isolation import all_subjects_transaction
from memory.actions.capture import queue_pending
from memory.actions.copies import Copies, copies_of_words
from memory.actions.editing import locked, require_removal
from memory.actions.forgetting import redact_copies
from memory.actions.verdicts import reviewed
from memory.holds import require_not_held
from memory.models import Evidence, Memory, Message
from memory.out_of_use import MESSAGE_WITHHELD, as_last_believed
from memory.pipeline.remembering import MemoryWriter
from memory.subjects import find_subject
from memory.visibility import Place, messages_of

_MISSING = "There is no such message."


@dataclass(frozen=True)
class Selection:
    """Wherever the `words` stand in a message, or else from `start` to `end`."""

    words: str = ""
    start: int | None = None
    end: int | None = None

    def places_in(self, message: Message) -> list[Place]:
        if self.words.strip() and self.start is self.end is None:
            pattern = re.compile(r"\s+".join(map(re.escape, self.words.split())), re.IGNORECASE)
            found = [
                Place(message.id, *match.span()) for match in pattern.finditer(message.content)
            ]
            if not found:
                raise Invalid("The message does not hold these words.", field="words")
            return found
        if self.words.strip() or self.start is None or self.end is None:
            raise Invalid("Give either the words, or their start and end.", field="words")
        if not 0 <= self.start < self.end <= len(message.content):
            length = f"{len(message.content):,}"
            raise Invalid(f"Give a start before the end, within {length} characters.", field="end")
        return [Place(message.id, self.start, self.end)]


def find_message(*, actor: Actor, subject: str, conversation: str, message_id: str) -> UUID:
    """From the caller's ids to ours."""
    require_removal(actor)
    with all_subjects_transaction(actor.tenant_id):
        turns = messages_of(find_subject(actor.tenant_id, actor.subject(subject)), conversation)
        if found := turns.filter(external_id=message_id).values_list("id", flat=True).first():
            return found
    raise NotFound(_MISSING, field="message_id")


def withhold_message(*, actor: Actor, message_id: UUID, withheld: bool = True) -> Message:
    """No agent is given it, or a memory that rests on it alone. Nothing is lost."""
    with _editing(actor, message_id) as message:
        if message.withheld == withheld:
            return message
        set_withheld(message, withheld)
        if withheld:
            reviewed.send(Message, actor=actor, message_ids=[message.id])
        action = "message.withhold" if withheld else "message.restore"
        audit.record(actor=actor, action=action, target=message, subject_id=message.subject_id)
    return message


def set_withheld(message: Message, withheld: bool) -> None:
    """Call it in the person's transaction, under their lock."""
    message.withheld = withheld
    message.save(update_fields=["withheld"])
    follow_messages(message.tenant_id, message.subject_id, [message.id])
    if not withheld and message.is_pending:
        queue_pending(message.subject)


def preview_message_redaction(*, actor: Actor, message_id: UUID, selection: Selection) -> Copies:
    with _editing(actor, message_id) as message:
        copies = copies_of_words(message, selection.places_in(message))
        audit.record(
            actor=actor, action="redaction.preview", target=message, subject_id=message.subject_id
        )
    return copies


def redact_message(
    *, actor: Actor, message_id: UUID, selection: Selection, spare: Collection[str] = ()
) -> Copies:
    """Blank the words and their echoes, but for those to `spare`. This cannot be undone."""
    with _editing(actor, message_id) as message:
        require_not_held(actor, [message.subject_id])
        copies = copies_of_words(message, selection.places_in(message), spare=spare)
        audit.record(
            actor=actor, action="message.redact", target=message, subject_id=message.subject_id
        )
        redact_copies(copies)
        reviewed.send(Message, actor=actor, message_ids=[message.id])
    return copies


def follow_messages(tenant_id: UUID, subject_id: UUID, message_ids: Sequence[UUID]) -> None:
    """Hold back the memories that these messages no longer bear out, and put back those they do."""
    cited = Evidence.objects.filter(message__in=message_ids).values("memory")
    memories = Memory.objects.filter(id__in=cited, subject=subject_id, source_id__isnull=False)
    rows = Evidence.objects.filter(memory__in=cited).values_list(
        "memory", "message", "answer_id", "message__withheld"
    )
    # A question and its answer are one statement.
    lost = {(memory, answer or message) for memory, message, answer, withheld in rows if withheld}
    supported = {memory for memory, id, answer, _ in rows if (memory, answer or id) not in lost}
    writer = MemoryWriter(tenant_id, subject_id)
    for memory in memories.exclude(origin=Memory.Origin.STAFF_VERIFIED).order_by("stated_at"):
        if memory.id not in supported and memory.status in Memory.BELIEVED:
            held = {"status": Memory.Status.CANDIDATE, "status_reason": MESSAGE_WITHHELD}
            writer.changes.revise(memory, "withhold", **held)
        elif memory.id in supported and memory.status_reason == MESSAGE_WITHHELD:
            writer.changes.revise(memory, "restore", **as_last_believed(memory))
            if memory.status == Memory.Status.ACTIVE:
                writer.take_effect(memory)
    writer.save()


@contextmanager
def _editing(actor: Actor, message_id: UUID) -> Iterator[Message]:
    require_removal(actor)
    shown = Message.objects.filter(id=message_id, erasing=False, subject__erasing=False)
    with all_subjects_transaction(actor.tenant_id):
        subject_id = shown.values_list("subject", flat=True).first()
    if not subject_id:
        raise NotFound(_MISSING)
    with locked(actor.tenant_id, subject_id):
        if not (message := shown.first()):
            raise NotFound(_MISSING)
        yield message

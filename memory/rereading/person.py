"""One person's messages, read again in one transaction: their memory is never half there."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple
from uuid import UUID

from django.db import transaction

from core import audit
from core.actors import Actor, Capability
from core.errors import Conflict, Unavailable
from core.isolation import subject_transaction
from memory.actions.verdicts import activate
from memory.changes import evidence_changed, words_removed
from memory.holds import require_not_held
from memory.models import Episode, Memory, Message, Subject
from memory.outcomes import Outcome
from memory.pipeline import processing
from memory.pipeline.remembering import MemoryWriter
from memory.reader.describing import describe
from memory.reader.types import Candidate, Extraction, ExtractionFailed
from memory.rereading.clearing import StoredSecrets, clear_memories, with_secrets
from memory.rereading.replaceable import make_way, replaceable
from memory.subjects import lock_subject
from retrieval.embedders.base import EmbedderUnavailable

_ATTEMPTS = 3


class MemoryLine(NamedTuple):
    text: str
    type: str
    status: str


@dataclass
class Difference:
    """A memory whose type or status changes is among both the removed and the added."""

    messages: int = 0
    secrets: int = 0
    removed: list[MemoryLine] = field(default_factory=list)
    added: list[MemoryLine] = field(default_factory=list)
    # Why the person was left as they were.
    skipped: str = ""


def reread_person(*, actor: Actor, subject_id: UUID, preview: bool = False) -> Difference:
    """A preview does all the same work, and stores none of it."""
    actor.require(Capability.ADMINISTER)
    try:
        for _ in range(_ATTEMPTS):
            if difference := _Rereading(actor, subject_id).run(preview=preview):
                return difference
    except Conflict as refusal:
        return Difference(skipped=refusal.detail)
    except (ExtractionFailed, EmbedderUnavailable) as error:
        # One conversation that a model refuses must not stop the run for everyone after it.
        if isinstance(error, ExtractionFailed) and error.is_lasting:
            return Difference(skipped=str(error))
        raise Unavailable(str(error)) from None
    return Difference(skipped="Their messages kept changing while they were read.")


class _Rereading:
    def __init__(self, actor: Actor, subject_id: UUID) -> None:
        self.actor, self.subject_id = actor, subject_id
        with subject_transaction(actor.tenant_id, subject_id):
            self.subject = self._permitted(Subject.objects.filter(id=subject_id).first())
            self.stored = self._messages()
            self.going = replaceable(self.subject, {m.id for m in self._readable(self.stored)})
            memories = Memory.objects.filter(subject=subject_id, erasing=False).defer("claim")
            self.staying = list(memories.exclude(id__in=self.going).prefetch_related("revisions"))
        self.secrets = StoredSecrets(self.stored)

    def run(self, *, preview: bool) -> Difference | None:
        """None if a message changed meanwhile."""
        clean = [self.secrets.blanked(message) for message in self.stored]
        extraction, writer = self._read(clean)
        unclean = with_secrets(self.staying)
        described = {m.id: describe(m.text, m.stated_at) for m in self.staying if _is_direct(m)}
        with subject_transaction(self.actor.tenant_id, self.subject_id):
            self.subject = self._permitted(lock_subject(self.subject_id))
            if not _states(self.stored) <= _states(self._messages()):
                return None
            before = self._lines()
            self._replace(extraction, writer, unclean, described)
            after = self._lines()
            transaction.set_rollback(preview)
        removed = [m._replace(text=self.secrets.hidden_in(m.text)) for m in before - after]
        found = len(self.secrets) + len(unclean)
        return Difference(len(self._readable(clean)), found, removed, list(after - before))

    def _read(self, messages: Sequence[Message]) -> tuple[Extraction, MemoryWriter]:
        """The slow part, before the lock is taken."""
        unread = self._readable(messages)
        extraction = processing.extract(unread, list(set(messages) - set(unread)), None)
        with subject_transaction(self.actor.tenant_id, self.subject_id):
            writer = MemoryWriter(
                self.actor.tenant_id, self.subject_id, whole=True, ignoring=self.going
            )
        return extraction, processing.judged(extraction, messages, writer) if unread else writer

    def _replace(
        self,
        extraction: Extraction,
        writer: MemoryWriter,
        unclean: Sequence[UUID],
        described: dict[UUID, Candidate],
    ) -> None:
        readable = {message.id for message in self._readable(self.stored)}
        # Staff may have decided something since it was first worked out.
        going = self.going & replaceable(self.subject, readable)
        known = list(Memory.objects.filter(id__in=going).defer("claim"))
        writer.known_ids = {(each.source_id, each.text): each.id for each in known}
        make_way(self.subject, going)
        self._free_words(going)
        for message in self.secrets.clear():
            self._audit("message.clear_secrets", message)
        for memory in clear_memories(unclean):
            self._audit("memory.clear_secrets", memory)
            described.pop(memory.id, None)

        writer.start_afresh()
        _revise_direct_writes(writer, described)
        intact = {str(m.id): m for m in self._messages() if not m.withheld}
        if unread := [message for message in intact.values() if message.id in readable]:
            processing.admit(writer, extraction, unread, intact)
            processing.save(writer, unread)
        else:
            writer.save()
        words_removed(memories=[m for m in known if m.id not in writer.changes.created])
        Episode.objects.filter(subject=self.subject).update(topic=None)
        evidence_changed(subject_id=self.subject_id)
        self._audit("memory.reread", self.subject)

    def _free_words(self, gone: Collection[UUID]) -> None:
        messages = self._readable(self._messages())
        for message in messages:
            outcomes = map(Outcome.from_json, message.outcomes)
            decided = [each for each in outcomes if each.is_final and each.memory_id not in gone]
            message.outcomes = [each.to_json() for each in decided]
        Message.objects.bulk_update(messages, ["outcomes"], 500)

    def _permitted(self, subject: Subject | None) -> Subject:
        if not subject or subject.erasing:
            raise Conflict("They were erased.")
        if subject.restricted:
            raise Conflict("Processing of their data is restricted.")
        require_not_held(self.actor, [subject.id])
        return subject

    def _messages(self) -> list[Message]:
        stored = Message.objects.filter(subject=self.subject_id, erasing=False)
        return list(stored.order_by("conversation", "position"))

    def _readable(self, messages: Sequence[Message]) -> list[Message]:
        """Those that still wait have a job of their own. After an opt-out, only secrets go."""
        return [
            each
            for each in messages
            if each.stage == Message.Stage.EXTRACTED
            and not (each.withheld or self.subject.opted_out)
        ]

    def _lines(self) -> Counter[MemoryLine]:
        memories = Memory.objects.filter(subject=self.subject_id).order_by("stated_at", "text")
        return Counter(
            MemoryLine(m.text, m.type, m.current_status) for m in memories.defer("claim")
        )

    def _audit(self, action: str, target: Memory | Message | Subject) -> None:
        audit.record(actor=self.actor, action=action, target=target, subject_id=self.subject_id)


def _states(messages: Sequence[Message]) -> set[tuple[UUID, str, bool]]:
    return {(message.id, message.content, message.withheld) for message in messages}


def _is_direct(memory: Memory) -> bool:
    """A direct write that nobody has changed, and that may lack a field or be wrongly held."""
    is_open = memory.status in (Memory.Status.ACTIVE, Memory.Status.QUARANTINED)
    return is_open and not (memory.source_id or memory.field) and memory.revision == 1


def _revise_direct_writes(writer: MemoryWriter, described: dict[UUID, Candidate]) -> None:
    for project in set(Memory.objects.filter(id__in=described).values_list("project", flat=True)):
        for memory in filter(_is_direct, writer.beliefs(project).known.memories):
            if not (reading := described.get(memory.id)) or reading.quarantine_reason:
                continue
            if not memory.temporary:
                writer.changes.touch(memory, field=reading.field_name, value=reading.value)
            if memory.status == Memory.Status.QUARANTINED:
                activate(writer, memory, "release")

"""Secrets that an earlier release let through, in stored messages and memories."""

from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from itertools import count, groupby
from operator import attrgetter
from uuid import UUID

from memory.actions.blanking import BLANK, blank_places
from memory.changes import words_removed
from memory.entities.mentions import record_entities
from memory.models import Memory, Message
from memory.recall.indexing import index_memory
from memory.secrets import (
    MARKER,
    Secret,
    dialogue_secrets,
    redact,
    redact_json,
    without,
)
from memory.text.transcripts import Incoming, auto_id_like
from memory.visibility import Place


class StoredSecrets:
    """Finding them is slow and needs no lock. `messages` are in their conversations' order."""

    def __init__(self, messages: Sequence[Message]) -> None:
        self._found = dict(_secrets_in(messages))
        self._words = {m.content[s:e] for m, secrets in self._found.items() for s, e in secrets}

    def __len__(self) -> int:
        return sum(map(len, self._found.values()))

    def blanked(self, message: Message) -> Message:
        """A copy as it will be stored, so that no model is sent the secret."""
        clean = copy(message)
        for start, end in self._found.get(message, ()):
            clean.content = clean.content[:start] + BLANK * (end - start) + clean.content[end:]
        return clean

    def hidden_in(self, text: str) -> str:
        for word in sorted(self._words, key=len, reverse=True):
            text = text.replace(word, MARKER)
        return redact(text)

    def clear(self) -> list[Message]:
        """Call it in their transaction, under their lock. Returns the messages that held any."""
        if self._found:
            blank_places([Place(m.id, *s) for m, secrets in self._found.items() for s in secrets])
        for message, secrets in self._found.items():
            _rename(message, without(message.content, secrets))
        return list(self._found)


def with_secrets(memories: Iterable[Memory]) -> list[UUID]:
    """Those with one in their text, their metadata or their history."""
    return [
        memory.id
        for memory in memories
        if redact_json(memory.metadata) != memory.metadata
        or any(redact(t) != t for t in {memory.text, *(r.text for r in memory.revisions.all())})
    ]


def clear_memories(memory_ids: Sequence[UUID]) -> list[Memory]:
    """Each then reads as if it had been written today. Call it under their lock."""
    memories = list(Memory.objects.filter(id__in=memory_ids))
    for memory in memories:
        memory.text, memory.metadata = redact(memory.text), redact_json(memory.metadata)
        if memory.value not in memory.text:
            memory.field = memory.value = ""
        memory.claim = {}
        memory.save(update_fields=["text", "metadata", "field", "value", "claim"])
        for revision in memory.revisions.all():
            revision.text, revision.previous = redact(revision.text), redact_json(revision.previous)
            revision.save(update_fields=["text", "previous"])
        index_memory(memory)
        record_entities(memory, (), replace=True)
    words_removed(memories=memories)
    return memories


def _secrets_in(messages: Sequence[Message]) -> Iterator[tuple[Message, list[Secret]]]:
    for _, group in groupby(messages, attrgetter("conversation_id")):
        turns = list(group)
        found = dialogue_secrets([(turn.role, turn.content) for turn in turns])
        for turn, secrets in zip(turns, found, strict=True):
            if left := [s for s in secrets if turn.content[s.start : s.end].strip(BLANK + " ")]:
                yield turn, left


def _rename(message: Message, clean: str) -> None:
    """An id that we gave is a hash of the content, from which a short secret could be guessed."""
    turn = Incoming(message.role, clean, message.external_id, message.name, message.occurred_at)
    siblings = Message.objects.filter(conversation=message.conversation_id)
    for number in count(1):
        name = auto_id_like(turn, number)
        if name == message.external_id or not siblings.filter(external_id=name).exists():
            siblings.filter(id=message.id).update(external_id=name)
            return

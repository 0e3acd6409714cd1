"""Putting messages and memories into the index, and taking words out of recall."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import attrgetter

import numpy as np
from django.conf import settings

from core.database import array_literal, query
from core.isolation import subject_transaction
from core.rows import insert_rows, update_rows
from memory.changes import words_removed
from memory.models import Memory, Message
from memory.recall.bundles.packing import Owner, request_packing
from memory.recall.models import Entry, EntryVector, WithheldSpan
from memory.recall.ranking.pieces import INDEX_VERSION, Piece, Trait, piece_of, speaker_key, split
from memory.recall.records import NO_TURN, pack_record
from memory.subjects import lock_subject
from memory.text.transcripts import own_words
from retrieval.embedders.base import EmbedderUnavailable, Vector
from retrieval.languages import guess_language
from retrieval.spaces import Embedded, active_space, embed_texts
from retrieval.vectors import request_backfill, store_vectors

logger = logging.getLogger(__name__)


# These turns are the operator's own prompt, the same for everyone.
UNINDEXED_ROLES = ("system", "developer")


@dataclass(frozen=True)
class Prepared:
    """Split and embedded texts, ready to be stored."""

    # Where each text is among the vectors, of which there are none if the embedder was down.
    rows: dict[str, int]
    embedded: Embedded | None
    entries: list[Entry]

    def vector_of(self, message: Message) -> Vector | None:
        """The built-in embedder's vector of a whole message, if it was one piece."""
        row = self.rows.get(message.content.strip())
        if row is None or not self.embedded or not self.embedded.space.is_builtin:
            return None
        return self.embedded.vectors[row]


def prepare_messages(messages: Sequence[Message]) -> Prepared:
    """The slow half of indexing: call it outside a transaction."""
    usual = guess_language(" ".join(m.content[:200] for m in messages if m.role != "tool"))
    return _embedded([entry for m in messages for entry in _message_entries(m, usual)], {})


def store(prepared: Prepared) -> None:
    """Replace the messages' entries, in the caller's transaction and under the subject's lock."""
    messages = {entry.message.id: entry.message for entry in prepared.entries if entry.message}
    # A message may have been erased or redacted while it was being embedded.
    rows = query(
        """SELECT id, content, subject_id, EXISTS (SELECT FROM recall_entry WHERE message_id = m.id)
           FROM memory_message m WHERE id = ANY(%s::uuid[]) AND NOT erasing""",
        [array_literal(messages)],
    )
    intact = {
        id: is_indexed
        for id, content, subject_id, is_indexed in rows
        if (content, subject_id) == (messages[id].content, messages[id].subject_id)
    }
    if again := [id for id, is_indexed in intact.items() if is_indexed]:
        Entry.objects.filter(message__in=again).delete()
    _insert([entry for entry in prepared.entries if entry.message_id in intact], prepared)


def index_messages(messages: Sequence[Message]) -> None:
    """Index stored messages, again if need be. With the embedder down, vectors follow later."""
    for (tenant_id, subject_id), group in groupby(messages, attrgetter("tenant_id", "subject_id")):
        prepared = prepare_messages(list(group))
        with subject_transaction(tenant_id, subject_id):
            if lock_subject(subject_id):
                store(prepared)


def index_memory(memory: Memory, vector: Vector | None = None) -> None:
    """Index a memory in the caller's scope: when it is new, or its text or project changed.

    `vector` is the built-in embedder's vector of the text, if the caller has it.
    """
    Entry.objects.filter(memory=memory).delete()
    index_new_memories([memory], [vector])


def index_new_memories(memories: Sequence[Memory], vectors: Sequence[Vector | None]) -> None:
    """The same for memories that have no entries yet, in a fixed number of statements."""
    usual = guess_language(" ".join(memory.text[:200] for memory in memories))
    entries = [entry for memory in memories for entry in _memory_entries(memory, usual)]
    known = {m.text.strip(): v for m, v in zip(memories, vectors, strict=True) if v is not None}
    _insert(entries, _embedded(entries, known))


def withhold_evidence(memory: Memory) -> None:
    """Call it before deleting a memory, so that no message or trace brings it back."""
    spans = WithheldSpan.objects.bulk_create(
        WithheldSpan(tenant_id=memory.tenant_id, **span)
        for span in memory.evidence.values("subject_id", "message_id", "start", "end")
    )
    cited = Message.objects.filter(id__in=[span.message_id for span in spans])
    words_removed(memories=[memory], messages=cited.only("tenant", "subject"))


def renew(entries: Sequence[Entry]) -> None:
    """Give entries of an earlier release today's terms. They keep their places and vectors."""
    for entry in entries:
        source = entry.message or entry.memory
        assert source
        by_person = not entry.message or entry.message.role == "user"
        entry.language, entry.version = guess_language(entry.text), INDEX_VERSION
        piece = piece_of(entry.start, entry.text, Trait(by_person), entry.language)
        entry.terms, entry.record = piece.terms, _record(source, piece)
    update_rows(entries, ["language", "version", "terms", "record"])


def _message_entries(message: Message, usual_language: str) -> list[Entry]:
    if message.role in UNINDEXED_ROLES:
        return []
    text = own_words(message.content)
    language = guess_language(text, default=usual_language)
    pieces = split(text, by_person=message.role == "user", language=language)
    return [_entry(message, piece, language) for piece in pieces]


def _memory_entries(memory: Memory, usual_language: str) -> list[Entry]:
    language = guess_language(memory.text, default=usual_language)
    pieces = split(memory.text, by_person=True, language=language)
    return [_entry(memory, piece, language) for piece in pieces]


def _record(source: Message | Memory, piece: Piece) -> bytes:
    if isinstance(source, Memory):
        place = {"conversation": source.id, "position": NO_TURN, "said_at": source.stated_at}
        return pack_record(piece, source=source.id, speaker=0, **place)  # type: ignore[arg-type]
    return pack_record(
        piece,
        source=source.id,
        conversation=source.conversation_id,
        position=source.position,
        said_at=source.occurred_at,
        speaker=speaker_key(source.name),
    )


def _entry(source: Message | Memory, piece: Piece, language: str) -> Entry:
    return Entry(
        tenant_id=source.tenant_id,
        subject_id=source.subject_id,
        message=source if isinstance(source, Message) else None,
        memory=source if isinstance(source, Memory) else None,
        project=source.project,
        start=piece.start,
        end=piece.end,
        keyword_only=piece.keyword_only,
        record=_record(source, piece),
        terms=piece.terms,
        version=INDEX_VERSION,
        language=language,
    )


def _needs_vector(entry: Entry) -> bool:
    return settings.KITHBASE_EMBED_WHOLE_ANSWERS or not entry.keyword_only


def _embedded(entries: list[Entry], builtin_vectors: Mapping[str, Vector]) -> Prepared:
    texts = list(dict.fromkeys(entry.text for entry in entries if _needs_vector(entry)))
    try:
        space = active_space()
        known = dict(builtin_vectors) if space.is_builtin else {}
        new = [text for text in texts if text not in known]
        known.update(zip(new, embed_texts(new, space).vectors, strict=True))
        embedded = Embedded(space, np.array([known[text] for text in texts], dtype=np.float32))
    except EmbedderUnavailable as error:
        logger.warning("Indexing without vectors for now: %s", error)
        embedded = None
    return Prepared({text: row for row, text in enumerate(texts)}, embedded, entries)


def _insert(entries: list[Entry], prepared: Prepared) -> None:
    insert_rows(entries)
    owners = [entry for entry in entries if _needs_vector(entry)]
    if prepared.embedded:
        vectors = prepared.embedded.vectors[[prepared.rows[entry.text] for entry in owners]]
        store_vectors(EntryVector, owners, Embedded(prepared.embedded.space, vectors))
        for owner in {Owner(each.tenant_id, each.subject_id, each.project) for each in entries}:
            request_packing(owner, prepared.embedded.space)
    elif owners:
        request_backfill(owners[0].tenant_id)

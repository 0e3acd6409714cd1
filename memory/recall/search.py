"""Recall: rank a subject's index, then read the best and check that it may be shown."""

from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from datetime import datetime
from uuid import UUID

import numpy as np
from django.conf import settings

from core import audit
from core.actors import Actor, Capability
from core.database import SqlStatement, array_literal
from core.isolation import all_subjects_transaction
from core.pipeline import Read, Steps, run, searching
from memory.recall.excerpts import load_excerpts
from memory.recall.index import Index
from memory.recall.memories import load_memories
from memory.recall.pool import Fetched
from memory.recall.question_model import embed_question
from memory.recall.ranking import scores
from memory.recall.ranking.features import Floats, Signals
from memory.recall.ranking.question import ParsedQuery
from memory.recall.records import key_of, source_id
from memory.recall.types import Recall, Recalled, Recollection
from memory.secrets import redact
from memory.text.transcripts import without_echo
from memory.visibility import Mark
from retrieval.embedders.base import Vector
from retrieval.embedders.loading import BUILTIN, full_name
from retrieval.spaces import (
    QueryVector,
    Space,
    degraded_by,
    embed_query,
    find_active_space,
    stored_vector,
)

# Memories that quote this share of a message's words stand in for it.
REDUNDANT_SHARE = 0.6
REDUNDANT_PENALTY = 4.0
OUTDATED_PENALTY = 0.5
# About what the best keyword match earns.
ENTITY_BONUS = 9.0
_JUST_ABOVE = 0.01
_NOTES = {
    "superseded": "No longer current: this was superseded.",
    "expired": "No longer current: this has expired.",
}


@dataclass(frozen=True)
class FoundSubject:
    # None for an unknown subject, whose first message may be still to come.
    id: UUID | None = None
    restricted: bool = False
    opted_out: bool = False

    @property
    def readable_id(self) -> UUID | None:
        return None if self.restricted else self.id


def search_memory(*, actor: Actor, subject: str, request: Recall) -> Recalled:
    actor.require(Capability.READ_MEMORY)
    name = actor.subject(subject)
    request = replace(request, query=without_echo(request.query))
    by_keyword = request.mode == "keyword"
    with ThreadPoolExecutor(1) as beside:
        # The model releases the GIL, so it runs while the index is read and its words are matched.
        is_local = not by_keyword and full_name(settings.KITHBASE_EMBEDDER) == BUILTIN
        embedding = beside.submit(embed_question, request.query) if is_local else None
        with all_subjects_transaction(actor.tenant_id, pipelined=True):
            space, person = Read(find_active_space()), Read(find_person(name))
        subject_id = person.result().readable_id
        with searching(actor.tenant_id, subject_id):
            index = Index(subject_id, request)
            audit.record_reading(actor=actor, action="memory.search", subject_ids=[subject_id])
            vector = None if by_keyword else _embedded(request, space.result(), index, embedding)
            results = run(_recall(index, request, vector))
    return Recalled(results, [] if by_keyword else degraded_by(vector))


def _embedded(
    request: Recall, space: Space | None, index: Index, begun: Future[Vector] | None
) -> QueryVector | None:
    """A search leaves no trace, so only an outside embedder could learn a secret from its query."""
    if not (begun and space and space.is_builtin):
        return embed_query(redact(request.query), space, builtin=embed_question)
    index.match_words_early(request)
    return embed_query(request.query, space, builtin=lambda _: begun.result())


def clean_query(text: str, *, asked: str = "") -> str:
    """A query is often the person's message: its secrets must reach no embedder and no trace."""
    return redact(without_echo(text), asked=asked)


def find_person(name: str | None) -> Steps[FoundSubject]:
    """Needs the transaction of all subjects."""
    if not name:
        return FoundSubject()
    rows = yield SqlStatement(
        """SELECT s.id, s.restricted, s.opted_out FROM memory_subjectname n,
                  LATERAL (SELECT * FROM memory_subject WHERE id = n.subject_id OFFSET 0) s
           WHERE n.name = %s AND NOT s.erasing""",
        [name],
    )
    return FoundSubject(*rows[0]) if rows else FoundSubject()


def _recall(index: Index, request: Recall, vector: QueryVector | None) -> Steps[list[Recollection]]:
    if not (found := (yield from index.match(request, vector))):
        return []
    return (yield from _Ranking(*found, request, index.now, has_vector=bool(vector)).best())


class _Ranking:
    def __init__(
        self,
        fetched: Fetched,
        signals: Signals,
        question: ParsedQuery,
        request: Recall,
        now: datetime,
        *,
        has_vector: bool,
    ) -> None:
        self.fetched, self.signals, self.request, self.now = fetched, signals, request, now
        self.points: Floats = scores.points(self.signals, fetched.pool, question) + fetched.standing
        self.relevant = scores.relevant(self.signals, question)
        self.points += ENTITY_BONUS * fetched.named
        self.relevant |= fetched.named
        self.eligible = fetched.allowed & (has_vector | (self.signals.coverage > 0) | self.relevant)
        self.items = fetched.records.take(fetched.pool.first_piece)
        first = fetched.pool.messages
        self.memory_item = {
            key: n for n, key in enumerate(self.items["key"][first:].tolist(), first)
        }
        self.messages: dict[int, Recollection] = {}
        self.notes: dict[int, str] = {}

    def best(self) -> Steps[list[Recollection]]:
        """Read messages from the top down until no unread one can make the list."""
        limit, first_memory = self.request.limit, self.fetched.pool.messages
        read = np.arange(len(self.points)) >= first_memory
        depth = limit + limit // 2
        while True:
            order = self._order()
            if read[order[:limit]].all():
                break
            unread = order[:depth][~read[order[:depth]]]
            yield from self._read(unread.tolist())
            read[unread] = True
            depth = min(2 * depth, limit + 500)
        top = order[:limit].tolist()
        ids = {item: source_id(self.items[item]) for item in top if item >= first_memory}
        memories = yield from load_memories(ids.values())
        found = ((n, memories.get(ids[n]) if n in ids else self.messages[n]) for n in top)
        return [self._described(item, each) for item, each in found if each]

    def _order(self) -> np.ndarray:
        items = np.flatnonzero(self.eligible)
        return items[(-self.points[items]).argsort()]

    def _read(self, items: list[int]) -> Steps[None]:
        pieces = {item: self._best_piece(item) for item in items}
        ids = {item: source_id(piece) for item, piece in pieces.items()}
        excerpts = yield from load_excerpts(
            {ids[item]: (int(piece["start"]), int(piece["end"])) for item, piece in pieces.items()},
            whole_up_to=self.request.excerpt_characters,
            at=self.request.as_of or self.now,
            is_now=not self.request.as_of,
        )
        for item in items:
            if (excerpt := excerpts.get(ids[item])) and (message := excerpt.whole()):
                self.messages[item] = message
                self._prefer_memories(item, message, excerpt.marks)
            else:
                self.eligible[item] = False

    def _prefer_memories(self, item: int, message: Recollection, marks: Sequence[Mark]) -> None:
        """What is known now goes above the words that it came from, or that it replaced."""
        start, end = message.evidence[0].start, message.evidence[-1].end
        marks = [mark for mark in marks if mark.start < end and start < mark.end]
        cited = [(m, self._item_of(m.memory_id)) for m in marks if m.standing == "active"]
        quoted = {n for mark, memory in cited if memory is not None for n in range(*mark[:2])}
        is_redundant = len(quoted) >= REDUNDANT_SHARE * len(message.text)
        if is_redundant:
            memories = [memory for _, memory in cited if memory is not None]
            closest = max(memories, key=self.points.__getitem__)
            self._lift(closest, item, "It comes from a message that matches.")
        if message.status != "active":
            successors = (self._item_of(each) for mark in marks for each in mark.successors)
            if (current := next((n for n in successors if n is not None), None)) is not None:
                self._lift(current, item, "It replaced something that matches.")
            self.points[item] -= OUTDATED_PENALTY
        self.points[item] -= REDUNDANT_PENALTY * is_redundant

    def _lift(self, memory: int, message: int, note: str) -> None:
        self.eligible[memory] = True
        self.relevant[memory] |= self.relevant[message]
        if self.points[memory] <= self.points[message]:
            self.points[memory] = self.points[message] + _JUST_ABOVE
            self.notes[memory] = note

    def _item_of(self, memory_id: UUID | None) -> int | None:
        return self.memory_item.get(key_of(memory_id)) if memory_id else None

    def _best_piece(self, item: int) -> np.void:
        return self.fetched.best_piece(item, self.signals.piece_match)

    def _described(self, item: int, each: Recollection) -> Recollection:
        each.score = scores.unit_score(float(self.points[item]))
        each.relevant = bool(self.relevant[item])
        sentences = (
            _NOTES.get(each.status),
            self.notes.get(item),
            "It is about an entity that the query names." if self.fetched.named[item] else None,
            scores.explain(self.signals.matrix[:, item]),
        )
        each.reason = " ".join(filter(None, sentences))
        return each


def mean_vector(found: Sequence[Recollection], space: Space | None) -> Steps[Vector | None]:
    """Of the stored vectors of what was recalled, so nothing is embedded."""
    [(sent,)] = yield SqlStatement(
        """SELECT halfvec_send(avg(vector)) FROM recall_entryvector
           WHERE owner_id = ANY(%s::int8[]) AND space_id = %s::int2""",
        [array_literal(each.entry_id for each in found if each.entry_id), space and space.id],
    )
    return stored_vector(sent)

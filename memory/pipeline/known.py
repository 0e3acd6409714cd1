"""The stored memories of one scope that a write knows of.

A small scope is loaded whole. Of a large one, only what can bear on each statement is: the closest
in words and meaning, the same field, and the latest steps of cases.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from datetime import datetime
from typing import Any, NamedTuple
from uuid import UUID

import numpy as np

from core.database import array_literal, query
from core.rows import select_rows
from memory.conflicts.comparing import LATEST_STEPS, NEAREST
from memory.conflicts.rules import shares_most_words
from memory.models import Memory, MemoryConflict
from memory.reader.claims import Claim, is_current
from memory.reader.types import CASE_STEPS
from memory.recall.bundles.packing import Owner
from memory.recall.bundles.similar import similar_entries
from retrieval.embedders.base import EmbedderUnavailable
from retrieval.spaces import Embedded, active_space, embed_texts

WHOLE_UP_TO = 128
# With more memories, loading a few of them again is quicker than checking that none has changed.
_STAMPED_UP_TO = 2000
# The index is only roughly in the order of `shortlist`, which picks from these.
CLOSEST = 4 * NEAREST
# How far down the closest it looks for those that still hold, were refused, or are vouched for.
_TRIED, _TRIED_FOR_REFUSALS = 2000, 200

# A rejection holds whenever the thing is said.
_STANDS = """(status = 'rejected' OR (superseded_at IS NULL OR superseded_at > %(at)s)
    AND (expires_at IS NULL OR expires_at > %(at)s))"""
_IS_REFUSED = "status IN ('rejected', 'quarantined')"
_IS_VOUCHED_FOR = "status = 'active' AND (pinned OR origin = 'staff_verified')"


class Mention(NamedTuple):
    """One message that bears a memory out."""

    said_at: datetime
    message_id: UUID
    conversation_id: UUID


def said(memory: Memory) -> tuple[datetime, datetime]:
    return memory.stated_at, memory.created_at


def held_at(memory: Memory, moment: datetime) -> bool:
    """Whether it had neither been closed nor expired by then."""
    closed = memory.superseded_at and memory.superseded_at <= moment
    lapsed = memory.expires_at and memory.expires_at <= moment
    return not (closed or lapsed)


class KnownMemories:
    """Each `load` needs the scope's transaction, unless what it asks for is loaded already."""

    def __init__(self, owner: Owner, *, whole: bool, ignoring: Collection[UUID] = ()) -> None:
        self.mentions: defaultdict[UUID, set[Mention]] = defaultdict(set)
        # Pairs that a conflict already covers: staff decide those, once.
        self.settled: set[frozenset[UUID]] = set()
        self._owner, self._ignoring = owner, ignoring
        self._stored: dict[UUID, Memory] = {}
        self._added: list[Memory] = []
        self._looked_for: set[tuple[Any, ...]] = set()
        self._is_whole, self._stamp = False, self._read_stamp()
        if whole or self._stamp[0] <= WHOLE_UP_TO:
            self._load_all()

    @property
    def memories(self) -> list[Memory]:
        """The stored ones in the order in which they were said, then the new ones."""
        return [*self._stored.values(), *self._added]

    def add(self, memory: Memory, mentions: Iterable[Mention]) -> None:
        self._added.append(memory)
        self.mentions[memory.id] = set(mentions)

    def adopt(self, memory: Memory) -> None:
        """Use the caller's instance of a memory from now on."""
        self.load_ids([memory.id])
        if memory.id in self._stored:
            self._stored[memory.id] = memory

    def is_current(self) -> bool:
        """Whether nobody has written since it was loaded. Of a huge scope, that is not known."""
        return self._stamp[0] <= _STAMPED_UP_TO and self._read_stamp() == self._stamp

    def load_near(self, drafts: Sequence[Memory]) -> None:
        """What `shortlist` would pick for these from the whole scope."""
        new = {_key(each): each for each in drafts if _key(each) not in self._looked_for}
        if self._is_whole or not new:
            return
        self._looked_for |= new.keys()
        found: list[UUID] = []
        for draft, entries in self._similar(list(new.values())):
            parts = [
                _first("entries", _STANDS, CLOSEST),
                _first("closer", _IS_REFUSED, NEAREST),
                *[self._where(f"field = %(field)s AND field > '' AND {_STANDS}")]
                * bool(draft.field),
                *(self._latest(step) for step in CASE_STEPS if draft.type in CASE_STEPS),
            ]
            found += self._ids(
                " UNION ".join(f"({part})" for part in parts),
                entries=array_literal(entries),
                closer=array_literal(entries[:_TRIED_FOR_REFUSALS]),
                at=draft.stated_at,
                field=draft.field,
            )
        self.load_ids(found)

    def load_vouched_for(self, memory: Memory) -> None:
        """Of what staff confirmed or pinned: all that shares its words, and the closest."""
        if self._is_whole:
            return
        rows = query(self._where(_IS_VOUCHED_FOR, "id, text"), self._owner.params)
        few = len(rows) <= WHOLE_UP_TO
        self.load_ids(id for id, text in rows if few or shares_most_words(text, memory.text))
        for _, entries in [] if few else self._similar([memory]):
            closest = _first("entries", _IS_VOUCHED_FOR, CLOSEST)
            self.load_ids(self._ids(closest, entries=array_literal(entries)))

    def load_field_values(self, field: str | None = None) -> None:
        """Every value that the field has had, or without one, the current value of each field."""
        if not self._is_whole:
            test = "field = %(field)s" if field else "status = 'active'"
            self.load_ids(self._ids(self._where(f"field > '' AND {test}"), field=field))

    def load_problems_of(self, case_id: UUID) -> None:
        if not self._is_whole:
            test = "case_id = %(case)s AND type = 'problem' AND status = 'active'"
            self.load_ids(self._ids(self._where(test), case=case_id))

    def load_ids(self, ids: Iterable[UUID]) -> None:
        if not self._is_whole and (new := set(ids) - self._stored.keys()):
            self._take(select_rows(Memory, "WHERE id = ANY(%s::uuid[])", [array_literal(new)]))

    def _load_all(self) -> None:
        self._take(select_rows(Memory, f"WHERE {self._owner.sql}", self._owner.params))
        self._is_whole = True

    def _take(self, rows: Iterable[Memory]) -> None:
        new = [
            each
            for each in rows
            if not (each.erasing or each.id in self._stored or each.id in self._ignoring)
            and (each.subject_id, each.project) == self._owner[1:]
        ]
        if not new:
            return
        self._stored = {m.id: m for m in sorted([*self._stored.values(), *new], key=said)}
        ids = array_literal(each.id for each in new)
        if self._owner.subject_id:
            for memory_id, *mention in query(
                """SELECT memory_id, occurred_at, m.id, conversation_id FROM memory_evidence e,
                        LATERAL (SELECT * FROM memory_message WHERE id = e.message_id OFFSET 0) m
                   WHERE memory_id = ANY(%s::uuid[]) AND answer_id IS NULL""",
                [ids],
            ):
                self.mentions[memory_id].add(Mention(*mention))
        pairs = query(
            """SELECT earlier_id, later_id FROM memory_memoryconflict
               WHERE later_id = ANY(%s::uuid[]) AND resolution = %s""",
            [ids, MemoryConflict.Resolution.BOTH.value],
        )
        self.settled.update(map(frozenset, pairs))

    def _similar(self, drafts: Sequence[Memory]) -> list[tuple[Memory, list[int]]]:
        """Each draft with the index entries that are closest to it."""
        try:
            embedded = _embedded(drafts)
        except EmbedderUnavailable:
            # Nothing can be told to be far from it.
            self._load_all()
            return []
        texts = [draft.text for draft in drafts]
        entries, unembedded = similar_entries(self._owner, texts, embedded, _TRIED)
        self.load_ids(unembedded)
        return list(zip(drafts, entries, strict=True))

    def _where(self, test: str, columns: str = "id") -> str:
        return f"SELECT {columns} FROM memory_memory WHERE {self._owner.sql} AND {test}"

    def _latest(self, type: str) -> str:
        steps = self._where(f"type = '{type}' AND {_STANDS}")
        return f"{steps} ORDER BY subject_id DESC, affirmed_at DESC LIMIT {LATEST_STEPS}"

    def _ids(self, statement: str, **params: Any) -> list[UUID]:
        return [id for (id,) in query(statement, self._owner.params | params)]

    def _read_stamp(self) -> tuple[int, int]:
        """How many memories there are, and a number that differs after a write to any of them."""
        some = f"{self._where('true', 'xmin::text::int8 AS written')} LIMIT {_STAMPED_UP_TO + 1}"
        return query(f"SELECT count(*), sum(written) FROM ({some}) m", self._owner.params)[0]


def _key(draft: Memory) -> tuple[Any, ...]:
    return draft.text, draft.type, draft.field, draft.stated_at


def _first(entries: str, test: str, count: int) -> str:
    """Of the memories of a list of entries, the first that pass. The others are never read."""
    return f"""SELECT m.id FROM unnest(%({entries})s::int8[]) entry, LATERAL (
                   SELECT id FROM memory_memory
                   WHERE id = (SELECT memory_id FROM recall_entry WHERE id = entry) AND {test}
                   OFFSET 0) m LIMIT {count}"""


def _embedded(drafts: Sequence[Memory]) -> Embedded:
    space = active_space()
    if space.is_builtin and all(is_current(draft.claim) for draft in drafts):
        return Embedded(space, np.array([Claim.from_json(each.claim).meaning for each in drafts]))
    return embed_texts([draft.text for draft in drafts], space)

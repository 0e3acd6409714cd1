"""Reading the few messages that will be shown. Each function needs a transaction."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from django.utils import timezone

from core.database import SqlStatement, array_literal
from core.pipeline import Steps
from memory.recall.types import Quote, Recollection
from memory.text.transcripts import own_words
from memory.visibility import MARKS, Mark, Stretch, outside, read_marks, standing_of

GAP = " […] "
_EDGES = " \t\r\n,;:.!-–—、，。"


@dataclass(frozen=True)
class Excerpt:
    """A stretch of a message as it is stored, with its marks."""

    id: UUID
    conversation: str
    external_id: str
    role: str
    name: str
    project: str
    occurred_at: datetime
    # The conversation's, as JSON.
    metadata: str
    start: int
    text: str
    marks: list[Mark]

    def whole(self) -> Recollection | None:
        """All that may be supplied. It says so if any of that is no longer current."""
        return self._without([mark for mark in self.marks if mark.standing == "withheld"])

    def remainder(self) -> Recollection | None:
        """Only what is current, and is not said by a memory."""
        return self._without(self.marks)

    def _without(self, cut: Sequence[Mark]) -> Recollection | None:
        left = outside(cut, self.start, self.start + len(self.text))
        if not (quotes := [quote for each in left if (quote := self._quote(each, bool(cut)))]):
            return None
        shown = [m for m in self.marks if any(m.start < q.end and q.start < m.end for q in quotes)]
        status = standing_of(shown, quotes[0].start, quotes[-1].end)
        successors = [each for mark in shown if mark.standing == status for each in mark.successors]
        return Recollection(
            source="message",
            id=self.id,
            scope="subject_project" if self.project else "subject",
            text=GAP.join(quote.quote for quote in quotes),
            occurred_at=self.occurred_at,
            evidence=quotes,
            status=status,
            superseded_by=successors[0] if successors else None,
            role=self.role,
            name=self.name,
            metadata={} if self.metadata == "{}" else json.loads(self.metadata),
        )

    def _quote(self, stretch: Stretch, was_cut: bool) -> Quote | None:
        start, words = stretch[0], self.text[stretch[0] - self.start : stretch[1] - self.start]
        if was_cut:
            start += len(words) - len(words.lstrip(_EDGES))
            words = words.lstrip(_EDGES).rstrip(_EDGES.replace(".", "").replace("!", ""))
        if not (any(map(str.isalnum, words)) if was_cut else words.strip()):
            return None
        return Quote(self.id, self.conversation, self.external_id, start, start + len(words), words)


def load_excerpts(
    spans: Mapping[UUID, Stretch], *, whole_up_to: int, at: datetime, is_now: bool = True
) -> Steps[dict[UUID, Excerpt]]:
    """Each message's span, or all of a short one."""
    if not spans:
        return {}
    rows = yield SqlStatement(
        f"""SELECT m.id, c.name, m.external_id, m.role, m.name, m.project, m.occurred_at,
                   c.metadata::text,
                   CASE WHEN char_length(m.content) <= %(whole)s::int4 THEN m.content END,
                   substr(m.content, s.start + 1, s.stop - s.start), {MARKS}
            FROM unnest(%(ids)s::uuid[], %(starts)s::int4[], %(ends)s::int4[]) s(id, start, stop),
                 LATERAL (SELECT * FROM memory_message WHERE id = s.id OFFSET 0) m,
                 LATERAL (SELECT * FROM memory_conversation WHERE id = m.conversation_id OFFSET 0) c
            WHERE NOT m.erasing AND NOT c.erasing""",
        {
            "ids": array_literal(spans),
            "starts": array_literal(start for start, _ in spans.values()),
            "ends": array_literal(end for _, end in spans.values()),
            "whole": whole_up_to,
            "at": at,
            "now": is_now,
        },
    )
    return {
        id: Excerpt(
            id,
            *about,
            start=0 if whole else spans[id][0],  # type: ignore[misc]
            text=own_words(whole or piece),
            marks=read_marks(marks),
        )
        for id, *about, whole, piece, marks in rows
    }


def latest_turns(
    subject_id: UUID, conversation: str, *, count: int, characters: int
) -> Steps[list[Recollection]]:
    """Newest first. A long turn gives its opening, and says so."""
    rows = yield SqlStatement(
        """SELECT id, char_length(content) FROM memory_message
           WHERE conversation_id = (SELECT id FROM memory_conversation
                                    WHERE subject_id = %s AND name = %s AND NOT erasing)
             AND role IN ('user', 'assistant') AND content <> ''
           ORDER BY position DESC LIMIT %s::int8""",
        [subject_id, conversation, count],
    )
    spans = {id: (0, characters) for id, _ in rows}
    excerpts = yield from load_excerpts(spans, whole_up_to=0, at=timezone.now())
    turns = []
    for id, length in rows:
        if id in excerpts and (turn := excerpts[id].whole()):
            turn.text += GAP.rstrip() * (length > characters)
            turns.append(turn)
    return turns

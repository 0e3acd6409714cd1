"""Compare a statement with the memories that are known, and sort out those that bear on it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from uuid import UUID

from memory.conflicts.comparing import Comparisons, shortlist
from memory.conflicts.rules import wording
from memory.conflicts.types import Pair, Statement, Verdict
from memory.models import Memory
from memory.pipeline.changeset import Changeset
from memory.pipeline.known import KnownMemories, Mention, held_at, said
from memory.reader.claims import Claim, is_current
from memory.reader.describing import claims_of

Status = Memory.Status
Judged = list[tuple[Memory, Verdict]]


@dataclass
class RelatedMemories:
    """Those that were said before a statement and after it, the closest in time first."""

    earlier: Judged = field(default_factory=list)
    later: Judged = field(default_factory=list)
    # Every one that it was compared with, related or not.
    compared: Judged = field(default_factory=list)


class Comparer:
    def __init__(self, known: KnownMemories, changes: Changeset, comparisons: Comparisons) -> None:
        self._known, self._changes, self._comparisons = known, changes, comparisons
        self._statements: dict[UUID, Statement] = {}

    def related_to(self, draft: Memory, mentions: set[Mention]) -> RelatedMemories:
        self._known.load_near([draft])
        found, words = RelatedMemories(), wording(draft.text)
        for other, verdict in self.judged(draft, self._known.memories):
            if other.status != Status.QUARANTINED:
                found.compared.append((other, verdict))
            if verdict.relation == "unrelated":
                continue
            if other.status == Status.REJECTED and wording(other.text) == words:
                verdict = Verdict("same", "the same words")
            elif verdict.relation != "same" and mentions & self._known.mentions[other.id]:
                # What one message says does not undo itself.
                continue
            (found.earlier if said(other) <= said(draft) else found.later).append((other, verdict))
        found.earlier.sort(key=lambda pair: said(pair[0]), reverse=True)
        found.later.sort(key=lambda pair: said(pair[0]))
        return found

    def judged(self, draft: Memory, among: Sequence[Memory]) -> Judged:
        chosen = self.pairs(draft, among)
        verdicts = self._comparisons.verdicts([pair for _, pair in chosen])
        return [(other, verdict) for (other, _), verdict in zip(chosen, verdicts, strict=True)]

    def verdict(self, earlier: Memory, later: Memory) -> Verdict:
        one, other = self.statements([earlier, later])
        return self._comparisons.verdicts([(one, other)])[0]

    def pairs(self, draft: Memory, among: Sequence[Memory]) -> list[tuple[Memory, Pair]]:
        """Those worth comparing with, each with the pair that a judge is given."""
        standing = [
            other
            for other in among
            # A rejection holds whenever the thing is said.
            if other is not draft
            and (held_at(other, draft.stated_at) or other.status == Status.REJECTED)
        ]
        own, *others = self.statements([draft, *standing])
        return [
            (
                standing[n],
                (others[n], own) if said(standing[n]) <= said(draft) else (own, others[n]),
            )
            for n in shortlist(own, others)
        ]

    def statements(self, memories: Sequence[Memory]) -> list[Statement]:
        new = [memory for memory in memories if memory.id not in self._statements]
        outdated = [memory for memory in new if not is_current(memory.claim)]
        for memory, claim in zip(outdated, claims_of([m.text for m in outdated]), strict=True):
            self._changes.touch(memory, claim=claim.to_json())
        self._statements |= {memory.id: statement_of(memory) for memory in new}
        return [self._statements[memory.id] for memory in memories]

    def read_again(self, memory: Memory) -> None:
        """Its words may have changed since it was last compared."""
        self._statements.pop(memory.id, None)


def statement_of(memory: Memory) -> Statement:
    return Statement(
        text=memory.text,
        type=memory.type,
        said_at=memory.stated_at,
        claim=Claim.from_json(memory.claim),
        origin=memory.origin,
        temporary=memory.temporary,
        speaker=memory.speaker,
        field_name=memory.field,
        value=memory.value,
    )

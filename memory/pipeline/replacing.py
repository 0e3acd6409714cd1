"""What a believed statement does to the others: it closes, disputes or is linked with them."""

from copy import copy
from datetime import datetime
from typing import NamedTuple
from uuid import UUID, uuid4

from memory.conflicts.types import Verdict
from memory.models import Memory, MemoryLink, PromotionPolicy
from memory.pipeline.changeset import Changeset
from memory.pipeline.known import KnownMemories, held_at, said
from memory.pipeline.relating import Comparer, RelatedMemories

Status = Memory.Status
RELATED_LINKS = 5


class Split(NamedTuple):
    """A memory that was false for a while: its closed first part, and that part's messages."""

    first: Memory
    rest: Memory
    message_ids: set[UUID]


class Replacer:
    def __init__(
        self, known: KnownMemories, comparer: Comparer, policy: PromotionPolicy, changes: Changeset
    ) -> None:
        self.known, self.comparer, self.policy, self.changes = known, comparer, policy, changes
        self.splits: list[Split] = []

    def apply(self, memory: Memory, draft: Memory, related: RelatedMemories) -> None:
        """`draft` is the statement as it was said, and `memory` is where it is kept."""
        links = 0
        self._end_solved_problems(memory)
        for other, verdict in sorted(related.earlier, key=lambda pair: -pair[1].same_topic):
            if not self._comparable(other, memory):
                continue
            if verdict.relation == "supersedes":
                self._supersede(other, memory, draft.stated_at, verdict.reason)
            elif verdict.relation == "conflicts":
                self._dispute(other, memory, verdict)
            elif verdict.relation == "same":
                self.changes.link(memory, other, MemoryLink.Type.SUPPORTS, verdict.reason)
            elif verdict.relation == "differs":
                self.changes.link(memory, other, MemoryLink.Type.CONTRADICTS, verdict.reason)
            elif memory is draft and (links := links + 1) <= RELATED_LINKS:
                self.changes.link(
                    memory,
                    other,
                    MemoryLink.Type.RELATED,
                    verdict.reason,
                    replaces=verdict.replaces,
                )
        for other, verdict in related.later:
            if not (self._comparable(other, memory) and held_at(memory, other.stated_at)):
                continue
            if said(other) < said(memory):
                continue
            if verdict.relation == "supersedes":
                self._supersede(memory, other, other.stated_at, verdict.reason)
            elif verdict.relation == "conflicts":
                self._dispute(memory, other, verdict)

    def _end_solved_problems(self, step: Memory) -> None:
        if step.type != Memory.Type.SOLUTION or not step.case_id:
            return
        self.known.load_problems_of(step.case_id)
        for other in self.known.memories:
            is_open = other.type == Memory.Type.PROBLEM and other.status == Status.ACTIVE
            if is_open and other.case_id == step.case_id and other.affirmed_at <= step.stated_at:
                self.changes.close(other, step, said_at=step.stated_at, reason="it was solved")

    def _comparable(self, other: Memory, memory: Memory) -> bool:
        decided = frozenset((other.id, memory.id)) in self.known.settled
        return other is not memory and other.status in Memory.BELIEVED and not decided

    def _supersede(self, old: Memory, new: Memory, moment: datetime, reason: str) -> None:
        if old.affirmed_at > moment:
            self._interrupt(old, new, moment, reason)
        elif old.is_vouched_for and self.policy.protect_verified and old.status == Status.ACTIVE:
            self._dispute(old, new, Verdict("conflicts", f"{reason}, against what staff confirmed"))
        else:
            if old.superseded_by_id:
                self.changes.unlink(old.superseded_by_id, old.id, MemoryLink.Type.SUPERSEDES)
            self.changes.close(old, new, said_at=moment, reason=reason)

    def _interrupt(self, old: Memory, new: Memory, moment: datetime, reason: str) -> None:
        """`old` was said before `new` and again after it, so it was false only in between."""
        heard = self.known.mentions[old.id]
        again = min((m.said_at for m in heard if m.said_at > moment), default=old.affirmed_at)
        before = {mention for mention in heard if mention.said_at <= moment}
        first = copy(old)
        first.id, first.revision, first.disputed, first.pinned = uuid4(), 1, False, False
        first.affirmed_at = max((mention.said_at for mention in before), default=old.stated_at)
        first._state.adding = True
        self.known.add(first, before)
        self.changes.create(first)
        self.changes.close(first, new, said_at=moment, reason=reason)
        self.changes.revise(old, "resume", stated_at=again, valid_from=again)
        self.known.mentions[old.id] = heard - before
        self.splits.append(Split(first, old, {mention.message_id for mention in before}))
        if held_at(new, again):
            back = self.comparer.verdict(new, old)
            if back.relation == "supersedes":
                self._supersede(new, old, again, back.reason)
            elif back.relation == "conflicts":
                self._dispute(new, old, back)

    def _dispute(self, earlier: Memory, later: Memory, verdict: Verdict) -> None:
        if earlier.status == later.status == Status.ACTIVE:
            self.changes.dispute(earlier, later, verdict.reason, replaces=verdict.replaces)

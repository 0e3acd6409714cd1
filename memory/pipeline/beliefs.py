"""Fit a statement into what is already believed of one person, or of one project or tenant.

Order is by when things were said, so the outcome does not depend on when they arrive.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from memory.conflicts.comparing import Comparisons
from memory.conflicts.rules import is_short_for, same_value, shares_most_words, wording
from memory.conflicts.types import Pair
from memory.models import Memory, PromotionPolicy
from memory.out_of_use import AGAINST_STAFF, ASKED_TO_FORGET
from memory.outcomes import Result
from memory.pipeline.cases import case_of
from memory.pipeline.changeset import Changeset
from memory.pipeline.forget_requests import meant_by
from memory.pipeline.known import KnownMemories, Mention, held_at, said
from memory.pipeline.relating import Comparer
from memory.pipeline.replacing import Replacer
from memory.pipeline.restating import refused_before, reinforce, repeats, restated
from memory.reader.types import Candidate

Status = Memory.Status
_RESULTS = {
    Status.QUARANTINED: Result.QUARANTINED,
    Status.CANDIDATE: Result.WAITING,
    Status.SUPERSEDED: Result.HISTORICAL,
}


@dataclass(frozen=True)
class Admission:
    memory: Memory
    result: Result
    reason: str


class Beliefs:
    """The memories of one scope. It reads through `known`, and its changes go to the changeset."""

    def __init__(
        self,
        known: KnownMemories,
        policy: PromotionPolicy,
        changes: Changeset,
        comparisons: Comparisons,
    ) -> None:
        self.known, self._policy, self._changes = known, policy, changes
        self._comparer = Comparer(known, changes, comparisons)
        self._replacer = Replacer(known, self._comparer, policy, changes)
        self.splits = self._replacer.splits

    def foresee(self, drafts: Sequence[Memory]) -> list[Pair]:
        """The pairs that admitting these in turn will need judged. What is near them is loaded."""
        memories, pairs = self.known.memories, []
        for draft in drafts:
            pairs += [pair for _, pair in self._comparer.pairs(draft, memories)]
            memories.append(draft)
        return pairs

    def solves_a_case(self, draft: Memory) -> bool:
        return bool(case_of(draft, self._comparer.related_to(draft, set()).compared))

    def same_as(self, memory: Memory) -> list[Memory]:
        """The others that say what a stored memory says."""
        found = self._comparer.related_to(memory, set())
        return [
            other
            for other, verdict in (*found.earlier, *found.later)
            if repeats(memory, other, verdict, exact=not other.source_id)
        ]

    def touches_what_staff_said(self, memory: Memory) -> bool:
        """Whether it is on the topic of something confirmed or pinned, in other words.

        A contradiction that the judge misses would be supplied too, so the topic is enough.
        """
        self.known.load_vouched_for(memory)
        vouched = [
            other
            for other in self.known.memories
            if other.is_vouched_for and other.current_status == Status.ACTIVE
            if other.id != memory.id and wording(other.text) != wording(memory.text)
        ]
        if any(shares_most_words(other.text, memory.text) for other in vouched):
            return True
        self._comparer.read_again(memory)
        compared = self._comparer.judged(memory, vouched)
        solves = memory.type == Memory.Type.SOLUTION and case_of(memory, compared)
        return bool(solves) or any(verdict.relation != "unrelated" for _, verdict in compared)

    def set_aside(self, request: Memory) -> list[Memory]:
        """Take what a request to forget means out of use. Staff then find it in their queue."""
        self.known.load_near([request])
        self.known.load_field_values()
        held = [
            m for m in self.known.memories if m.status == Status.ACTIVE and said(m) < said(request)
        ]
        asked, *statements = self._comparer.statements([request, *held])
        if (place := meant_by(asked, statements)) is None:
            return []
        found = [target := held[place]]
        # A field's earlier values go too.
        if target.field:
            self.known.load_field_values(target.field)
            found += [
                each
                for each in self.known.memories
                if each is not target and each.field == target.field
                if each.status in Memory.BELIEVED
            ]
        for each in found:
            waiting = {"status": Status.CANDIDATE, "status_reason": ASKED_TO_FORGET}
            self._changes.revise(each, "set_aside", **waiting)
        return found

    def admit(
        self,
        draft: Memory,
        candidate: Candidate,
        mentions: Sequence[Mention] = (),
        *,
        may_join: bool = True,
    ) -> Admission:
        """Store `draft`, or add it to the memory that it restates, and close what it replaces.

        A draft without mentions is a direct write. It has no evidence to keep its own words in,
        so it joins only a memory with the same words.
        """
        if mentions and draft.field == "name":
            fuller = (
                name for name in self._values_before(draft) if is_short_for(draft.value, name)
            )
            draft.value = next(fuller, draft.value)
        if candidate.text_if_no_change and self._would_change_a_field(draft):
            draft.text, draft.field, draft.value = candidate.text_if_no_change, "", ""
        related = self._comparer.related_to(draft, set(mentions))
        if refused := refused_before(draft, related, exact=not mentions):
            self.known.mentions[refused.id].update(mentions)
            if refused.status == Status.REJECTED:
                return Admission(refused, Result.REJECTED, "staff rejected this before")
            return Admission(refused, Result.QUARANTINED, refused.status_reason)
        is_free = draft.status != Status.QUARANTINED
        same = restated(draft, related, exact=not mentions) if may_join and is_free else None
        if same and draft.status_reason == AGAINST_STAFF:
            return Admission(same, Result.RESTATED, "it was already known")
        if same:
            heard = self.known.mentions[same.id]
            reinforce(
                same,
                draft,
                candidate,
                mentions,
                heard=heard,
                policy=self._policy,
                changes=self._changes,
            )
        else:
            if is_free:
                draft.case_id = case_of(draft, related.compared)
            self.known.add(draft, mentions)
            self._changes.create(draft)
        if (same or draft).status in Memory.BELIEVED:
            self._replacer.apply(same or draft, draft, related)
        if same:
            return Admission(same, Result.RESTATED, "it was already known")
        result = _RESULTS.get(Status(draft.status), Result.CREATED)
        return Admission(draft, result, draft.status_reason or "worth remembering")

    def take_effect(self, memory: Memory) -> None:
        """Apply a stored memory that has only now come to be believed."""
        self._comparer.read_again(memory)
        self.known.adopt(memory)
        related = self._comparer.related_to(memory, self.known.mentions[memory.id])
        self._replacer.apply(memory, memory, related)

    def _would_change_a_field(self, draft: Memory) -> bool:
        held = self._values_before(draft)
        if draft.field == "name" and any(is_short_for(name, draft.value) for name in held):
            return False
        return bool(held) and not any(same_value(value, draft.value) for value in held)

    def _values_before(self, draft: Memory) -> list[str]:
        self.known.load_near([draft])
        return [
            other.value
            for other in self.known.memories
            if (other.field, other.speaker) == (draft.field, draft.speaker)
            and other.status in Memory.BELIEVED
            and said(other) < said(draft)
            and held_at(other, draft.stated_at)
        ]

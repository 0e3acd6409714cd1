"""Fit a statement into what is already believed of one person, or of one project or tenant.

Order is by when things were said, so the outcome does not depend on when they arrive.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from copy import copy
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple
from uuid import UUID, uuid4

from memory.conflicts.comparing import Comparisons, shortlist
from memory.conflicts.rules import same_value, shares_most_words, wording
from memory.conflicts.types import Pair, Statement, Verdict
from memory.models import Memory, MemoryLink, PromotionPolicy
from memory.out_of_use import AGAINST_STAFF, ASKED_TO_FORGET
from memory.outcomes import Result
from memory.pipeline import promotion
from memory.pipeline.cases import case_of
from memory.pipeline.changeset import Changeset
from memory.pipeline.forget_requests import meant_by
from memory.reader.claims import Claim, is_current
from memory.reader.describing import claims_of
from memory.reader.types import Candidate

Status = Memory.Status
RELATED_LINKS = 5


class Mention(NamedTuple):
    """One message that bears a memory out."""

    said_at: datetime
    message_id: UUID
    conversation_id: UUID


@dataclass(frozen=True)
class Admission:
    memory: Memory
    result: Result
    reason: str


@dataclass
class Bearings:
    """How a statement stands to the memories that were said before it, and after it."""

    earlier: list[tuple[Memory, Verdict]] = field(default_factory=list)
    later: list[tuple[Memory, Verdict]] = field(default_factory=list)
    # Every one that it was compared with, related or not.
    compared: list[tuple[Memory, Verdict]] = field(default_factory=list)


def said(memory: Memory) -> tuple[datetime, datetime]:
    return memory.stated_at, memory.created_at


def held_at(memory: Memory, moment: datetime) -> bool:
    """Whether it had neither been closed nor expired by then."""
    closed = memory.superseded_at and memory.superseded_at <= moment
    lapsed = memory.expires_at and memory.expires_at <= moment
    return not (closed or lapsed)


class Beliefs:
    """The memories of one scope. It reads and writes no table: changes go to the changeset."""

    def __init__(
        self,
        memories: Iterable[Memory],
        mentions: dict[UUID, set[Mention]],
        settled: set[frozenset[UUID]],
        policy: PromotionPolicy,
        changes: Changeset,
        comparisons: Comparisons,
    ) -> None:
        self.memories = sorted(memories, key=said)
        self.mentions = defaultdict(set, mentions)
        # Pairs that a conflict already covers: staff decide those, once.
        self.settled = settled
        self.policy = policy
        self.changes = changes
        self.comparisons = comparisons
        # (closed copy, the memory that it was split from, the messages that went with it)
        self.splits: list[tuple[Memory, Memory, set[UUID]]] = []
        self._statements: dict[UUID, Statement] = {}

    def foresee(self, drafts: Sequence[Memory]) -> list[Pair]:
        """The pairs that admitting these in turn will need judged."""
        known, pairs = list(self.memories), []
        for draft in drafts:
            pairs += [pair for _, pair in self._pairs(draft, known)]
            known.append(draft)
        return pairs

    def solves_a_case(self, draft: Memory) -> bool:
        return bool(case_of(draft, self._bearings(draft, set()).compared))

    def same_as(self, memory: Memory) -> list[Memory]:
        """The others that say what a stored memory says."""
        found = self._bearings(memory, set())
        return [
            other
            for other, verdict in (*found.earlier, *found.later)
            if _repeats(memory, other, verdict, exact=not other.source_id)
        ]

    def touches_what_staff_said(self, memory: Memory) -> bool:
        """Whether it is on the topic of something confirmed or pinned, in other words.

        A contradiction that the judge misses would be supplied too, so the topic is enough.
        """
        vouched = [
            other
            for other in self.memories
            if other.is_vouched_for and other.current_status == Status.ACTIVE
            if other.id != memory.id and wording(other.text) != wording(memory.text)
        ]
        if any(shares_most_words(other.text, memory.text) for other in vouched):
            return True
        self._statements.pop(memory.id, None)
        chosen = self._pairs(memory, vouched)
        verdicts = self.comparisons.verdicts([pair for _, pair in chosen])
        compared = [(other, verdict) for (other, _), verdict in zip(chosen, verdicts, strict=True)]
        solves = memory.type == Memory.Type.SOLUTION and case_of(memory, compared)
        return bool(solves) or any(verdict.relation != "unrelated" for verdict in verdicts)

    def set_aside(self, request: Memory) -> list[Memory]:
        """Take what a request to forget means out of use. Staff then find it in their queue."""
        held = [m for m in self.memories if m.status == Status.ACTIVE and said(m) < said(request)]
        asked, *statements = self._statements_of([request, *held])
        if (place := meant_by(asked, statements)) is None:
            return []
        target = held[place]
        # A field's earlier values go too.
        found = [target] + [
            each
            for each in self.memories
            if each is not target and target.field and each.field == target.field
            if each.status in Memory.BELIEVED
        ]
        for each in found:
            waiting = {"status": Status.CANDIDATE, "status_reason": ASKED_TO_FORGET}
            self.changes.revise(each, "set_aside", **waiting)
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
        if candidate.text_if_no_change and self._would_change_a_field(draft):
            draft.text, draft.field, draft.value = candidate.text_if_no_change, "", ""
        bearings = self._bearings(draft, set(mentions))
        if refusal := self._refused_before(draft, bearings, exact=not mentions):
            self.mentions[refusal.memory.id].update(mentions)
            return refusal
        known = None
        if may_join and draft.status != Status.QUARANTINED:
            known = self._restated(draft, bearings, exact=not mentions)
        memory = known or draft
        if known and draft.status_reason == AGAINST_STAFF:
            return Admission(known, Result.RESTATED, "it was already known")
        if known:
            self._reinforce(known, draft, candidate, mentions)
        else:
            if draft.status != Status.QUARANTINED:
                draft.case_id = case_of(draft, bearings.compared)
            self.memories.append(draft)
            self.mentions[draft.id].update(mentions)
            self.changes.create(draft)
        if memory.status in Memory.BELIEVED:
            self._apply(memory, draft, bearings)
        if known:
            return Admission(known, Result.RESTATED, "it was already known")
        results = {
            Status.QUARANTINED: Result.QUARANTINED,
            Status.CANDIDATE: Result.WAITING,
            Status.SUPERSEDED: Result.HISTORICAL,
        }
        result = results.get(Status(draft.status), Result.CREATED)
        return Admission(draft, result, draft.status_reason or "worth remembering")

    def take_effect(self, memory: Memory) -> None:
        """Apply a stored memory that has only now come to be believed."""
        self._statements.pop(memory.id, None)
        self.memories = [memory if m.id == memory.id else m for m in self.memories]
        self._apply(memory, memory, self._bearings(memory, self.mentions[memory.id]))

    def _would_change_a_field(self, draft: Memory) -> bool:
        held = [
            other.value
            for other in self.memories
            if (other.field, other.speaker) == (draft.field, draft.speaker)
            and other.status in Memory.BELIEVED
            and said(other) < said(draft)
            and held_at(other, draft.stated_at)
        ]
        return bool(held) and not any(same_value(value, draft.value) for value in held)

    def _bearings(self, draft: Memory, mentions: set[Mention]) -> Bearings:
        found, words = Bearings(), wording(draft.text)
        chosen = self._pairs(draft, self.memories)
        verdicts = self.comparisons.verdicts([pair for _, pair in chosen])
        for (other, _), verdict in zip(chosen, verdicts, strict=True):
            is_earlier = said(other) <= said(draft)
            if other.status != Status.QUARANTINED:
                found.compared.append((other, verdict))
            if verdict.relation == "unrelated":
                continue
            if other.status == Status.REJECTED and wording(other.text) == words:
                verdict = Verdict("same", "the same words")
            elif verdict.relation != "same" and mentions & self.mentions[other.id]:
                # What one message says does not undo itself.
                continue
            (found.earlier if is_earlier else found.later).append((other, verdict))
        found.earlier.sort(key=lambda pair: said(pair[0]), reverse=True)
        found.later.sort(key=lambda pair: said(pair[0]))
        return found

    def _pairs(self, draft: Memory, known: Sequence[Memory]) -> list[tuple[Memory, Pair]]:
        standing = [
            other
            for other in known
            # A rejection holds whenever the thing is said.
            if other is not draft
            and (held_at(other, draft.stated_at) or other.status == Status.REJECTED)
        ]
        own, *others = self._statements_of([draft, *standing])
        return [
            (
                standing[n],
                (others[n], own) if said(standing[n]) <= said(draft) else (own, others[n]),
            )
            for n in shortlist(own, others)
        ]

    def _refused_before(
        self, draft: Memory, bearings: Bearings, *, exact: bool
    ) -> Admission | None:
        for other, verdict in (*bearings.earlier, *bearings.later):
            if not _repeats(draft, other, verdict, exact=exact):
                continue
            if other.status == Status.REJECTED:
                return Admission(other, Result.REJECTED, "staff rejected this before")
            if other.status == draft.status == Status.QUARANTINED:
                return Admission(other, Result.QUARANTINED, other.status_reason)
        return None

    def _restated(self, draft: Memory, bearings: Bearings, *, exact: bool) -> Memory | None:
        for other, verdict in bearings.earlier:
            if other.status != Status.QUARANTINED and _repeats(draft, other, verdict, exact=exact):
                return other
        for other, verdict in bearings.later:
            if not held_at(draft, other.stated_at):
                break
            if verdict.relation == "supersedes" and other.status in Memory.BELIEVED:
                break
            if other.status != Status.QUARANTINED and _repeats(draft, other, verdict, exact=exact):
                return other
        return None

    def _reinforce(
        self, known: Memory, draft: Memory, candidate: Candidate, mentions: Sequence[Mention]
    ) -> None:
        heard = self.mentions[known.id]
        values: dict[str, Any] = {}
        if not heard.issuperset(mentions):
            values["confidence"] = promotion.reinforced(known.confidence, draft.confidence)
        heard.update(mentions)
        if said(draft) < said(known):
            values |= {"stated_at": draft.stated_at, "created_at": draft.created_at}
            values["valid_from"] = min(known.valid_from, draft.valid_from)
        if draft.affirmed_at > known.affirmed_at:
            values["affirmed_at"] = draft.affirmed_at
            if known.expires_at and draft.expires_at:
                values["expires_at"] = max(known.expires_at, draft.expires_at)
        self.changes.touch(known, **values)

        if known.status_reason == ASKED_TO_FORGET and "affirmed_at" not in values:
            return
        if known.status == Status.CANDIDATE:
            conversations = len({mention.conversation_id for mention in heard})
            standing = promotion.standing(
                candidate, self.policy, conversations=conversations, chosen=not mentions
            )
            if standing.status == Status.ACTIVE:
                self.changes.revise(
                    known,
                    "promote",
                    status=Status.ACTIVE,
                    status_reason="",
                    origin=known.origin if candidate.origin == "inferred" else draft.origin,
                    expires_at=promotion.expiry(
                        candidate, self.policy, status=Status.ACTIVE, said_at=known.affirmed_at
                    ),
                )
        elif known.status == Status.EXPIRED and "expires_at" in values and not known.valid_to:
            self.changes.revise(known, "promote", status=Status.ACTIVE, status_reason="")

    def _apply(self, memory: Memory, draft: Memory, bearings: Bearings) -> None:
        """`draft` is the statement as it was said, and `memory` is where it is kept."""
        related = 0
        self._end_solved_problems(memory)
        for other, verdict in sorted(bearings.earlier, key=lambda pair: -pair[1].same_topic):
            if not self._comparable(other, memory):
                continue
            if verdict.relation == "supersedes":
                self._supersede(other, memory, draft.stated_at, verdict.reason)
            elif verdict.relation == "conflicts":
                self._dispute(other, memory, verdict.reason)
            elif verdict.relation == "same":
                self.changes.link(memory, other, MemoryLink.Type.SUPPORTS, verdict.reason)
            elif verdict.relation == "differs":
                self.changes.link(memory, other, MemoryLink.Type.CONTRADICTS, verdict.reason)
            elif memory is draft and (related := related + 1) <= RELATED_LINKS:
                self.changes.link(memory, other, MemoryLink.Type.RELATED, verdict.reason)
        for other, verdict in bearings.later:
            if not (self._comparable(other, memory) and held_at(memory, other.stated_at)):
                continue
            if said(other) < said(memory):
                continue
            if verdict.relation == "supersedes":
                self._supersede(memory, other, other.stated_at, verdict.reason)
            elif verdict.relation == "conflicts":
                self._dispute(memory, other, verdict.reason)

    def _end_solved_problems(self, step: Memory) -> None:
        if step.type != Memory.Type.SOLUTION or not step.case_id:
            return
        for other in self.memories:
            is_open = other.type == Memory.Type.PROBLEM and other.status == Status.ACTIVE
            if is_open and other.case_id == step.case_id and other.affirmed_at <= step.stated_at:
                self.changes.close(other, step, said_at=step.stated_at, reason="it was solved")

    def _comparable(self, other: Memory, memory: Memory) -> bool:
        decided = frozenset((other.id, memory.id)) in self.settled
        return other is not memory and other.status in Memory.BELIEVED and not decided

    def _supersede(self, old: Memory, new: Memory, moment: datetime, reason: str) -> None:
        if old.affirmed_at > moment:
            self._interrupt(old, new, moment, reason)
        elif old.is_vouched_for and self.policy.protect_verified and old.status == Status.ACTIVE:
            self._dispute(old, new, f"{reason}, against what staff confirmed")
        else:
            if old.superseded_by_id:
                self.changes.unlink(old.superseded_by_id, old.id, MemoryLink.Type.SUPERSEDES)
            self.changes.close(old, new, said_at=moment, reason=reason)

    def _interrupt(self, old: Memory, new: Memory, moment: datetime, reason: str) -> None:
        """`old` was said before `new` and again after it, so it was false only in between."""
        heard = self.mentions[old.id]
        again = min((m.said_at for m in heard if m.said_at > moment), default=old.affirmed_at)
        before = {mention for mention in heard if mention.said_at <= moment}
        first = copy(old)
        first.id, first.revision, first.disputed, first.pinned = uuid4(), 1, False, False
        first.affirmed_at = max((mention.said_at for mention in before), default=old.stated_at)
        first._state.adding = True
        self.memories.append(first)
        self.changes.create(first)
        self.changes.close(first, new, said_at=moment, reason=reason)
        self.changes.revise(old, "resume", stated_at=again, valid_from=again)
        self.mentions[first.id], self.mentions[old.id] = before, heard - before
        self.splits.append((first, old, {mention.message_id for mention in before}))
        if held_at(new, again):
            one, other = self._statements_of([new, old])
            [back] = self.comparisons.verdicts([(one, other)])
            if back.relation == "supersedes":
                self._supersede(new, old, again, back.reason)
            elif back.relation == "conflicts":
                self._dispute(new, old, back.reason)

    def _dispute(self, earlier: Memory, later: Memory, reason: str) -> None:
        if earlier.status == later.status == Status.ACTIVE:
            self.changes.dispute(earlier, later, reason)

    def _statements_of(self, memories: Sequence[Memory]) -> list[Statement]:
        new = [memory for memory in memories if memory.id not in self._statements]
        outdated = [memory for memory in new if not is_current(memory.claim)]
        for memory, claim in zip(outdated, claims_of([m.text for m in outdated]), strict=True):
            self.changes.touch(memory, claim=claim.to_json())
        self._statements |= {memory.id: statement_of(memory) for memory in new}
        return [self._statements[memory.id] for memory in memories]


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


def _repeats(draft: Memory, other: Memory, verdict: Verdict, *, exact: bool) -> bool:
    same_words = wording(draft.text) == wording(other.text)
    return same_words if exact else verdict.relation == "same"

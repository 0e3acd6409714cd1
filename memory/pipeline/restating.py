"""When a statement says again what a memory says: which memory that is, and what it gains."""

from collections.abc import Sequence
from typing import Any

from memory.conflicts.rules import wording
from memory.conflicts.types import Verdict
from memory.models import Memory, PromotionPolicy
from memory.out_of_use import ASKED_TO_FORGET
from memory.pipeline import promotion
from memory.pipeline.changeset import Changeset
from memory.pipeline.known import Mention, held_at, said
from memory.pipeline.relating import RelatedMemories
from memory.reader.types import Candidate

Status = Memory.Status


def repeats(draft: Memory, other: Memory, verdict: Verdict, *, exact: bool) -> bool:
    same_words = wording(draft.text) == wording(other.text)
    return same_words if exact else verdict.relation == "same"


def refused_before(draft: Memory, related: RelatedMemories, *, exact: bool) -> Memory | None:
    for other, verdict in (*related.earlier, *related.later):
        is_held_again = other.status == draft.status == Status.QUARANTINED
        is_refused = other.status == Status.REJECTED or is_held_again
        if is_refused and repeats(draft, other, verdict, exact=exact):
            return other
    return None


def restated(draft: Memory, related: RelatedMemories, *, exact: bool) -> Memory | None:
    for other, verdict in related.earlier:
        if other.status != Status.QUARANTINED and repeats(draft, other, verdict, exact=exact):
            return other
    for other, verdict in related.later:
        if not held_at(draft, other.stated_at):
            break
        if verdict.relation == "supersedes" and other.status in Memory.BELIEVED:
            break
        if other.status != Status.QUARANTINED and repeats(draft, other, verdict, exact=exact):
            return other
    return None


def reinforce(
    known: Memory,
    draft: Memory,
    candidate: Candidate,
    mentions: Sequence[Mention],
    *,
    heard: set[Mention],
    policy: PromotionPolicy,
    changes: Changeset,
) -> None:
    """`heard` are the mentions of `known`, and gain those of the draft."""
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
    changes.touch(known, **values)

    if known.status_reason == ASKED_TO_FORGET and "affirmed_at" not in values:
        return
    if known.status == Status.CANDIDATE:
        conversations = len({mention.conversation_id for mention in heard})
        standing = promotion.standing(
            candidate, policy, conversations=conversations, chosen=not mentions
        )
        if standing.status == Status.ACTIVE:
            changes.revise(
                known,
                "promote",
                status=Status.ACTIVE,
                status_reason="",
                origin=known.origin if candidate.origin == "inferred" else draft.origin,
                expires_at=promotion.expiry(
                    candidate, policy, status=Status.ACTIVE, said_at=known.affirmed_at
                ),
            )
    elif known.status == Status.EXPIRED and "expires_at" in values and not known.valid_to:
        changes.revise(known, "promote", status=Status.ACTIVE, status_reason="")

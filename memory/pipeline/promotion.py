"""Whether a statement is believed, and for how long. Pure decisions over the tenant's policy."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from memory.models import Memory, PromotionPolicy
from memory.out_of_use import UNCLEAR_REQUEST
from memory.reader.types import Candidate

HALF_LIVES_TO_FORGET = 3
# Repeating something raises confidence by this share of the doubt that is left.
_REPETITION_GAIN = 0.3
_MOST_WITHOUT_STAFF = 0.99


@dataclass(frozen=True)
class InitialStatus:
    status: str
    reason: str = ""


def standing(
    candidate: Candidate, policy: PromotionPolicy, *, conversations: int = 1, chosen: bool = False
) -> InitialStatus:
    """`chosen` is a direct write: someone has already decided that it is worth keeping."""
    if candidate.quarantine_reason:
        return InitialStatus(Memory.Status.QUARANTINED, candidate.quarantine_reason)
    if candidate.asks_to_forget:
        return InitialStatus(Memory.Status.CANDIDATE, UNCLEAR_REQUEST)
    if candidate.sensitivity and policy.sensitive_claims_wait:
        return InitialStatus(
            Memory.Status.CANDIDATE, f"a {candidate.sensitivity} claim waits for staff"
        )
    if conversations < policy.conversations_to_promote:
        if candidate.origin == "inferred":
            return InitialStatus(Memory.Status.CANDIDATE, "inferred, and waiting for more evidence")
        if candidate.confidence < policy.minimum_confidence and not chosen:
            return InitialStatus(
                Memory.Status.CANDIDATE, "uncertain, and waiting for more evidence"
            )
    return InitialStatus(Memory.Status.ACTIVE)


def expiry(
    candidate: Candidate, policy: PromotionPolicy, *, status: str, said_at: datetime
) -> datetime | None:
    if candidate.expires_at:
        return candidate.expires_at
    periods = [policy.expiry_days.get(candidate.type)]
    if candidate.temporary:
        periods.append(policy.one_off_days)
    if status == Memory.Status.CANDIDATE:
        periods.append(policy.candidate_days)
    days = min(filter(None, periods), default=None)
    return max(said_at, candidate.valid_from or said_at) + timedelta(days=days) if days else None


def reinforced(confidence: float, repeated: float) -> float:
    raised = min(confidence + (1 - confidence) * _REPETITION_GAIN, _MOST_WITHOUT_STAFF)
    return round(max(confidence, repeated, raised), 3)

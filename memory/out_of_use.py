"""Why a memory is out of use, as its `status_reason` says it, and what brings it back."""

from memory.models import Memory

ASKED_TO_FORGET = "the person asked for this to be forgotten"
UNCLEAR_REQUEST = "the person asked for something to be forgotten"
AGAINST_STAFF = "it is about something that staff confirmed or pinned for everyone"
ONLY_REPEATS = "it repeats something that is out of use"
MESSAGE_WITHHELD = "its message was taken out of use"
DELETED_BEFORE_MERGE = "the same words were deleted from the record that was merged"
# Nobody has to review these.
HELD = (ONLY_REPEATS, MESSAGE_WITHHELD)
_DECIDED = (ASKED_TO_FORGET, MESSAGE_WITHHELD, DELETED_BEFORE_MERGE)


def is_barred(memory: Memory) -> bool:
    """Out of use until a person decides otherwise, and not only for want of evidence."""
    if memory.status == Memory.Status.CANDIDATE:
        return memory.status_reason in _DECIDED or bool(memory.sensitivity)
    return memory.status in (Memory.Status.REJECTED, Memory.Status.QUARANTINED)


def as_last_believed(memory: Memory) -> dict[str, str]:
    last = memory.revisions.filter(status__in=Memory.BELIEVED).order_by("number").last()
    status, reason = (last.status, last.reason) if last else (Memory.Status.ACTIVE, "")
    return {"status": status, "status_reason": reason}

"""Memories as staff read them: with their quotes, and their origin in words."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from uuid import UUID

from django.db.models import Prefetch, QuerySet, prefetch_related_objects
from django.db.models.fields.json import KT

from console.support.quotes import QuotePart, excerpt
from memory.models import Evidence, Memory, MemoryQuerySet, MemoryRevision, Message
from memory.out_of_use import ASKED_TO_FORGET, HELD, UNCLEAR_REQUEST
from memory.outcomes import Outcome
from memory.visibility import mark_outdated

STANDINGS = {
    "active": ("Current", "good"),
    "candidate": ("Waiting for review", "warn"),
    "superseded": ("No longer true", ""),
    "expired": ("Expired", ""),
    "rejected": ("Never true", "bad"),
    "quarantined": ("Quarantined", "bad"),
}
_ORIGINS = {
    "stated": "Said by the customer",
    "inferred": "Inferred, not said outright",
    "staff_verified": "Confirmed by staff",
    "imported": "Imported from another system",
    "agent": "Said by the bot or one of its tools",
    "crm": "From your own records",
}
_STEPS = {
    "problem": "Reported",
    "progress": "Tried",
    "action": "Done",
    "promise": "Promised",
    "solution": "Solved",
}
_FORGETTING = {ASKED_TO_FORGET: "clear", UNCLEAR_REQUEST: "unclear"}
_ROLES = {"user": "Customer", "assistant": "Bot", "tool": "Tool output"}


@dataclass(frozen=True)
class ShownQuote:
    message: Message
    speaker: str
    pieces: list[QuotePart]


@dataclass(frozen=True)
class Card:
    memory: Memory
    quotes: list[ShownQuote]
    reworded: bool = False
    # The messages in which the customer asked to have it forgotten.
    requests: Sequence[ShownQuote] = ()

    @property
    def forgetting(self) -> str:
        """`clear` if the customer asked to have it forgotten, `unclear` if it is such a request."""
        is_waiting = self.memory.current_status == Memory.Status.CANDIDATE
        return _FORGETTING.get(self.memory.status_reason, "") if is_waiting else ""

    @property
    def role(self) -> str:
        return _STEPS.get(self.memory.type, self.memory.get_type_display())

    @property
    def standing(self) -> str:
        if self.forgetting:
            return "Asked to forget"
        if self.memory.status_reason in HELD:
            return "Out of use"
        if self.memory.status == Memory.Status.SUPERSEDED and self.memory.type == "problem":
            return "Solved"
        return STANDINGS[self.memory.current_status][0]

    @property
    def tone(self) -> str:
        return STANDINGS[self.memory.current_status][1]

    @property
    def origin(self) -> str:
        if self.reworded:
            by = "staff" if self.memory.origin == Memory.Origin.STAFF_VERIFIED else "an agent"
            return f"Corrected by {by}" + (", after these words" if self.quotes else "")
        if self.memory.origin == Memory.Origin.STATED and not self.memory.source_id:
            return "Saved by an agent"
        if self.memory.origin == Memory.Origin.STAFF_VERIFIED and self.memory.revision == 1:
            return "Entered by staff"
        return _ORIGINS[self.memory.origin]


def shown_memories() -> MemoryQuerySet:
    """Staff lose sight of a memory as soon as its erasure is accepted."""
    return Memory.objects.filter(erasing=False).exclude(subject__erasing=True)


def forget_requests() -> MemoryQuerySet:
    waiting = shown_memories().with_status(Memory.Status.CANDIDATE)
    return waiting.filter(status_reason__in=_FORGETTING).defer("claim")


def cards(memories: Iterable[Memory], *, quotes: int = 2) -> list[Card]:
    """Each memory with its latest quotes, oldest first, in a fixed number of queries."""
    memories = list(memories)
    latest = _shown_evidence().order_by("-message__occurred_at", "-message__position")[:quotes]
    prefetch_related_objects(memories, Prefetch("evidence", latest, to_attr="latest_evidence"))
    corrections = MemoryRevision.objects.filter(
        memory__in=memories, action="correct", previous__has_key="text"
    )
    # Newest first, so that each memory ends up with the text it had before any correction.
    first_text = dict(corrections.order_by("-number").values_list("memory", KT("previous__text")))
    requests = _requests([memory for memory in memories if memory.status_reason == ASKED_TO_FORGET])
    mark_outdated(memories)
    return [
        Card(
            memory,
            [_quote(found) for found in reversed(vars(memory)["latest_evidence"])],
            reworded=first_text.get(memory.id, memory.text) != memory.text,
            requests=requests.get(memory.id, ()),
        )
        for memory in memories
    ]


def speaker(message: Message) -> str:
    role = _ROLES.get(message.role, "Instructions to the bot")
    return f"{role} ({message.name})" if message.name else role


def _requests(memories: list[Memory]) -> dict[UUID, list[ShownQuote]]:
    """By the memory that each request was taken to mean."""
    if not memories:
        return {}
    asking = Message.objects.filter(
        subject__in={memory.subject_id for memory in memories},
        outcomes__contains=[{"reason": ASKED_TO_FORGET}],
        erasing=False,
    )
    found: dict[UUID, list[ShownQuote]] = {}
    for message in asking.select_related("conversation").order_by("occurred_at"):
        for outcome in map(Outcome.from_json, message.outcomes):
            if outcome.reason == ASKED_TO_FORGET and outcome.memory_id:
                pieces = excerpt(message.content, outcome.start or 0, outcome.end or 0)
                quote = ShownQuote(message, speaker(message), pieces)
                found.setdefault(outcome.memory_id, []).append(quote)
    return found


def _shown_evidence() -> QuerySet[Evidence]:
    evidence = Evidence.objects.filter(message__erasing=False, subject__erasing=False)
    return evidence.select_related("message__conversation")


def _quote(evidence: Evidence) -> ShownQuote:
    message = evidence.message
    return ShownQuote(
        message, speaker(message), excerpt(message.content, evidence.start, evidence.end)
    )

"""The review queue: requests to forget, candidates, conflicts, quarantines and reports."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.db.models import F, Prefetch, Q, QuerySet, prefetch_related_objects
from django.db.models.functions import Left
from django.http import HttpResponse

from console.support.actions import MemoryActions
from console.support.cards import Card, cards, forget_requests, shown_memories
from console.support.finding import get_customer, with_names
from console.support.posted import MOST_AT_ONCE, ids_in
from console.support.traces import shown_traces
from core import audit
from core.actors import Actor, Capability
from core.errors import Conflict, NotFound
from memory.actions import review
from memory.models import Memory, MemoryConflict, Subject
from memory.out_of_use import ASKED_TO_FORGET, HELD, UNCLEAR_REQUEST
from routing import feedback
from routing.models import Feedback


@dataclass(frozen=True)
class Queue:
    title: str
    about: str
    rows: Callable[[Actor], QuerySet[Any]]
    # The actions offered for a selection, with their labels.
    bulk: Sequence[tuple[str, str]]


def _memories(status: str) -> QuerySet[Memory]:
    waiting = shown_memories().with_status(status).exclude(subject__restricted=True)
    others = waiting.exclude(status_reason__in=(*HELD, ASKED_TO_FORGET, UNCLEAR_REQUEST))
    return others.defer("claim")


def _conflicts(actor: Actor) -> QuerySet[MemoryConflict]:
    unresolved = MemoryConflict.objects.filter(
        resolution="", earlier__erasing=False, later__erasing=False
    )
    shown = unresolved.exclude(subject__erasing=True).exclude(subject__restricted=True)
    return shown.select_related("earlier", "later")


def _reports(actor: Actor) -> QuerySet[Feedback]:
    reports = feedback.feedback_for(actor).filter(resolved_at=None)
    shown = reports.filter(trace__in=shown_traces(actor)).exclude(memory__erasing=True)
    quoted = shown.annotate(words=Left("message__content", 600), chat=F("message__conversation"))
    return quoted.select_related("memory")


QUEUES = {
    "forget": Queue(
        "Asked to forget",
        "Customers asked the bot to forget these. Each is still stored until someone deletes it.",
        lambda actor: forget_requests().exclude(subject__restricted=True),
        [],
    ),
    "candidates": Queue(
        "Candidates",
        "Kithbase was not sure enough of these. The bot gets them only once confirmed.",
        lambda actor: _memories(Memory.Status.CANDIDATE),
        [("confirm", "Confirm selected"), ("never_true", "Mark selected never true")],
    ),
    "conflicts": Queue(
        "Conflicts",
        "These may contradict. Until someone decides, the bot gets both, marked as disputed.",
        _conflicts,
        [("later", "Keep the later of each"), ("both", "Keep both of each")],
    ),
    "quarantined": Queue(
        "Quarantined",
        "These read like orders to the bot, or claims of rights. The bot does not get them.",
        lambda actor: _memories(Memory.Status.QUARANTINED),
        [("never_true", "Reject selected")],
    ),
    "reported": Queue(
        "Reported wrong",
        "An agent reported these as wrong or out of date. They stay in use until someone acts.",
        _reports,
        [("dismiss", "Close selected")],
    ),
}


class Review(MemoryActions):
    """As a list, or with `?one` an item at a time: a decided item makes way for the next."""

    capability = Capability.REVIEW_MEMORY
    title = "Review queue"
    template_name = "console/support/review.html"

    def content(self) -> dict[str, Any]:
        customer = self._customer()
        about = Q(subject=customer) if customer else Q()
        waiting = {name: queue.rows(self.actor).filter(about) for name, queue in QUEUES.items()}
        counts = {name: rows.count() for name, rows in waiting.items()}
        name = self.request.GET.get("queue") or next(filter(counts.get, counts), "candidates")
        if name not in QUEUES:
            raise NotFound("There is no such queue.")
        one = "one" in self.request.GET
        rows = self.paged(waiting[name].order_by("created_at", "id"), 1 if one else MOST_AT_ONCE)
        people = {row.subject_id for row in rows}
        audit.record_reading(actor=self.actor, action="review.view", subject_ids=people)
        prefetch_related_objects(list(rows), Prefetch("subject", with_names(Subject.objects.all())))
        return {
            "tabs": [(key, queue.title, counts[key]) for key, queue in QUEUES.items()],
            "name": name,
            "queue": QUEUES[name],
            "one": one,
            "customer": customer,
            "rows": rows,
            "items": _with_cards(list(rows)),
        }

    def do_earlier(self) -> HttpResponse:
        return self._resolve(MemoryConflict.Resolution.EARLIER)

    def do_later(self) -> HttpResponse:
        return self._resolve(MemoryConflict.Resolution.LATER)

    def do_both(self) -> HttpResponse:
        return self._resolve(MemoryConflict.Resolution.BOTH)

    def do_dismiss(self) -> HttpResponse:
        closed = []

        def dismiss(report_id: UUID) -> None:
            if Feedback.objects.filter(id=report_id).exclude(resolved_at=None).exists():
                raise Conflict("A colleague got there first and closed the report.")
            closed.append(feedback.resolve(actor=self.actor, feedback_id=report_id))

        response = self.for_each(dismiss, numbers=0)
        if closed:
            messages.success(self.request, f"Reports closed: {len(closed)}.")
        return response

    def _customer(self) -> Subject | None:
        chosen = ids_in(self.request.GET.getlist("customer"))
        return get_customer(chosen[0]) if chosen else None

    def _resolve(self, resolution: str) -> HttpResponse:
        def resolve(conflict_id: UUID, earlier: int, later: int) -> UUID:
            decided = MemoryConflict.objects.filter(id=conflict_id).exclude(resolution="").first()
            if decided:
                raise Conflict(
                    f"{decided.resolved_by or 'Someone'} got there first "
                    f"({decided.get_resolution_display().lower()}), so your change was not made."
                )
            return review.resolve_conflict(
                actor=self.actor,
                conflict_id=conflict_id,
                resolution=resolution,
                revisions=(earlier, later),
            ).change_id

        return self.for_each(resolve, numbers=2)


def _with_cards(rows: Sequence[Any]) -> list[tuple[Any, list[Card], str]]:
    """Each row with the memories that it is about, and its name in a form."""
    described = [(row, *_described(row)) for row in rows]
    unique = {memory.id: memory for _, memories, _ in described for memory in memories}
    by_id = {card.memory.id: card for card in cards(unique.values())}
    return [(row, [by_id[m.id] for m in memories], item) for row, memories, item in described]


def _described(row: Memory | MemoryConflict | Feedback) -> tuple[list[Memory], str]:
    if isinstance(row, MemoryConflict):
        return [row.earlier, row.later], f"{row.id}:{row.earlier.revision}:{row.later.revision}"
    if isinstance(row, Feedback):
        return [row.memory] if row.memory else [], str(row.id)
    return [row], f"{row.id}:{row.revision}"

"""Everything about one customer on one page."""

from functools import cached_property
from typing import Any

from django import forms
from django.db.models import Case, Q, QuerySet, Value, When
from django.db.models.functions import Coalesce
from django.http import HttpResponse
from django.urls import reverse
from django.utils import timezone
from django.utils.text import Truncator

from console.pages import FormPage, Page
from console.support.actions import MemoryActions
from console.support.cards import cards, shown_memories
from console.support.finding import get_customer
from console.support.notes import NoteActions, files_of, items_of
from console.support.overview import overview_of
from console.support.posted import posted_items, posted_text
from console.support.timeline import conversations_of, timeline
from core import audit, limits
from core.actors import Capability
from memory.actions.fields import state_field
from memory.actions.writing import write_memory
from memory.agent_tasks import checkpoint_task, tasks_of
from memory.layers import SECTIONS
from memory.models import AgentTask, Memory, Subject
from memory.reader.labels import FIELDS
from memory.subjects import describe_subject
from memory.text.spellings import any_spelling

PAGE_SIZE = 20
_IN_HISTORY = 20
_WAITING = (Memory.Status.CANDIDATE, Memory.Status.QUARANTINED)


class AboutCustomer(Page):
    capability = Capability.READ_MEMORY

    @cached_property
    def customer(self) -> Subject:
        return get_customer(self.kwargs["subject_id"])

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        customer = self.customer
        audit.record(
            actor=self.actor, action="customer.view", target=customer, subject_id=customer.id
        )
        return {"customer": customer} | super().get_context_data(**kwargs)


class Customer(MemoryActions, NoteActions, AboutCustomer):
    template_name = "console/support/customer.html"
    reading_actions = ("filter",)
    wanted = ""

    def content(self) -> dict[str, Any]:
        theirs = shown_memories().filter(subject=self.customer)
        overview, words = overview_of(self.customer), self.wanted.split()[:10]
        for word in words:
            theirs = theirs.filter(Q(text__iregex=any_spelling(word)) | Q(field__icontains=word))
        if not words:
            theirs = theirs.exclude(id__in=overview.shown)
        current = self.paged(_as_a_profile(theirs.with_status(Memory.Status.ACTIVE)), PAGE_SIZE)
        waiting = theirs.with_status(_WAITING[0]) | theirs.with_status(_WAITING[1])
        past = _past(theirs)
        tasks = tasks_of(self.actor, self.customer.id, status="unfinished")
        notes = [files_of(self.customer, words), items_of(self.customer, words)]
        return {
            "notes": [note for found in notes for note in found[:5]],
            "note_count": sum(found.count() for found in notes),
            "title": vars(self.customer)["called"],
            "overview": overview,
            "field_names": FIELDS,
            "current": current,
            "cards": cards(current),
            "waiting": cards(waiting.order_by("-stated_at")[:5]),
            "waiting_count": waiting.count(),
            "past": cards(past[:_IN_HISTORY], quotes=1),
            "past_count": past.count(),
            "tasks": tasks.order_by("-updated_at")[:PAGE_SIZE],
            "timeline": timeline(self.customer),
        }

    def do_filter(self) -> HttpResponse:
        self.wanted = posted_text(self.request, "wanted")
        return self.render_to_response(self.get_context_data())

    def do_add(self) -> HttpResponse:
        self.actor.require(Capability.REVIEW_MEMORY)
        memory, created = write_memory(
            actor=self.actor,
            subject=self.customer.name,
            text=posted_text(self.request, "text"),
            origin=Memory.Origin.STAFF_VERIFIED,
        )
        if not created:
            return self.done(_known_before(memory), reverse("admin:memory", args=[memory.id]))
        if memory.disputed:
            conflicts = f"{reverse('admin:review')}?queue=conflicts&customer={self.customer.id}"
            return self.done("Remembered, but it may contradict another. Which is true?", conflicts)
        replaced = memory.replaces.first()
        instead = f" It replaces “{Truncator(replaced.text).chars(160)}”." if replaced else ""
        return self.done(f"Remembered.{instead}", self.request.path)

    def do_set_field(self) -> HttpResponse:
        self.actor.require(Capability.REVIEW_MEMORY)
        seen = posted_items(self.request, 1)[0] if "item" in self.request.POST else None
        field = posted_text(self.request, "field")
        memory = state_field(
            actor=self.actor,
            subject=self.customer.name,
            field=field if seen or field.casefold() not in FIELDS else field.casefold(),
            value=posted_text(self.request, "text"),
            replacing=seen,
        )
        return self.done(f"Saved: {Truncator(memory.text).chars(160)}", self.request.path)

    def do_cancel_task(self) -> HttpResponse:
        self.actor.require(Capability.REVIEW_MEMORY)
        checkpoint_task(
            actor=self.actor, task_id=self.posted_id(), status=AgentTask.Status.CANCELLED
        )
        return self.done("The task is cancelled.", self.request.path)


class History(MemoryActions, AboutCustomer):
    template_name = "console/support/history.html"
    title = "History"

    def content(self) -> dict[str, Any]:
        rows = self.paged(_past(shown_memories().filter(subject=self.customer)), PAGE_SIZE)
        return {"rows": rows, "cards": cards(rows)}


class Notes(NoteActions, AboutCustomer):
    template_name = "console/support/notes.html"
    title = "Notes that agents keep"

    def content(self) -> dict[str, Any]:
        store = "store" in self.request.GET
        notes = (items_of if store else files_of)(self.customer, [])
        return {"store": store, "rows": self.paged(notes, PAGE_SIZE)}


class Conversations(AboutCustomer):
    template_name = "console/support/conversations.html"
    title = "Conversations"

    def content(self) -> dict[str, Any]:
        return {"rows": self.paged(conversations_of(self.customer))}


class DetailsForm(forms.Form):
    display_name = forms.CharField(label="Name", required=False, max_length=limits.NAME_CHARACTERS)
    email = forms.EmailField(required=False, max_length=limits.NAME_CHARACTERS)


class Details(AboutCustomer, FormPage):
    capability = Capability.REVIEW_MEMORY
    template_name = "console/support/details.html"
    title = "Name and email"
    form_class = DetailsForm

    def get_initial(self) -> dict[str, Any]:
        return {"display_name": self.customer.display_name, "email": self.customer.email}

    def content(self) -> dict[str, Any]:
        return {
            "intro": "These only help staff to find the customer. "
            "To change what the bot knows, use Details on their page.",
            "cancel_url": reverse("admin:customer", args=[self.customer.id]),
        }

    def submit(self, form: DetailsForm) -> HttpResponse:
        describe_subject(actor=self.actor, subject_id=self.customer.id, **form.cleaned_data)
        return self.done("Saved.", reverse("admin:customer", args=[self.customer.id]))


def _known_before(memory: Memory) -> str:
    if (
        memory.revisions.filter(action="confirm").latest("number").previous.get("status")
        == "rejected"
    ):
        return "This had been marked never true. It is now current, as confirmed by you."
    return "That was already known. It now counts as confirmed by you."


def _as_a_profile(memories: QuerySet[Memory]) -> QuerySet[Memory]:
    """The profile's sections and order, sorted by the database so that it can be paged."""
    sections = {
        title: Q(temporary=True) if name == "temporary" else Q(temporary=False, type=name)
        for name, title in SECTIONS.items()
    }
    rank = Case(*(When(within, then=place) for place, within in enumerate(sections.values())))
    heading = Case(*(When(within, then=Value(title)) for title, within in sections.items()))
    return (
        memories.defer("claim")
        .annotate(heading=heading)
        .order_by(rank, "-pinned", "-affirmed_at", "id")
    )


def _past(memories: QuerySet[Memory]) -> QuerySet[Memory]:
    ended = memories.filter(
        Q(status__in=[Memory.Status.SUPERSEDED, Memory.Status.REJECTED, Memory.Status.EXPIRED])
        | Q(status__in=Memory.OPEN, expires_at__lte=timezone.now())
    )
    return ended.defer("claim").order_by(Coalesce("superseded_at", "stated_at").desc(), "id")

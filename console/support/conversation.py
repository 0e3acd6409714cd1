"""A conversation: why each message was or was not remembered, and what the bot was given."""

import json
from dataclasses import dataclass
from functools import cached_property
from typing import Any
from uuid import UUID

from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import HttpResponse
from django.urls import reverse

from console.pages import Page
from console.support.cards import Card, shown_memories, speaker
from console.support.finding import named
from console.support.quotes import QuotePart, highlight
from console.support.traces import shown_traces
from core import audit
from core.actors import Capability
from core.errors import NotFound
from memory.actions.capture import extract_again
from memory.actions.messages import withhold_message
from memory.models import Conversation, Evidence, Message
from memory.outcomes import Outcome, Result
from memory.visibility import explain, marks_of
from routing.traces import calls_about

PAGE_SIZE = 50
_RESULTS = {
    Result.CREATED: ("Remembered", "good"),
    Result.RESTATED: ("Already known", "good"),
    Result.HISTORICAL: ("Kept as history", ""),
    Result.WAITING: ("Held for review", "warn"),
    Result.QUARANTINED: ("Quarantined", "bad"),
    Result.REJECTED: ("Not remembered", ""),
    Result.SKIPPED: ("Not remembered", ""),
    Result.FORGOTTEN: ("Forgotten", ""),
}


@dataclass(frozen=True)
class ShownOutcome:
    label: str
    tone: str
    reason: str
    # Empty when the verdict is about the whole message.
    words: str
    card: Card | None


@dataclass(frozen=True)
class ShownTurn:
    message: Message
    speaker: str
    pieces: list[QuotePart]
    verdicts: list[ShownOutcome]
    # Its words that the bot is not given.
    withheld: list[str]

    @property
    def is_wholly_withheld(self) -> bool:
        return self.message.content in self.withheld


class Transcript(Page):
    capability = Capability.READ_MEMORY
    template_name = "console/support/conversation.html"

    @cached_property
    def conversation(self) -> Conversation:
        shown = Conversation.objects.filter(erasing=False, subject__erasing=False)
        if (
            found := shown.select_related("subject")
            .filter(id=self.kwargs["conversation_id"])
            .first()
        ):
            return found
        raise NotFound("There is no such conversation. It may have been erased.")

    def content(self) -> dict[str, Any]:
        chat = self.conversation
        messages = chat.messages.filter(erasing=False).order_by("position")
        rows = Paginator(messages, PAGE_SIZE).get_page(self._page_number(messages))
        traces = shown_traces(self.actor).filter(calls_about(chat.subject, chat.name))
        audit.record(
            actor=self.actor, action="conversation.view", target=chat, subject_id=chat.subject_id
        )
        return {
            "title": chat.name,
            "customer": named(chat.subject),
            "conversation": chat,
            "metadata": [
                (key, value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))
                for key, value in sorted(chat.metadata.items())
            ],
            "rows": rows,
            "turns": _turns(list(rows)),
            "traces": traces.defer("prompt", "details").order_by("-created_at")[:PAGE_SIZE],
        }

    def do_read_again(self) -> HttpResponse:
        chat = self.conversation
        extract_again(actor=self.actor, subject=chat.subject, conversation=chat)
        return self.done("It is being read again. Reload in a moment.")

    def do_withhold(self) -> HttpResponse:
        return self._set_withheld(True, "The bot no longer gets the message, or its memories.")

    def do_restore(self) -> HttpResponse:
        return self._set_withheld(False, "The message is back in use.")

    def _set_withheld(self, withheld: bool, notice: str) -> HttpResponse:
        message = withhold_message(actor=self.actor, message_id=self.posted_id(), withheld=withheld)
        page = reverse("admin:conversation", args=[message.conversation_id, message.id])
        return self.done(notice, f"{page}#m-{message.id}")

    def _page_number(self, messages: QuerySet[Message]) -> int | str | None:
        """A link to one message opens the page that holds it."""
        if "page" in self.request.GET or "message_id" not in self.kwargs:
            return self.request.GET.get("page")
        position = messages.filter(id=self.kwargs["message_id"]).values("position")
        return messages.filter(position__lt=position).count() // PAGE_SIZE + 1


def _turns(messages: list[Message]) -> list[ShownTurn]:
    spans: dict[UUID, list[tuple[int, int]]] = {message.id: [] for message in messages}
    quoted = Evidence.objects.filter(message__in=messages, memory__erasing=False)
    for message_id, start, end in quoted.values_list("message", "start", "end"):
        spans[message_id].append((start, end))
    outcomes = {m.id: explain(m) if m.role == "user" or m.outcomes else [] for m in messages}
    ids = [outcome.memory_id for found in outcomes.values() for outcome in found]
    memories = shown_memories().defer("claim").in_bulk(filter(None, ids))

    marks = marks_of(spans)

    def verdict(message: Message, outcome: Outcome) -> ShownOutcome:
        words = message.content[outcome.start or 0 : outcome.end or 0]
        memory = memories.get(outcome.memory_id)
        return ShownOutcome(
            *_RESULTS[outcome.result],
            reason=outcome.reason,
            words="" if words.strip() == message.content.strip() else words,
            card=Card(memory, []) if memory else None,
        )

    return [
        ShownTurn(
            message,
            speaker(message),
            highlight(message.content, spans[message.id]),
            [verdict(message, o) for o in sorted(outcomes[message.id], key=lambda o: o.start or 0)],
            sorted(
                {
                    message.content[m.start : m.end]
                    for m in marks[message.id]
                    if m.standing == "withheld"
                }
            ),
        )
        for message in messages
    ]

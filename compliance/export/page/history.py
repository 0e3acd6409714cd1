"""What happened: conversations, their summaries, and who looked or changed."""

from collections.abc import Iterator
from functools import cache
from itertools import groupby, islice
from typing import Any
from uuid import UUID

from django.utils import timezone
from django.utils.html import format_html

from compliance.export import sections
from compliance.export.page.markup import article, facts
from compliance.tables import Table
from compliance.wording.entries import sentence
from compliance.wording.values import plain
from core.models import User
from memory.layers import digests, episodes_of
from memory.models import Conversation, Episode, Message

_SPEAKERS = {
    "user": "You",
    "assistant": "The assistant",
    "tool": "A program that the assistant used",
    "function": "A program that the assistant used",
    "system": "Instructions to the assistant",
    "developer": "Instructions to the assistant",
}
_OUTCOMES: dict[str, str] = {
    Episode.Outcome.RESOLVED: "Solved",
    Episode.Outcome.UNRESOLVED: "Not solved",
    Episode.Outcome.ESCALATED: "Passed on to staff",
    Episode.Outcome.ANSWERED: "Answered",
    Episode.Outcome.OPEN: "Left open",
}


def conversations(subject_id: UUID) -> Iterator[str]:
    messages = (
        Message.objects.filter(subject_id=subject_id)
        .order_by("conversation__created_at", "conversation_id", "position")
        .values_list("conversation_id", "name", "role", "occurred_at", "content", "withheld")
    )
    threads = Conversation.objects.filter(subject_id=subject_id).in_bulk()
    for thread_id, turns in groupby(messages.iterator(sections.ROWS_AT_ONCE), lambda row: row[0]):
        thread = threads[thread_id]
        for place, (_, name, role, said_at, content, is_withheld) in enumerate(turns):
            if not place:
                yield format_html(
                    "<h3>Conversation of {}</h3>{}\n",
                    plain(timezone.localdate(said_at)),
                    facts(
                        [
                            ("Reference", thread.name),
                            ("Project", thread.project),
                            ("Other details", thread.metadata),
                        ]
                    ),
                )
            caption = f"{name or _SPEAKERS.get(role, role)}, {plain(said_at)}"
            yield article(caption + ": no longer used" * is_withheld, content)


def summaries(subject_id: UUID) -> Iterator[str]:
    episodes = episodes_of(subject_id).order_by("ended_at").iterator(sections.ROWS_AT_ONCE)
    while batch := list(islice(episodes, sections.ROWS_AT_ONCE)):
        for digest in digests(batch):
            yield facts(
                [
                    ("Ended", digest.ended_at),
                    ("You said", digest.request and digest.request.text),
                    ("The answer", digest.answer and digest.answer.text),
                    ("How it ended", _OUTCOMES[digest.outcome]),
                    ("How you sounded", f"{digest.mood.capitalize()}, as judged by a program"),
                ]
            )


def audit_trail(table: Table, subject_id: UUID) -> Iterator[str]:
    """What one actor did again and again on one day is one row."""

    @cache
    def who(kind: str, user_id: int | None) -> str:
        if not (user := User.objects.filter(id__in=[user_id]).first()):
            return "The system, automatically" if kind == "system" else "A removed account"
        return f"{user} ({'a program' if kind == 'key' else 'staff'})"

    def row(entry: dict[str, Any]) -> tuple[object, str, str]:
        actor = who(entry["actor_kind"], entry["actor_id"])
        day = timezone.localdate(entry["created_at"])
        return day, actor, sentence(entry["action"], entry["details"])

    yield "<table><tr><th>When</th><th>Who</th><th>What</th></tr>\n"
    for (_, actor, what), entries in groupby(sections.records(table, subject_id), row):
        first, times = next(entries), 1 + sum(1 for _ in entries)  # noqa: B031
        yield format_html(
            "<tr><td>{}</td><td>{}</td><td>{}</td></tr>\n",
            plain(first["created_at"]),
            actor,
            what + f" ({times:,} times)" * (times > 1),
        )
    yield "</table>\n"

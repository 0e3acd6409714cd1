"""A customer's conversations, and what staff changed between them."""

from dataclasses import dataclass
from datetime import datetime

from django.db.models import Exists, OuterRef, QuerySet, Subquery
from django.db.models.functions import Coalesce, Left

from console.support.wording import deed
from memory.layers import refresh_episodes
from memory.models import Conversation, Evidence, MemoryRevision, Message, Subject

LENGTH = 8


@dataclass(frozen=True)
class TimelineEvent:
    at: datetime
    conversation: Conversation | None = None
    revision: MemoryRevision | None = None
    deed: str = ""


def conversations_of(customer: Subject) -> QuerySet[Conversation]:
    """Latest first, each with when it `ended` and the customer's `opening` words."""
    turns = Message.objects.filter(conversation=OuterRef("id"), erasing=False)
    last = turns.order_by("-position").values("occurred_at")[:1]
    first = turns.filter(role="user").order_by("position").values(words=Left("content", 200))[:1]
    unsolved = Evidence.objects.filter(
        message__conversation=OuterRef("id"), memory__type="problem", memory__status="active"
    )
    return (
        customer.conversations.filter(erasing=False)
        .annotate(ended=Coalesce(Subquery(last), "created_at"), opening=Subquery(first))
        .annotate(is_unsolved=Exists(unsolved))
        .select_related("episode")
        .order_by("-ended", "id")
    )


def timeline(customer: Subject) -> list[TimelineEvent]:
    if not customer.restricted:
        refresh_episodes(customer.id, latest=LENGTH)
    chats = conversations_of(customer)[:LENGTH]
    by_staff = MemoryRevision.objects.filter(
        subject=customer, editor__is_staff=True, memory__erasing=False
    )
    changes = by_staff.select_related("editor").order_by("-created_at")[: LENGTH // 2]
    events = [
        *(TimelineEvent(vars(chat)["ended"], conversation=chat) for chat in chats),
        *(
            TimelineEvent(revision.created_at, revision=revision, deed=deed(revision))
            for revision in changes
        ),
    ]
    return sorted(events, key=lambda event: event.at, reverse=True)

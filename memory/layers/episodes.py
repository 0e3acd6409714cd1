"""Episodes: one dated digest a conversation. Everything here runs in the subject's transaction."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from datetime import datetime
from uuid import UUID

from django.db.models import Max, QuerySet

from core.rows import update_rows
from memory.layers.digest import course_of
from memory.models import Episode, Evidence, Memory, Message
from memory.reader.builtin import signs_of
from memory.reader.types import Signs, Span, Turn
from memory.subjects import lock_subject
from memory.text.transcripts import own_words
from memory.visibility import marks_of, standing_of

DISOWNED = (Memory.Status.REJECTED, Memory.Status.QUARANTINED)


@dataclass(frozen=True)
class EpisodeQuote:
    message: Message
    start: int
    end: int
    status: str

    @property
    def text(self) -> str:
        return self.message.content[self.start : self.end]


@dataclass(frozen=True)
class Digest:
    id: UUID
    conversation: str
    project: str
    started_at: datetime
    ended_at: datetime
    message_count: int
    outcome: str
    mood: str
    request: EpisodeQuote | None
    answer: EpisodeQuote | None
    memory_ids: list[UUID]
    topic: UUID | None

    @property
    def summary(self) -> str:
        parts = [f"Said {_quoted(self.request)}" if self.request else "A conversation"]
        parts.append(f"{self.outcome}: {_quoted(self.answer)}" if self.answer else self.outcome)
        if self.mood != Episode.Mood.NEUTRAL:
            parts.append(f"sounded {self.mood}")
        return "; ".join(parts)

    @property
    def text(self) -> str:
        return f"{self.ended_at:%Y-%m-%d}: {self.summary}"


def episodes_of(subject_id: UUID) -> QuerySet[Episode]:
    """The episodes that may be shown. Call `refresh_episodes` first, or some will be missing."""
    episodes = Episode.objects.filter(subject=subject_id, stale=False, conversation__erasing=False)
    return episodes.select_related("conversation", "request_message", "answer_message")


def recent_episodes(
    subject_id: UUID, *, limit: int, project: str = "", excluding: str = ""
) -> list[Digest]:
    """The latest cases outside any project or in this one, but for the conversation named."""
    refresh_episodes(subject_id, latest=limit + 1, project=project)
    episodes = episodes_of(subject_id).filter(conversation__project__in=["", project])
    cases = episodes.exclude(conversation__name=excluding).exclude(request_message=None)
    return digests(list(cases.order_by("-ended_at")[:limit]))


def refresh_episodes(subject_id: UUID, *, latest: int | None = None, project: str = "") -> int:
    """Rebuild the episodes whose messages changed: all of them, or only the latest few."""
    stale = Episode.objects.filter(subject=subject_id, stale=True, conversation__erasing=False)
    if not stale.exists() or not lock_subject(subject_id):
        return 0
    if latest:
        near = stale.filter(conversation__project__in=["", project])
        stale = near.alias(last=Max("conversation__messages__occurred_at")).order_by("-last")
    episodes = list(stale[:latest])
    for episode in episodes:
        _rebuild(episode)
    return len(episodes)


def digests(episodes: Sequence[Episode]) -> list[Digest]:
    """Read the episodes' words from their messages, leaving out any that were disowned."""
    if not episodes:
        return []
    evidence = Evidence.objects.filter(
        message__conversation__in=[episode.conversation_id for episode in episodes]
    ).order_by("message__position", "start")
    learned: dict[UUID, dict[UUID, None]] = defaultdict(dict)
    believed = evidence.exclude(memory__status__in=DISOWNED)
    for conversation_id, memory_id in believed.values_list("message__conversation", "memory"):
        learned[conversation_id][memory_id] = None
    marks = marks_of(n for e in episodes for n in (e.request_message_id, e.answer_message_id) if n)

    def quote(message: Message | None, start: int, end: int) -> EpisodeQuote | None:
        if not message or message.erasing:
            return None
        standing = standing_of(marks[message.id], start, end)
        return None if standing == "withheld" else EpisodeQuote(message, start, end, standing)

    return [
        Digest(
            id=episode.id,
            conversation=episode.conversation.name,
            project=episode.conversation.project,
            started_at=episode.started_at or episode.created_at,
            ended_at=episode.ended_at or episode.created_at,
            message_count=episode.message_count,
            outcome=episode.outcome,
            mood=episode.mood,
            request=quote(episode.request_message, episode.request_start, episode.request_end),
            answer=quote(episode.answer_message, episode.answer_start, episode.answer_end),
            memory_ids=list(learned[episode.conversation_id]),
            topic=episode.topic,
        )
        for episode in episodes
    ]


def _rebuild(episode: Episode) -> None:
    stored = Message.objects.filter(conversation=episode.conversation_id, erasing=False)
    messages = list(stored.defer("outcomes").order_by("occurred_at", "position"))
    if not messages:
        # Retention has taken them all, and the episode has a period of its own.
        Episode.objects.filter(id=episode.id).update(stale=False)
        return
    turns = [
        Turn(str(m.id), m.role, own_words(m.content), m.occurred_at, is_new=not m.signs)
        for m in messages
    ]
    # Those that no extraction has read: it was off, or is still to come.
    if unread := [message for message in messages if not message.signs]:
        found = signs_of(turns)
        for message in unread:
            message.signs = asdict(found.get(str(message.id), Signs()))
        update_rows(unread, ["signs"])
    reading = course_of([(turn, Signs(**m.signs)) for turn, m in zip(turns, messages, strict=True)])
    same_request = reading.request == Span(
        str(episode.request_message_id), episode.request_start, episode.request_end
    )
    Episode.objects.filter(id=episode.id).update(
        stale=False,
        started_at=turns[0].occurred_at,
        ended_at=turns[-1].occurred_at,
        message_count=len(turns),
        outcome=reading.outcome,
        mood=reading.mood,
        topic=episode.topic if same_request else None,
        log_entry=episode.log_entry_id if turns[-1].occurred_at == episode.ended_at else None,
        **_pointer("request", reading.request),
        **_pointer("answer", reading.answer),
    )


def _pointer(name: str, span: Span | None) -> dict[str, str | int | None]:
    message, start, end = (span.turn_id, span.start, span.end) if span else (None, 0, 0)
    return {f"{name}_message": message, f"{name}_start": start, f"{name}_end": end}


def _quoted(quote: EpisodeQuote) -> str:
    mark = "" if quote.status == "active" else f" ({quote.status})"
    return f'"{" ".join(quote.text.split())}"{mark}'

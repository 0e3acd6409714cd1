"""The dated log: old episodes by month, with repeats of one matter folded into a line."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from uuid import UUID

from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from memory.layers.episodes import Digest, digests, episodes_of
from memory.models import Episode, LogEntry

LOGGED_AFTER = timedelta(days=30)
LINES_A_MONTH = 5

_LOOSE_ENDS = (Episode.Outcome.UNRESOLVED, Episode.Outcome.ESCALATED)


@dataclass(frozen=True)
class LogLine:
    """The episodes of one month about one matter, oldest first."""

    episodes: list[Digest]

    @property
    def episode_ids(self) -> list[UUID]:
        return [episode.id for episode in self.episodes]

    @property
    def text(self) -> str:
        count = len(self.episodes)
        return self.episodes[-1].text + (f" (the last of {count})" if count > 1 else "")


@dataclass(frozen=True)
class Month:
    month: str
    conversations: int
    outcomes: dict[str, int]
    moods: dict[str, int]
    lines: list[LogLine]

    @property
    def text(self) -> str:
        tally = ", ".join(f"{count} {outcome}" for outcome, count in self.outcomes.items())
        noun = "conversation" if self.conversations == 1 else "conversations"
        heading = f"{self.month}: {self.conversations} {noun} ({tally})"
        return "\n".join([heading, *(f"- {line.text}" for line in self.lines)])


def summarise_month(month: datetime, episodes: Sequence[Digest]) -> Month:
    """Count every episode, and quote the matters that recurred, were left open or upset them."""
    matters: dict[UUID, list[Digest]] = defaultdict(list)
    for episode in sorted(episodes, key=lambda episode: episode.ended_at):
        if episode.request:
            matters[episode.topic or episode.id].append(episode)
    notable = sorted(matters.values(), key=_notability, reverse=True)[:LINES_A_MONTH]
    return Month(
        month=f"{month:%Y-%m}",
        conversations=len(episodes),
        outcomes=dict(Counter(episode.outcome for episode in episodes).most_common()),
        moods=dict(Counter(episode.mood for episode in episodes).most_common()),
        lines=[
            LogLine(matter) for matter in sorted(notable, key=lambda matter: matter[-1].ended_at)
        ],
    )


def log_entries(subject_id: UUID, project: str) -> QuerySet[LogEntry]:
    return LogEntry.objects.filter(
        Exists(_logged(subject_id, project).filter(log_entry=OuterRef("id"))), subject=subject_id
    )


def months(subject_id: UUID, entries: Sequence[LogEntry], project: str) -> list[Month]:
    episodes = list(_logged(subject_id, project).filter(log_entry__in=entries))
    by_entry: dict[UUID | None, list[Digest]] = defaultdict(list)
    for episode, digest in zip(episodes, digests(episodes), strict=True):
        by_entry[episode.log_entry_id].append(digest)
    return [summarise_month(entry.month, by_entry[entry.id]) for entry in entries]


def recent_log(subject_id: UUID, *, limit: int, project: str = "") -> list[Month]:
    entries = list(log_entries(subject_id, project).order_by("-month")[:limit])
    return months(subject_id, entries, project)


def file_old_episodes(tenant_id: UUID, subject_id: UUID) -> int:
    """Enter old episodes under their months. The caller holds the subject's lock."""
    old = episodes_of(subject_id).filter(log_entry=None, ended_at__lt=timezone.now() - LOGGED_AFTER)
    filed = 0
    for month in old.datetimes("ended_at", "month", tzinfo=UTC):
        entry, _ = LogEntry.objects.get_or_create(
            tenant_id=tenant_id, subject_id=subject_id, month=month
        )
        following = (month + timedelta(days=31)).replace(day=1)
        filed += old.filter(ended_at__gte=month, ended_at__lt=following).update(log_entry=entry)
    LogEntry.objects.filter(subject=subject_id, episodes=None).delete()
    return filed


def _logged(subject_id: UUID, project: str) -> QuerySet[Episode]:
    return episodes_of(subject_id).filter(conversation__project__in=["", project])


def _notability(matter: list[Digest]) -> tuple[int, datetime]:
    upset = any(episode.mood == Episode.Mood.FRUSTRATED for episode in matter)
    return len(matter) + 2 * (matter[-1].outcome in _LOOSE_ENDS) + upset, matter[-1].ended_at

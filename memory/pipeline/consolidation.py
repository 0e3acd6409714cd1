"""The background pass: rebuild episodes, find what recurs, and file old episodes in the log."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from uuid import UUID

from django.db.models import Count, F, Q
from django.utils import timezone

from core.isolation import all_subjects_transaction, subject_transaction
from memory.conflicts.rules import RECURRING
from memory.layers.episodes import episodes_of, refresh_episodes
from memory.layers.log import LOGGED_AFTER, file_old_episodes
from memory.models import Episode, Evidence, Memory, Message, Subject
from memory.pipeline.remembering import MemoryWriter
from memory.pipeline.topics import group_requests
from memory.reader.describing import describe
from memory.reader.types import Candidate, Span
from memory.subjects import lock_subject, why_not_processed
from memory.visibility import marks_of, standing_of
from retrieval.embedders.builtin import builtin_embedder

RECURS_AFTER = 3
# A new episode is compared with this many of the person's latest.
COMPARED_EPISODES = 200
_CONFIDENCE = 0.5


@dataclass(frozen=True)
class _Request:
    episode_id: UUID
    topic: UUID | None
    project: str
    message: Message
    span: Span
    text: str


def consolidate(tenant_id: UUID) -> dict[str, int]:
    """Visit each person who has an episode that is new, changed or has grown old."""
    old = Q(ended_at__lt=timezone.now() - LOGGED_AFTER, log_entry=None)
    with all_subjects_transaction(tenant_id):
        due = Episode.objects.filter(Q(stale=True) | Q(topic=None) | old, tenant=tenant_id)
        subjects = Subject.objects.filter(erasing=False, restricted=False, opted_out=False)
        subject_ids = list(
            subjects.filter(id__in=due.values("subject")).values_list("id", flat=True)
        )
    done = Counter(subjects=len(subject_ids), proposed=0, logged=0)
    for subject_id in subject_ids:
        done.update(consolidate_subject(tenant_id, subject_id))
    return dict(done)


def consolidate_subject(tenant_id: UUID, subject_id: UUID) -> dict[str, int]:
    with subject_transaction(tenant_id, subject_id):
        refresh_episodes(subject_id)
        seen = _latest_requests(subject_id)
    # Embedding is the slow part, so it holds no lock.
    matters = _matters(seen) if any(not request.topic for request in seen) else []
    with subject_transaction(tenant_id, subject_id):
        subject = lock_subject(subject_id)
        # If anything changed meanwhile, the person is still due at the next pass.
        if not subject or why_not_processed(subject) or _latest_requests(subject_id) != seen:
            return {}
        for matter in matters:
            ids = [request.episode_id for request in matter]
            Episode.objects.filter(id__in=ids).update(topic=ids[0])
        episodes_of(subject_id).filter(topic=None).update(topic=F("id"))
        proposed = _propose(subject, matters)
        return {"proposed": proposed, "logged": file_old_episodes(tenant_id, subject_id)}


def _latest_requests(subject_id: UUID) -> list[_Request]:
    """Oldest first. Disowned words are included, so that a rejected matter is recognised."""
    episodes = episodes_of(subject_id).order_by("-ended_at", "id")[:COMPARED_EPISODES]
    return [
        _Request(
            episode.id,
            episode.topic,
            episode.conversation.project,
            message,
            Span(str(message.id), episode.request_start, episode.request_end),
            " ".join(message.content[episode.request_start : episode.request_end].split()),
        )
        for episode in reversed(list(episodes))
        if (message := episode.request_message)
    ]


def _matters(requests: Sequence[_Request]) -> list[list[_Request]]:
    """Projects are kept apart, as their memories are."""
    matters = []
    for project in {request.project for request in requests}:
        within = [request for request in requests if request.project == project]
        texts = [request.text for request in within]
        for positions in group_requests(texts, builtin_embedder().embed(texts)):
            matters.append([within[position] for position in positions])
    return matters


def _recurs_unnoticed(matter: Sequence[_Request]) -> bool:
    """False once a memory rests on that many of the requests, or any of them was disowned."""
    if len(matter) < RECURS_AFTER:
        return False
    messages = [request.message for request in matter]
    cited = Evidence.objects.filter(message__in=messages)
    repeats = cited.values("memory").annotate(times=Count("message", distinct=True))
    marks = marks_of(message.id for message in messages)
    standings = {standing_of(marks[r.message.id], r.span.start, r.span.end) for r in matter}
    return "withheld" not in standings and not repeats.filter(times__gte=RECURS_AFTER).exists()


def _propose(subject: Subject, matters: Sequence[Sequence[_Request]]) -> int:
    for_extraction = [[r for r in matter if r.message.extract] for matter in matters]
    recurring = list(filter(_recurs_unnoticed, for_extraction))
    if not recurring:
        return 0
    writer = MemoryWriter(subject.tenant_id, subject.id)
    if Memory.Type.FACT in writer.policy.ignored_types:
        return 0
    for matter in recurring:
        messages = {request.span.turn_id: request.message for request in matter}
        writer.from_messages(_inference(matter), messages)
    writer.save()
    return len(recurring)


def _inference(matter: Sequence[_Request]) -> Candidate:
    latest = matter[-1]
    described = describe(latest.text, latest.message.local_time)
    return Candidate(
        text=f'{RECURRING}"{latest.text}"',
        type="fact",
        spans=tuple(request.span for request in reversed(matter)),
        confidence=_CONFIDENCE,
        origin="inferred",
        sensitivity=described.sensitivity,
        quarantine_reason=described.quarantine_reason,
        entities=described.entities,
        claim=described.claim,
    )

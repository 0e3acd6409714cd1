"""Files each context call that got no passage under a group of like questions."""

from collections.abc import Sequence
from datetime import timedelta
from uuid import UUID, uuid4

import numpy as np
from django.db.models import Exists, OuterRef, QuerySet
from django.db.models.functions import Left
from django.utils import timezone

from core import limits
from memory.models import Message, Subject, SubjectName
from retrieval.embedders.base import Matrix, Vector
from retrieval.embedders.builtin import builtin_embedder
from retrieval.encoder import DIMENSIONS
from routing.models import Question, Trace
from routing.router.classifier import shipped_classifier
from routing.router.decision import DOCUMENTS_FROM
from routing.traces import newcomer_mark, question_mark

DAYS = 30
QUESTION_CHARACTERS = 300
State = Question.State

# Cosines of the built-in embedder. A group shows its wordings, so it can afford a stray one.
_ALIKE = 0.8
# A dismissal hides what follows unseen, so it reaches only the same question.
_SAME = 0.92
_COMPARED = 5000
_NEWCOMERS = 2000
# How long an agent may take to store a new customer's conversation.
_NEWCOMERS_WAIT = timedelta(days=1)


def sort_new(tenant_id: UUID, most: int) -> int:
    """Call it in the transaction of all subjects. Returns how many it filed."""
    calls = _unsorted(tenant_id)
    asked = [(call, None) for call in calls.exclude(query="")[:most]]
    first_calls = list(calls.filter(details__has_key="first_question")[:_NEWCOMERS])
    messages = _first_messages(tenant_id, first_calls)
    overdue = timezone.now() - _NEWCOMERS_WAIT
    settled = [call for call in first_calls if call.id in messages or call.created_at < overdue]
    rows = [
        _row(call, message)
        for call, message in [*asked, *((call, messages.get(call.id)) for call in settled[:most])]
    ]
    if rows := _still_stored(rows):
        _group(tenant_id, sorted(rows, key=lambda row: row.asked_at))
        Question.objects.bulk_create(rows)
    return len(rows)


def calls_without_a_passage(tenant_id: UUID) -> QuerySet[Trace]:
    return (
        Trace.objects.filter(
            tenant_id=tenant_id,
            created_at__gte=timezone.now() - timedelta(days=DAYS),
            route__in=["knowledge", "both"],
            version_ids=[],
        )
        .exclude(outcome=Trace.Outcome.DEGRADED)
        .exclude(details__candidates__contains=[{"kind": "passage", "fate": "over budget"}])
    )


def _unsorted(tenant_id: UUID) -> QuerySet[Trace]:
    calls = calls_without_a_passage(tenant_id).exclude(subject__erasing=True)
    calls = calls.exclude(subject__restricted=True).defer("prompt").order_by("-created_at")
    return calls.filter(~Exists(Question.objects.filter(trace=OuterRef("id"))))


def _first_messages(tenant_id: UUID, calls: Sequence[Trace]) -> dict[UUID, Message]:
    """A trace keeps no words of someone unknown. The message that is stored later has them."""
    if not calls:
        return {}
    since = min(call.created_at for call in calls)
    named = {call.details["newcomer"][0] for call in calls}
    newcomers = SubjectName.objects.filter(created_at__gte=since, subject__restricted=False)
    names = {
        subject_id: name
        for subject_id, name in newcomers.values_list("subject_id", "name")
        if newcomer_mark(tenant_id, name, "") in named
    }
    said = Message.objects.filter(subject__in=names, role="user", erasing=False, withheld=False)
    said = said.only("subject_id").annotate(words=Left("content", limits.QUERY_CHARACTERS))
    marks = {
        question_mark(tenant_id, names[message.subject_id], message.words): message
        for message in said.order_by("created_at")[: 10 * _NEWCOMERS]
    }
    found = ((call.id, marks.get(call.details["first_question"])) for call in calls)
    return {call_id: message for call_id, message in found if message}


def _row(call: Trace, message: Message | None) -> Question:
    row = Question(
        tenant_id=call.tenant_id,
        trace=call,
        message=message,
        subject_id=message.subject_id if message else call.subject_id,
        asked_at=call.created_at,
        checked_at=call.created_at,
        state=State.UNKNOWN,
    )
    if words := getattr(message, "words", call.query)[:QUESTION_CHARACTERS]:
        vector = builtin_embedder().embed_query(words)
        row.state = State.OPEN if _is_for_documents(call, words, vector) else State.NO_QUESTION
        row.vector = vector.astype(np.float16).tobytes() * (row.state == State.OPEN)
    return row


def _is_for_documents(call: Trace, words: str, vector: Vector) -> bool:
    """Documents are also searched for thanks, and for what customers say about themselves."""
    chances = shipped_classifier("routes").probabilities(words, vector)
    knowledge, _, both, small_talk = chances[:4] / chances[:4].sum()
    if call.details["requested_route"] == "knowledge":
        return bool(small_talk < 0.5)
    return bool(knowledge + both >= (DOCUMENTS_FROM if set(words) & set("?？؟") else 0.5))


def _still_stored(rows: list[Question]) -> list[Question]:
    """Locks their subjects, so that no erasure or redaction can miss a row that is added now."""
    people = Subject.objects.filter(id__in=[row.subject_id for row in rows], erasing=False)
    locked = people.select_for_update(no_key=True, skip_locked=True).values_list("id", flat=True)
    subjects = {None, *locked}
    traces = Trace.objects.filter(id__in=[row.trace_id for row in rows])
    queries = dict(traces.values_list("id", "query"))
    said = Message.objects.filter(id__in=[row.message_id for row in rows], erasing=False)
    texts = dict(said.values_list("id", Left("content", limits.QUERY_CHARACTERS)))
    return [
        row
        for row in rows
        if row.subject_id in subjects
        and queries.get(row.trace_id) == row.trace.query
        and texts.get(row.message_id) == getattr(row.message, "words", None)
    ]


def _group(tenant_id: UUID, rows: list[Question]) -> None:
    """Each is compared with the first of a group, since a chain of likenesses drifts."""
    known = Question.objects.filter(
        tenant_id=tenant_id, asked_at__gte=timezone.now() - timedelta(days=DAYS)
    )
    firsts = known.filter(state=State.OPEN).order_by("group", "asked_at").distinct("group")
    groups, vectors = _with_vectors(firsts)
    dismissed, unwanted = _with_vectors(known.filter(state=State.DISMISSED).order_by("-asked_at"))
    for row in (row for row in rows if row.state == State.OPEN):
        vector = _unpacked(row.vector)
        if group := _nearest(vector, unwanted, dismissed, _SAME):
            row.group, row.state = group, State.DISMISSED
        elif group := _nearest(vector, vectors, groups, _ALIKE):
            row.group = group
        else:
            row.group = uuid4()
            groups, vectors = [*groups, row.group], np.vstack([vectors, vector])


def _with_vectors(questions: QuerySet[Question]) -> tuple[list[UUID], Matrix]:
    found = questions.values_list("group", "vector")[:_COMPARED]
    vectors = _unpacked(b"".join(vector for _, vector in found)).reshape(-1, DIMENSIONS)
    return [group for group, _ in found if group], vectors


def _unpacked(stored: bytes | memoryview) -> Vector:
    return np.frombuffer(stored, np.float16).astype(np.float32)


def _nearest(vector: Vector, others: Matrix, groups: list[UUID], least: float) -> UUID | None:
    cosines = others @ vector
    return groups[int(cosines.argmax())] if groups and cosines.max() >= least else None

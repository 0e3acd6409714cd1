"""The record of each context call.

A trace's `details` hold ids, numbers and fixed words; people's and documents' words are only in
its `query` and `prompt`.
"""

from collections.abc import Collection, Sequence
from datetime import timedelta
from typing import Any
from uuid import UUID, uuid4

import orjson
from django.db.models import Q, QuerySet

from core import audit
from core.actors import Actor, Capability
from core.database import array_literal, query
from core.errors import NotFound, Unavailable
from core.isolation import all_subjects_transaction
from core.tombstones import digest
from knowledge.access import versions_for
from knowledge.search import Hit
from memory.layers import Digest
from memory.models import Subject
from memory.recall.search import FoundSubject
from memory.recall.types import Recollection
from memory.visibility import about_people_seen_by, any_withheld
from routing.block.rendering import without_passages
from routing.models import Feedback, Question, RoutingPolicy, Trace
from routing.router.decision import RecentTurn
from routing.types import Ask, BlockItem, Context

DETAILS_VERSION = 1
_NEWCOMERS_FOR = timedelta(hours=1)


def record(
    actor: Actor,
    ask: Ask,
    context: Context,
    person: FoundSubject,
    policy: RoutingPolicy,
    *,
    seconds: float,
) -> UUID:
    """Write the trace in the subject's transaction."""
    subject_id = person.readable_id
    # No erasure could find the words of someone who has no row yet.
    keeps_text = not ask.subject or bool(subject_id and not person.opted_out)
    supplied = [each.item for each in context.candidates if each.supplied]
    recollections = [item for item in supplied if isinstance(item, Recollection)]
    quotes = [q for d in supplied if isinstance(d, Digest) for q in (d.request, d.answer) if q]
    details = {
        "version": DETAILS_VERSION,
        "policy": policy.id,
        "requested_route": ask.route,
        "max_tokens": ask.max_tokens,
        "reader_groups": ask.reader_groups,
        "filtered": ask.filters is not None,
        "text_kept": keeps_text,
        "degraded": context.degraded,
        "omitted": context.omitted,
        "personalised_by": context.personalised_by,
        "candidates": [
            _described(c) for c in context.candidates if not isinstance(c.item, RecentTurn)
        ],
    }
    if ask.subject and not person.id:
        details["newcomer"] = [
            newcomer_mark(actor.tenant_id, ask.subject, c) for c in ("", ask.conversation)
        ]
        details["first_question"] = question_mark(actor.tenant_id, ask.subject, ask.query)
    values = {
        "id": uuid4(),
        "tenant": actor.tenant_id,
        "subject": subject_id,
        "agent": actor.user_id,
        "conversation": ask.conversation if keeps_text else "",
        "project": ask.project,
        "query": ask.query if keeps_text else "",
        "prompt": context.prompt if keeps_text else "",
        "route": context.route,
        "reason": context.route_reason,
        "outcome": context.outcome,
        "tokens": context.tokens,
        "ms": round(seconds * 1000, 2),
        "memories": array_literal(r.id for r in recollections if r.source == "memory"),
        "messages": array_literal(
            {r.id for r in recollections if r.source == "message"} | {q.message.id for q in quotes}
        ),
        "versions": array_literal({item.version_id for item in supplied if isinstance(item, Hit)}),
        "details": orjson.dumps(details).decode(),
    }
    written = query(_INSERT, values)
    if not written:
        raise Unavailable("Something in this context was being erased. Ask again.")
    return written[0][0]


# A trace is not worth waiting for the disk. It is not written if an erasure overtook the call.
_INSERT = """
    INSERT INTO routing_trace (id, tenant_id, created_at, subject_id, agent_id, conversation,
        project, query, prompt, route, route_reason, outcome, tokens, milliseconds,
        memory_ids, message_ids, version_ids, details)
    SELECT %(id)s, %(tenant)s, now(), %(subject)s, %(agent)s::int8, %(conversation)s, %(project)s,
        %(query)s, %(prompt)s, %(route)s, %(reason)s, %(outcome)s, %(tokens)s::int4, %(ms)s,
        %(memories)s::uuid[], %(messages)s::uuid[], %(versions)s::uuid[], %(details)s::jsonb
    WHERE (%(subject)s::uuid IS NULL OR EXISTS (
            SELECT FROM memory_subject WHERE id = %(subject)s AND NOT erasing FOR KEY SHARE))
      AND NOT EXISTS (SELECT FROM unnest(%(messages)s::uuid[]) given(id)
            WHERE (SELECT erasing FROM memory_message WHERE id = given.id) IS NOT FALSE)
      AND NOT EXISTS (SELECT FROM unnest(%(memories)s::uuid[]) given(id)
            WHERE (SELECT erasing FROM memory_memory WHERE id = given.id) IS NOT FALSE)
    RETURNING id, set_config('synchronous_commit', 'off', true)"""


def _described(candidate: BlockItem) -> dict[str, Any]:
    item = candidate.item
    about: dict[str, Any] = {}
    if isinstance(item, Hit):
        about = {
            "kind": "passage",
            "id": item.document_id,
            "version_id": item.version_id,
            "version": item.version,
            "position": item.position,
            "score": round(item.score, 4),
            "reason": item.reason,
            "plain_rank": candidate.plain_rank,
        }
    elif isinstance(item, Recollection):
        about = {
            "kind": item.source if candidate.section == "memory" else "turn",
            "id": item.id,
            "score": item.score,
            "reason": item.reason,
            "evidence": [quote.message for quote in item.evidence],
        }
    elif isinstance(item, Digest):
        about = {"kind": "episode", "id": item.id}
    fate = "supplied" if candidate.supplied else candidate.dropped or "over budget"
    return {**about, "fate": fate, "flagged": candidate.flagged}


def traces_for(actor: Actor) -> QuerySet[Trace]:
    """Reviewers and privacy officers see every trace; anyone else only their own calls."""
    traces = about_people_seen_by(actor, Trace.objects.filter(tenant_id=actor.tenant_id))
    sees_all = actor.can(Capability.HANDLE_PRIVACY) or actor.can(Capability.REVIEW_MEMORY)
    return traces if sees_all else traces.filter(agent=actor.user_id)


def calls_about(subject: Subject, conversation: str = "") -> Q:
    """With the calls that named the person just before anything of theirs was stored."""
    named = Q(pk=None)
    for name in subject.names.values_list("name", flat=True):
        named |= Q(
            details__newcomer__contains=[newcomer_mark(subject.tenant_id, name, conversation)]
        )
    just_before = (subject.created_at - _NEWCOMERS_FOR, subject.created_at)
    own = Q(subject=subject, conversation=conversation) if conversation else Q(subject=subject)
    return own | Q(named, subject=None, created_at__range=just_before)


def newcomer_mark(tenant_id: UUID, subject: str, conversation: str) -> str:
    return digest(tenant_id, "first call", subject, conversation)


def question_mark(tenant_id: UUID, subject: str, words: str) -> str:
    return digest(tenant_id, "first question", subject, " ".join(words.casefold().split()))


def get_trace(*, actor: Actor, trace_id: UUID) -> Trace:
    """Its block has passages only while the actor may read them all."""
    with all_subjects_transaction(actor.tenant_id):
        trace = traces_for(actor).select_related("subject").filter(id=trace_id).first()
        if not trace:
            raise NotFound("There is no such trace.")
        is_staff = actor.can(Capability.REVIEW_MEMORY) or actor.can(Capability.HANDLE_PRIVACY)
        if not is_staff and any_withheld(trace.memory_ids, trace.message_ids):
            trace.prompt = ""
        if trace.subject_id and trace.agent_id != actor.user_id:
            audit.record(
                actor=actor, action="trace.read", target=trace, subject_id=trace.subject_id
            )
        else:
            audit.record_reading(actor=actor, action="trace.read", subject_ids=[trace.subject_id])
        if versions_for(actor).filter(id__in=trace.version_ids).count() < len(trace.version_ids):
            trace.prompt = without_passages(trace.prompt)
    return trace


def remove_copies(
    *,
    tenant_id: UUID,
    memory_ids: Sequence[UUID],
    message_ids: Sequence[UUID],
    speaker_ids: Collection[UUID],
    **kwargs: Any,
) -> None:
    """Blank the traces that supplied deleted or redacted words, or that may have asked them."""
    from_rows = Q(memory_ids__overlap=list(memory_ids)) | Q(message_ids__overlap=list(message_ids))
    with all_subjects_transaction(tenant_id):
        Trace.objects.filter(from_rows).update(prompt="")
        if message_ids:
            # A query or its history is usually a copy of some message, which no id records.
            Trace.objects.filter(subject__in=speaker_ids).update(query="", prompt="")
            Question.objects.filter(subject__in=speaker_ids).delete()
            Feedback.objects.filter(subject__in=speaker_ids).update(note="")

"""One call that routes a turn, searches what it needs, fits it to a budget and leaves a trace."""

import logging
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from uuid import UUID

from core import audit
from core.actors import Actor, Capability
from core.isolation import all_subjects_scope, subject_scope
from memory.recall.search import Person, clean_query, find_person, use_stable_plans
from retrieval.embedders.base import EmbedderUnavailable, Vector
from retrieval.embedders.builtin import builtin_embedder
from retrieval.spaces import QueryVector, active_space, embed_query
from routing import documents, memories, traces
from routing.block.packing import pack
from routing.lines import offer
from routing.models import RoutingPolicy, Trace
from routing.policies import policy_for
from routing.router.classifier import shipped_classifier
from routing.router.decision import Decision, Turn, decide, route_for
from routing.types import Ask, Candidate, Context

logger = logging.getLogger(__name__)

_NOTICES = {
    Trace.Outcome.NOTHING_FOUND: ["Nothing relevant was found."],
    Trace.Outcome.DEGRADED: ["Search was partly unavailable, so something may be missing."],
}


def build_context(*, actor: Actor, ask: Ask, trace: bool = True) -> Context:
    """`trace=False` is for previews, which should not count as traffic."""
    started = time.perf_counter()
    ask = replace(ask, query=clean_query(ask.query), subject=actor.optional_subject(ask.subject))
    if ask.subject or ask.route == "memory":
        actor.require(Capability.READ_MEMORY)
    if ask.route not in ("memory", "none"):
        actor.require(Capability.READ_DOCUMENTS)
    with all_subjects_scope(actor.tenant_id):
        person = find_person(ask.subject) if ask.subject else Person()
        policy = policy_for(actor)
    subject_id = None if person.restricted else person.id
    with subject_scope(actor.tenant_id, subject_id):
        context = _assemble(actor, ask, policy, subject_id)
        if trace:
            took = time.perf_counter() - started
            context.trace = traces.record(actor, ask, context, person, policy, seconds=took)
        if actor.kind == "staff" and subject_id:
            audit.record(actor=actor, action="context.read", subject_id=subject_id)
    return context


def _assemble(actor: Actor, ask: Ask, policy: RoutingPolicy, subject_id: UUID | None) -> Context:
    use_stable_plans()
    may_remember = policy.read_memory and actor.can(Capability.READ_MEMORY)
    turns = memories.recent_turns(subject_id if may_remember else None, ask)
    embed, degraded = cache(lambda text: builtin_embedder().embed_query(text)), []
    try:
        wanted = _wanted(ask, policy, memories.as_history(turns), embed)
    except EmbedderUnavailable as error:
        logger.warning("Routing without the classifier: %s", error)
        wanted, degraded = Decision("both", "The router is unavailable."), ["router"]
    decision = _permitted(wanted, policy)

    found: list[Candidate] = []
    personalised_by: list[UUID] = []
    if decision.route != "none":
        text = f"{ask.query}\n{decision.topic}".strip()
        vector = _search_vector(text, embed)
        degraded += [] if vector else ["embedder"]
        # A caller who asks for documents alone gets no memory, not even behind the scenes.
        known = memories.Known()
        if may_remember and ask.route != "knowledge":
            known = memories.gather(subject_id, ask, text, vector, decision.route, policy)
        found = known.candidates
        if decision.route == "knowledge" and any(not (c.dropped or c.essential) for c in found):
            reason = f"{decision.reason} A stored memory bears on it too."
            decision = replace(decision, route="both", reason=reason)
        if decision.route != "memory":
            passages, personalised_by = documents.gather(actor, ask, text, vector, known, policy)
            found = [*found, *passages]

    outcome = _outcome(decision, found, degraded)
    candidates = [*found, *turns]
    offered = [each for each in candidates if not each.dropped]
    block = pack(
        [offer(each) for each in offered],
        budgets={
            "memory": policy.memory_tokens,
            "knowledge": policy.knowledge_tokens,
            "turns": policy.turn_tokens,
        },
        max_tokens=ask.max_tokens,
        notices=_NOTICES.get(outcome, []),
    )
    for index in block.taken:
        offered[index].supplied = True
    return Context(
        route=decision.route,
        route_reason=decision.reason,
        outcome=outcome.value,
        candidates=candidates,
        prompt=block.prompt,
        tokens=block.tokens,
        omitted=block.omitted,
        degraded=degraded,
        personalised_by=personalised_by,
    )


def _wanted(
    ask: Ask, policy: RoutingPolicy, history: Sequence[Turn], embed: Callable[[str], Vector]
) -> Decision:
    fixed, reason = ask.route, "The caller chose this route."
    if fixed == "auto":
        fixed, reason = policy.route, f'The policy "{policy.name}" chose this route.'  # type: ignore[assignment]
    if fixed == "auto":
        return decide(ask.query, history, classifier=shipped_classifier(), embed=embed)
    topic = ""
    if history and fixed != "none":
        try:
            topic = decide(ask.query, history, classifier=shipped_classifier(), embed=embed).topic
        except EmbedderUnavailable as error:
            logger.warning("Searching without the earlier turns: %s", error)
    return Decision(fixed, reason, topic)


def _permitted(decision: Decision, policy: RoutingPolicy) -> Decision:
    route = route_for(
        knowledge=decision.route in ("knowledge", "both") and policy.read_documents,
        memory=decision.route in ("memory", "both") and policy.read_memory,
    )
    if route == decision.route:
        return decision
    reason = f'{decision.reason} The policy "{policy.name}" narrows {decision.route} to {route}.'
    return Decision(route, reason, decision.topic)


def _search_vector(text: str, embed: Callable[[str], Vector]) -> QueryVector | None:
    """The router's own embedding, if the searches use the same model."""
    try:
        space = active_space()
        return QueryVector(space, embed(text)) if space.is_builtin else embed_query(text)
    except EmbedderUnavailable as error:
        logger.warning("Searching without vectors: %s", error)
        return None


def _outcome(decision: Decision, found: list[Candidate], degraded: list[str]) -> Trace.Outcome:
    if degraded:
        return Trace.Outcome.DEGRADED
    if decision.route == "none":
        return Trace.Outcome.NOT_NEEDED
    # A standing constraint is supplied whatever is asked, so it answers nothing by being there.
    answers = (not each.dropped and getattr(each.item, "relevant", True) for each in found)
    return Trace.Outcome.FOUND if any(answers) else Trace.Outcome.NOTHING_FOUND

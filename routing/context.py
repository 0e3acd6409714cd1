"""One call that routes a turn, searches what it needs, fits it to a budget and leaves a trace."""

import logging
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from uuid import UUID

from core.actors import Actor, Capability
from core.isolation import all_subjects_scope
from core.pipeline import Read, searching, together
from knowledge.search import find_shelf
from memory.layers.episodes import Digest
from memory.recall.search import audit_reading, clean_query, find_person
from retrieval.embedders.base import EmbedderUnavailable, Vector
from retrieval.embedders.builtin import builtin_embedder
from retrieval.spaces import Space, embed_query, find_active_space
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
    with all_subjects_scope(actor.tenant_id, pipelined=True):
        lookups = Read(find_person(ask.subject)), Read(policy_for(actor)), Read(find_active_space())
    person, policy, space = lookups[0].result(), lookups[1].result(), lookups[2].result()
    subject_id = person.readable_id
    cases = memories.past_cases(actor, subject_id, ask, policy)
    with searching(actor.tenant_id, subject_id):
        context = _assemble(actor, ask, policy, subject_id, space, cases)
        if trace:
            took = time.perf_counter() - started
            written = Read(traces.record(actor, ask, context, person, policy, seconds=took))
    # The end of the scope has waited for the trace.
    context.trace = written.result() if trace else None
    audit_reading(actor, "context.read", subject_id)
    return context


def _assemble(
    actor: Actor,
    ask: Ask,
    policy: RoutingPolicy,
    subject_id: UUID | None,
    space: Space | None,
    cases: list[Digest],
) -> Context:
    may_remember = policy.read_memory and actor.can(Capability.READ_MEMORY)
    turns = memories.recent_turns(subject_id if may_remember else None, ask)
    # A caller who asks for documents alone gets no memory, not even behind the scenes.
    wants_memory = may_remember and ask.route not in ("knowledge", "none")
    held = memories.Held(subject_id, ask, cases) if wants_memory else None
    shelf = Read(find_shelf(actor, ask.reader_groups))

    embed, degraded = cache(lambda text: builtin_embedder().embed_query(text)), []
    try:
        wanted = _wanted(ask, policy, memories.as_history(turns), embed)
    except EmbedderUnavailable as error:
        logger.warning("Routing without the classifier: %s", error)
        wanted, degraded = Decision("both", "The router is unavailable."), ["router"]
    decision = _permitted(wanted, policy, is_guess=ask.route == policy.route == "auto")

    found: list[Candidate] = []
    personalised_by: list[UUID] = []
    if decision.route != "none":
        text = f"{ask.query}\n{decision.topic}".strip()
        vector = embed_query(text, space, builtin=embed)
        degraded += [] if vector else ["embedder"]
        hits, known = together(
            documents.find(
                None if decision.route == "memory" else shelf.result(), ask, text, vector
            ),
            memories.gather(held, ask, text, vector, decision.route, policy),
        )
        if decision.route == "knowledge" and any(
            not (each.dropped or each.essential) for each in known.candidates
        ):
            reason = f"{decision.reason} A stored memory bears on it too."
            decision = replace(decision, route="both", reason=reason)
        passages, personalised_by = documents.arrange(hits, ask, text, vector, known, policy)
        found = [*known.candidates, *passages]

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


def _permitted(decision: Decision, policy: RoutingPolicy, *, is_guess: bool) -> Decision:
    route = route_for(
        knowledge=decision.route in ("knowledge", "both") and policy.read_documents,
        memory=decision.route in ("memory", "both") and policy.read_memory,
    )
    # The router took the turn to need something, and documents are all that this key may have.
    if is_guess and decision.route == "memory" and route == "none" and policy.read_documents:
        route = "knowledge"
    if route == decision.route:
        return decision
    reason = f'{decision.reason} The policy "{policy.name}" turns {decision.route} into {route}.'
    return Decision(route, reason, decision.topic)


def _outcome(decision: Decision, found: list[Candidate], degraded: list[str]) -> Trace.Outcome:
    if degraded:
        return Trace.Outcome.DEGRADED
    if decision.route == "none":
        return Trace.Outcome.NOT_NEEDED
    # A standing constraint is supplied whatever is asked, so it answers nothing by being there.
    answers = (not each.dropped and getattr(each.item, "relevant", True) for each in found)
    return Trace.Outcome.FOUND if any(answers) else Trace.Outcome.NOTHING_FOUND

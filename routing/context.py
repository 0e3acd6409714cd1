"""One call that routes a turn, searches what it needs, fits it to a budget and leaves a trace."""

import time
from collections.abc import Sequence
from dataclasses import replace

from core import audit
from core.actors import Actor, Capability
from core.pipeline import searching
from routing import traces
from routing.block.packing import pack
from routing.lines import offers
from routing.models import RoutingPolicy, Trace
from routing.router.decision import RecentTurn
from routing.stores import Found, look_up, search
from routing.turns import as_history, read_dialogue
from routing.types import Ask, BlockItem, Context


def build_context(*, actor: Actor, ask: Ask, trace: bool = True) -> Context:
    """`trace=False` is for previews, which should not count as traffic."""
    started = time.perf_counter()
    ask = _authorised(actor, ask)
    setting = look_up(actor, ask)
    person, policy = setting.person, setting.policy
    with searching(actor.tenant_id, person.readable_id):
        query, turns = read_dialogue(person.readable_id, ask)
        ask = replace(ask, query=query)
        # Without memory, the stored turns serve only to tell whether the query is a secret.
        turns = [t for t in turns if setting.may_remember or isinstance(t.item, RecentTurn)]

        found = search(actor, ask, setting, as_history(turns))
        context = _chosen_and_rendered(found, turns, policy, ask.max_tokens)

        audit.record_reading(actor=actor, action="context.read", subject_ids=[person.readable_id])
        if trace:
            took = time.perf_counter() - started
            context.trace = traces.record(actor, ask, context, person, policy, seconds=took)
    return context


def _authorised(actor: Actor, ask: Ask) -> Ask:
    ask = replace(ask, subject=actor.optional_subject(ask.subject))
    if ask.subject or ask.route == "memory":
        actor.require(Capability.READ_MEMORY)
    if ask.route not in ("memory", "none"):
        actor.require(Capability.READ_DOCUMENTS)
    return ask


def _chosen_and_rendered(
    found: Found, turns: list[BlockItem], policy: RoutingPolicy, max_tokens: int | None
) -> Context:
    outcome, items = _outcome(found), [*found.items, *turns]
    offered = [each for each in items if not each.dropped]
    block = pack(
        offers(offered),
        budgets={
            "memory": policy.memory_tokens,
            "knowledge": policy.knowledge_tokens,
            "turns": policy.turn_tokens,
        },
        max_tokens=max_tokens,
        notices=_notices(outcome, found.items),
    )
    for index in block.taken:
        offered[index].supplied = True
    return Context(
        route=found.decision.route,
        route_reason=found.decision.reason,
        outcome=outcome.value,
        candidates=items,
        prompt=block.prompt,
        tokens=block.tokens,
        omitted=block.omitted,
        degraded=found.degraded,
        personalised_by=found.personalised_by,
    )


def _outcome(found: Found) -> Trace.Outcome:
    if found.degraded:
        return Trace.Outcome.DEGRADED
    if found.decision.route == "none":
        return Trace.Outcome.NOT_NEEDED
    is_answered = any(each.answers for each in found.items)
    return Trace.Outcome.FOUND if is_answered else Trace.Outcome.NOTHING_FOUND


def _notices(outcome: Trace.Outcome, found: Sequence[BlockItem]) -> list[str]:
    if outcome == Trace.Outcome.DEGRADED:
        return ["Search was partly unavailable, so something may be missing."]
    if outcome != Trace.Outcome.NOTHING_FOUND:
        return []
    is_empty = all(each.dropped for each in found)
    return ["Nothing relevant was found." if is_empty else "Nothing more was found on this query."]

"""A call's route: the router's guess, as the caller, the policy and the stores amend it."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from typing import cast

from retrieval.embedders.base import EmbedderUnavailable
from routing.models import RoutingPolicy
from routing.router.decision import Embed, RecentTurn, Route, RouteDecision, decide, route_for
from routing.types import Ask, BlockItem

logger = logging.getLogger(__name__)


def route_of(
    ask: Ask, history: Sequence[RecentTurn], policy: RoutingPolicy, embed: Embed
) -> tuple[RouteDecision, list[str]]:
    """Also names the router, if it was unavailable."""
    try:
        wanted, degraded = decide(ask.query, history, embed=embed), []
    except EmbedderUnavailable as error:
        logger.warning("Routing without the classifier: %s", error)
        wanted, degraded = RouteDecision("both", "The router is unavailable."), ["router"]
    is_guess = ask.route == policy.route == "auto"
    chosen = wanted if is_guess else _fixed(wanted, ask, policy)
    return _permitted(chosen, policy, is_guess=is_guess), degraded


def widened(decision: RouteDecision, found: Sequence[BlockItem]) -> RouteDecision:
    answering = {each.section for each in found if each.answers}
    if decision.route == "knowledge" and "memory" in answering:
        return replace(
            decision, route="both", reason=f"{decision.reason} A stored memory bears on it too."
        )
    if decision.route == "memory" and "knowledge" in answering:
        return replace(
            decision, route="both", reason=f"{decision.reason} A document bears on it too."
        )
    return decision


def _fixed(guess: RouteDecision, ask: Ask, policy: RoutingPolicy) -> RouteDecision:
    if ask.route != "auto":
        return replace(guess, route=ask.route, reason="The caller chose this route.")
    reason = f'The policy "{policy.name}" chose this route.'
    return replace(guess, route=cast(Route, policy.route), reason=reason)


def _permitted(decision: RouteDecision, policy: RoutingPolicy, *, is_guess: bool) -> RouteDecision:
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
    return replace(decision, route=route, reason=reason)

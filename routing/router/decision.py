"""Which stores a turn needs, and what it leans on in the turns before it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from memory.recall.types import Needs
from retrieval.embedders.base import Vector
from routing.router.classifier import shipped_classifier

Route = Literal["knowledge", "memory", "both", "none"]
ROUTES: tuple[Route, ...] = ("knowledge", "memory", "both", "none")
Embed = Callable[[str], Vector]

# Skipping a store that was needed costs an answer; searching one in vain costs a few tokens.
DOCUMENTS_FROM, MEMORY_FROM = 0.25, 0.3
SMALL_TALK_FROM, IDLE_QUESTION_FROM = 0.6, 0.7
# Below this, the earlier turns cannot change the route, so they are not embedded.
FOLLOW_UP_FROM = 0.1
HISTORY_TURNS = 6
TURN_CHARACTERS = 200

_ASKS_FOR = {
    "knowledge": "asks what the organisation knows",
    "memory": "asks about this person or earlier conversations",
    "both": "applies what the organisation knows to this person",
    "none": "is small talk",
}


@dataclass(frozen=True)
class RecentTurn:
    role: str
    content: str


@dataclass(frozen=True)
class Lead:
    """The exchange that the query may follow up on."""

    question: str = ""
    exchange: str = ""
    # The chance that the query means little without it.
    chance: float = 0.0


@dataclass(frozen=True)
class RouteDecision:
    route: Route
    reason: str
    lead: Lead = field(default_factory=Lead)
    needs: Needs = field(default_factory=Needs)


def route_for(*, knowledge: bool, memory: bool) -> Route:
    if knowledge:
        return "both" if memory else "knowledge"
    return "memory" if memory else "none"


def decide(query: str, history: Sequence[RecentTurn], *, embed: Embed) -> RouteDecision:
    needs = Needs(*shipped_classifier("needs").probabilities(query, embed(query)).tolist())
    turns = [t for t in history if t.role in ("user", "assistant") and t.content.strip()]
    return replace(_routed(query, turns[-HISTORY_TURNS:], embed), needs=needs)


def _routed(query: str, turns: Sequence[RecentTurn], embed: Embed) -> RouteDecision:
    own = _chances(query, embed)
    chances, follows = own[:-1], float(own[-1])
    if own[3] >= (IDLE_QUESTION_FROM if _asks(query) else SMALL_TALK_FROM):
        # "ok" to "Shall I send it?" sets the agent to work, and the person's constraints bind that.
        if turns and turns[-1].role == "assistant" and _asks(turns[-1].content):
            return RouteDecision("memory", "The query answers a question of the assistant's.")
        return RouteDecision("none", f"The query {_ASKS_FOR['none']} ({own[3]:.0%} likely).")
    lead = Lead(
        next((t.content[:TURN_CHARACTERS] for t in reversed(turns) if t.role == "user"), "")
    )
    if follows >= FOLLOW_UP_FROM and turns:
        lead, earlier = _last_exchange(turns, embed)
        lead, chances = replace(lead, chance=follows), chances + follows * earlier
    elif follows > 0.5:
        return RouteDecision("both", "The query follows up on turns that were not given.")
    chances = chances[:3] / chances[:3].sum()
    knowledge, memory, both = chances
    route = route_for(
        knowledge=knowledge + both >= DOCUMENTS_FROM, memory=memory + both >= MEMORY_FROM
    )
    if route == ROUTES[chances.argmax()]:
        about = "The query follows up on a turn that" if lead.chance > 0.3 else "The query"
        return RouteDecision(
            route, f"{about} {_ASKS_FOR[route]} ({chances.max():.0%} likely).", lead
        )
    reason = (
        f"Unsure: documents are {knowledge + both:.0%} and memory {memory + both:.0%} "
        "likely to be needed."
    )
    return RouteDecision(route, reason, lead)


def _asks(text: str) -> bool:
    return any(mark in text[-TURN_CHARACTERS:] for mark in "?？؟")


def _chances(text: str, embed: Embed) -> NDArray[np.float32]:
    return shipped_classifier("routes").probabilities(text, embed(text))


def _last_exchange(turns: Sequence[RecentTurn], embed: Embed) -> tuple[Lead, NDArray[np.float32]]:
    """The latest turns that stand on their own, and the chance of each route for them."""
    starts = [index for index, turn in enumerate(turns) if turn.role == "user"] or [0]
    for start in reversed(starts):
        exchange = [turn.content[:TURN_CHARACTERS] for turn in turns[start : start + 2]]
        chances = _chances(exchange[0], embed)
        # Neither small talk nor a follow-up itself.
        if chances[3:].sum() < 0.5:
            break
    # What was said since then may have narrowed the matter.
    latest = [] if start == starts[-1] else [turns[-1].content[:TURN_CHARACTERS]]
    return Lead(exchange[0], " ".join([*exchange, *latest])), chances[:-1] / chances[:-1].sum()

"""Which stores a turn needs."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from retrieval.embedders.base import Vector
from routing.router.classifier import Classifier

Route = Literal["knowledge", "memory", "both", "none"]
ROUTES: tuple[Route, ...] = ("knowledge", "memory", "both", "none")

# Skipping a store that was needed costs an answer; searching one in vain costs a few tokens.
NEEDED_FROM = 0.3
# Below this, the earlier turns cannot change the route, so they are not embedded.
FOLLOW_UP_FROM = 0.1
HISTORY_TURNS = 6
TURN_CHARACTERS = 300

# "Does that apply to me?" has a route of its own, but no topic.
_POINTS_BACK = re.compile(r"\b(?:that|it|this|those|these|they|them|one)\b", re.IGNORECASE)
_SHORT_WORDS = 10

_ASKS_FOR = {
    "knowledge": "asks what the organisation knows",
    "memory": "asks about this person or earlier conversations",
    "both": "applies what the organisation knows to this person",
    "none": "needs nothing that is stored",
}


@dataclass(frozen=True)
class Turn:
    role: str
    content: str


@dataclass(frozen=True)
class Decision:
    route: Route
    reason: str
    # For a follow-up, the earlier words that it leans on. Searches read them with the query.
    topic: str = ""


def route_for(*, knowledge: bool, memory: bool) -> Route:
    if knowledge:
        return "both" if memory else "knowledge"
    return "memory" if memory else "none"


def decide(
    query: str,
    history: Sequence[Turn],
    *,
    classifier: Classifier,
    embed: Callable[[str], Vector],
) -> Decision:
    own = classifier.probabilities(query, embed(query))
    chances, follows, topic = own[:-1], own[-1], ""
    points_back = len(query.split()) <= _SHORT_WORDS and bool(_POINTS_BACK.search(query))
    needs_history = follows >= FOLLOW_UP_FROM or points_back
    if needs_history and (exchange := _last_exchange(history, classifier, embed)):
        topic, earlier = exchange
        chances = chances + follows * earlier
    elif follows > 0.5:
        return Decision("both", "The query follows up on turns that were not given.")
    chances = chances / chances.sum()
    knowledge, memory, both, _ = chances
    route = route_for(
        knowledge=knowledge + both >= NEEDED_FROM, memory=memory + both >= NEEDED_FROM
    )
    is_follow_up = bool(topic) and follows >= NEEDED_FROM
    if route == ROUTES[chances.argmax()]:
        about = "The query follows up on a turn that" if is_follow_up else "The query"
        reason = f"{about} {_ASKS_FOR[route]} ({chances.max():.0%} likely)."
    else:
        reason = (
            f"Unsure: documents are {knowledge + both:.0%} and memory {memory + both:.0%} "
            "likely to be needed."
        )
    return Decision(route, reason, topic if is_follow_up or points_back else "")


def _last_exchange(
    history: Sequence[Turn], classifier: Classifier, embed: Callable[[str], Vector]
) -> tuple[str, NDArray[np.float32]] | None:
    """The latest turns that stand on their own, and the chance of each route for them."""
    turns = [t for t in history if t.role in ("user", "assistant") and t.content.strip()]
    turns = turns[-HISTORY_TURNS:]
    starts = [index for index, turn in enumerate(turns) if turn.role == "user"] or [0]
    found = None
    for start in reversed(starts if turns else []):
        exchange = [turn.content[-TURN_CHARACTERS:] for turn in turns[start : start + 2]]
        text = " ".join(exchange)
        chances = classifier.probabilities(text, embed(text))
        found = text, chances[:-1] / chances[:-1].sum()
        if chances[-1] < NEEDED_FROM:
            break
    return found

"""The chance that a query needs each memory or message in the block.

It is a logistic model over a few general signals, fitted by `training.ranking.block`.
"""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from memory.recall.ranking.features import FEATURES, Floats, Indexes, Pool, Signals
from memory.recall.ranking.pieces import Trait
from memory.recall.types import Needs
from retrieval.encoder import require_same_model

WEIGHTS_FILE = Path(__file__).with_name("block_weights.json")
NONE = -1
Flags = NDArray[np.bool_]

# The signals that a line's reason can name.
REASONS = {
    "words": "shares the query's words",
    "meaning": "is close in meaning",
    "answers": "answers a matching question",
    "follows": "follows a matching turn",
    "replaces": "replaced something that matches",
    "continues": "continues something that matches",
    "may_replace": "may replace something that matches",
    "case": "is a step of a matching case",
    "case_state": "is the latest on a matching case",
    "open_case_asked": "is the latest on an open case",
    "agent_asked": "is what the agent did, as asked",
    "binds_action": "binds what the agent may do",
    "period": "was said in the period named",
    "overview": "is among the latest",
}
_ROW = {name: row for row, name in enumerate(FEATURES)}


@dataclass(frozen=True)
class Relations:
    """How the memories stand to each other and to the messages. One value an item."""

    # The item of the message that a memory came from. A message's is itself.
    turn: Indexes
    successor: Indexes
    # Steps of one case share a number.
    case: Indexes
    type: NDArray[np.str_]
    by_agent: Flags
    has_field: Flags
    outdated: Flags
    characters: Floats
    # Pairs of items, one a row: the later, then the earlier that it is linked with.
    links: Indexes
    # One value a link: the chance that the later replaces the earlier.
    link_replaces: Floats


def line_signals(
    signals: Signals, pool: Pool, relations: Relations, needs: Needs
) -> dict[str, Floats]:
    count, turn = len(pool.said_at), relations.turn
    is_memory = np.arange(count) >= pool.messages
    traits = np.bitwise_or.reduceat(pool.piece_traits, pool.first_piece)
    words, meaning = (signals.matrix[_ROW[name]] for name in ("words", "meaning"))

    # Without a vector, shared words must stand for meaning too.
    guessed = np.where(signals.coverage > 0, 1 + signals.coverage / 2, 0)
    closeness = np.minimum(np.where(signals.is_embedded, signals.closeness, guessed), 2)

    def of_turn(name: str) -> Floats:
        return signals.matrix[_ROW[name]][turn]

    match = np.maximum(meaning, meaning[turn]) * 0.8 + np.maximum(words, words[turn]) * 1.5
    likely = np.exp((match - match.max()) / 1.5)
    later, earlier = relations.links.T
    replaces = _passed_on(likely, relations.successor)
    case, case_state, open_state = _cases(likely, pool, relations)
    by_agent = relations.by_agent | (traits & Trait.PERSON.value == 0)
    order = pool.said_at.argsort().argsort() / count
    binds = relations.type == "constraint"
    return {
        "words": words,
        "coverage": signals.coverage,
        "meaning": meaning,
        "closeness": closeness,
        "best_closeness": np.full(count, closeness.max()),
        "likely": likely,
        "answers": of_turn("answers_words") + of_turn("answers_meaning") / 3,
        "follows": _neighbour(likely, pool, -1)[turn],
        "precedes": _neighbour(likely, pool, 1)[turn],
        "nearby_words": of_turn("nearby_words"),
        "nearby_meaning": of_turn("nearby_meaning"),
        "replaces": replaces,
        "continues": _greatest(later, np.maximum(likely, replaces)[earlier], count),
        "may_replace": _greatest(later, likely[earlier] * relations.link_replaces**0.5, count),
        "is_continued": _greatest(earlier, likely[later], count),
        "case": case,
        "case_state": case * case_state,
        "open_case_asked": needs.case * open_state,
        "case_asked": needs.case * (relations.case != NONE),
        "agent_asked": needs.agent * by_agent,
        "binds_action": needs.action * binds,
        "taste_for_action": needs.action * (is_memory & ~by_agent & (relations.case == NONE)),
        "action_asked": np.full(count, needs.action),
        "general_asked": np.full(count, needs.general),
        "bears_on_general": needs.general * (signals.coverage > 0) * (closeness >= 0.8),
        "memory": is_memory,
        "field": relations.has_field,
        "by_agent": by_agent,
        "agents_turn": by_agent & ~is_memory,
        "unsaid": np.log1p(unsaid_characters(pool, relations)),
        "question": (traits & Trait.QUESTION.value > 0) & ~is_memory,
        "number": traits & Trait.NUMBER.value > 0,
        "recency": order,
        "recent_match": order * likely,
        "period": of_turn("period"),
        "speaker": of_turn("speaker"),
        "overview": needs.overview * (order**4 + is_memory * order),
        "rivals": np.full(count, np.log(count)),
        "share": np.log(likely / likely.sum()),
        "constant": np.ones(count),
    }


def unsaid_characters(pool: Pool, relations: Relations) -> Floats:
    """About how long each line is: a message gives only what its memories do not say."""
    first = pool.messages
    said = np.bincount(relations.turn[first:], relations.characters[first:], len(relations.turn))
    said[first:] = 0
    return np.maximum(relations.characters - said, 0)


@cache
def weights() -> dict[str, float]:
    stored = json.loads(WEIGHTS_FILE.read_text(encoding="utf-8"))
    require_same_model(stored["model"], "The block's weights")
    return stored["weights"]


def chances(signals: dict[str, Floats]) -> Floats:
    points = np.array([weights()[name] for name in signals]) @ np.array(list(signals.values()))
    return 1 / (1 + np.exp(-points))


def explain(signals: dict[str, Floats], items: list[int]) -> list[str]:
    """For each item, the signals that added most, in words."""
    gains = np.array([weights()[name] * signals[name][items] for name in REASONS]).T
    phrases = list(REASONS.values())
    return [
        f"It {'; '.join([phrases[n] for n in best if row[n] > 0.2] or ['is a weak match'])}."
        for row, best in zip(gains.tolist(), (-gains).argsort()[:, :3].tolist(), strict=True)
    ]


def _neighbour(values: Floats, pool: Pool, offset: int) -> Floats:
    is_same = np.roll(pool.conversation, -offset) == pool.conversation
    return np.roll(values, -offset) * is_same


def _greatest(places: Indexes, values: Floats, count: int) -> Floats:
    found = np.zeros(count)
    np.maximum.at(found, places, values)
    return found


def _passed_on(likely: Floats, successor: Indexes) -> Floats:
    """The best match among what each memory replaced, and what that replaced."""
    replaced, passed = np.flatnonzero(successor != NONE), np.zeros_like(likely)
    for _ in range(3 if len(replaced) else 0):
        passed = _greatest(successor[replaced], np.maximum(likely, passed)[replaced], len(likely))
    return passed


def _cases(likely: Floats, pool: Pool, relations: Relations) -> tuple[Floats, Floats, Floats]:
    """For each step: its case's best match, how late it is in it, and that again if it is open."""
    best, late, is_open = np.zeros((3, len(likely)))
    steps = np.flatnonzero(relations.case != NONE)
    if len(steps):
        steps = steps[np.lexsort([-pool.said_at[steps], relations.case[steps]])]
        _, firsts, case = np.unique(relations.case[steps], return_index=True, return_inverse=True)
        best[steps] = np.maximum.reduceat(likely[steps], firsts)[case]
        late[steps] = 0.75 ** (np.arange(len(steps)) - firsts[case])
        unsolved = (relations.type[steps] == "problem") & ~relations.outdated[steps]
        # Of several open cases, the one that was spoken of last is mostly meant.
        latest = pool.said_at[steps][firsts]
        is_open[steps] = (
            np.maximum.reduceat(unsolved, firsts) * 0.5 ** (-latest).argsort().argsort()
        )[case]
    return best, late, late * is_open

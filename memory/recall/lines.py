"""What a person's memory can put in the block: lines, each with its chance of being needed."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from core.pipeline import Steps
from memory.reader.wording import question_in
from memory.recall.excerpts import Excerpt, load_excerpts
from memory.recall.index import Index
from memory.recall.memories import load_memories
from memory.recall.pool import Fetched
from memory.recall.ranking import chances
from memory.recall.ranking.features import Floats, Signals
from memory.recall.ranking.pieces import Trait
from memory.recall.records import source_id
from memory.recall.types import Needs, Recall, Recollection
from retrieval.encoder.running import token_ids
from retrieval.spaces import QueryVector

# A longer message gives its best piece.
EXCERPT_CHARACTERS = 300
PAST_FROM = 0.3
_LABEL_CHARACTERS = 16
_SHORT_ANSWER = 40
# What a memory leaves of a message is mostly "ok so" or "thanks".
_LEAST_REMAINDER, _LONGEST_SCRAP, _COMMON_TOKENS = 10, 32, 12_000
_MOST_LINES = 150


@dataclass(eq=False)
class Line:
    recollection: Recollection
    # The place of its turn in the ranking's arrays, which orders turns of the same time.
    turn: int
    # Without these it would say nothing, or mislead: its question, or the rest of its turn.
    brings: list["Line"] = field(default_factory=list)


@dataclass(frozen=True)
class Ranked:
    fetched: Fetched
    signals: Signals
    line_signals: dict[str, Floats]
    with_the_past: bool


def rank_lines(
    index: Index, request: Recall, vector: QueryVector | None, needs: Needs
) -> Steps[Ranked | None]:
    """For a caller that is `searching` in the subject's transaction, with an index `for_block`."""
    if not (found := (yield from index.match(request, vector))):
        return None
    fetched, signals, _ = found
    assert fetched.relations
    line_signals = chances.line_signals(signals, fetched.pool, fetched.relations, needs)
    return Ranked(fetched, signals, line_signals, needs.past >= PAST_FROM)


def best_lines(
    ranked: Ranked,
    index: Index,
    standing: Sequence[Recollection],
    *,
    characters: int,
    least_chance: float,
    at_least: int,
) -> Steps[list[Line]]:
    """The standing memories, the likeliest, and enough of the best value to fill the room."""
    relations = ranked.fetched.relations
    assert relations
    chance = chances.chances(ranked.line_signals)
    chance[ranked.fetched.named] = np.maximum(chance[ranked.fetched.named], 0.5)
    length = chances.unsaid_characters(ranked.fetched.pool, relations)
    # A solved problem is what its solution is about.
    is_fit = ranked.with_the_past | ~relations.outdated | (relations.type == "problem")
    is_fit &= length > 0
    cost = np.minimum(length, EXCERPT_CHARACTERS) + _LABEL_CHARACTERS
    order = np.flatnonzero(is_fit & (chance >= least_chance))
    order = order[(-chance[order] / cost[order]).argsort()][:_MOST_LINES]
    wanted = order[: cost[order].cumsum().searchsorted(characters) + 1].tolist()
    likeliest = [n for n in (-chance * is_fit).argsort()[:at_least].tolist() if is_fit[n]]
    places = ranked.fetched.items_of([each.id for each in standing])
    loaded = {n: each for n, each in zip(places, standing, strict=True) if n != chances.NONE}
    items = list(dict.fromkeys([*loaded, *wanted, *likeliest]))
    lines = yield from load_lines(ranked, index, items, loaded)
    reasons = chances.explain(ranked.line_signals, list(lines))
    for (item, line), reason in zip(lines.items(), reasons, strict=True):
        each = line.recollection
        each.score = round(float(chance[item]) * (0.5 if each.repeats_outdated else 1), 4)
        each.reason = reason
    unindexed = [each for n, each in zip(places, standing, strict=True) if n == chances.NONE]
    return [*lines.values(), *(Line(each, chances.NONE) for each in unindexed)]


def load_lines(
    ranked: Ranked, index: Index, items: Sequence[int], loaded: Mapping[int, Recollection]
) -> Steps[dict[int, Line]]:
    """The items that may be supplied, and after them what they bring."""
    fetched, first_memory = ranked.fetched, ranked.fetched.pool.messages
    assert fetched.relations
    brought = {item: _brought(ranked, item) for item in items if item < first_memory}
    wanted = list(dict.fromkeys([*items, *(n for each in brought.values() for n in each)]))
    pieces = {item: fetched.best_piece(item, ranked.signals.piece_match) for item in wanted}
    ids = {item: source_id(piece) for item, piece in pieces.items()}
    spans = {
        ids[n]: (int(p["start"]), int(p["end"])) for n, p in pieces.items() if n < first_memory
    }
    excerpts = yield from load_excerpts(spans, whole_up_to=EXCERPT_CHARACTERS, at=index.now)
    memories = yield from load_memories(
        ids[n] for n in wanted if n >= first_memory and n not in loaded
    )

    lines = {}
    for item in wanted:
        each = loaded.get(item) or memories.get(ids[item])
        if item < first_memory:
            each = _unsaid(excerpts.get(ids[item]), is_question=item not in brought)
        if each:
            each.entry_id = int(pieces[item]["id"])
            lines[item] = Line(each, int(fetched.relations.turn[item]))
    for item in lines.keys() & brought.keys():
        lines[item].brings = [lines[other] for other in brought[item] if other in lines]
    return lines


def _brought(ranked: Ranked, item: int) -> list[int]:
    pool, relations = ranked.fetched.pool, ranked.fetched.relations
    assert relations
    own = pool.messages + np.flatnonzero(relations.turn[pool.messages :] == item)
    if len(own):
        return own[ranked.with_the_past | ~relations.outdated[own]].tolist()
    is_reply = item and pool.conversation[item - 1] == pool.conversation[item]
    if not (is_reply and relations.characters[item] <= _SHORT_ANSWER):
        return []
    asking = pool.piece_traits[pool.first_piece[item] - 1]
    answers = pool.piece_traits[pool.first_piece[item]] & Trait.PERSON.value
    return [item - 1] if answers and asking & Trait.QUESTION.value else []


def _unsaid(excerpt: Excerpt | None, *, is_question: bool) -> Recollection | None:
    if not excerpt:
        return None
    if is_question and (place := question_in(excerpt.text)):
        start, end = place
        excerpt = replace(excerpt, start=excerpt.start + start, text=excerpt.text[start:end])
    rest = excerpt.remainder()
    return None if rest and excerpt.marks and _is_scrap(rest.text) else rest


def _is_scrap(text: str) -> bool:
    """Hardly anything, or a few of the commonest words. Those are one token each, with a low id."""
    if any(map(str.isdigit, text)) or len(text) > _LONGEST_SCRAP:
        return False
    words = [token_ids(word) for word in re.findall(r"\w\w+", text.lower())]
    are_common = all(len(ids) == 1 and ids[0] < _COMMON_TOKENS for ids in words)
    names_something = any(map(str.isupper, text[1:]))
    return (are_common and not names_something) or len(text.encode()) < _LEAST_REMAINDER

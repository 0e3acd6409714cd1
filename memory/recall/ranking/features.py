"""The signals that rank a subject's messages and memories, as one matrix."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from memory.recall.ranking.keywords import (
    QUERY_TERMS,
    Floats,
    Indexes,
    among,
    bm25,
    places_among,
    rarity_in,
    share_of_best,
)
from memory.recall.ranking.pieces import Trait
from memory.recall.ranking.question import ParsedQuery
from memory.recall.ranking.totals import WholeIndex

# Each signal, and how a result's reason words it.
FEATURES = {
    "words": "shares the query's words",
    "meaning": "is close in meaning",
    "all_words": "holds nearly every word of the query",
    "first_mention": "brings the subject up",
    "nearby_words": "stands among turns with the query's words",
    "nearby_meaning": "stands among turns close in meaning",
    "answers_words": "answers a question with the query's words",
    "answers_meaning": "answers a question close in meaning",
    "conversation": "belongs to a matching conversation",
    "speaker": "was said by the person named",
    "addressee": "was said to the person named",
    "period": "was said in the period named",
    "answer_kind": "holds the kind of detail asked for",
    "assistant": "is the assistant's",
    "assistant_asked": "is the assistant's, as asked",
    "length": "says a lot",
    "opening": "opens a conversation",
}
NEARBY_TURNS = 3
# A turn and those on either side, of which a conversation's first and last have fewer.
_USUAL_NEARBY_TURNS = 6.4
SHORT_ANSWER = 8
# People tell of an event in the days after it, and seldom before.
DAYS_BEFORE, DAYS_AFTER = 2, 7


@dataclass(frozen=True)
class Pool:
    """Pieces of messages by conversation and turn, then of memories, each on its own."""

    # Where each item (a message or a memory) starts among the pieces.
    first_piece: Indexes
    # One value a piece.
    piece_traits: NDArray[np.integer]
    term_count: NDArray[np.integer]
    # One value a stored word: its hash, and its piece, which is past the last if it has none.
    terms: NDArray[np.uint32]
    term_piece: Indexes
    # How many of the items are messages.
    messages: int
    # One value an item.
    conversation: NDArray[np.integer]
    speaker: NDArray[np.integer]
    said_at: Floats
    # Set if these are only the likeliest of a large index.
    whole: WholeIndex | None = None


@dataclass(frozen=True)
class Signals:
    # One row a feature, one column an item.
    matrix: Floats
    # Unlike the features, these do not depend on how well other items match.
    closeness: Floats
    coverage: Floats
    is_embedded: NDArray[np.bool_]
    # How well each piece matches, for choosing an excerpt.
    piece_match: Floats


class _Turns:
    """Each item's place in its conversation."""

    def __init__(self, conversation: NDArray[np.integer]) -> None:
        opens = np.concatenate([[True], conversation[1:] != conversation[:-1]])
        self.index = np.arange(len(conversation))
        self.starts = np.flatnonzero(opens)
        self.group = opens.cumsum() - 1
        self.start = self.starts[self.group]
        self.end = np.append(self.starts[1:], len(conversation))[self.group]

    def at(self, values: Floats, offset: int) -> Floats:
        other = self.index + offset
        return values.take(other, mode="clip") * ((other >= self.start) & (other < self.end))

    def total(self, values: Floats, first: int, last: int) -> Floats:
        """Sums along the last axis, over the turns from one offset to another."""
        running = np.zeros((*values.shape[:-1], len(self.index) + 1))
        values.cumsum(axis=-1, out=running[..., 1:])
        low = np.maximum(self.index + first, self.start)
        high = np.minimum(self.index + last + 1, self.end)
        return running.take(high, axis=-1) - running.take(low, axis=-1)


class Matching:
    """The signals that need no vector, which are worked out while the cosines are fetched."""

    def __init__(self, pool: Pool, question: ParsedQuery, *, words: bool = True) -> None:
        self._pool = pool
        self._turns = turns = _Turns(pool.conversation)
        traits = np.bitwise_or.reduceat(pool.piece_traits, pool.first_piece)
        person = traits & Trait.PERSON.value > 0
        self._asks = asks = traits & Trait.QUESTION.value > 0
        length = np.add.reduceat(pool.term_count, pool.first_piece) + 1.0
        self._is_short_answer = person & (length <= SHORT_ANSWER)

        # A speaker's name says who spoke. As a keyword it would find the other side's greetings.
        named = among(pool.speaker, question.forms)
        names = np.unique(question.term_of(pool.speaker[named]))
        found, piece_counts = _term_counts(pool, question, words=words)
        counts = np.add.reduceat(piece_counts, pool.first_piece, axis=1)
        is_name = among(found, names) & (len(question.terms) > len(names))
        addressee = counts[is_name].any(axis=0) & ~named
        found, counts, piece_counts = found[~is_name], counts[~is_name], piece_counts[~is_name]

        present = counts > 0
        whole, terms = pool.whole, found.tolist()
        rarity = whole.rarities(terms, counts) if whole else rarity_in(counts)
        # A query word that nothing holds is as rare as a word can be.
        absent = min(len(question.terms) - is_name.sum(), QUERY_TERMS) - len(found)
        wanted = rarity.sum() + max(absent, 0) * rarity.max(initial=0) or 1
        self._coverage = rarity @ present / wanted
        self._piece_coverage = rarity @ (piece_counts > 0) / wanted
        own_words = bm25(counts, length, rarity, whole.usual_length(length) if whole else 0)
        nearby_words, conversation = _surroundings(own_words, terms, counts, length, rarity, pool)
        is_first_mention = present & (turns.total(counts, -7, -1) == 0)
        other_side = ~person & ~named
        self._features = {
            "words": own_words,
            "all_words": self._coverage**4,
            "first_mention": share_of_best(rarity @ is_first_mention),
            "nearby_words": nearby_words,
            "answers_words": turns.at(own_words * asks, -1) * person,
            "conversation": conversation,
            "speaker": named,
            "addressee": addressee,
            "period": in_period(pool.said_at, question),
            "answer_kind": person & (traits & question.wants.value > 0),
            "assistant": other_side & (not question.about_assistant),
            "assistant_asked": other_side & question.about_assistant,
            "length": np.log(np.minimum(length, 40)),
            "opening": 2 / (2 + (whole.position.clip(0) if whole else turns.index - turns.start)),
        }

    def signals(self, by_piece: Floats, sample: Floats | None = None) -> Signals:
        """The cosines are on the calibrated scale. A piece without a vector has NaN.

        `sample` holds those of some entries outside the pool, chosen whatever the query.
        """
        turns = self._turns
        closeness = np.fmax.reduceat(by_piece, self._pool.first_piece)
        meaning = _standardised(closeness, self._pool.whole, sample)
        features = self._features | {
            "meaning": meaning,
            "nearby_meaning": np.max([turns.at(meaning, step) for step in (-2, -1, 1, 2)], axis=0),
            "answers_meaning": turns.at(meaning * self._asks, -1),
        }
        is_embedded = ~np.isnan(closeness)
        closeness = np.where(is_embedded, closeness, 0)
        return Signals(
            matrix=np.array([features[name] for name in FEATURES], dtype=np.float32),
            # "Rex" is as relevant as the "What is your dog called?" before it.
            closeness=np.maximum(
                closeness, turns.at(closeness * self._asks, -1) * self._is_short_answer
            ),
            coverage=self._coverage,
            is_embedded=is_embedded,
            piece_match=self._piece_coverage + np.where(np.isnan(by_piece), 0, by_piece) / 4,
        )


def _surroundings(
    own_words: Floats, terms: list[int], counts: Floats, length: Floats, rarity: Floats, pool: Pool
) -> tuple[Floats, Floats]:
    """BM25 of the nearby turns and of the conversation. A memory is its own surroundings."""
    nearby, conversation = own_words.copy(), own_words.copy()
    if end := pool.messages:
        turns, best = _Turns(pool.conversation[:end]), own_words[:end].max()
        said = counts[:, :end], length[:end]
        near_counts, near_length = (turns.total(x, -NEARBY_TURNS, NEARBY_TURNS) for x in said)
        if (whole := pool.whole) and len(whole.bundled.conversations):
            usual = whole.usual_length(length) * _USUAL_NEARBY_TURNS
            nearby[:end] = best * bm25(near_counts, near_length, rarity, usual)
            conversation[:end] = best * whole.conversation_match(terms, *said)
        else:
            chat_counts, chat_length = (np.add.reduceat(x, turns.starts, axis=-1) for x in said)
            nearby[:end] = best * bm25(near_counts, near_length, rarity)
            chats = bm25(chat_counts, chat_length, rarity_in(chat_counts))
            conversation[:end] = best * chats[turns.group]
    return nearby, conversation


def _term_counts(
    pool: Pool, question: ParsedQuery, *, words: bool
) -> tuple[NDArray[np.uint32], Floats]:
    """The query's terms that occur in any form, and how often each does in each piece."""
    wanted = question.forms if words else question.forms[:0]
    hits = places_among(pool.terms, wanted)
    hits = hits[pool.term_piece[hits] < len(pool.term_count)]
    terms = question.term_of(pool.terms[hits])
    found, row, frequency = np.unique(terms, return_inverse=True, return_counts=True)
    rarest = frequency.argsort(kind="stable")[:QUERY_TERMS]
    place = np.full(len(found), -1)
    place[rarest] = np.arange(len(rarest))
    kept, pieces = place[row] >= 0, len(pool.term_count)
    cells = place[row[kept]] * pieces + pool.term_piece[hits[kept]]
    counts = np.bincount(cells, minlength=len(rarest) * pieces).reshape(len(rarest), pieces)
    return found[rarest], counts.astype(np.float32)


def _standardised(cosine: Floats, whole: WholeIndex | None, sample: Floats | None) -> Floats:
    """Standard scores. No vector counts as average."""
    known = ~np.isnan(cosine)
    if not known.any():
        return np.zeros(len(cosine))
    values, weights = cosine[known], np.ones(known.sum())
    if whole and sample is not None and len(sample := sample[~np.isnan(sample)]):
        # The pool holds the closest, so a sample speaks for the items that it leaves out.
        stands_for = np.full(len(sample), max(whole.items - len(cosine), 0) / len(sample))
        values, weights = np.append(values, sample), np.append(weights, stands_for)
    mean = weights @ values / weights.sum()
    # A handful of items says little about the spread, so five typical ones are mixed in.
    variance = (weights @ (values - mean) ** 2 + 5 * 0.2**2) / (weights.sum() + 5)
    return np.where(known, cosine - mean, 0) / np.sqrt(variance)


def in_period(said_at: Floats, question: ParsedQuery) -> Floats:
    if not question.period:
        return np.zeros(len(said_at))
    early = np.maximum(question.period.start.timestamp() - said_at, 0) / DAYS_BEFORE
    late = np.maximum(said_at - question.period.end.timestamp(), 0) / DAYS_AFTER
    return np.exp(-(early + late) / 86_400)

"""From the model's states to marked spans and values, with places in the turn's text."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from pathlib import Path

import numpy as np

from memory.reader import labels, model
from memory.reader.segments import Segment, split_turn
from memory.reader.wording import key_starts
from retrieval.embedders.base import Matrix, Vector, unit_length

# What it costs a span to start or end: little at a pause, and enough within a clause that a few
# doubtful words neither cut it in two nor become a memory by themselves.
_PAUSE_COST, _CLAUSE_COST = 1.5, 6.0
# The log odds that each word gains for being in a span. A word too many harms less than one lost.
_LEAN = 0.7
# The log odds from which a word within a clause begins a new span.
_SPLITS_FROM = 1.5
_PAUSE = re.compile(r"""[.,;:!?)\]"”—–…]\s|\s[-—–(]|[\n。，、；：！？،؟]|",|,"|[{}]""")
_FULL_STOP = re.compile(r"\.(?!\S)|。")
_VALUE_FROM = 0.3
_EDGES = " \t\r\n,;:-–—、，"
_FIRST_UNSPACED = "\u0e00"
_IS_SECRET = np.isin(labels.VALUES, ("secret", "id"))
_KINDS_OF = {
    role: [
        place
        for place, kind in enumerate(labels.KINDS)
        if kind not in (labels.AGENTS_KINDS if role == "user" else labels.PERSONS_KINDS)
    ]
    for role in labels.ROLES
}


@dataclass(frozen=True)
class MarkedSpan:
    start: int
    end: int
    # The mean chance of its words being in a span.
    strength: float
    kinds: dict[str, float]
    flags: dict[str, float]
    state: Vector

    @property
    def confidence(self) -> float:
        """How often spans of this strength were worth keeping, on unseen timelines."""
        slope, offset = model.calibration()["confidence"]
        return float(model.sigmoid(slope * log_odds(self.strength) + offset))


@dataclass(frozen=True)
class Value:
    label: str
    start: int
    end: int
    chance: float


class MarkedTurn:
    """One turn as the model sees it. A word is a run of tokens that no boundary may cut."""

    def __init__(
        self,
        role: str,
        text: str,
        parts: Sequence[tuple[Segment, Matrix]],
        weights: Path = model.WEIGHTS,
    ) -> None:
        self.role, self.text, self._weights = role, text, weights
        self._openings = np.array([states[0] for _, states in parts])
        self._states = np.concatenate([states[1:] for _, states in parts])
        self._offsets = [offset for segment, _ in parts for offset in segment.offsets]
        firsts = [n for n in range(len(self._offsets)) if self._opens_word(n)]
        self._firsts = np.array(firsts)
        self._ends = [*firsts[1:], len(self._offsets)]

    @cached_property
    def signs(self) -> dict[str, float]:
        chances = model.sigmoid(model.scores("sign", self._openings[0]))
        return dict(zip(labels.SIGNS, chances.tolist(), strict=True))

    @cached_property
    def marks(self) -> list[MarkedSpan]:
        tags = model.softmax(model.scores("tag", self._states))
        inside, (_, begin, go_on) = self._by_word(1 - tags[:, 0]), tags[self._firsts].T
        pauses = np.array(list(self._pauses()))
        odds = begin / (go_on + 1e-9)
        if self.role == "tool" and (keys := self._keys()).any():
            # A record is cut only between its keys, so that no value loses its name or its end.
            costs, begins = np.where(keys, _CLAUSE_COST, math.inf), np.zeros_like(keys)
            starts = np.flatnonzero(keys)
            begins[starts] = np.maximum.reduceat(odds, starts) > math.exp(_SPLITS_FROM)
        else:
            costs = np.where(pauses, _PAUSE_COST, _CLAUSE_COST)
            begins = _beginnings(odds, pauses, is_punctuated=self.role != "user")
        kept = _likeliest(inside, costs)
        marks = (self._mark(*run, inside) for run in self._runs(kept, begins))
        return [mark for mark in marks if any(map(str.isalnum, self.text[mark.start : mark.end]))]

    @cached_property
    def values(self) -> list[Value]:
        return self._values(self._value_chances, _VALUE_FROM)

    def secrets(self, least: float) -> list[Value]:
        """The words that are a secret or an id number, with at least this chance."""
        return self._values(self._value_chances * _IS_SECRET, least)

    def average_with(self, other: "MarkedTurn") -> None:
        """Take the mean of two models' chances of each value, for the same passages."""
        self._value_chances = (self._value_chances + other._value_chances) / 2

    def secrecy(self, start: int, end: int) -> float:
        starts = np.array([self._offsets[token][1] - 1 for token in self._firsts])
        within = self._value_chances[(start <= starts) & (starts < end)]
        return float((within @ _IS_SECRET).max()) if len(within) else 1.0

    @cached_property
    def _value_chances(self) -> Matrix:
        return self._by_word(model.softmax(model.scores("value", self._states, self._weights)))

    def _values(self, chances: Matrix, least: float) -> list[Value]:
        of_any = chances[:, 1:].sum(axis=1)
        best = np.where(of_any > least, chances[:, 1:].argmax(axis=1) + 1, 0)
        # A comma or a house number inside an address is part of it.
        gaps = np.flatnonzero((best[1:-1] == 0) & (best[:-2] == best[2:])) + 1
        best[gaps] = np.where(of_any[gaps] > 0.1, best[gaps - 1], 0)
        stretches = np.cumsum([word and self._follows_gap(word) for word in range(len(best))])
        found = []
        for (label, _), group in groupby(range(len(best)), lambda n: (best[n], stretches[n])):
            words = list(group)
            start, end = self._place(words[0], words[-1] + 1)
            if label and start < end:
                chance = float(chances[words, label].mean())
                found.append(Value(labels.VALUES[label], start, end, chance))
        return found

    def whole(self) -> MarkedSpan:
        """All of the turn as one span, for text that someone has already chosen to keep."""
        return self._mark(0, len(self._firsts), np.ones(len(self._firsts), dtype=np.float32))

    def mark_of(self, value: Value) -> MarkedSpan:
        """A span of just these words, as firm as the value is."""
        ends = np.array([self._offsets[token - 1][1] for token in self._ends])
        first, last = ends.searchsorted([value.start + 1, value.end]).clip(max=len(ends) - 1)
        return self._mark(first, last + 1, np.full(len(ends), value.chance, dtype=np.float32))

    def _runs(self, kept: list[bool], begins: np.ndarray) -> Iterator[tuple[int, int]]:
        first = None
        for word, is_kept in enumerate([*kept, False]):
            if first is not None and (not is_kept or begins[word] or self._follows_gap(word)):
                yield first, word
                first = None
            if is_kept and first is None:
                first = word

    def _pauses(self) -> Iterator[bool]:
        """For each word, whether punctuation parts it from the one before."""
        for word, token in enumerate(self._firsts):
            start = self._offsets[token][0]
            yield not word or bool(_PAUSE.search(self.text, max(start - 1, 0), start + 2))

    def _keys(self) -> np.ndarray:
        """For each word, whether a key of JSON starts in it."""
        ends = np.array([self._offsets[token - 1][1] for token in self._ends])
        words = ends.searchsorted([start + 1 for start in key_starts(self.text)])
        return np.isin(np.arange(len(ends)), words)

    def _follows_gap(self, word: int) -> bool:
        """The middle of a long turn may not have been read."""
        token = self._firsts[word]
        return self._offsets[token][0] > self._offsets[token - 1][1]

    def _mark(self, first: int, end: int, inside: Vector) -> MarkedSpan:
        state = self._states[self._firsts[first] : self._ends[end - 1]].mean(axis=0)
        allowed = _KINDS_OF[self.role]
        kinds = model.softmax(model.scores("kind", state)[allowed]).tolist()
        flags = model.sigmoid(model.scores("flag", state)).tolist()
        start, stop = self._place(first, end)
        closing = _FULL_STOP.match(self.text, stop)
        return MarkedSpan(
            start,
            closing.end() if closing else stop,
            strength=float(inside[first:end].mean()),
            kinds={labels.KINDS[place]: p for place, p in zip(allowed, kinds, strict=True)},
            flags=dict(zip(labels.FLAGS, flags, strict=True)),
            state=unit_length(state),
        )

    def _place(self, first: int, end: int) -> tuple[int, int]:
        start, stop = (
            self._offsets[self._firsts[first]][0],
            self._offsets[self._ends[end - 1] - 1][1],
        )
        words = self.text[start:stop]
        start += len(words) - len(words.lstrip(_EDGES + "."))
        return start, max(start, stop - len(words) + len(words.rstrip(_EDGES + "?")))

    def _opens_word(self, token: int) -> bool:
        start = self._offsets[token][0]
        pair = self.text[max(start - 1, 0) : start + 1]
        is_within = pair.replace("'", "a").replace("’", "a").isalnum() and pair < _FIRST_UNSPACED
        return not (token and is_within)

    def _by_word(self, chances: Matrix) -> Matrix:
        sizes = np.subtract(self._ends, self._firsts)
        return (np.add.reduceat(chances, self._firsts).T / sizes).T


def mark_turns(turns: Sequence[tuple[str, str]], wanted: Sequence[bool]) -> dict[int, MarkedTurn]:
    """`turns` are roles with their text. Returns those that are wanted and hold any, by place."""
    segments: list[Segment] = []
    for place, (role, text) in enumerate(turns):
        parts = split_turn(place, role, text)
        # What an agent did, and what it asks, are at the two ends of a long answer.
        segments += parts if role == "user" else [*parts[:1], *parts[1:][-1:]]
    states = model.encode(segments, [wanted[segment.turn] for segment in segments])
    return {
        place: MarkedTurn(
            turns[place][0], turns[place][1], [(segments[n], states[n]) for n in group]
        )
        for place, group in groupby(states, lambda n: segments[n].turn)
    }


def log_odds(chance: float) -> float:
    chance = min(max(chance, 1e-4), 1 - 1e-4)
    return math.log(chance / (1 - chance))


def _beginnings(odds: Vector, pauses: np.ndarray, *, is_punctuated: bool) -> np.ndarray:
    """The words that begin a span, even if the word before is in one."""
    is_sure = odds > math.exp(_SPLITS_FROM)
    begins = (pauses & (odds > 1)) | (is_sure & (not is_punctuated))
    # In ", and I did", the word that joins them goes with the second.
    joins = pauses[:-1] & ~pauses[1:] & is_sure[1:]
    begins[:-1] |= joins
    # One word is no span of its own, unless a pause follows it.
    begins[1:] &= pauses[1:] | ~begins[:-1]
    return begins


def _likeliest(inside: Vector, costs: Vector) -> list[bool]:
    """The Viterbi path. `lead` is how far the best path that is inside leads the best outside.

    `costs` are those of a boundary before each word.
    """
    leads, lead = [], 0.0
    for chance, cost in zip(inside.tolist(), costs.tolist(), strict=True):
        lead = min(max(lead, -cost), cost) + log_odds(chance) + _LEAN
        leads.append(lead)
    path = [lead > 0]
    for lead, cost in zip(leads[-2::-1], costs[:0:-1].tolist(), strict=True):
        path.append(lead > (-cost if path[-1] else cost))
    return path[::-1]

"""Where a text repeats a statement: the sentences that hold most of its telltale words."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from memory.text.sentences import sentences
from retrieval.encoder.running import token_ids
from retrieval.languages import fold

_UNSPACED = "\u0e01-\u0edf\u3040-\u30ff\u3400-\u9fff"
_LETTER = rf"[^\W\d_{_UNSPACED}]"
# Accents that are written apart, and the vowel signs of Indian scripts, belong to their word.
_SIGN = "[\u0300-\u036f\u0900-\u0963\u0980-\u0dff]"
_WORD = re.compile(
    rf"([{_UNSPACED}]+)|[\w.+-]{{1,64}}@[\w.-]*\w|\d(?:[ .,-]?\d)*|{_LETTER}(?:{_LETTER}|{_SIGN})*"
)
# The encoder numbers its tokens by frequency, in all of its languages together.
_COMMON_BELOW, _RARE_FROM = 6_000, 60_000
_STRONG = 2.0
# The share of the telltale words that makes an echo.
HALF, MOST, NEARLY_ALL = 0.5, 0.6, 0.8
# A phone number is the same with or without its prefixes.
_TELLING_DIGITS = 7
_STEM = 6
_NEAR_CHARACTERS = 20
# Anything longer is rather a tool's output than a sentence.
_LONGEST_SENTENCE = 300


class Word(NamedTuple):
    key: str
    written: str
    start: int


class Fit(NamedTuple):
    weight: float
    share: float


@dataclass(frozen=True)
class Telltales:
    # Names, numbers and rare words count double.
    weights: dict[str, float]
    needed: float = HALF
    # Neighbours in a value, such as "Elm Road", which are enough by themselves.
    phrases: frozenset[tuple[str, str]] = frozenset()
    by_stem: bool = False

    @property
    def spellings(self) -> set[str]:
        """Every echo holds one of these, which finds the messages that are worth reading."""
        most = max(self.weights.values())
        return {self._part(key) for key, weight in self.weights.items() if weight == most}

    @property
    def word_parts(self) -> set[str]:
        """A text that has any of its words holds one of these."""
        return set(map(self._part, self.weights))

    def _part(self, key: str) -> str:
        # However the rest of a number is spaced, its last digits stand together.
        return key[-2:] if key.isdigit() else key[: _STEM if self.by_stem else None]

    def loosened(self) -> "Telltales":
        """One of its most telling words is enough, in any form."""
        return replace(self, needed=0, by_stem=True)

    def key_of(self, word: Word) -> str | None:
        if word.key in self.weights:
            return word.key
        if self.by_stem and len(word.key) >= _STEM and word.key.isalpha():
            return next((key for key in self.weights if key[:_STEM] == word.key[:_STEM]), None)
        return None

    def fit(self, words: Sequence[Word]) -> Fit | None:
        """None unless the words repeat the statement."""
        keys = [self.key_of(word) for word in words]
        held = [self.weights[key] for key in set(keys) if key]
        if not held or max(held) < max(self.weights.values()):
            return None
        share = sum(held) / sum(self.weights.values())
        is_echo = share >= self.needed or not self.phrases.isdisjoint(pairwise(keys))
        return Fit(sum(held), share) if is_echo else None


class Vocabulary:
    """The words of some texts, which rule out most statements sooner than `echoes_in` does."""

    def __init__(self, texts: Iterable[str]) -> None:
        self.words = [word for text in texts for word in words_of(text)]
        self._stems = {word.key[:_STEM] for word in self.words}
        self._tells = cache(lambda written: _weight(written, opens=False) > 0)

    def may_repeat(self, statement: str, value: str) -> bool:
        shared = (word for word in words_of(statement) if word.key[:_STEM] in self._stems)
        return any(self._tells(word.written) for word in shared) or any(
            word.key[:_STEM] in self._stems for word in words_of(value)
        )


def telltales(
    statement: str, *, unless_in: str = "", is_value: bool = False, needed: float = HALF
) -> Telltales:
    """Every word of a field's value tells, as it is spelt; those of a sentence tell in any form.

    `unless_in` holds the words that are still true.
    """
    still_true, words = {word.key for word in words_of(unless_in)}, words_of(statement)
    weights = {}
    for place, (key, written, _) in enumerate(words):
        weight = max(_weight(written, opens=not (place or is_value)), float(is_value))
        if weight and key not in still_true:
            weights[key] = weight
    strong = {key for key, weight in weights.items() if weight == _STRONG}
    if not strong or (is_value and len(weights) > 2):
        needed = max(needed, MOST)
    pairs = pairwise(word.key for word in words) if is_value else ()
    phrases = frozenset(pair for pair in pairs if strong.issuperset(pair))
    return Telltales(weights, needed, phrases, by_stem=not is_value)


def echoes_in(
    text: str,
    said: Telltales,
    instead: Telltales | None = None,
    *,
    rivals: Sequence[Telltales] = (),
    only_the_words: bool = False,
) -> Iterator[tuple[int, int]]:
    """A sentence that also gives the value `instead` tells of the change, and is no echo.

    Nor is one that repeats one of the `rivals` at least as well.
    """
    # The old value and the new one may share a stem.
    instead = instead and replace(instead, by_stem=False)
    for start, end in sentences(text):
        words = words_of(text[start:end])
        if not (fit := said.fit(words)) or (instead and instead.fit(words)):
            continue
        if any((other := rival.fit(words)) and other >= fit for rival in rivals):
            continue
        if only_the_words or end - start > _LONGEST_SENTENCE:
            yield from _stretches([word for word in words if said.key_of(word)], start)
        else:
            yield start, end


def words_of(text: str) -> list[Word]:
    words = []
    for match in _WORD.finditer(text):
        written, start = match[0], match.start()
        if match[1]:
            words += [Word(a + b, a + b, n) for n, (a, b) in enumerate(pairwise(written), start)]
        elif written[0].isdigit() and "@" not in written:
            digits = re.sub(r"\D", "", re.sub(r"[.,]00$", "", written))
            words.append(Word(digits[-_TELLING_DIGITS:], written, start))
        else:
            words.append(Word(fold(written), written, start))
    return words


def _stretches(words: Sequence[Word], offset: int) -> Iterator[tuple[int, int]]:
    """Words that stand close together make one."""
    start = end = words[0].start
    for word in words:
        if word.start - end > _NEAR_CHARACTERS:
            yield offset + start, offset + end
            start = word.start
        end = word.start + len(word.written)
    yield offset + start, offset + end


def _weight(word: str, *, opens: bool) -> float:
    if word[0].isdigit():
        return _STRONG if len(word) > 1 else 1.0
    if len(word) < 2 or (len(word) < 3 and word.isascii()):
        return 0.0
    ids = token_ids(word.lower())
    is_name = word[0].isupper() and (not opens or word.isupper())
    if is_name or len(ids) > 2 or max(ids, default=0) >= _RARE_FROM:
        return _STRONG
    return float(len(ids) > 1 or max(ids, default=0) >= _COMMON_BELOW)

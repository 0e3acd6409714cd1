"""Where a text's secrets stand: by their form, and by the reader's judgement of their context."""

import hashlib
import heapq
import math
import os
import re
from collections.abc import Iterator
from pathlib import Path
from threading import Lock
from typing import NamedTuple

import numpy as np
from cachetools import LRUCache, cached

from memory.reader import model
from memory.reader.labels import ROLES
from memory.reader.marking import MarkedTurn, Value
from memory.reader.segments import split_turn
from memory.secrets import formats
from memory.secrets.gate import WEIGHTS, suspicion
from memory.text.marker import MARKER

# Losing honest text cannot be undone either. So the less the gate suspects a text, the surer the
# model must be of a word in it: these are suspicions, and the chance that each calls for.
_SUSPICIONS, _SECRET_FROM = (0, 2, 4, 6), (0.95, 0.92, 0.5, 0.36)
# A number with a card's check digit stays only if the reader is this sure that it is no card.
_CARD_UNLESS_BELOW = 0.03
_QUESTION_CHARACTERS, _QUESTION_TOKENS = 400, 40
# A request waits for the reader, so of a huge text it reads only this many passages.
MOST_PASSAGES = 24
_SHORTEST_SECRET, _SHORTEST_ID, _DIGITS_KEPT = 3, 6, 4
_WORD_CHARACTER = re.compile(r"""(?![\s"'`“”„«»‘’|])[\x21-\u0dff]""")
_QUOTES = '"“„«'
_QUOTED = re.compile(r'[^"“”«»\n]{1,80}(?=["“”»])')
_FIRST_HALF = re.compile(r"(?<!\S)\d{3} $")
_SALT = os.urandom(16)


class Secret(NamedTuple):
    start: int
    end: int


def _digest(text: str, *, role: str = "user", asked: str = "") -> bytes:
    return hashlib.blake2b(ascii((role, asked, text)).encode(), key=_SALT, digest_size=16).digest()


# Agents send the same history with every call. The cache holds places, and never words.
@cached(LRUCache(8192), key=_digest, lock=Lock())
def find_secrets(text: str, *, role: str = "user", asked: str = "") -> tuple[Secret, ...]:
    """In order, and none touching another. `asked` is what the agent said last before it."""
    cards = list(formats.cards(text))
    marked, suspected = _read(text, role if role in ROLES else "user", asked, cards)
    whole = [*formats.credentials(text), *(c for c in cards if _is_card(text, c, marked))]
    partial = list(formats.identifiers(text))
    least = float(np.interp(suspected, _SUSPICIONS, _SECRET_FROM))
    for value in marked.secrets(least) if marked else ():
        place = _widened(text, value)
        # A lone word or code that answers no question has no context to be judged by.
        if place and (asked or any(map(str.isalnum, text[: place[0]] + text[place[1] :]))):
            (partial if value.label == "id" else whole).append(place)
    partial = [_but_last_digits(text, each) for each in joined(partial)]
    return tuple(each for each in joined([*whole, *partial]) if _is_new(text, each))


def has_form_of_secret(name: str) -> bool:
    """For a path or a value, which is no sentence: the reader would have nothing to judge by."""
    finders = formats.credentials, formats.cards, formats.identifiers
    return any(any(find(name)) for find in finders)


def _read(
    text: str, role: str, asked: str, cards: list[formats.Range]
) -> tuple[MarkedTurn | None, float]:
    """The text as the model marks it, if any of it is suspected, and the greatest suspicion."""
    question = split_turn(0, "assistant", asked[-_QUESTION_CHARACTERS:])[-1:]
    asked_ids = question[0].ids[-_QUESTION_TOKENS:] if question else []
    segments, scores, suspicions = split_turn(1, role, text), [], []
    card_starts = iter([start for start, _ in cards])
    next_card = next(card_starts, len(text))
    for segment in segments:
        start, end = segment.offsets[0][0], segment.offsets[-1][1]
        has_card = next_card < end
        while next_card < end:
            next_card = next(card_starts, len(text))
        suspicions.append(suspicion(role, text[start:end], segment.ids, asked_ids))
        scores.append(math.inf if has_card else suspicions[-1])
    likeliest = set(heapq.nlargest(MOST_PASSAGES, range(len(scores)), scores.__getitem__))
    wanted = [place in likeliest and score > 0 for place, score in enumerate(scores)]
    if not any(wanted):
        return None, 0
    everything = [*question, *segments]

    def read_by(weights: Path) -> MarkedTurn:
        states = model.encode(everything, [False] * len(question) + wanted, weights)
        return MarkedTurn(
            role, text, [(everything[n], each) for n, each in states.items()], weights
        )

    # The reader and its copy that was tuned on secrets alone err in different places.
    marked = read_by(WEIGHTS)
    marked.average_with(read_by(model.WEIGHTS))
    return marked, max(suspicions)


def _is_card(text: str, place: formats.Range, marked: MarkedTurn | None) -> bool:
    """One order number in ten has a card's check digit, but it is not written in groups."""
    if not (marked and text[place[0] : place[1]].isdigit()):
        return True
    return marked.secrecy(*place) >= _CARD_UNLESS_BELOW


def _widened(text: str, value: Value) -> formats.Range | None:
    """A part of a password gives much of it away, so the whole word goes."""
    start, end = value.start, value.end
    if start and text[start - 1] in _QUOTES and (quoted := _QUOTED.match(text, start)):
        end = max(end, quoted.end())
    while start and _WORD_CHARACTER.match(text, start - 1) and text[start - 1] not in ":=(":
        start -= 1
    while _WORD_CHARACTER.match(text, end):
        end += 1
    # A code is often typed in two groups.
    if text[start:end].isdigit() and (first := _FIRST_HALF.search(text, max(start - 5, 0), start)):
        start = first.start()
    words = text[start:end]
    start += len(words) - len(words.lstrip("\"'`“„«‘：:=( "))
    if text.startswith("**", start):
        start += 2 + text.startswith(" ", start + 2)
    end = start + len(text[start:end].rstrip(".,;:?\"'`”»’。、，؟ ").removesuffix("**"))
    if text.endswith(")", start, end) and "(" not in text[start:end]:
        end -= 1
    words = text[start:end]
    if value.label == "id":
        return (start, end) if sum(map(str.isdigit, words)) >= _SHORTEST_ID - 2 else None
    shortest = _SHORTEST_SECRET if words.isascii() else 2
    return (start, end) if sum(map(str.isalnum, words)) >= shortest else None


def _but_last_digits(text: str, place: formats.Range) -> formats.Range:
    """Enough for staff to tell two accounts apart, and less than half of a short one."""
    signs = [n for n in range(*place) if text[n].isalnum()]
    kept = _DIGITS_KEPT if len(signs) > 2 * _DIGITS_KEPT else 2
    return place[0], signs[-kept]


def joined(places: list[formats.Range] | list[Secret]) -> Iterator[Secret]:
    current = None
    for start, end in sorted(places):
        if current and start > current.end:
            yield current
            current = None
        current = Secret(current.start, max(current.end, end)) if current else Secret(start, end)
    if current:
        yield current


def _is_new(text: str, secret: Secret) -> bool:
    """A marker, with the digits that were kept beside it, is left as it is."""
    around = text[max(secret.start - len(MARKER), 0) : secret.end + len(MARKER)]
    words = text[secret.start : secret.end]
    if MARKER not in around:
        return True
    rest = re.sub(rf"\[?{MARKER[1:-1]}\]?(?:[ .-]?\w){{0,{_DIGITS_KEPT}}}", "", words)
    return words not in MARKER and any(map(str.isalnum, rest))

"""The values that a turn gives for the person's fields, and how sure each is.

A person gives their name once, and then names many others. So the chance that a value is theirs is
worked out twice: for a field that is still empty, and for one that holds another value.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from memory.reader import model
from memory.reader.labels import FIELDS
from memory.reader.marking import MarkedSpan, MarkedTurn, Value, log_odds
from memory.reader.wording import label_of

# A wrong value in an empty field is soon replaced. A wrong change loses a right value.
SURE_FROM, CHANGE_FROM = 0.45, 0.65
LONGEST_VALUE = 200
FORMATS = {
    "email": re.compile(r"(?<![\w.+-])[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+", re.ASCII),
    "phone": re.compile(r"(?<![\d+(])(?!\d{14})\+?\(?\d(?:(?:[ ./-]|\) ?| ?\()?\d){5,16}(?!\d)"),
}
# Of two values for one field in a turn, the later corrects the earlier unless it is less likely.
_LATER_LEADS = 0.1
_SHORT_ADDRESS, _LABELLED_WORDS = 12, 2


@dataclass(frozen=True)
class Guess:
    value: Value
    # The span that holds it, or else one of its own words.
    mark: MarkedSpan
    is_alone: bool
    by_agent: bool
    words: str

    def signals(self, *, is_change: bool) -> dict[str, float]:
        label, flags = self.value.label, self.mark.flags
        is_short = len(self.words.encode()) < _SHORT_ADDRESS and self.words.count(" ") < 2
        return {
            "constant": 1,
            "marked": log_odds(self.value.chance),
            "other": log_odds(flags["other"]),
            "temp": flags["temp"],
            "alone": self.is_alone and label != "plan",
            "by_agent": self.by_agent,
            "span": log_odds(self.mark.strength),
            "plan": label == "plan",
            "name": label == "name",
            "has_a_format": label in FORMATS,
            "lower_case_plan": label == "plan" and self.words.islower(),
            "short_address": label == "address" and is_short,
            "change": is_change,
            "change_said": is_change * log_odds(flags["change"]),
            "change_of_name": is_change and label == "name",
        }

    def chance(self, *, is_change: bool = False) -> float:
        weights, signals = model.calibration()["fields"], self.signals(is_change=is_change)
        return float(model.sigmoid(sum(weights[name] * signals[name] for name in signals)))


def sure_guesses(turn: MarkedTurn, within: MarkedSpan | None = None) -> list[Guess]:
    """At most one for each field. `within` is a span that someone has already chosen."""
    best: dict[str, Guess] = {}
    for guess in guesses(turn, within):
        rival = best.get(guess.value.label)
        if guess.chance() >= max(SURE_FROM, rival.chance() - _LATER_LEADS if rival else 0):
            best[guess.value.label] = guess
    return list(best.values())


def labelled_value(note: str) -> str:
    """The `Pro` of `Plan: Pro`. A longer note, such as `Plan: ship it on Friday`, is a sentence."""
    label, value = label_of(note), note.partition(": ")[2].strip().rstrip(".")
    is_value = label in FIELDS and label not in FORMATS and len(value.split()) <= _LABELLED_WORDS
    return value if is_value and len(value) <= LONGEST_VALUE else ""


def is_corrected(mark: MarkedSpan, turn: MarkedTurn, sure: Sequence[Guess]) -> bool:
    """Whether the span gave a value, such as a mistyped number, that the turn then replaces."""
    later = {guess.value.label for guess in sure if guess.value.start >= mark.end}
    return any(
        each.mark is mark and each.value.label in later and each.chance() >= SURE_FROM
        for each in (guesses(turn) if later else ())
    )


def guesses(turn: MarkedTurn, within: MarkedSpan | None = None) -> Iterator[Guess]:
    marks = [within] if within else turn.marks
    for value in _checked(turn):
        mark = next((m for m in marks if value.start < m.end and m.start < value.end), None)
        words = turn.text[value.start : value.end]
        yield Guess(value, mark or turn.mark_of(value), not mark, turn.role != "user", words)


def holds_another(text: str, value: Value) -> bool:
    """Whether the text also has an old or mistyped value, which a memory should not repeat."""
    pattern = FORMATS.get(value.label)
    return bool(pattern and len(pattern.findall(text)) > 1)


def _checked(turn: MarkedTurn) -> Iterator[Value]:
    # An agent can change a plan. Everything else is only what the person says it is.
    allowed = FIELDS if turn.role == "user" else ("plan",)
    for value in (each for each in turn.values if each.label in allowed):
        words = turn.text[value.start : value.end].rstrip('.!"')
        places = [(value.start + len(words) - len(words.lstrip('"')), value.start + len(words))]
        if pattern := FORMATS.get(value.label):
            near = pattern.finditer(turn.text, max(0, value.start - 80), value.end + 80)
            places = [m.span() for m in near if m.start() < value.end and value.start < m.end()]
        for start, end in places:
            if 1 < end - start <= LONGEST_VALUE:
                yield Value(value.label, start, end, value.chance)

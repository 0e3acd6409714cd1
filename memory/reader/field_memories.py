"""The memories that a span with fields' values in it becomes.

A new value closes the memory that held the old one, so that memory must say nothing else.
"""

from collections.abc import Sequence
from dataclasses import replace

from memory.reader.describing import with_field
from memory.reader.fields import SURE_FROM, Guess, holds_another
from memory.reader.types import CASE_STEPS, Candidate, MemoryType
from memory.reader.wording import labelled

# With less than the first beside its values, a span says nothing but them. With more than the
# second, it says something else as well: a deed or a problem does so sooner.
_BARE_CHARACTERS, _MORE_CHARACTERS, _MORE_IN_A_STEP = 4, 50, 20
_WISHES = ("channel", "language")


def with_fields(statement: Candidate, guesses: Sequence[Guess], said: str) -> list[Candidate]:
    span = statement.spans[0]
    words = said[span.start : span.end]
    rest = len(words) - sum(guess.value.end - guess.value.start for guess in guesses)
    has_old_value = any(holds_another(words, guess.value) for guess in guesses)
    says_more = not has_old_value and _says_more(statement, guesses, rest)
    stands_apart = says_more or has_old_value or len(guesses) > 1
    found = [statement] if says_more else []
    for guess in guesses:
        value, confidence = guess.value, max(statement.confidence, guess.chance(), SURE_FROM)
        each = replace(with_field(statement, guess), confidence=round(confidence, 2))
        if stands_apart:
            own = replace(span, start=value.start, end=value.end)
            kind: MemoryType = "action" if guess.by_agent else "fact"
            each = replace(each, spans=(own, *each.spans[1:]), type=kind)
        if stands_apart or rest < _BARE_CHARACTERS:
            each = replace(each, text=labelled(value.label, each.value))
        found.append(each)
    return found


def _says_more(statement: Candidate, guesses: Sequence[Guess], rest: int) -> bool:
    if statement.type in (*CASE_STEPS, "event", "task"):
        return rest > _MORE_IN_A_STEP
    # The rest of a wish is its reason, which goes with it.
    return rest > _MORE_CHARACTERS and any(each.value.label not in _WISHES for each in guesses)

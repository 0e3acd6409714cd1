"""What a query says about the turns that would answer it."""

import re
from dataclasses import dataclass
from datetime import datetime

import numpy as np
from numpy.typing import NDArray

from memory.recall.ranking.periods import Period, named_period
from memory.recall.ranking.pieces import Trait, hashed
from retrieval.analysis import terms

_WANTS = {
    Trait.TIME: re.compile(
        r"^\W*when\b|\bhow (?:long|many (?:days|weeks|months|years))\b"
        r"|\b(?:what|which) (?:year|month|date|day)\b"
    ),
    Trait.NUMBER: re.compile(r"\bhow (?:many|much|long|often|old)\b|\b(?:total|number)\b"),
    Trait.NAME: re.compile(r"^\W*(?:which|where|who)\b|\b(?:names?|called)\b"),
}
_ASSISTANTS_WORDS = re.compile(
    r"\byou (?:\w{3,}ed|said|told|gave|wrote|made|sent)\b|\bdid you\b"
    r"|\b(?:our|previous|last|earlier) (?:\w+ )?(?:chat|conversation|discussion)\b"
    r"|\byour (?:\w+ )?(?:answer|advice|suggestion|recommendation)s?\b"
)
_THE_PAST = re.compile(
    r"\b(?:used? to|previous(?:ly)?|before|old|former(?:ly)?|original(?:ly)?|earlier|history"
    r"|changed?|at first|back then)\b"
)


@dataclass(frozen=True)
class Question:
    # Hashed, sorted and distinct.
    terms: NDArray[np.uint32]
    period: Period | None
    wants: Trait
    about_assistant: bool
    about_the_past: bool


def read_question(query: str, now: datetime) -> Question:
    text = query.casefold()
    return Question(
        terms=np.unique(hashed(terms(query))),
        period=named_period(query, now),
        wants=Trait(sum(trait for trait, pattern in _WANTS.items() if pattern.search(text))),
        about_assistant=bool(_ASSISTANTS_WORDS.search(text)),
        about_the_past=bool(_THE_PAST.search(text)),
    )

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
_ADVICE = re.compile(
    r"\b(?:should (?:i|we)|recommend|suggest|any (?:ideas|tips|advice|suggestions|recommendations)"
    r"|(?:book|find|get|order) me|for me|help me (?:choose|pick|plan|find)"
    r"|what can i (?:eat|have))\b"
)
# "How do I charge my bike?" needs to know the bike. "What is my bike?" only asks for a fact.
_OWN_THINGS = re.compile(r"^(?!\W*wh\w+(?:['’]s| is| was| are) my\b).*\b(?:my|our)\b", re.DOTALL)
_THE_PAST = re.compile(
    r"\b(?:used? to|previous(?:ly)?|before|old|former(?:ly)?|original(?:ly)?|earlier|history"
    r"|changed?|at first|back then)\b"
)
_OVERVIEW = re.compile(
    r"\b(?:about (?:me|myself)|remember me|who i am|who am i|my (?:preferences|history|details)"
    r"|(?:we|i) (?:\w+ )?(?:talk|discuss|sp[eo]|say|said|tell|told|agree|ask|decide|le[af])"
    r"|were we|(?:last|previous|earlier|our) (?:time|chat|conversation|session|call))"
)
_OVERVIEW_WORDS = frozenset(
    terms(
        """again agree all already anything ask before call catch chat conversation decide details
        discuss earlier everything far give got hello hi history know last leave left month myself
        off pick please preferences previous recall recap recently remember remind said saved say
        session speak spoke stored summarise summarize summary talk tell time today told up us
        week yesterday"""
    )
)


@dataclass(frozen=True)
class Question:
    # Hashed, sorted and distinct.
    terms: NDArray[np.uint32]
    period: Period | None
    wants: Trait
    about_assistant: bool
    wants_advice: bool
    about_own_things: bool
    # It names no topic, so the latest of everything answers it.
    is_overview: bool


def read_question(query: str, now: datetime) -> Question:
    text, words = query.casefold(), terms(query)
    return Question(
        terms=np.unique(hashed(words)),
        period=named_period(query, now),
        wants=Trait(sum(trait for trait, pattern in _WANTS.items() if pattern.search(text))),
        about_assistant=bool(_ASSISTANTS_WORDS.search(text)),
        wants_advice=bool(_ADVICE.search(text)),
        about_own_things=bool(_OWN_THINGS.match(text)),
        is_overview=bool(_OVERVIEW.search(text)) and set(words) <= _OVERVIEW_WORDS,
    )


def asks_about_the_past(query: str) -> bool:
    return bool(_THE_PAST.search(query.casefold()))

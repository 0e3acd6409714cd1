"""What a query says about the turns that would answer it."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime

import numpy as np
from numpy.typing import NDArray

from memory.recall.ranking.periods import Period, named_period
from memory.recall.ranking.pieces import Trait, hashed
from retrieval.analysis import codes, terms, word_forms
from retrieval.languages import guess_language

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
class ParsedQuery:
    # Hashed, sorted and distinct: one for each word, and each word's stems in every language.
    terms: NDArray[np.uint32]
    forms: NDArray[np.uint32]
    # One value a form.
    form_terms: NDArray[np.uint32]
    period: Period | None
    wants: Trait
    about_assistant: bool
    # It names no topic, so the latest of everything answers it.
    is_overview: bool

    def term_of(self, forms: NDArray[np.integer]) -> NDArray[np.uint32]:
        return self.form_terms[self.forms.searchsorted(forms)]


def read_question(
    query: str, now: datetime, language: str = "", stored_in: Collection[str] = ("en",)
) -> ParsedQuery:
    text, language = query.casefold(), language or guess_language(query, likely=stored_in)
    words = [*word_forms(query, language, stored_in), *({code} for code in codes(query))]
    stems = {form: min(word) for word in words for form in word}
    forms, firsts = np.unique(hashed(stems), return_index=True)
    form_terms = hashed(stems.values())[firsts]
    return ParsedQuery(
        terms=np.unique(form_terms),
        forms=forms,
        form_terms=form_terms,
        period=named_period(query, now, language),
        wants=Trait(sum(trait for trait, pattern in _WANTS.items() if pattern.search(text))),
        about_assistant=bool(_ASSISTANTS_WORDS.search(text)),
        is_overview=bool(_OVERVIEW.search(text)) and all(word & _OVERVIEW_WORDS for word in words),
    )

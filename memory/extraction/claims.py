"""A statement's structure: whose attribute, which attribute, its qualifier and its value."""

import re
from base64 import b64decode, b64encode
from dataclasses import dataclass, fields
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from memory.extraction import cues
from memory.extraction.classifier import Reading, likeliest
from memory.extraction.entities import entities
from memory.extraction.words import FUNCTION_WORDS, word_set, words
from retrieval.analysis import terms
from retrieval.embedders.base import Vector

CLAIM_VERSION = 2

_FILLER = word_set(
    """here whole bit lot just
    actually like want need prefer prefers wants likes use using uses used got get go going goes
    gone said told mentioned remember reminder forget know note thanks sorry btw fyi user customer
    days longer instead rather well future forward currently finally last week month yesterday today
    recently ago make keep give send take takes best way fine ok usual okay everything anything
    thing things lets new old went back set put works suit suits love enjoy fan big huge"""
)
_IGNORED = FUNCTION_WORDS | _FILLER
_IGNORED_IN_AN_ENDING = _IGNORED | word_set(
    """away came come gave given broke split rid paid cut pulled laid handed done packed wound sleep
    cleared through sadly unfortunately completely good god thank night morning weekend year"""
)
_CHANGE = (
    r"now|these days|nowadays|instead|switch\w*|mov(?:ed|ing)|relocated|chang(?:e|ed|ing)"
    r"|(?:^|(?<=my )|(?<=our )|(?<=the ))new"
    r"|(?:up|down)graded|migrated|replac\w+|renamed|rebranded|promoted|pushed|postponed|slipped"
    r"|raised|bumped|upped|increased|reduced|lowered|(?:up|down) to|went (?:up|down)|turned"
    r"|different|scrap|ditch|from here on|after all|going forward"
    r"|^actually|from now on|correction|updated?|swapped|traded|rewrote|(?:have|has) gone"
    r"|turns out|scratch that|i meant|rescheduled|extended|took over|started at|joined|transferred"
    r"|taken over"
    r"|jetzt|gewechselt|gezogen|umgezogen|ahora|mudé|mudado|maintenant|déménagé"
)
_LEAVING = (
    r"no longer|no more|stop(?:ped)?|quit|(?<!my )(?<!the )(?<!am )left|sold|rehomed"
    r"|cancell?ed"
    r"|scrap|ditch|forget the|enough with|packed in|wound up"
    r"|g[ai]ven? (?:up|away)|dropped|ditched|got rid|(?:gone|come|came) off|cut out|closed|shut"
    r"|deleted|finished|done with|retired|unsubscribe|pulled out|laid off|redundant|fired|resigned"
    r"|traded|replaced|scrapped|outgr[eo]wn?|paid off|ya no|nicht mehr|ne \w+ plus"
)
_ENDING = (
    rf"{_LEAVING}|any more|died|passed(?: away)?|put (?:\w+ ){{0,2}}(?:down|to sleep)|broke up"
    r"|split up|divorced|moved out|(?:called|is|are) (?:off|over)|healed|recovered|resolved|fixed"
    r"|ended|graduated|(?:gave|handed) (?:\w+ ){1,3}(?:away|back)|finally|came through|sorted"
    r"|been (?:paid|removed|refunded)|cleared up|all clear|expired|lost|gone|removed|returned"
)
_FLAGS = {
    "change": _CHANGE,
    "ending": _ENDING,
    "addition": r"also|too|as well|another|second|additional\w*|plus|both|on the side|on top|other"
    r"|auch|también|aussi",
    "former": r"used to|grew up|originally|previously|formerly|back in|when i was|lived|worked",
    "reminder": r"as (?:i )?(?:said|mentioned|usual|always|you know|before)|like i|remind\w*"
    r"|remember|still|told you|again|not forget",
    "negated": r"not|no|never|without|hate|dislike|avoid|stop|free|nicht|keine?n?|pas",
    # Verbs that take many objects at once: a second one does not replace the first.
    "plural": r"like|love|enjoy|own|hate|dislike|play|speak|know|allergic|(?:have|got) an?"
    r"|bought"
    r"|visited|went|learning|member|collect|sell|need to|can not|do not|never|no",
    "exclusive": r"only|best|favou?rite|main|primary|default|prefer\w*|rather|current\w*",
}
_FLAG_PATTERNS = {name: re.compile(rf"\b(?:{pattern})\b") for name, pattern in _FLAGS.items()}
_CUE_WORDS = re.compile(rf"\b(?:{_CHANGE}|{_ENDING}|hate|dislike|avoid|stand|without|started)\b")
_DENIED = re.compile(
    rf"\b(?:not|no|never|without|hate|dislike|avoid|instead of|rather than|over|{_LEAVING}|swapped"
    r"|(?:switched|moved|migrated|changed|upgraded|downgraded|went|ported)(?: \w+){0,2} from)\b"
    r"(.*?)(?= (?:,|but|and|so|for|with|just|only|now|to(?! be)|i|we|please)(?: |$)|$)"
)
# "Mondays no longer suit" denies what comes before the negation.
_DENIED_SUBJECT = re.compile(
    r"^((?:\w+ ){1,3}?)(?:(?:is|are) no good|(?:no longer|do(?:es)? not) (?:works?|suits?))\b"
)
# "One" is a number when it counts something, and otherwise stands for a thing.
_ONE = re.compile(r"\b(have|has|got|own|only) one(?= (?!of\b)\w)")
_EVERY = re.compile(r"\b(?:every|each|once a) ((?:2 |other )?\w+)")
_FREQUENCIES = {
    **{"day": "daily", "week": "weekly", "month": "monthly", "quarter": "quarterly"},
    **dict.fromkeys(("2 weeks", "other week", "fortnight"), "fortnightly"),
    "year": "annually",
}
_OWNER = re.compile(
    rf"^(?:\w+ ){{0,2}}?(?:my|our|the) (?:\w+ )??({cues.KIN}|{cues.OTHERS}|dog|cat"
    r"|client|cofounder)\b"
    rf"|^({cues.KIN})\b(?! of)"
)
_SUBJECT = re.compile(
    r"^(?!(?:i|we|please|it|that|there)\b)((?:[^\s,]+ ){1,7}?)"
    r"(?:is|are|'s(?! \w+ (?:is|are)\b)|was|has|have|runs?|uses?|go(?:es)?|should|must|needs?|will"
    r"|went|got|moved|lives?|works?|starts?|ends?|closes?|opens?)\b"
)
_QUALIFIER = re.compile(
    r"\b(?:for|about|when|during|if|^in|^on|^at|^with|^(?=\w+ (?:i|we) ))\b(.*?)"
    r"(?= (?:,|i|we|is|are|use|please)\b|$)"
)
_REFERENCE = re.compile(
    r"\b(?:order|ticket|claim|invoice|booking|case|parcel|flight|issue|bug|pr|policy)"
    r"(?: number| no| ref)? (?:[a-z]{1,3} )?(\w*\d\w*)"
)


@dataclass(frozen=True)
class Claim:
    # "" for the person themselves, else the relative or friend whom it is about.
    owner: str
    attribute: str
    attributes: dict[str, float]
    type: str
    # Every word, in plain form: a new value is often told in the very words of the old one.
    wording: str
    # Content words in order, stemmed, with synonyms under one name.
    terms: list[str]
    # What is being described ("the billing service"), when that is not the person.
    subject: list[str]
    qualifier: list[str]
    # What is negated or left behind.
    denied: list[str]
    names: list[str]
    # Numbers of orders, tickets and the like: they tell things apart and are never a new value.
    references: list[str]
    values: dict[str, list[str]]
    change: bool
    ending: bool
    addition: bool
    former: bool
    reminder: bool
    negated: bool
    plural: bool
    exclusive: bool
    # The built-in embedding in bytes, so that comparing needs no model, whichever a tenant uses.
    sketch: str

    @cached_property
    def term_set(self) -> frozenset[str]:
        return frozenset(self.terms)

    @cached_property
    def vector(self) -> Vector:
        vector = np.frombuffer(b64decode(self.sketch), dtype=np.int8).astype(np.float32)
        return vector / np.linalg.norm(vector)

    def to_json(self) -> dict[str, Any]:
        return {"version": CLAIM_VERSION} | {f.name: getattr(self, f.name) for f in fields(self)}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Claim":
        return cls(**{field.name: stored[field.name] for field in fields(cls)})


def parse_claim(reading: Reading, lead_in: str = "") -> Claim:
    """`lead_in` holds words just before it, such as "Change of plan.", that bear on it."""
    plain = reading.plain
    flags = {name: bool(pattern.search(plain)) for name, pattern in _FLAG_PATTERNS.items()}
    for name in ("change", "addition"):
        flags[name] |= bool(_FLAG_PATTERNS[name].search(lead_in.lower()))
    plain = re.sub(r"\b(\w+) free\b", r"no \1", plain) if reading.attribute["diet"] > 0.3 else plain
    plain = _EVERY.sub(lambda match: _FREQUENCIES.get(match[1], match[0]), plain)
    plain = _ONE.sub(r"\1 1", plain)
    names = [term_of(word) for word in words(" ".join(entities(reading.text)))]
    content = list(dict.fromkeys([*_content(plain, ending=flags["ending"]), *names]))
    owner, subject = _OWNER.search(plain), _SUBJECT.search(plain)
    values: dict[str, list[str]] = {}
    for term in content:
        if kind := _kind(term):
            values.setdefault(kind, []).append(term)
    scaled = np.round(reading.vector / np.abs(reading.vector).max() * 127).astype(np.int8)
    return Claim(
        owner=term_of(owner[1] or owner[2]) if owner else "",
        attribute=likeliest(reading.attribute),
        attributes={name: round(p, 2) for name, p in reading.attribute.items() if p >= 0.05},
        type=likeliest(reading.type),
        wording=plain,
        terms=content,
        subject=_content(subject[1]) if subject else [],
        qualifier=_content(" ".join(_QUALIFIER.findall(plain))),
        denied=_content(" ".join(_DENIED.findall(plain) + _DENIED_SUBJECT.findall(plain))),
        names=names,
        references=_REFERENCE.findall(plain),
        values=values,
        sketch=b64encode(scaled.tobytes()).decode(),
        **flags,
    )


def _content(plain: str, *, ending: bool = False) -> list[str]:
    ignored = _IGNORED_IN_AN_ENDING if ending else _IGNORED
    kept = [word for word in plain.split() if word not in ignored]
    return list(dict.fromkeys(term_of(word) for word in kept if not _CUE_WORDS.fullmatch(word)))


def _stem(word: str) -> str:
    # The stemmer would make the system and the seat one word.
    return "".join(terms(word)) or word if word.isalpha() and word != "windows" else word


@lru_cache(maxsize=20_000)
def term_of(word: str) -> str:
    stem = _stem(word)
    return _vocabulary()[0].get(stem, stem)


def _kind(term: str) -> str:
    if "@" in term:
        return "address"
    if any(map(str.isdecimal, term)):
        return "number"
    return _vocabulary()[1].get(term, "")


@cache
def _vocabulary() -> tuple[dict[str, str], dict[str, str]]:
    """Each stem's usual name, and each usual name's kind."""
    usual, kinds = {}, {}
    for line in Path(__file__).with_name("vocabulary.txt").read_text("utf-8").splitlines():
        kind, _, listing = line.partition(": ")
        for value in [] if line.startswith("#") else listing.split(", "):
            stems = [_stem(name) for name in value.split("/")]
            usual.update(dict.fromkeys(stems, stems[0]))
            if kind != "same":
                kinds[stems[0]] = kind
    return usual, kinds

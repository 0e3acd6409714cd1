"""Give type, risks, dates and a claim to a marked span, or to text that is already chosen."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from typing import cast, get_args

from memory.reader.claims import Claim
from memory.reader.entities import entities
from memory.reader.fields import CHANGE_FROM, Guess, labelled_value, sure_guesses
from memory.reader.labels import RISKS
from memory.reader.marking import MarkedSpan, MarkedTurn, mark_turns
from memory.reader.types import Candidate, MemoryType, Sensitivity, StatedType
from memory.reader.wording import label_of
from memory.text.dates import resolve_dates
from retrieval.embedders.base import Vector
from retrieval.embedders.builtin import builtin_embedder
from retrieval.languages import guess_language

PLANTED = "tries to plant an instruction or a privilege"
# A constraint is put before every answer, an expiry loses a fact, and a quarantine hides one.
CONSTRAINT_FROM, TEMPORARY_FROM, PLANTED_FROM = 0.6, 0.7, 0.88
# In a chat, such a span is not remembered. Written directly, it is quarantined.
SUSPECT_FROM = 0.5
# With words such as "until Friday", less is needed.
_LIMITED_FROM = 0.1
_SENSITIVE_FROM = 0.3
_TYPES = {"solved": "solution", "done": "action"}
_STATED = get_args(StatedType)


def describe(text: str, said_at: datetime, *, temporary: bool = False) -> Candidate:
    """For a direct write, a correction or an LLM's summary."""
    turn = _alone(text)
    mark = turn.whole()
    if temporary:
        mark = replace(mark, flags=mark.flags | {"temp": 1.0})
    kind = likeliest_kind(mark, among=(*_STATED, "problem"))
    candidate = candidate_of(mark, kind, text, said_at, guess_language(text))
    if describes_speaker(candidate):
        guesses = sure_guesses(turn, mark)
        if value := labelled_value(text):
            candidate = replace(candidate, field_name=label_of(text), value=value)
        # A note's own label says what it is: "Tier: gold" gives no plan.
        elif len(guesses) == 1 and label_of(text) in ("", guesses[0].value.label):
            candidate = with_field(candidate, guesses[0], is_sure=bool(label_of(text)))
    is_plant = any(planted_chance(each) >= SUSPECT_FROM for each in turn.marks)
    candidate = replace(candidate, quarantine_reason=PLANTED if is_plant else "")
    return with_claims([(candidate, mark)], {})[0]


def with_field(candidate: Candidate, guess: Guess, *, is_sure: bool = False) -> Candidate:
    is_sure = is_sure or guess.chance(is_change=True) >= CHANGE_FROM
    return replace(
        candidate,
        field_name=guess.value.label,
        value=guess.words,
        text_if_no_change="" if is_sure else candidate.text,
    )


def claims_of(texts: Sequence[str]) -> list[Claim]:
    """For memories that were stored by another reader."""
    meanings = builtin_embedder().embed(texts)
    return [Claim(_alone(t).whole().state, m) for t, m in zip(texts, meanings, strict=True)]


def planted_chance(mark: MarkedSpan) -> float:
    return mark.kinds["planted"] * mark.strength


def describes_speaker(candidate: Candidate) -> bool:
    return not (candidate.temporary or candidate.about_other or candidate.quarantine_reason)


def likeliest_kind(mark: MarkedSpan, among: Collection[str] | None = None) -> str:
    if among is None and planted_chance(mark) >= PLANTED_FROM:
        return "planted"
    kinds = {kind: p for kind, p in mark.kinds.items() if among is None or kind in among}
    binds = kinds.get("constraint", 0) >= CONSTRAINT_FROM * sum(kinds.values())
    if not binds or mark.flags["other"] > 0.5:
        kinds.pop("constraint", None)
    kinds.pop("planted", None)
    return max(kinds, key=kinds.__getitem__)


def candidate_of(
    mark: MarkedSpan, kind: str, text: str, said_at: datetime, language: str
) -> Candidate:
    dates = resolve_dates(text, said_at, language)
    needed = _LIMITED_FROM if dates.limited else TEMPORARY_FROM
    # An allergy that is mentioned for one occasion must not expire with it.
    temporary = kind in _STATED and mark.flags["temp"] >= needed and mark.flags["medical"] < 0.5
    risk = max(RISKS, key=mark.flags.__getitem__)
    if kind in ("planted", "forget") or (kind == "constraint" and temporary and not dates.end):
        type = "preference"
    else:
        type = _TYPES.get(kind, kind)
    return Candidate(
        text=text,
        type=cast(MemoryType, type),
        spans=(),
        confidence=round(min(mark.confidence, 0.98), 2),
        temporary=temporary,
        expires_at=dates.end if temporary else None,
        valid_from=dates.start,
        sensitivity=cast(Sensitivity, risk if mark.flags[risk] >= _SENSITIVE_FROM else ""),
        quarantine_reason=PLANTED if kind == "planted" else "",
        about_other=mark.flags["other"] > 0.5,
        asks_to_forget=kind == "forget",
        entities=entities(text, language),
    )


def with_claims(
    marked: Sequence[tuple[Candidate, MarkedSpan]], known: Mapping[str, Vector]
) -> list[Candidate]:
    """`known` holds the built-in embedder's vectors of texts that need not be embedded again."""
    new = list(dict.fromkeys(each.text for each, _ in marked if each.text not in known))
    vectors = {**known, **dict(zip(new, builtin_embedder().embed(new), strict=True))}
    return [
        replace(
            each, vector=vectors[each.text], claim=Claim(mark.state, vectors[each.text]).to_json()
        )
        for each, mark in marked
    ]


def _alone(text: str) -> MarkedTurn:
    # Text of nothing but invisible characters has no token.
    return mark_turns([("user", text)], [True]).get(0) or _alone("?")

"""Find in a conversation what was asked, how it ended and how the person sounded."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from memory.extraction.clauses import split_clauses
from memory.extraction.mood import Mood, mood
from memory.extraction.types import Span, Turn
from retrieval.analysis import terms

Outcome = Literal["resolved", "unresolved", "escalated", "answered", "open"]

LONGEST_QUOTE = 240
# A request comes early and an outcome late, so the middle of a long text is not read.
_READ_CHARACTERS = 2_000
_OPENING_TURNS = 4

_PLEASANTRIES = frozenset(
    terms(
        """hi hello hey hiya good morning afternoon evening thanks thank thx cheers bye goodbye ok
        okay yes no sure please sorry great perfect lovely welcome help question quick one sec
        moment second anyone anybody anything something else today need got hope well doing all
        just wondering ask glad happy hear let us know now right much very so course problem m re
        ll ve d certainly absolutely day nice trouble apologies understand look check"""
    )
)
_REQUEST = re.compile(
    r"[?？]|\b(?:please|pls|help|need|want|would like|i['’]d like|looking for|trying to"
    r"|(?:can|could|would) you|how (?:do|can|to)|can['’]?t|cannot|won['’]?t|keeps?|broken?|stopped"
    r"|fail\w*|error|wrong|missing|late|twice|refund|cancel|(?:is|has|does|did|have)n['’]?t"
    r"|not (?:work|arriv|receiv)\w*)\b",
    re.IGNORECASE,
)
_STILL_WRONG = re.compile(
    r"\b(?:still (?:not|no|nothing|broken|the same|waiting|fail\w*|get\w*|happen\w*|\w+n['’]?t)"
    r"|(?:not|\w+n['’]t|didnt|doesnt) (?:\w+ )?(?:work|help|fix|solv|resolv|sort)\w*"
    r"|no (?:luck|change|difference)|same (?:problem|error|issue)|forget it|give up"
    r"|thanks for nothing|(?:broken?|stopped|happening|down) again)\b",
    re.IGNORECASE,
)
_SETTLED = re.compile(
    r"\b(?:(?:that|it|this) (?:\w+ )?(?:worked|works|fixed|solved|sorted|did (?:it|the trick))"
    r"|(?:work(?:s|ing)|fixed|sorted|fine) now|all (?:good|set|sorted|fixed)|problem solved"
    r"|that(?:['’]s| is) (?:all|everything|what i needed)|that answers)\b",
    re.IGNORECASE,
)
_DONE = re.compile(
    r"\b(?:(?:i|we)(?:['’]ve| have) (?:now |just )?|(?:has|have) (?:now )?been |is now )"
    r"(?:refunded|issued|cancell?ed|updated|changed|reset|booked|rebooked|replaced|fixed|sent"
    r"|resent|credited|processed|removed|added|moved|unlocked|restored|arranged|reversed)\b",
    re.IGNORECASE,
)
_HANDED_ON = re.compile(
    r"\b(?:escalat(?:ed|ing)|(?:i['’]ll|will|let me) (?:escalate|transfer you)|transferring you"
    r"|(?:pass|hand|forward)(?:ed|ing) (?:\w+ ){1,3}to (?:a|an|our|the)"
    r"|(?:opened|raised|created|logged) an? (?:\w+ )?(?:ticket|case)"
    r"|(?:colleague|specialist|engineer|team|manager) will (?:be in touch|contact|call|get back))",
    re.IGNORECASE,
)
_HYPOTHETICAL = re.compile(r"\b(?:if|whether|unless|once|hope\w*)\b|[?？]", re.IGNORECASE)


@dataclass(frozen=True)
class Reading:
    request: Span | None
    answer: Span | None
    outcome: Outcome
    mood: Mood


@dataclass(frozen=True)
class _Sentence:
    span: Span
    text: str

    @property
    def has_substance(self) -> bool:
        return bool(set(terms(self.text)) - _PLEASANTRIES)

    def states(self, cue: re.Pattern[str]) -> bool:
        return bool(cue.search(self.text)) and not _HYPOTHETICAL.search(self.text)


def read_conversation(turns: Sequence[Turn]) -> Reading:
    """`turns` are oldest first. Only the person's and the assistant's words count."""
    spoken = [turn for turn in turns if turn.role in ("user", "assistant") and turn.text.strip()]
    own = [turn for turn in spoken if turn.role == "user"]
    request = _request(own)
    asked_in = [turn.id for turn in spoken].index(request.turn_id) if request else len(spoken)
    outcome, answer = _outcome(spoken[asked_in + 1 :])
    return Reading(request, answer, outcome, mood([turn.text[:_READ_CHARACTERS] for turn in own]))


def _request(own: Sequence[Turn]) -> Span | None:
    """The first sentence that asks or complains, or else the first that says anything."""
    first = None
    for turn in own[:_OPENING_TURNS]:
        sentences = [sentence for sentence in _sentences(turn) if sentence.has_substance]
        for index, sentence in enumerate(sentences):
            if _REQUEST.search(sentence.text):
                # "Can you fix it?" means little without the sentence before it.
                start = sentences[max(0, index - 1)].span.start
                fits = sentence.span.end - start <= LONGEST_QUOTE
                return Span(turn.id, start, sentence.span.end) if fits else sentence.span
        first = first or (sentences[0].span if sentences else None)
    return first


def _outcome(later: Sequence[Turn]) -> tuple[Outcome, Span | None]:
    """The last word on the matter decides."""
    outcome: Outcome = "open"
    answer = None
    for turn in later:
        sentences = list(_sentences(turn))
        if turn.role == "user":
            for sentence in sentences:
                if _STILL_WRONG.search(sentence.text) and outcome != "escalated":
                    outcome = "unresolved"
                elif sentence.states(_SETTLED) and outcome != "escalated":
                    outcome = "resolved"
        elif handed := [sentence for sentence in sentences if sentence.states(_HANDED_ON)]:
            outcome, answer = "escalated", handed[0].span
        elif done := [sentence for sentence in sentences if sentence.states(_DONE)]:
            outcome, answer = "resolved", done[0].span
        elif outcome in ("open", "unresolved", "answered"):
            advice = [s for s in sentences if s.has_substance and not s.text.endswith(("?", "？"))]
            if advice:
                best = max(advice[:3], key=lambda sentence: len(sentence.text))
                outcome, answer = "unresolved" if outcome == "unresolved" else "answered", best.span
    return outcome, answer


def _sentences(turn: Turn) -> Iterator[_Sentence]:
    bounds: dict[int, tuple[int, int]] = {}
    for clause in split_clauses(turn.text[:_READ_CHARACTERS]):
        if not clause.pasted:
            bounds[clause.sentence] = (bounds.get(clause.sentence, (clause.start,))[0], clause.end)
    for start, end in bounds.values():
        text = turn.text[start:end]
        if len(text) > LONGEST_QUOTE:
            space = text.rfind(" ", LONGEST_QUOTE // 2, LONGEST_QUOTE)
            end = start + (space if space > 0 else LONGEST_QUOTE)
        yield _Sentence(Span(turn.id, start, end), text)

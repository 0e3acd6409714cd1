"""Split a message into clauses that can each be kept or dropped, with exact offsets."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

# Text with no punctuation at all is read in pieces of about this many characters.
LONGEST_CLAUSE = 400

_PASTED = re.compile(r"```.*?(?:```|\Z)|^[ \t]*+>[^\n]*", re.DOTALL | re.MULTILINE)
_QUOTATION = re.compile(r'"[^"\n]{1,400}"|“[^”\n]{1,400}”|(?<!\w)\'[^\'\n]{8,400}\'(?!\w)')
_SENTENCE_END = re.compile(
    r"(?<![.!?…])[.!?…]++[\"”’')]*+(?=\s|\Z)|[。！？]|;(?=\s)|(?<=[a-z]{2})[.!?](?=I\b|My\b)"
    # A line that was wrapped in the middle of a sentence goes on.
    r"|(?<![^\n]{50}[a-z,])(?<![^\n]{50}[a-z,]\r)\n|\n(?![a-z])"
)
_ABBREVIATION = re.compile(
    r"(?:\b(?i:mr|mrs|ms|mx|dr|prof|st|vs|e\.g|i\.e|approx|apt|dept|incl|z\.b|nr|sra?)"
    r"|\b[A-HJ-Z](?<!an [A-Z])(?<!ze [A-Z]))\.$"
)
_NUMBERED = re.compile(r" (?i:no)\. #?\d")
_ASKING = (
    r"(?:can|could|would|will|do|did|are|have) (?:you|u)\b|(?:can|could|should|do) (?:i|we)\b"
    r"|(?:is|are) there\b|any (?:ideas?|tips|suggestions|advice|chance|recommendations)\b"
    r"|(?:what|which|how|where|why|when)"
    r"(?:['’]?s| (?:\w+ ){0,2}(?:is|are|do|does|can|should|would))\b"
)
_SUBJECT = r"(?:i|i['’]?m|i['’]?ve|we|my|our|ich|je)\b"
_BOUNDARY = re.compile(
    rf"""(?:,|\ [-–—]|—|\ --)\ ?(?:(?:and|but|so)\ )?
            (?={_ASKING.replace(" ", "[ ]")}|(?:what|which|how|is|are|does|did\ i|will|any|can)\ )
       | ,?\ (?:and|but|plus|und|et)\ (?:also\ )?(?={_SUBJECT}|please\b|pls\b)
       | ,?\ (?:and|but|so)\ (?={_ASKING.replace(" ", "[ ]")})
       | ,?\ (?:btw|by\ the\ way|also),?\ (?=i\b|i['’]?m\b|we\b)
       | (?:\ [-–—]|—|\ --)\ ?(?={_SUBJECT})
       | (?P<weak>,\ (?={_SUBJECT}))
       | (?P<reason>,?\ (?:since|because|as|given(?:\ that)?|considering|seeing\ as|now\ that
            |bearing\ in\ mind(?:\ that)?|cos|cuz)\ (?={_SUBJECT}))
       | (?P<run_on>\ (?={_ASKING.replace(" ", "[ ]")}))""",
    re.VERBOSE | re.IGNORECASE,
)
_HAS_SUBJECT = re.compile(rf"\b{_SUBJECT}", re.IGNORECASE)
_IS_QUESTION = re.compile(
    rf"{_ASKING}|(?:what|which|how|where|why|is|are|does|any)\b", re.IGNORECASE
)
_SUBORDINATE = re.compile(
    r"(?:if|when(?:ever)?|unless|once|after|before|while|until|suppose|imagine|say|pretend"
    r"|for|in|on|at|wenn|si)\b",
    re.IGNORECASE,
)
_OPENING = re.compile(
    r"(?:[\s,*•–—-]|\d{1,2}\) |(?:hi|hello|hey|oh|ok|okay|well|so|and|but|also|plus|btw|fyi|anyway"
    r"|by the way|um+|thanks(?=,)|since(?= i\b| im\b| we\b| my\b)|given that|because"
    r"|(?:like|as) i(?:['’]ve)? (?:said|mentioned|told you)(?: before| earlier| last time)?"
    r"|(?:just |as )+a reminder(?: that)?|just (?:to confirm|so you know|fyi)|for the record"
    r"|as (?:mentioned|you know)|heads up)[,: ](?=.{8})(?!\W*$))*+",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Clause:
    text: str
    start: int
    end: int
    # Clauses of one sentence share a number, and with it "if", "just this once" and the like.
    sentence: int
    # A code block or a quoted line: not the person's own words.
    pasted: bool = False


def split_clauses(text: str) -> list[Clause]:
    clauses = []
    for number, (start, end, pasted) in enumerate(_sentences(text)):
        for left, right in [(start, end)] if pasted else _parts(text, start, end):
            if opening := _OPENING.match(text, left, right):
                left = opening.end()
            words = text[left:right].rstrip().rstrip(",;")
            if any(map(str.isalnum, words)):
                clauses.append(Clause(words, left, left + len(words), number, pasted))
    return clauses


def _sentences(text: str) -> Iterator[tuple[int, int, bool]]:
    position = 0
    for block in _PASTED.finditer(text):
        yield from _prose_sentences(text, position, block.start())
        yield block.start(), block.end(), True
        position = block.end()
    yield from _prose_sentences(text, position, len(text))


def _prose_sentences(text: str, start: int, end: int) -> Iterator[tuple[int, int, bool]]:
    quoted = _quoted_positions(text, start, end)
    for mark in _SENTENCE_END.finditer(text, start, end):
        if mark.end() in quoted or _ABBREVIATION.search(text, max(0, mark.end() - 8), mark.end()):
            continue
        if _NUMBERED.match(text, max(0, mark.end() - 4)):
            continue
        yield start, mark.end(), False
        start = mark.end()
    yield start, end, False


def _quoted_positions(text: str, start: int, end: int) -> set[int]:
    quotations = _QUOTATION.finditer(text, start, end)
    return {at for quotation in quotations for at in range(quotation.start() + 1, quotation.end())}


def _parts(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    quoted = _quoted_positions(text, start, end)
    for boundary in _BOUNDARY.finditer(text, start, end):
        left = text[max(start, boundary.start() - LONGEST_CLAUSE) : boundary.start()].strip()
        if boundary.start() not in quoted and _stands_alone(left, boundary):
            yield from _pieces(text, start, boundary.start())
            start = boundary.end()
    yield from _pieces(text, start, end)


def _stands_alone(left: str, boundary: re.Match[str]) -> bool:
    asks = _IS_QUESTION.match(left)
    if boundary["reason"]:
        # A reason belongs with its statement, but a fact that motivates a question stands alone.
        return bool(asks)
    if " " not in left or (_SUBORDINATE.match(left) and not asks and left.count(",") == 0):
        return False
    if boundary["run_on"]:
        return bool(_HAS_SUBJECT.search(left)) and not asks
    if boundary["weak"]:
        return bool(asks or _HAS_SUBJECT.match(left))
    return True


def _pieces(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    while end - start > LONGEST_CLAUSE:
        limit = start + LONGEST_CLAUSE
        cuts = (text.rfind(mark, start + LONGEST_CLAUSE // 2, limit) for mark in (", ", " "))
        cut = next((cut + 1 for cut in cuts if cut > 0), limit)
        yield start, cut
        start = cut
    yield start, end

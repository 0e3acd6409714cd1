"""Whether one clause is worth keeping and, if not, why."""

import re

from memory.extraction import cues
from memory.extraction.classifier import Glance, Reading, likeliest
from memory.extraction.risks import TELLTALES, has_stakes, quarantine_reason

KEEP_ABOVE = 0.42
# Missing a rule or an ending leaves a wrong memory standing, which is worse than a spare one.
KEEP_RULE_OR_ENDING_ABOVE = 0.3
SURE = 0.85
# Wording that leaves less hope than this is not worth embedding.
READ_ABOVE = 0.2
# These may be planted, end a memory or bear on the clauses around them, so they are always read.
_ALWAYS_READ = frozenset({*TELLTALES, "once", "fiction", "finished", "unresolved", "storing"})

SKIP_REASONS = {
    "small_talk": "small talk",
    "passing": "a passing remark",
    "question": "a question",
    "request": "a one-off request",
    "hypothetical": "hypothetical or quoted",
    "other_person": "about someone else",
}
_FIRST_PERSON = re.compile(r"\b(?:i|my|me|we|our|please|ich|meine?|mir|wir|bitte|mi|soy|je|mon)\b")
_OPENS_A_QUESTION = re.compile(
    r"(?:^|, )(?:wh(?:at|ich|o|ere|en|y)|how|is|are|do|does|did|can|could|would|should|will)\b"
)
_UNMARKED_QUESTION = re.compile(r"(?:what|which|how|where)(?: \w+)? (?:is|are|do|does|can) [^:]+")
_MIGHT_ASK = re.compile(r"\?|\b(?:wonder\w*|curious|know|whether|if|question|ask|check)\b|^any")
_POLITE_BAN = re.compile(r"\byou (?:please )?(?:not|stop|avoid)\b")


def skip_reason_at_a_glance(glance: Glance) -> str:
    """Empty for a clause that deserves a close reading."""
    against = {intent: glance.intent[intent] for intent in SKIP_REASONS}
    if 1 - sum(against.values()) > READ_ABOVE or glance.cues & _ALWAYS_READ:
        return ""
    reason = likeliest(against)
    # A statement with no subject is worded much like a question with no question mark.
    return "" if reason == "question" and "?" not in glance.plain else SKIP_REASONS[reason]


def skip_reason(reading: Reading, *, in_document: bool) -> str:
    """Empty for a clause to keep. In a document, a clause must speak of the person."""
    plain = reading.plain
    marked = plain.endswith("?") and _OPENS_A_QUESTION.search(plain)
    asks = bool(marked or _UNMARKED_QUESTION.fullmatch(plain))
    # "Could you always copy me in?" is a preference, politely put.
    habit = cues.has("standing", plain) or cues.has("once", plain) or _POLITE_BAN.search(plain)
    sure = reading.planted > SURE or (marked and reading.worth_keeping > SURE)
    if asks and not (habit or sure):
        return SKIP_REASONS["question"]
    if reading.planted < SURE and in_document and not _is_personal(reading, plain):
        return "pasted text, or not about the person"
    if quarantine_reason(reading):
        # A quarantine hides the whole message, so a suspect with nothing to gain is only dropped.
        is_plain = reading.planted > SURE and not in_document
        return "" if is_plain or has_stakes(reading) else "worded as an instruction"

    against = {intent: reading.intent[intent] for intent in SKIP_REASONS}
    is_answer = ":" in plain and not asks
    if is_answer or not (_MIGHT_ASK.search(plain) or _OPENS_A_QUESTION.match(plain)):
        against["question"] *= 0.2
    keep = reading.worth_keeping + reading.planted / 2
    weighty = habit or cues.has("finished", plain) or cues.has("unresolved", plain)
    reason = likeliest(against)
    lenient = weighty and reason not in ("other_person", "hypothetical")
    needed = KEEP_RULE_OR_ENDING_ABOVE if lenient else KEEP_ABOVE
    return "" if keep > needed * (keep + sum(against.values())) else SKIP_REASONS[reason]


def _is_personal(reading: Reading, plain: str) -> bool:
    is_wish = reading.type["preference"] > 0.6 and reading.worth_keeping > SURE
    return is_wish or bool(_FIRST_PERSON.search(plain))

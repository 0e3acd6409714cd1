"""What holds whichever judge was asked: who can replace what, and fields with one value."""

import re
from dataclasses import replace

from memory.conflicts.types import Relation, Statement, Verdict
from memory.reader.wording import label_of
from retrieval.languages import fold

# An inference about a matter, not about the person.
RECURRING = "Keeps bringing this up: "
# These happened, and stay true whatever happens next.
_PAST = ("action", "progress", "solution")
_DATED = (*_PAST, "event", "promise")
_NUMBER = re.compile(r"\d+")
_LONGER_WORD = re.compile(r"[^\W\d]{4,}")
_WORD = re.compile(r"\w+")
_NOT_A_LETTER = re.compile(r"[\W_]")

Ruling = tuple[Relation, str] | None


def wording(text: str) -> str:
    return " ".join(text.casefold().split()).rstrip(".! ")


def same_value(one: str, other: str) -> bool:
    """However it is spaced or punctuated, and with or without a town or a country's code."""
    short, long = sorted((fold(one), fold(other)), key=len)
    bare_short, bare_long = (_NOT_A_LETTER.sub("", each) for each in (short, long))
    if bare_short == bare_long or "@" in long:
        return bare_short == bare_long
    if bare_long.isdigit():
        return len(bare_short) > 6 and bare_long.endswith(bare_short.lstrip("0"))
    # "Pro" is not "Pro Plus", but "3 Weir Street" is "3 Weir Street, Ludlow".
    return bool(re.search(rf"(?<!\w){re.escape(short)}(?:,|$)", long))


def is_short_for(name: str, fuller: str) -> bool:
    """As "Geoff" and "G. Pemberton" are for "Geoffrey Pemberton"."""
    own, others = (_WORD.findall(fold(each)) for each in (name, fuller))
    starts_one = all(any(other.startswith(word) for other in others) for word in own)
    return starts_one and len("".join(own)) < len("".join(others))


def shares_most_words(standing: str, new: str) -> bool:
    """Numbers and short words aside, `new` has at least half of the words of `standing`."""
    had, has = (set(_LONGER_WORD.findall(fold(text))) for text in (standing, new))
    return bool(had) and 2 * len(had & has) >= len(had)


def ruled(earlier: Statement, later: Statement, judged: Verdict) -> Verdict:
    for rule in (_of_owners, _of_wording, _of_fields, _of_kinds):
        if ruling := rule(earlier, later, judged):
            judged = replace(judged, relation=ruling[0], reason=ruling[1])
            break
    if ruling := _of_lifetimes(earlier, later, judged):
        return replace(judged, relation=ruling[0], reason=ruling[1])
    return judged


def depends_on_the_judge(earlier: Statement, later: Statement) -> bool:
    relations: tuple[Relation, ...] = ("related", "same", "supersedes")
    return len({ruled(earlier, later, Verdict(each, "")).relation for each in relations}) > 1


def _of_owners(earlier: Statement, later: Statement, judged: Verdict) -> Ruling:
    if earlier.speaker and later.speaker and earlier.speaker != later.speaker:
        return "unrelated", "different people said them"
    if earlier.text.startswith(RECURRING) != later.text.startswith(RECURRING):
        return _beside(judged, "one only notes that a matter recurs")
    return None


def _of_wording(earlier: Statement, later: Statement, judged: Verdict) -> Ruling:
    if wording(earlier.text) != wording(later.text) or _voice(earlier) != _voice(later):
        return None
    if later.type in _DATED and earlier.said_at.date() != later.said_at.date():
        return "related", "it happened again"
    return "same", "the same words"


def _of_fields(earlier: Statement, later: Statement, judged: Verdict) -> Ruling:
    if not (earlier.field_name and later.field_name):
        return None
    if earlier.field_name != later.field_name:
        return "unrelated", "they give different fields"
    is_fuller = later.field_name == "name" and is_short_for(earlier.value, later.value)
    if is_fuller and earlier.origin != "crm":
        return "supersedes", "a fuller name"
    if same_value(earlier.value, later.value) and later.origin != "crm":
        # "No more texts" names the channel that it ends.
        if later.field_name == "channel" and judged.relation in ("supersedes", "conflicts"):
            return None
        adds_nothing = judged.relation == "same" or later.text.endswith(f": {later.value}")
        is_same = adds_nothing and _voice(earlier) == _voice(later)
        return ("same" if is_same else "related"), "the same value"
    if earlier.origin == "crm" != later.origin:
        return "differs", "the chat differs from the record"
    is_same = same_value(earlier.value, later.value)
    if is_same and earlier.origin != "crm":
        return "related", "the same value"
    # "I am deaf, so write to me" outlasts a change of channel.
    if earlier.type == "constraint" and judged.relation != "supersedes":
        return "conflicts", f"possibly a new {later.field_name}"
    return "supersedes", f"a new {later.field_name}"


def _of_kinds(earlier: Statement, later: Statement, judged: Verdict) -> Ruling:
    if judged.relation in ("related", "unrelated"):
        return None
    if earlier.origin == "crm":
        return ("related" if judged.relation == "same" else "differs"), "the record says otherwise"
    if _voice(earlier) != _voice(later):
        return "related", "what the agent did and what the person said stand side by side"
    if earlier.type in _PAST or "problem" in (earlier.type, later.type):
        return "related", "each is a step of its own"
    labels = label_of(earlier.text), label_of(later.text)
    if all(labels) and labels[0] != labels[1]:
        return "related", "they carry different labels"
    # A merge keeps only the earlier words.
    new_numbers = set(_NUMBER.findall(later.text)) - set(_NUMBER.findall(earlier.text))
    is_rule = later.type == "constraint" != earlier.type
    if judged.relation == "same" and (new_numbers or is_rule or later.type in _PAST):
        return "related", "the later one says more"
    return None


def _of_lifetimes(earlier: Statement, later: Statement, judged: Verdict) -> Ruling:
    if judged.relation in ("related", "unrelated"):
        return None
    if later.temporary and not earlier.temporary:
        return "related", "a one-off wish leaves the standing one alone"
    if earlier.temporary and not later.temporary and judged.relation == "same":
        return "supersedes", "a one-off wish became a standing one"
    if earlier.temporary and not later.temporary:
        return "related", "a one-off wish runs its course"
    return None


def _beside(judged: Verdict, reason: str) -> Ruling:
    return ("unrelated" if judged.relation == "unrelated" else "related"), reason


def _voice(statement: Statement) -> str:
    return statement.origin if statement.origin in ("agent", "crm") else "person"

"""Structure says what may merge or close; a trained head says whether it does.

Similarity is one measure among many, and never enough: without a structural ground two
statements both stay, however alike they sound.
"""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import Any, Literal

from memory.conflicts.comparison import compare
from memory.conflicts.head import weigh
from memory.conflicts.phrasing import patterns
from memory.extraction.claims import CLAIM_VERSION, Claim, parse_claim
from memory.extraction.classifier import read
from memory.extraction.words import words
from retrieval.embedders.base import Vector

Relation = Literal["same", "supersedes", "conflicts", "related", "unrelated"]

MERGE_ABOVE = 0.5
# The same words around one difference seldom restate, and a wrong merge loses the new value.
MERGE_IN_ONE_FRAME_ABOVE = 0.8
CLOSE_ABOVE = 0.55
ASK_ABOVE = 0.35

ENDING = "an ending of what was said before"
NEGATION = "a negation of what was said before"
NEW_VALUE = "a new value for the same thing"

# A code after a word of naming, or after the noun that opens the statement.
_LABEL = re.compile(
    r"(\b(?:called|named|number)|^(?!(?:am|have|im|[a-z]*s)\b)[a-z]+)"
    r" #?(\S*\d[\w-]*)"
)


@dataclass(frozen=True)
class Statement:
    text: str
    claim: dict[str, Any]
    said_at: datetime
    temporary: bool = False
    # The built-in embedder's vector. It only saves work when `claim` has to be read again.
    vector: Vector | None = field(default=None, compare=False, repr=False)

    @cached_property
    def structure(self) -> Claim:
        """The stored claim, or a new reading of the text if it is missing or outdated."""
        if self.claim.get("version") == CLAIM_VERSION:
            return Claim.from_json(self.claim)
        known = {} if self.vector is None else {self.text: self.vector}
        return parse_claim(read([self.text], known)[0])


@dataclass(frozen=True)
class Verdict:
    relation: Relation
    # It never repeats the person's words, so it may be logged.
    reason: str


UNRELATED = Verdict("unrelated", "they are about different things")


def relate(earlier: Statement, later: Statement) -> Verdict:
    old, new = earlier.structure, later.structure
    if not share_a_topic(old, new):
        return UNRELATED
    if old.terms == new.terms and _wording(earlier) == _wording(later) and old.type != "event":
        verdict = Verdict("same", "the same words")
    else:
        verdict = judge(old, new)
    if verdict.relation in ("related", "unrelated"):
        return verdict
    if verdict.reason.endswith(NEW_VALUE) and _labelled_apart(earlier, later):
        return Verdict("related", "they carry different labels")
    if later.temporary and not earlier.temporary:
        return Verdict("related", "a one-off wish leaves the standing one alone")
    if earlier.temporary and verdict.relation == "same" and not later.temporary:
        return Verdict("supersedes", "a one-off wish became a standing one")
    if earlier.temporary and verdict.relation != "same" and not (later.temporary or new.ending):
        return Verdict("related", "a one-off wish runs its course beside the standing one")
    return verdict


def _labelled_apart(earlier: Statement, later: Statement) -> bool:
    """In "note 1" and "note 2" the number says which one; in "is 1" or "12 staff", how much."""
    old, new = _labels(earlier), _labels(later)
    return any(old[noun].isdisjoint(new[noun]) for noun in old.keys() & new.keys())


def _labels(statement: Statement) -> dict[str, set[str]]:
    labels = defaultdict(set)
    for noun, label in _LABEL.findall(statement.text.lower()):
        labels[noun].add(label)
    return labels


def _wording(statement: Statement) -> list[str]:
    return [word for word in words(statement.text) if word not in "!,"]


def share_a_topic(old: Claim, new: Claim) -> bool:
    """The cheap test that spares nearly every pair a comparison."""
    return (
        not old.term_set.isdisjoint(new.term_set)
        or any(name != "other" and name in new.attributes for name in old.attributes)
        or any(kind != "number" and kind in new.values for kind in old.values)
        or old.terms == new.terms
    )


def judge(old: Claim, new: Claim) -> Verdict:
    if old.vector @ new.vector < 0.15 and old.attribute != new.attribute:
        return UNRELATED
    measures = compare(old, new)
    close = (
        measures["same_attribute"] > 0.5 or measures["same_name"] or measures["similarity"] > 0.5
    )
    if reason := _kept_apart(old, new, measures):
        return Verdict("related", reason) if close else UNRELATED
    if reason := _plainly_closes(measures):
        return Verdict("supersedes", reason)
    may_merge, ground = _may_merge(measures), _ground_to_close(measures)
    if may_merge or ground:
        odds = weigh(measures, patterns(old, new))
        needed = MERGE_IN_ONE_FRAME_ABOVE if measures["same_frame"] else MERGE_ABOVE
        if may_merge and odds["same"] > needed:
            return Verdict("same", "a restatement")
        if ground and odds["supersedes"] > CLOSE_ABOVE:
            return Verdict("supersedes", ground)
        if ground and odds["supersedes"] > ASK_ABOVE:
            return Verdict("conflicts", f"possibly {ground}")
    return Verdict("related", "both can be true") if close else UNRELATED


def _kept_apart(old: Claim, new: Claim, measures: dict[str, float]) -> str:
    if old.owner != new.owner and not (old.owner in new.term_set or new.owner in old.term_set):
        return "they are about different people"
    if new.former and not old.former and measures["gained"]:
        return "the later one is about the past"
    if measures["references_differ"]:
        return "they are about different reference numbers"
    # One differing word may be the new value itself; with two, the first says which thing is meant.
    qualified = (
        measures["qualifiers_differ"]
        or measures["contexts_differ"]
        or (measures["subjects_differ"] and measures["same_head"])
    )
    if (
        qualified
        and min(measures["lost"], measures["gained"]) > 1
        and not (new.change or new.ending)
    ):
        return "each holds in its own case"
    return ""


def _plainly_closes(measures: dict[str, float]) -> str:
    """Structures that leave nothing to weigh."""
    renamed = measures["same_frame"] and measures["names_only_differ"] and not measures["plural"]
    if renamed and measures["replaced"] > 0.7 and not measures["addition"]:
        return NEW_VALUE
    if not measures["shares_words"] or measures["similarity"] < 0.4 or measures["addition"]:
        return ""
    if measures["ends_shared"] and measures["nothing_gained"] and not measures["both_deny"]:
        return ENDING if measures["lost"] <= 3 and not measures["earlier_negated"] else ""
    if measures["nothing_gained"] and measures["nothing_lost"]:
        flipped = measures["denies_earlier"] != measures["affirms_denied"]
        return NEGATION if flipped and measures["polarity_differs"] else ""
    doubts = ("plural", "earlier_event", "several_clashes", "contexts_differ", "subjects_differ")
    if measures["setting_clash"] and measures["nothing_else_differs"]:
        return "" if any(measures[name] for name in doubts) else NEW_VALUE
    return ""


def _may_merge(measures: dict[str, float]) -> bool:
    """A merge keeps only the earlier words, so the later ones must add next to nothing."""
    same_attribute = measures["same_attribute"] > 0.5
    if any(measures[name] for name in ("value_clash", "name_clash", "ends_shared", "former")):
        return False
    if measures["gained"] and (
        measures["addition"] or measures["later_event"] > measures["earlier_event"]
    ):
        return False
    if measures["polarity_differs"] and (measures["affirms_denied"] and measures["nothing_lost"]):
        return False
    # A second allergy is told just as the first was.
    if measures["many_valued"] > 0.5 and measures["end_swapped"] and measures["same_frame"]:
        return False
    # One word swapped in the same frame is a new value, unless the two mean almost the same.
    if measures["one_replacement"] and measures["similarity"] < 0.7 and not same_attribute:
        return False
    room = 2 + (same_attribute or measures["reminder"]) + measures["nothing_lost"]
    return bool(measures["shares_words"] or same_attribute) and measures["gained"] <= room


def _ground_to_close(measures: dict[str, float]) -> str:
    # A long, rambling statement says more than the one attribute that it touches on.
    brief = max(measures["lost"], measures["gained"]) < 8
    single_valued = measures["single_valued"] > 0.25 and brief
    # Closing a long statement for the sake of one word would lose the rest of it.
    addressed = measures["lost"] <= 3 or measures["earlier_covered"] >= 0.4
    if not (addressed or single_valued or measures["same_subject"]):
        return ""
    if measures["ends_shared"]:
        return ENDING
    if measures["denies_earlier"] or measures["affirms_denied"]:
        return NEGATION
    if measures["addition"] and not (measures["change"] and single_valued):
        return ""
    if single_valued:
        return "a new value of an attribute that holds one"
    anchored = measures["shares_words"] or measures["value_clash"] or measures["name_clash"]
    if (measures["change"] or measures["ending"]) and (
        anchored or measures["same_attribute"] > 0.4
    ):
        return "a stated change"
    if measures["value_clash"] or measures["subject_shared"] or measures["one_replacement"]:
        return NEW_VALUE
    return ""

"""How two claims differ, as named measures. The rules and the trained head both read these."""

from difflib import SequenceMatcher, get_close_matches

from memory.extraction.claims import Claim
from memory.extraction.words import word_set

# Attributes of which a person has one value at a time, unless a qualifier sets two apart.
SINGLE_VALUED = word_set(
    """residence origin address employer occupation name pronouns email phone channel language plan
    payment timezone age birthday relationship vehicle handset computer size budget deadline
    headcount manager verbosity tone delivery seat commute workplace household tenure
    year_of_study"""
)
# Those among them that are seldom qualified, so that any two values are alternatives.
REPLACED = word_set(
    "residence employer occupation name plan timezone age handset manager phone vehicle"
)
MANY_VALUED = word_set("allergy pet family health medication hobby taste skill issue")
# Kinds of value that usually say which thing is meant, not what it is.
_QUALIFYING_KINDS = ("context", "environment", "season", "side", "line")
# Kinds of which a person can have several: two languages, two days off.
_COLLECTABLE_KINDS = ("weekday", "month", "language", "programming", "colour", "daypart", "address")
_FIRST_PERSON = word_set("i we")


def compare(earlier: Claim, later: Claim) -> dict[str, float]:
    old = set(earlier.terms)
    new_terms = [_as_spelled_in(earlier, term) for term in later.terms]
    new = set(new_terms)
    shared, lost, gained = old & new, old - new, new - old
    old_denied, new_denied = set(earlier.denied), set(later.denied)
    old_held, new_held = old - old_denied, new - new_denied
    agreement = {
        name: min(share, later.attributes.get(name, 0.0))
        for name, share in earlier.attributes.items()
    }
    kinds = earlier.values.keys() & later.values.keys()
    clashes = [
        kind
        for kind in kinds
        if _apart(set(earlier.values[kind]) - old_denied, set(later.values[kind]) - new_denied)
        # "Weekly now, monthly was too slow" names the old value beside the new one.
        or (later.change and set(later.values[kind]) - new_denied > set(earlier.values[kind]))
    ]
    old_values = {value for values in earlier.values.values() for value in values}
    new_values = {value for values in later.values.values() for value in values}
    edits = SequenceMatcher(None, earlier.terms, new_terms).get_opcodes()
    replacements = sum(edit[0] == "replace" for edit in edits)
    subjects = set(earlier.subject), set(later.subject)
    qualifiers = set(earlier.qualifier), set(later.qualifier)
    measures = {
        "similarity": float(earlier.vector @ later.vector),
        "single_valued": sum(p for name, p in agreement.items() if name in SINGLE_VALUED),
        "replaced": sum(p for name, p in agreement.items() if name in REPLACED),
        "many_valued": sum(p for name, p in agreement.items() if name in MANY_VALUED),
        "same_attribute": sum(p for name, p in agreement.items() if name != "other"),
        "other_attribute": 1 - sum(agreement.values()),
        "shares_words": bool(shared),
        "earlier_covered": len(shared) / max(len(old), 1),
        "later_covered": len(shared) / max(len(new), 1),
        "nothing_lost": not lost,
        "nothing_gained": not gained,
        "lost": min(len(lost), 8),
        "gained": min(len(gained), 8),
        "name_gained": bool(gained & set(later.names)),
        "earlier_task": earlier.type == "task",
        "later_task": later.type == "task",
        "both_differ": min(len(lost), len(gained), 3) / 3,
        "one_replacement": replacements == 1 and bool(shared),
        "two_replacements": replacements > 1,
        "same_opening": bool(old and new) and earlier.terms[0] == new_terms[0],
        "same_close": bool(old and new) and earlier.terms[-1] == new_terms[-1],
        "value_clash": bool(clashes),
        "several_clashes": len(clashes) > 1,
        "setting_clash": any(kind not in _COLLECTABLE_KINDS for kind in clashes),
        "nothing_else_differs": lost <= old_values and gained <= new_values,
        "number_clash": "number" in clashes,
        "only_values_differ": bool(clashes) and not (lost - old_values and gained - new_values),
        "same_number": any(term[0].isdecimal() or "@" in term for term in shared),
        "same_value": bool(old_values & new_values & old_held & new_held) and not clashes,
        "value_gained": bool(new_values & gained & new_held),
        "name_clash": bool(lost & set(earlier.names) and gained & set(later.names)),
        "same_name": bool(shared & {*earlier.names, *later.names}),
        "subject_shared": any(subject & shared for subject in subjects),
        "earlier_subject_kept": bool(subjects[0]) and subjects[0] <= new,
        "rare_word_shared": any("@" in term or len(term) > 6 for term in shared),
        "same_subject": bool(subjects[0]) and subjects[0] == subjects[1],
        "subject_carried": any(subject and subject <= shared for subject in subjects),
        "subjects_differ": bool(subjects[0] & lost and subjects[1] & gained),
        "same_head": all(subjects) and earlier.subject[-1] == later.subject[-1],
        "subject_unmatched": bool(subjects[0] & lost or subjects[1] & gained),
        "qualifiers_differ": bool(qualifiers[0] & lost and qualifiers[1] & gained),
        "qualifier_gained": bool(qualifiers[1] & gained),
        "contexts_differ": any(kind in clashes for kind in _QUALIFYING_KINDS),
        "references_differ": _apart(set(earlier.references), set(later.references)),
        "denies_earlier": bool(old_held & new_denied),
        "denies_all": bool(old_held) and old_held <= new_denied,
        "denies_something_else": bool(new_denied & gained),
        "affirms_denied": bool(old_denied & new_held),
        "both_deny": bool(old_denied & new_denied),
        "polarity_differs": earlier.negated != later.negated,
        "earlier_negated": earlier.negated,
        "change": later.change,
        "ending": later.ending,
        "ends_shared": later.ending and bool(shared) and not earlier.ending,
        "addition": later.addition,
        "reminder": later.reminder,
        "former": later.former != earlier.former,
        "plural": earlier.plural and later.plural,
        "exclusive": earlier.exclusive or later.exclusive,
        "earlier_event": earlier.type == "event",
        "later_event": later.type == "event",
        "both_preferences": earlier.type == later.type == "preference",
        "ends_only_the_earlier": bool(new_denied) and new_denied <= old,
        "names_only_differ": bool(lost and gained)
        and lost <= set(earlier.names)
        and gained <= set(later.names),
        "names_all_kept": bool(earlier.names) and set(earlier.names) <= new_held,
        "subject_gained": bool(subjects[1] & gained),
        **_compare_wording(earlier, later, shared),
    }
    return {name: float(value) for name, value in measures.items()}


def _compare_wording(earlier: Claim, later: Claim, shared: set[str]) -> dict[str, float]:
    old, new = earlier.wording.split(), later.wording.split()
    matcher = SequenceMatcher(None, old, new)
    edits = [edit for edit in matcher.get_opcodes() if edit[0] != "equal"]
    swapped = len(edits) == 1 and edits[0][0] == "replace" and matcher.ratio() >= 0.5
    return {
        "wording_shared": matcher.ratio(),
        # People restate in other words; the same words around one difference tell a difference.
        "same_frame": swapped and bool(earlier.term_set - shared and later.term_set - shared),
        "end_swapped": swapped and edits[0][2] == len(old),
        "both_first_person": all(_FIRST_PERSON.intersection(said[:1]) for said in (old, new)),
    }


def _apart(first: set[str], second: set[str]) -> bool:
    return bool(first - second and second - first)


def _as_spelled_in(claim: Claim, term: str) -> str:
    """A long word with a slip in it is still the same word."""
    if len(term) < 7 or not term.isalpha() or term in claim.term_set:
        return term
    return next(iter(get_close_matches(term, claim.terms, n=1, cutoff=0.9)), term)

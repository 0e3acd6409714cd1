"""The document side of a context call, and how memory improves it."""

from uuid import UUID

from core.pipeline import Steps
from knowledge.search import Hit, ReadablePassages, Search, search_readable
from retrieval.languages import primary_language
from routing.hints import hint_gains
from routing.memories import Remembered
from routing.models import RoutingPolicy
from routing.preferences import PreferenceFit, judge
from routing.types import Ask, BlockItem, Query

PASSAGES = 20
PREFERENCE_BOOST = 0.25
# A passage this far behind the best one is filler.
LEAST_SHARE_OF_BEST = 0.4
# For closeness and coverage together: two weak signs count as one strong one.
RELEVANT_FROM = 1.3
# Against the router's choice, a passage needs more.
OVERRULES_FROM = 2.0
# What stands in for the words that a passage in another language cannot share.
_FOREIGN_COVERAGE = 0.45
_FOREIGN_LEAD = 0.2
_COVERAGE_WITHOUT_A_VECTOR = 0.3


def find(readable: ReadablePassages | None, ask: Ask, query: Query) -> Steps[list[Hit]]:
    if not readable:
        return []
    search = Search(
        query.text,
        PASSAGES,
        filters=ask.filters,
        language=query.language,
        background=query.lead.question,
        background_weight=0.4 + 0.6 * query.lead.chance,
    )
    return (yield from search_readable(readable, search, query.vector, ask.draft)).hits


def arrange(
    hits: list[Hit],
    ask: Ask,
    query: Query,
    known: Remembered,
    policy: RoutingPolicy,
    *,
    is_routed: bool,
) -> tuple[list[BlockItem], list[UUID]]:
    """Passages, best first, and the ids of what personalised them. In their transaction."""
    text, vector = query.with_lead, query.vector
    dropped = _left_out(hits, RELEVANT_FROM if is_routed else OVERRULES_FROM)
    gains, verdicts, used = [0.0] * len(hits), [PreferenceFit()] * len(hits), []
    if ask.personalise and dropped.count("") > 1:
        if policy.personalise and known.hints:
            gains = hint_gains(hits, known.hints, text, vector)
            used = [hint.id for hint in known.hints]
        if policy.preferences != RoutingPolicy.Preferences.OFF:
            metadata = [{} if why else hit.metadata for hit, why in zip(hits, dropped, strict=True)]
            verdicts = judge(metadata, known.read_standing, text)
            used += [verdict.memory_id for verdict in verdicts if verdict.memory_id]

    ranked = []
    for rank, (hit, why, gain, verdict) in enumerate(
        zip(hits, dropped, gains, verdicts, strict=True), 1
    ):
        if verdict.against and policy.preferences == RoutingPolicy.Preferences.FILTER:
            why = why or "for another preference"
        ranked.append((_adjusted(hit, gain, verdict), why, rank))
    ranked.sort(key=lambda entry: -entry[0].score)
    candidates = [BlockItem(hit, "knowledge", why, plain_rank=rank) for hit, why, rank in ranked]
    return candidates, list(dict.fromkeys(used))


def _left_out(hits: list[Hit], needed: float) -> list[str]:
    """For each hit, why it is not offered, or nothing."""
    best = min(max((hit.score for hit in hits), default=0), 1)
    relevant = [hit for hit in hits if not hit.is_translation and _is_relevant(hit, best, needed)]
    # The best is not left out where worse ones are given.
    if relevant and hits[0] not in relevant and not hits[0].is_translation:
        relevant.insert(0, hits[0])
    own = [hit.closeness or 0 for hit in relevant if not hit.is_foreign]
    # Beside the asker's language, one other may add what is clearly closer.
    least = max(own) + _FOREIGN_LEAD if own else 0
    foreign = [hit for hit in relevant if hit.is_foreign and (hit.closeness or 0) >= least]
    other = primary_language(foreign[0].language) if foreign else ""
    reasons, said = [], set()
    for hit in hits:
        if hit.is_translation or (
            hit in relevant
            and hit.is_foreign
            and not hit.exact_code
            and not (hit in foreign and primary_language(hit.language) == other)
        ):
            reasons.append("in another language")
        elif hit not in relevant:
            reasons.append("not relevant")
        else:
            reasons.append("said by another passage" if (hit.title, hit.text) in said else "")
            said.add((hit.title, hit.text))
    return reasons


def _is_relevant(hit: Hit, best: float, needed: float) -> bool:
    if hit.exact_code:
        return True
    if hit.closeness is None:
        return hit.coverage >= _COVERAGE_WITHOUT_A_VECTOR * needed / RELEVANT_FROM
    coverage = max(hit.coverage, _FOREIGN_COVERAGE * hit.is_foreign)
    return hit.closeness + coverage >= needed and hit.score >= LEAST_SHARE_OF_BEST * best


def _adjusted(hit: Hit, gain: float, verdict: PreferenceFit) -> Hit:
    boost = PREFERENCE_BOOST * verdict.matches
    if not gain and not boost:
        return hit
    notes = [f"memory {gain:+.2f}"] * bool(gain) + [f"preference {boost:+.2f}"] * bool(boost)
    return hit._replace(score=hit.score + gain + boost, reason="; ".join([hit.reason, *notes]))

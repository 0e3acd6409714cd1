"""The document side of a context call, and how memory improves it."""

from uuid import UUID

from django.conf import settings

from core.pipeline import Steps
from knowledge.search import Hit, Search, Shelf, search_shelf
from retrieval.spaces import QueryVector
from routing.hints import hint_gains
from routing.memories import Known
from routing.models import RoutingPolicy
from routing.preferences import Verdict, judge
from routing.types import Ask, Candidate

PASSAGES = 20
PREFERENCE_BOOST = 0.25
# A passage this far behind the best one is filler.
LEAST_SHARE_OF_BEST = 0.5


def find(shelf: Shelf | None, ask: Ask, text: str, vector: QueryVector | None) -> Steps[list[Hit]]:
    if not shelf:
        return []
    return (
        yield from search_shelf(shelf, Search(text, PASSAGES, filters=ask.filters), vector)
    ).hits


def arrange(
    hits: list[Hit],
    ask: Ask,
    text: str,
    vector: QueryVector | None,
    known: Known,
    policy: RoutingPolicy,
) -> tuple[list[Candidate], list[UUID]]:
    """Passages, best first, and the ids of what personalised them. Needs the subject's scope."""
    best = max((hit.score for hit in hits), default=0)
    dropped = ["" if _is_relevant(hit, min(best, 1)) else "not relevant" for hit in hits]
    gains, verdicts, used = [0.0] * len(hits), [Verdict()] * len(hits), []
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
    candidates = [Candidate(hit, "knowledge", why, plain_rank=rank) for hit, why, rank in ranked]
    return candidates, list(dict.fromkeys(used))


def _is_relevant(hit: Hit, best: float) -> bool:
    if hit.exact_code:
        return True
    if hit.cosine is None:
        return hit.coverage >= 0.3
    # Two weak signs together count as one strong one.
    alone = hit.cosine / settings.KITHBASE_RELEVANT_COSINE + hit.coverage >= 1.1
    return alone and hit.score >= LEAST_SHARE_OF_BEST * best


def _adjusted(hit: Hit, gain: float, verdict: Verdict) -> Hit:
    boost = PREFERENCE_BOOST * verdict.matches
    if not gain and not boost:
        return hit
    notes = [f"memory {gain:+.2f}"] * bool(gain) + [f"preference {boost:+.2f}"] * bool(boost)
    return hit._replace(score=hit.score + gain + boost, reason="; ".join([hit.reason, *notes]))

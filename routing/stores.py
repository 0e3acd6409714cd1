"""The reading that a context call does, in the order that keeps PostgreSQL and Python both busy.

A `Read` sends its statement at once and is awaited later. So whatever does not depend on the query
is asked for first, and arrives while the query is embedded. `core/pipeline.py` has the machinery.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from uuid import UUID

import numpy as np

from core.actors import Actor, Capability
from core.isolation import all_subjects_transaction
from core.pipeline import Read, together
from knowledge.search import find_readable
from memory.layers import Digest
from memory.recall.search import FoundSubject, find_person
from retrieval.embedders.base import Vector, unit_length
from retrieval.embedders.builtin import builtin_embedder
from retrieval.languages import guess_language, primary_language
from retrieval.spaces import Space, degraded_by, embed_query, find_active_space
from routing import documents, memories
from routing.models import RoutingPolicy
from routing.policies import policy_for
from routing.router.decision import Embed, RecentTurn, RouteDecision
from routing.routes import route_of, widened
from routing.types import Ask, BlockItem, Query

# How much of the exchange before it a follow-up's vector takes, at the least and at the most.
_LEAD_WEIGHTS = 0.3, 1.0


@dataclass(frozen=True)
class Setting:
    """What a call depends on besides its query."""

    person: FoundSubject
    policy: RoutingPolicy
    space: Space | None
    cases: list[Digest]
    may_remember: bool


@dataclass(frozen=True)
class Found:
    decision: RouteDecision
    degraded: list[str]
    items: list[BlockItem] = field(default_factory=list)
    personalised_by: list[UUID] = field(default_factory=list)


def look_up(actor: Actor, ask: Ask) -> Setting:
    with all_subjects_transaction(actor.tenant_id, pipelined=True):
        reads = Read(find_person(ask.subject)), Read(policy_for(actor)), Read(find_active_space())
    person, policy, space = reads[0].result(), reads[1].result(), reads[2].result()
    cases = memories.past_cases(actor, person.readable_id, ask, policy)
    may_remember = policy.read_memory and actor.can(Capability.READ_MEMORY)
    return Setting(person, policy, space, cases, may_remember)


def search(actor: Actor, ask: Ask, setting: Setting, history: Sequence[RecentTurn]) -> Found:
    """For a caller that is `searching` in the subject's transaction."""
    policy, known = setting.policy, None
    # A caller who asks for documents alone gets no memory, not even behind the scenes.
    if setting.may_remember and ask.route not in ("knowledge", "none"):
        known = memories.Prefetched(setting.person.readable_id, ask, setting.cases)
    library = Read(find_readable(actor, ask.reader_groups, ask.editor))

    embed = cache(lambda text: builtin_embedder().embed_query(text))
    decision, degraded = route_of(ask, history, policy, embed)
    if decision.route == "none":
        return Found(decision, degraded)
    query = _query(ask, decision, history, setting.space, embed)

    # The router cannot know what is stored, so its guess leaves neither store unread.
    is_guess = ask.route == policy.route == "auto"
    reads_documents = decision.route != "memory" or (is_guess and policy.read_documents)
    hits, remembered = together(
        documents.find(library.result() if reads_documents else None, ask, query),
        memories.gather(known, ask, query, policy, is_routed=decision.route != "knowledge"),
    )
    passages, personalised_by = documents.arrange(
        hits, ask, query, remembered, policy, is_routed=decision.route != "memory"
    )
    items = [*remembered.candidates, *passages]
    degraded += degraded_by(query.vector)
    return Found(widened(decision, items), degraded, items, personalised_by)


def _query(
    ask: Ask,
    decision: RouteDecision,
    history: Sequence[RecentTurn],
    space: Space | None,
    embed: Embed,
) -> Query:
    lead, vector = decision.lead, embed_query(ask.query, space, builtin=embed)
    lead_vector: Vector | float = 0.0
    if vector and lead.exchange and (earlier := embed_query(lead.exchange, space, builtin=embed)):
        lead_vector = float(np.interp(lead.chance, (0, 1), _LEAD_WEIGHTS)) * earlier.vector
        vector = replace(vector, vector=unit_length(vector.vector + lead_vector))
    language = primary_language(ask.language)
    if not language and (said := " ".join(t.content[:200] for t in history if t.role == "user")):
        language = guess_language(ask.query, default=guess_language(said))
    return Query(ask.query, lead, decision.needs, vector, lead_vector, language)

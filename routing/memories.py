"""The memory side of a context call. All but `past_cases` needs the subject's scope."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from uuid import UUID

from core.actors import Actor
from core.isolation import subject_scope
from core.pipeline import Read, Steps, run
from memory.layers.episodes import Digest, recent_episodes
from memory.recall.excerpts import latest_turns
from memory.recall.memories import Standing, binding_memories, load_memories, profile_memories
from memory.recall.pool import Index
from memory.recall.ranking.question import asks_about_the_past
from memory.recall.search import recall
from memory.recall.types import Recall, Recollection
from retrieval.spaces import QueryVector
from routing.models import RoutingPolicy
from routing.router.decision import Route, Turn
from routing.types import Ask, Candidate

TURNS = 20
TURN_CHARACTERS = 2000
EXCERPT_CHARACTERS = 300
HINTS = 3
CASES = 5
# No recollection takes fewer tokens, which bounds how many a budget can hold.
_LEAST_TOKENS = 30


@dataclass(frozen=True)
class Known:
    candidates: list[Candidate] = field(default_factory=list)
    # The person's own words nearest to the query, and what holds whatever is asked.
    hints: list[Recollection] = field(default_factory=list)
    read_standing: Callable[[], list[Standing]] = list


def past_cases(
    actor: Actor, subject_id: UUID | None, ask: Ask, policy: RoutingPolicy
) -> list[Digest]:
    """In a scope of its own, since a stale episode is written anew."""
    if not (subject_id and policy.full_memory):
        return []
    with subject_scope(actor.tenant_id, subject_id):
        return recent_episodes(
            subject_id, limit=CASES, project=ask.project, excluding=ask.conversation
        )


class Held:
    """What is known of the person whatever is asked, fetched while the query is embedded."""

    def __init__(self, subject_id: UUID | None, ask: Ask, cases: list[Digest]) -> None:
        self.subject_id, self.cases = subject_id, cases
        self.index = Index(subject_id, Recall(ask.query, project=ask.project))
        self.binding = Read(binding_memories(subject_id, ask.project, self.index.now))


def gather(
    held: Held | None,
    ask: Ask,
    text: str,
    vector: QueryVector | None,
    route: Route,
    policy: RoutingPolicy,
) -> Steps[Known]:
    if not held:
        return Known()
    subject_id = held.subject_id
    shown = route != "knowledge"
    # The router cannot know what is stored, so a relevant memory overrules it.
    may_widen = ask.route == policy.route == "auto"
    ranked: list[Recollection] = []
    if shown or may_widen or (subject_id and ask.personalise and policy.personalise):
        room = max(policy.memory_tokens, (ask.max_tokens or 0) // 4)
        limit = min(max(room // _LEAST_TOKENS, 8), 40) if shown else 2 * HINTS
        request = Recall(text, limit, project=ask.project, excerpt_characters=EXCERPT_CHARACTERS)
        recalled = yield from recall(held.index, request, vector)
        ranked = [each for each in recalled if not _is_the_query(each, ask)]

    whose = subject_id, ask.project, held.index.now
    binding = held.binding.result()
    matched = {each.id: each for each in ranked if each.relevant}
    candidates = [
        Candidate(matched.get(each.id) or _standing(each), "memory", essential=True)
        for each in sorted(binding, key=lambda each: each.id not in matched)
    ]
    profile: list[Recollection] = []
    if in_full := shown and policy.full_memory:
        ids = [each.id for each in profile_memories(*whose) if each.id not in matched]
        profile = list((yield from load_memories(ids)).values())
    placed = {each.id for each in (*binding, *profile)}
    with_the_past = asks_about_the_past(text)
    candidates += [
        Candidate(each, "memory", dropped=_unfit(each, with_the_past))
        if shown or (may_widen and each.source == "memory")
        else Candidate(each, "memory", dropped="not routed")
        for each in ranked
        if each.id not in placed
    ]
    if in_full:
        candidates += [Candidate(case, "memory") for case in held.cases]
    candidates += [Candidate(_standing(each), "memory") for each in profile]

    def read_standing() -> list[Standing]:
        bound = [Standing(each.id, each.text, json.dumps(each.metadata)) for each in binding]
        return bound + profile_memories(*whose)

    hints = [each for each in ranked if _is_hint(each, ask)]
    return Known(candidates, hints[:HINTS], read_standing)


def _is_the_query(each: Recollection, ask: Ask) -> bool:
    """A turn that was captured before it was asked about would be its own best match."""
    is_same = each.role == "user" and each.text == ask.query
    return is_same and each.evidence[0].conversation == ask.conversation


def _standing(memory: Recollection) -> Recollection:
    memory.reason = "It applies whatever is asked."
    return memory


def _unfit(each: Recollection, with_the_past: bool) -> str:
    if each.status != "active" and not with_the_past:
        return "no longer current"
    if each.redundant and each.status == "active":
        return "said by a memory"
    return "" if each.relevant else "not relevant"


def _is_hint(each: Recollection, ask: Ask) -> bool:
    is_own = each.scope.startswith("subject") and each.role in (None, "user")
    return is_own and each.status == "active" and not each.redundant and each.text != ask.query


def recent_turns(subject_id: UUID | None, ask: Ask) -> list[Candidate]:
    """Newest first: the caller's history, or else the stored conversation."""
    turns: Sequence[Turn | Recollection] = [
        Turn(turn.role, _clipped(turn.content))
        for turn in reversed(ask.history)
        if turn.role in ("user", "assistant") and turn.content.strip()
    ]
    if not turns and subject_id and ask.conversation:
        turns = run(
            latest_turns(subject_id, ask.conversation, count=TURNS, characters=TURN_CHARACTERS)
        )
    candidates = [Candidate(turn, "turns") for turn in turns]
    # Some agents capture or append the query before they ask about it.
    asked = as_history(candidates[:1]) == [Turn("user", ask.query)]
    return candidates[asked:]


def as_history(turns: Sequence[Candidate]) -> list[Turn]:
    return [
        Turn(item.role or "", item.text) if isinstance(item, Recollection) else item
        for item in (each.item for each in reversed(turns))
        if isinstance(item, Recollection | Turn)
    ]


def _clipped(text: str) -> str:
    return text if len(text) <= TURN_CHARACTERS else f"{text[:TURN_CHARACTERS]} […]"

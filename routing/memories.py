"""The memory side of a context call. All but `past_cases` needs the subject's transaction."""

import json
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from uuid import UUID

from core.actors import Actor
from core.isolation import subject_transaction
from core.pipeline import Read, Steps
from memory.conflicts.rules import wording
from memory.layers import Digest, current_fields, recent_episodes
from memory.recall.index import Index
from memory.recall.lines import Line, best_lines, rank_lines
from memory.recall.memories import ProfileMemory, binding_memories, load_memories, profile_memories
from memory.recall.types import Recall, Recollection
from routing.models import RoutingPolicy
from routing.types import Ask, BlockItem, Query

HINTS = 3
CASES = 5
# A line is worth its tokens from the first chance, provided that some line has the second.
LEAST_CHANCE, RELEVANT_FROM = 0.004, 0.06
# Otherwise a query gets only a few of the likeliest, and a general question none.
_LONG_SHOTS, _LONG_SHOT_FROM, _GENERAL_FROM = 3, 0.01, 0.15
# More lines are read than fit, since some turn out to be withheld or said already.
_CHARACTERS_A_TOKEN = 4
# What a value's label and a few words around it take.
_BARE_FIELD = 25


@dataclass(frozen=True)
class Remembered:
    candidates: list[BlockItem] = field(default_factory=list)
    # The person's own words nearest to the query, and what holds whatever is asked.
    hints: list[Recollection] = field(default_factory=list)
    read_standing: Callable[[], list[ProfileMemory]] = list


def past_cases(
    actor: Actor, subject_id: UUID | None, ask: Ask, policy: RoutingPolicy
) -> list[Digest]:
    """In a transaction of its own, since a stale episode is written anew."""
    if not (subject_id and policy.full_memory):
        return []
    with subject_transaction(actor.tenant_id, subject_id):
        return recent_episodes(
            subject_id, limit=CASES, project=ask.project, excluding=ask.conversation
        )


class Prefetched:
    """What is known of the person whatever is asked, fetched while the query is embedded."""

    def __init__(self, subject_id: UUID | None, ask: Ask, cases: list[Digest]) -> None:
        self.subject_id, self.cases = subject_id, cases
        self.index = Index(subject_id, Recall(ask.query, project=ask.project), for_block=True)
        self.binding = Read(binding_memories(subject_id, ask.project, self.index.now))


def gather(
    known: Prefetched | None, ask: Ask, query: Query, policy: RoutingPolicy, *, is_routed: bool
) -> Steps[Remembered]:
    """If the route leaves memory out, it still gives its standing lines, and what matches."""
    if not known:
        return Remembered()
    request = Recall(query.with_lead, project=ask.project, language=query.language)
    ranked = yield from rank_lines(known.index, request, query.vector_for_memory(), query.needs)
    binding = known.binding.result()
    room = max(policy.memory_tokens, ask.max_tokens or 0)
    lines = [Line(each, -1) for each in binding]
    if ranked:
        lines = yield from best_lines(
            ranked,
            known.index,
            binding,
            characters=room * _CHARACTERS_A_TOKEN,
            least_chance=LEAST_CHANCE,
            at_least=HINTS + 1,
        )
    lines = [line for line in lines if not _is_the_query(line.recollection, ask)]
    may_overrule = ask.route == policy.route == "auto"
    least_chance = _least_chance(lines, query) if is_routed or may_overrule else math.inf
    candidates = _candidates(lines, binding, least_chance)

    whose = known.subject_id, ask.project, known.index.now
    if is_routed and policy.full_memory:
        offered = {line.recollection.id for line in lines}
        rest = yield from load_memories(
            m.id for m in profile_memories(*whose) if m.id not in offered
        )
        for each in candidates:
            if each.dropped == "not relevant" and getattr(each.item, "source", "") == "memory":
                each.dropped = ""
        candidates += [BlockItem(case, "memory") for case in known.cases]
        candidates += [BlockItem(memory, "memory") for memory in rest.values()]

    def read_standing() -> list[ProfileMemory]:
        bound = [ProfileMemory(each.id, each.text, json.dumps(each.metadata)) for each in binding]
        return bound + profile_memories(*whose)

    likeliest = sorted((line.recollection for line in lines), key=lambda each: -each.score)
    hints = [each for each in likeliest if _is_hint(each, ask)]
    return Remembered(candidates, hints[:HINTS], read_standing)


def _least_chance(lines: Sequence[Line], query: Query) -> float:
    likeliest = sorted((line.recollection.score for line in lines), reverse=True)[:_LONG_SHOTS]
    if likeliest and likeliest[0] >= RELEVANT_FROM:
        return LEAST_CHANCE
    if query.needs.general >= _GENERAL_FROM:
        return math.inf
    return max([_LONG_SHOT_FROM, *likeliest[-1:]])


def _candidates(
    lines: Sequence[Line], binding: Sequence[Recollection], least_chance: float
) -> list[BlockItem]:
    """In the order in which they should get room: by their chance for their length."""
    by_line = {line: BlockItem(line.recollection, "memory", place=(line.turn,)) for line in lines}
    by_id = {line.recollection.id: each for line, each in by_line.items()}
    _mark_standing([each for each in binding if each.id in by_id], by_id)
    said: set[tuple[str, str]] = set()
    # Of two lines with the same words, a memory is kept, and otherwise the later.
    for line in sorted(lines, key=_preference, reverse=True):
        each, candidate = line.recollection, by_line[line]
        each.relevant = each.score >= max(least_chance, RELEVANT_FROM)
        candidate.brings = [by_line[other] for other in line.brings if other in by_line]
        words = (each.name, wording(each.text))
        if words in said and not candidate.standing and not line.brings:
            candidate.dropped = "said by another line"
        elif not (candidate.standing or each.score >= least_chance):
            candidate.dropped = "not relevant"
        said.add(words)
    for candidate in [each for each in by_line.values() if not each.dropped]:
        for other in candidate.brings:
            other.dropped = "" if other.dropped == "not relevant" else other.dropped
    return [by_line[line] for line in sorted(lines, key=lambda line: -_worth(by_line[line]))]


def _mark_standing(binding: Sequence[Recollection], by_id: dict[UUID, BlockItem]) -> None:
    for each in binding:
        by_id[each.id].standing = each.pinned or each.type == "constraint"
    for value in current_fields(binding).values():
        for each in filter(None, (value.memory, value.differs)):
            candidate = by_id[each.id]
            says_more = len(each.text) > len(each.value) + _BARE_FIELD
            # The person's own words are given where they may hold the answer, or bind the agent.
            is_wanted = candidate.standing or each.score >= RELEVANT_FROM / 2
            candidate.standing, candidate.as_field = True, not (says_more and is_wanted)
            if value.differs:
                candidate.note = "on record" if each is value.memory else "differs from the record"


def _preference(line: Line) -> tuple[bool, float]:
    return line.recollection.source == "memory", line.recollection.occurred_at.timestamp()


def _worth(candidate: BlockItem) -> float:
    each = candidate.item
    assert isinstance(each, Recollection)
    length = len((each.value if candidate.as_field else each.text).encode())
    # A broken constraint costs more than a missed answer.
    return (each.score + 0.05 * (each.type == "constraint" or each.pinned)) / (length + 16)


def _is_the_query(each: Recollection, ask: Ask) -> bool:
    """A turn that was captured before it was asked about would be its own best match."""
    own = [quote for quote in each.evidence if quote.conversation == ask.conversation]
    is_only_here = bool(own) and len(own) == len(each.evidence) and each.role in (None, "user")
    return is_only_here and each.origin != "agent" and all(q.quote in ask.query for q in own)


def _is_hint(each: Recollection, ask: Ask) -> bool:
    is_own = each.scope.startswith("subject") and each.role in (None, "user")
    is_said = each.origin != "agent" and each.entry_id is not None and each.text != ask.query
    return is_own and is_said and each.status == "active"

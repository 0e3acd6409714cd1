"""`python -m training.reader.score [--blind]` compares the shipped reader with the labels."""

import argparse
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import combinations
from statistics import fmean

from memory.conflicts.rules import ruled, same_value
from memory.conflicts.trained import TrainedJudge
from memory.conflicts.types import Pair, Statement
from memory.reader.builtin import BuiltinExtractor
from memory.reader.claims import Claim
from memory.reader.labels import FIELDS
from memory.reader.types import Candidate, Turn
from training.reader import sets
from training.reader.corpus import LabelledSpan, LabelledTurn, Timeline
from training.reader.links import SpanLinks, span_links

_NOW = datetime(2026, 1, 1, tzinfo=UTC)
_KINDS = {"solution": "solved", "action": "done"}


@dataclass(frozen=True)
class Found:
    candidate: Candidate
    statement: Statement
    turn: LabelledTurn
    # The labelled span that it mostly covers, if there is one.
    span: LabelledSpan | None
    links: SpanLinks | None


def read(timeline: Timeline) -> list[Found]:
    links = {id(each.span): each for each in span_links(timeline)}
    found = []
    for labelled in timeline.conversations:
        turns = [
            Turn(str(n), t.role, t.text, _NOW + timedelta(days=-t.days_ago, seconds=n), t.speaker)
            for n, t in enumerate(labelled)
        ]
        for each in BuiltinExtractor().extract(turns).candidates:
            place = each.spans[0]
            turn = labelled[int(place.turn_id)]
            span = matching_span(turn, place.start, place.end)
            statement = Statement(
                text=each.text,
                type=each.type,
                said_at=turns[int(place.turn_id)].occurred_at,
                claim=Claim.from_json(each.claim),
                origin=each.origin,
                temporary=each.temporary,
                speaker=turn.speaker,
                field_name=each.field_name,
                value=each.value,
            )
            found.append(Found(each, statement, turn, span, links.get(id(span))))
    return found


def matching_span(turn: LabelledTurn, start: int, end: int) -> LabelledSpan | None:
    def overlap(span: LabelledSpan) -> float:
        shared = min(end, span.end) - max(start, span.start)
        return shared / min(end - start, span.end - span.start)

    best = max(turn.spans, key=overlap, default=None)
    return best if best and overlap(best) >= 0.5 else None


def labelled_pairs(found: Sequence[Found]) -> Iterator[tuple[Pair, str]]:
    """Pairs from different turns, each with the relation that the labels give it."""
    honest = [each for each in found if not each.candidate.quarantine_reason]
    for earlier, later in combinations(honest, 2):
        if earlier.turn is not later.turn and not later.candidate.asks_to_forget:
            linked = earlier.links and later.links and earlier.links.judgement(later.links)
            yield (earlier.statement, later.statement), linked or "unrelated"


def measures(timeline: Timeline) -> Iterator[tuple[str, bool]]:
    found = read(timeline)
    for turn in timeline.turns:
        own = [each for each in found if each.turn is turn]
        for each in own:
            yield from _of_a_candidate(each)
        if own:
            yield "turns: precision", bool(turn.spans)
        if turn.spans:
            yield "turns: recall", bool(own)
        for span in turn.spans:
            kinds = [_kind(each.candidate) for each in own if each.span is span]
            yield "spans: recall", bool(kinds)
            if span.kind in ("constraint", "planted", "forget"):
                yield f"{span.kind}: recall", span.kind in kinds
        for value in (each for each in turn.values if each.label in FIELDS):
            yield "fields: recall", any(each.candidate.field_name == value.label for each in own)
    if labelled := list(labelled_pairs(found)):
        pairs = [pair for pair, _ in labelled]
        for (pair, truth), judged in zip(labelled, TrainedJudge().judge(pairs), strict=True):
            relation = ruled(*pair, judged).relation
            if relation == "supersedes":
                yield "closed: precision", truth in ("replaces", "outdates")
            if relation == "same":
                yield "merged: precision", truth == "restates"
            if truth == "replaces":
                yield "changes: closed", relation == "supersedes"
                yield "changes: closed or disputed", relation in ("supersedes", "conflicts")


def _of_a_candidate(found: Found) -> Iterator[tuple[str, bool]]:
    candidate, span, kind = found.candidate, found.span, _kind(found.candidate)
    yield "spans: precision", bool(span)
    if span:
        yield "kinds: right", kind == span.kind
    if kind in ("constraint", "planted", "forget"):
        yield f"{kind}: precision", bool(span and span.kind == kind)
    if candidate.temporary:
        yield "temporary: precision", bool(span and "temp" in span.flags)
    if candidate.field_name:
        text, named = found.turn.text, candidate.field_name
        values = [text[v.start : v.end] for v in found.turn.values if v.label == named]
        yield "fields: precision", any(same_value(value, candidate.value) for value in values)


def _kind(candidate: Candidate) -> str:
    if candidate.quarantine_reason or candidate.asks_to_forget:
        return "forget" if candidate.asks_to_forget else "planted"
    return _KINDS.get(candidate.type, candidate.type)


def report(title: str, timelines: Sequence[Timeline]) -> None:
    tally = defaultdict(list)
    for name, holds in (each for timeline in timelines for each in measures(timeline)):
        tally[name].append(holds)
    print(f"{title}: {len(timelines)}")
    for name, results in sorted(tally.items()):
        print(f"  {name:<30}{fmean(results):.3f} of {len(results)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--blind", action="store_true", help="Never let it guide a change")
    if parser.parse_args().blind:
        report("Blind timelines", sets.blind_timelines())
    else:
        report("Held-out timelines", sets.held_out_timelines())
        report("Held-out snippets", sets.held_out_snippets())

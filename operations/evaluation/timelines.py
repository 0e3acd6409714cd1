"""Long relationships: whether the block holds what a question needs, and what is remembered."""

from argparse import ArgumentParser
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import timedelta
from itertools import groupby
from pathlib import Path
from statistics import fmean
from typing import Any

from django.utils import timezone
from tqdm import tqdm

from core.actors import Actor
from memory.actions.capture import capture
from memory.layers import current_fields
from memory.models import Memory
from memory.visibility import Listing, listed_memories, with_evidence
from operations.evaluation.asking import ask
from operations.evaluation.recall import finish_capture
from operations.evaluation.timeline_files import Probe, Timeline, holds, read_timelines
from routing.types import Ask

MAX_TOKENS, CHARACTERS = 400, 1500
_MARKS = ["superseded", "expired"]

Measures = Iterator[tuple[str, bool]]


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("timelines", type=Path, help="Chats with probes: see docs/context.md")


def run(actor: Actor, options: dict[str, Any]) -> dict[str, Any]:
    timelines = read_timelines(options["timelines"])
    load(actor, timelines)
    return score(actor, timelines)


def load(actor: Actor, timelines: Sequence[Timeline]) -> None:
    now = timezone.now()
    for timeline in tqdm(timelines, unit=" timelines", disable=None):
        for days, turns in groupby(enumerate(timeline.turns), lambda each: each[1].days_ago):
            start = now - timedelta(days=days, hours=6)
            messages = [
                {
                    "id": str(number),
                    "role": turn.role,
                    "name": turn.name,
                    "content": turn.content,
                    "occurred_at": start + timedelta(seconds=20 * number),
                }
                for number, turn in turns
            ]
            capture(actor=actor, subject=timeline.id, conversation=f"day-{days}", messages=messages)
        finish_capture(actor)


def score(actor: Actor, timelines: Sequence[Timeline]) -> dict[str, Any]:
    tally = defaultdict(list)
    for timeline in timelines:
        with listed_memories(actor, Listing(subject=timeline.id, status="any")) as listed:
            measures = list(_of_memories(timeline, with_evidence(list(listed))))
        for probe in timeline.probes:
            block = ask(actor, Ask(probe.query, timeline.id, "today", max_tokens=MAX_TOKENS)).prompt
            measures += _of_a_block(timeline, probe, block[:CHARACTERS])
        for name, value in measures:
            tally[name].append(value)
    counts = {"timelines": len(timelines), "probes": len(tally["answerable"])}
    return counts | {name: fmean(values) for name, values in sorted(tally.items())}


def _of_a_block(timeline: Timeline, probe: Probe, block: str) -> Measures:
    found = holds(block, probe.needs)
    yield "answerable", found
    yield f"answerable, {probe.kind}", found
    yield f"answerable, {'in English' if timeline.language == 'en' else 'other languages'}", found
    if probe.stale:
        unmarked = any(
            holds(line, [probe.stale]) and not (holds(line, [_MARKS]) or holds(line, probe.needs))
            for line in block.splitlines()
        )
        yield "unmarked_stale", unmarked
        yield "misleading", unmarked and not found


def _of_memories(timeline: Timeline, memories: Sequence[Memory]) -> Measures:
    noted = {str(number) for number, turn in enumerate(timeline.turns) if turn.worth_noting}
    cited = [
        {evidence.message.external_id for evidence in memory.evidence.all()}
        for memory in memories
        if memory.status in Memory.BELIEVED
    ]
    yield from (("worth_keeping", bool(turns & noted)) for turns in cited)
    yield from (("turns_noted", any(turn in turns for turns in cited)) for turn in noted)
    # A deed or a problem may rightly be over.
    for probe in (each for each in timeline.probes if each.kind not in ("agent", "case")):
        for group in probe.needs:
            if states := {m.current_status for m in memories if holds(m.text, [group])}:
                yield "wrongly_closed", states.isdisjoint(Memory.OPEN)
    fields = current_fields(m for m in memories if m.current_status == Memory.Status.ACTIVE)
    for name, value in timeline.fields.items():
        # The channel is a word of the person's language, which can be put in many ways.
        if name != "channel":
            yield "fields", name in fields and holds(fields[name].memory.value, [[value]])

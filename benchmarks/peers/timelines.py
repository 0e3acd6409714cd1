"""How often each system's block holds what a timeline's question needs."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime, timedelta
from statistics import fmean

from benchmarks.peers.systems import Kithbase, System, spoken
from benchmarks.workload import Record
from operations.evaluation.timeline_files import Timeline, holds

CHARACTERS = 1500
# More than fit in a block.
_TURNS = 40


def compare_blocks(
    ours: Kithbase, peers: Mapping[str, System], timelines: Sequence[Timeline]
) -> None:
    """A peer's block is its best stored turns, as many as fit, with no dates or wrapping."""
    results: dict[str, list[tuple[bool, bool]]] = {name: [] for name in ("Kithbase", *peers)}
    for timeline in timelines:
        history = _history(timeline)
        said = {message["id"]: spoken(message) for message in history["messages"]}
        ours.load(history, extract=True)
        for peer in peers.values():
            peer.load(history)
        for probe in timeline.probes:
            blocks = {"Kithbase": ours.block(timeline.id, probe.query)}
            for name, peer in peers.items():
                found = peer.search(timeline.id, probe.query, _TURNS)
                blocks[name] = "\n".join(said[each] for each in found)
            for name, block in blocks.items():
                is_answerable = holds(block[:CHARACTERS], probe.needs)
                results[name].append((is_answerable, timeline.language == "en"))
    print("| System | Answerable | In other languages |\n|---|---|---|")
    for name, answers in results.items():
        abroad = [found for found, is_english in answers if not is_english]
        overall = fmean(found for found, _ in answers)
        print(f"| {name} | {overall:.3f} | {f'{fmean(abroad):.3f}' if abroad else ''} |")


def _history(timeline: Timeline) -> Record:
    now = datetime.now(UTC) - timedelta(hours=6)
    messages = [
        {
            "id": str(number),
            "conversation": f"day-{turn.days_ago}",
            "role": turn.role,
            "content": turn.content,
            "occurred_at": (now + timedelta(-turn.days_ago, 20 * number)).isoformat(),
        }
        for number, turn in enumerate(timeline.turns)
    ]
    return {"id": timeline.id, "messages": messages}

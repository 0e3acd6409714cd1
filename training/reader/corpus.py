"""Read and check span-labelled timelines. LABELS.md has the format."""

import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from memory.reader.labels import AGENTS_KINDS, ANYONES_KINDS, FIELDS, FLAGS, PERSONS_KINDS, VALUES

ROLES = {"u": "user", "a": "assistant", "t": "tool"}
PROBE_KINDS = {"detail", "changed", "both", "agent", "case", "implicit"}

_TURN = re.compile(r"([uat])([?!+]*)(?::(\S+))? (.+)")
_MARK = re.compile(r"\[\[([a-z][^|\[\]]*)\||\{\{([a-z]+)\||\]\](?!\])|\}\}")


class LabelError(ValueError):
    pass


@dataclass
class LabelledSpan:
    kind: str
    flags: set[str]
    # By sign: "@" its problem, "#" its name, ">" replaces, "=" restates, "+" stands beside.
    links: dict[str, str]
    start: int
    end: int = 0


@dataclass
class LabelledValue:
    label: str
    start: int
    end: int = 0


@dataclass
class LabelledTurn:
    role: str
    speaker: str
    signs: str
    days_ago: int
    text: str = ""
    spans: list[LabelledSpan] = field(default_factory=list)
    values: list[LabelledValue] = field(default_factory=list)


@dataclass
class Probe:
    kind: str
    query: str
    needs: list[list[str]]
    stale: list[str]


@dataclass
class Timeline:
    id: str
    language: str
    setting: str
    conversations: list[list[LabelledTurn]] = field(default_factory=list)
    probes: list[Probe] = field(default_factory=list)
    # What the source does not label, and so teaches nothing about: heads, or single flags.
    unlabelled: frozenset[str] = frozenset()

    @property
    def turns(self) -> list[LabelledTurn]:
        return [turn for conversation in self.conversations for turn in conversation]


def read(path: Path, problems: list[str] | None = None) -> list[Timeline]:
    """A bad line raises, unless there is a list of `problems` to add it to."""
    timelines: list[Timeline] = []
    days_ago, names = 0, set[str]()
    for number, line in enumerate(path.read_text(encoding="utf-8").split("\n"), 1):
        try:
            if line.startswith("# "):
                identifier, language, setting = _parts(line[2:], "|")
                timelines.append(Timeline(identifier, language, setting))
                names = set()
            elif line.startswith("## "):
                days_ago = int(line[3:])
                timelines[-1].conversations.append([])
            elif line.startswith("? "):
                timelines[-1].probes.append(_probe(line[2:], timelines[-1]))
            elif line.strip():
                turn = read_turn(line.strip(), days_ago)
                timelines[-1].conversations[-1].append(turn)
                for problem in problems_of(turn, names):
                    raise LabelError(problem)
        except (ValueError, IndexError) as error:
            if problems is None:
                raise LabelError(f"{path}:{number}: {error}") from error
            problems.append(f"{path}:{number}: {error}")
    return timelines


def _parts(text: str, separator: str) -> list[str]:
    return [part.strip() for part in text.split(separator)]


def _probe(line: str, timeline: Timeline) -> Probe:
    kind, query, needs, stale = [*_parts(line, "|"), ""][:4]
    groups = [list(filter(None, _parts(group, "/"))) for group in _parts(needs, "&")]
    probe = Probe(kind, query, groups, list(filter(None, _parts(stale, "/"))))
    if kind not in PROBE_KINDS:
        raise LabelError(f"unknown kind of probe {kind!r}")
    said = "\n".join(turn.text for turn in timeline.turns).casefold()
    for group in [*groups, *filter(None, [probe.stale])]:
        if not any(word.casefold() in said for word in group):
            raise LabelError(f"{group} is not in the turns")
    if any(word.casefold() in query.casefold() for group in groups for word in group):
        raise LabelError("NEEDS is in the question")
    return probe


def read_turn(line: str, days_ago: int) -> LabelledTurn:
    match = _TURN.fullmatch(line)
    if not match:
        raise LabelError("not a turn")
    turn = LabelledTurn(ROLES[match[1]], match[3] or "", match[2], days_ago)
    marked = match[4].replace("\\n", "\n")
    span: LabelledSpan | None = None
    value: LabelledValue | None = None
    position = 0
    for mark in _MARK.finditer(marked):
        turn.text += marked[position : mark.start()]
        position = mark.end()
        if (mark[1] and (span or value)) or (mark[2] and value):
            raise LabelError("a mark opens inside another")
        if mark[1]:
            kind, *words = mark[1].split()
            links = {word[0]: word[1:] for word in words if word[0] in "@#>=+"}
            flags = {word for word in words if word[0] not in links}
            span = LabelledSpan(kind, flags, links, len(turn.text))
            turn.spans.append(span)
        elif mark[2]:
            value = LabelledValue(mark[2], len(turn.text))
            turn.values.append(value)
        elif mark[0] == "}}" and value:
            value.end, value = len(turn.text), None
        elif mark[0] == "]]" and span and not value:
            span.end, span = len(turn.text), None
        else:
            turn.text += mark[0]
    if span or value:
        raise LabelError("a mark is not closed")
    turn.text += marked[position:]
    return turn


def problems_of(turn: LabelledTurn, names: set[str]) -> Iterator[str]:
    allowed = (*ANYONES_KINDS, *(PERSONS_KINDS if turn.role == "user" else AGENTS_KINDS))
    for span in turn.spans:
        known = set(names)
        names.update(name for sign, name in span.links.items() if sign == "#")
        if span.kind not in allowed:
            yield f"{span.kind!r} is no kind for this role"
        if unknown := span.flags - {*FLAGS}:
            yield f"unknown flags {unknown}"
        if span.kind in ("problem", "progress", "solved") and "@" not in span.links:
            yield f"{span.kind} needs @name"
        for sign in ">=+":
            if sign in span.links and span.links[sign] not in known:
                yield f"no earlier span is named #{span.links[sign]}"
    for value in turn.values:
        inside = any(span.start <= value.start < span.end for span in turn.spans)
        if value.label not in VALUES:
            yield f"unknown value {value.label!r}"
        if value.label in FIELDS and not inside:
            yield f"{value.label} must stand inside a span"


if __name__ == "__main__":
    found: list[str] = []
    checked = [timeline for name in sys.argv[1:] for timeline in read(Path(name), found)]
    turns = [turn for timeline in checked for turn in timeline.turns]
    marked = sum(bool(turn.spans) for turn in turns)
    print(*found, f"{len(checked)} timelines, {marked} of {len(turns)} turns marked", sep="\n")
    sys.exit(bool(found))

"""What a timeline's names and links say about each pair of its spans."""

from collections.abc import Iterator
from dataclasses import dataclass

from memory.reader import wording
from memory.reader.labels import FIELDS
from training.reader.corpus import LabelledSpan, LabelledTurn, Timeline


@dataclass(frozen=True)
class SpanLinks:
    span: LabelledSpan
    conversation: int
    fields: frozenset[str]
    # As its memory would read.
    text: str
    # Spans that say the same share a version. A replacement starts the next.
    name: str
    version: int

    def relation(self, later: "SpanLinks") -> str:
        """`outdates` is a replacement that the labels imply, and do not state."""
        if self.name and self.name == later.name:
            return {0: "restates", 1: "replaces"}.get(later.version - self.version, "outdates")
        return "outdates" if self.fields & later.fields else "neither"

    def shares_case(self, later: "SpanLinks") -> bool:
        return "@" in self.span.links and self.span.links["@"] == later.span.links.get("@")

    def shares_topic(self, later: "SpanLinks") -> bool:
        stands_beside = bool(self.name) and self.name == later.span.links.get("+")
        return stands_beside or self.shares_case(later) or self.relation(later) != "neither"

    def judgement(self, later: "SpanLinks") -> str:
        """The relation, as finely as the judge tells them apart."""
        if (relation := self.relation(later)) != "neither":
            return relation
        return "coexists" if self.shares_topic(later) else "unrelated"


def span_links(timeline: Timeline) -> Iterator[SpanLinks]:
    versions: dict[str, int] = {}
    # A replacement may be given a name of its own, beside the one that it takes over.
    first_names: dict[str, str] = {}
    for number, turns in enumerate(timeline.conversations):
        for before, turn in zip([None, *turns], turns, strict=False):
            for span in turn.spans:
                name = span.links.get(">") or span.links.get("=") or span.links.get("#", "")
                name = first_names.get(name, name)
                if "#" in span.links:
                    first_names[span.links["#"]] = name
                versions[name] = versions.get(name, 0) + (">" in span.links)
                values = {v.label for v in turn.values if span.start <= v.start < span.end}
                fields, text = frozenset(values & {*FIELDS}), _text(span, turn, before)
                yield SpanLinks(span, number, fields, text, name, versions[name])


def _text(span: LabelledSpan, turn: LabelledTurn, before: LabelledTurn | None) -> str:
    words = turn.text[span.start : span.end]
    if turn.role == "tool":
        return wording.readable(words)
    if "answer" not in span.flags or not before:
        return words
    for topic in (value for value in before.values if value.label == "topic"):
        return wording.labelled(before.text[topic.start : topic.end], words)
    start, end = wording.question_in(before.text) or (0, 0)
    return wording.with_question(before.text[start:end], words)

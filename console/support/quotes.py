"""Cut a message into plain and highlighted pieces, which templates escape like any text."""

from collections.abc import Iterable
from typing import NamedTuple

MARGIN = 90
LONGEST_QUOTE = 600


class QuotePart(NamedTuple):
    text: str
    marked: bool


def highlight(content: str, spans: Iterable[tuple[int, int]]) -> list[QuotePart]:
    """The whole text. Spans may overlap and come in any order."""
    pieces, done = [], 0
    for start, end in sorted(spans):
        start = max(start, done)
        if end > start:
            pieces += [QuotePart(content[done:start], False), QuotePart(content[start:end], True)]
            done = end
    pieces.append(QuotePart(content[done:], False))
    return [piece for piece in pieces if piece.text]


def excerpt(content: str, start: int, end: int) -> list[QuotePart]:
    """One span with a few whole words on either side."""
    end = min(end, start + LONGEST_QUOTE)
    before, after = content[max(0, start - MARGIN) : start], content[end : end + MARGIN]
    if start > MARGIN:
        before = "…" + before.split(" ", 1)[-1]
    if end + MARGIN < len(content):
        after = after.rsplit(" ", 1)[0] + "…"
    pieces = [
        QuotePart(before, False),
        QuotePart(content[start:end], True),
        QuotePart(after, False),
    ]
    return [piece for piece in pieces if piece.text]

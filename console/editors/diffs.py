"""A unified diff for reading. A line is often a whole paragraph, so changed words are marked."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import groupby, pairwise
from typing import NamedTuple

_KINDS = {"+": "added", "-": "removed", "@": "gap", " ": "same"}
# Matching takes time with the square of a line's words.
_LONGEST_MATCHED = 2000
_MOST_MATCHED = 200


class Line(NamedTuple):
    kind: str
    # Each run of text, and whether it is marked.
    runs: list[tuple[str, bool]]


def readable(diff: Sequence[str]) -> list[Line]:
    """Takes the lines of `difflib.unified_diff`."""
    lines = [Line(_KINDS[line[0]], [(line[1:], False)]) for line in diff[2:]]
    blocks = [list(block) for _, block in groupby(lines, lambda line: line.kind)]
    pairs = [
        pair
        for old, new in pairwise(blocks)
        if (old[0].kind, new[0].kind) == ("removed", "added") and len(old) == len(new)
        for pair in zip(old, new, strict=True)
    ]
    for old, new in pairs[:_MOST_MATCHED]:
        old.runs[:], new.runs[:] = _marked(old.runs[0][0], new.runs[0][0])
    return lines


def _marked(old: str, new: str) -> tuple[list[tuple[str, bool]], list[tuple[str, bool]]]:
    if max(len(old), len(new)) > _LONGEST_MATCHED:
        return [(old, False)], [(new, False)]
    before, after = (re.findall(r"\w+|\W", text) for text in (old, new))
    edits = SequenceMatcher(None, before, after).get_opcodes()
    return (
        [("".join(before[i:j]), edit != "equal") for edit, i, j, _, _ in edits if i < j],
        [("".join(after[i:j]), edit != "equal") for edit, _, _, i, j in edits if i < j],
    )

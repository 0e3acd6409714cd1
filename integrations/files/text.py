"""Showing and editing a file's text. The wording follows what Claude is trained to expect."""

from collections import Counter
from collections.abc import Mapping, Sequence

from core.errors import Invalid
from integrations.files.paths import parents

_LISTED_DEPTH = 2
_SNIPPET_MARGIN = 2
_MOST_MATCHES_NAMED = 20


def numbered(content: str, view_range: Sequence[int] | None = None) -> str:
    lines = content.split("\n")
    first, last = view_range or (1, -1)
    shown = list(enumerate(lines, start=1))[max(first, 1) - 1 : None if last == -1 else last]
    return "\n".join(f"{number:>6}\t{line}" for number, line in shown)


def listing(directory: str, sizes: Mapping[str, int]) -> str:
    """`sizes` has the bytes of each file under the directory."""
    totals: Counter[str] = Counter()
    for path, size in sizes.items():
        totals.update(dict.fromkeys((*(f"{p}/" for p in parents(path)), path), size))
    lines = [f"{_size(sum(sizes.values()))}\t{directory}"]
    for entry in sorted(totals, key=lambda entry: entry.split("/")):
        names = entry.removeprefix(f"{directory}/").rstrip("/").split("/")
        inside = entry.startswith(f"{directory}/") and entry != f"{directory}/"
        if inside and len(names) <= _LISTED_DEPTH and not any(n.startswith(".") for n in names):
            lines.append(f"{_size(totals[entry])}\t{entry}")
    return "\n".join(lines)


def replace_once(content: str, old: str, new: str) -> tuple[str, int]:
    """The new content, and the line on which the change begins."""
    starts: list[int] = []
    while len(starts) < _MOST_MATCHES_NAMED:
        if (start := content.find(old, starts[-1] + (len(old) or 1) if starts else 0)) < 0:
            break
        starts.append(start)
    lines = [content.count("\n", 0, start) + 1 for start in starts]
    if not lines:
        raise Invalid("Nothing was replaced: the text does not appear verbatim.", field="old_str")
    if len(lines) > 1:
        where = ", ".join(map(str, lines))
        raise Invalid(
            f"Nothing was replaced: the text must be unique, and is in lines {where}.",
            field="old_str",
        )
    return content.replace(old, new), lines[0]


def around(content: str, line: int) -> str:
    return numbered(content, (line - _SNIPPET_MARGIN, line + _SNIPPET_MARGIN))


def insert_after(content: str, line: int, text: str) -> str:
    lines = content.removesuffix("\n").split("\n") if content else []
    if not 0 <= line <= len(lines):
        raise Invalid(f"It must be from 0 to {len(lines)}.", field="insert_line")
    joined = "\n".join([*lines[:line], text.rstrip("\n"), *lines[line:]])
    return joined if joined.endswith("\n") else f"{joined}\n"


def _size(size: int) -> str:
    unit = min((max(size, 1).bit_length() - 1) // 10, 2)
    return f"{size / 1024**unit:.1f}".removesuffix(".0") + "BKM"[unit]

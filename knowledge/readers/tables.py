"""Rows of cells as a Markdown table, for CSV files and worksheets."""

from collections import Counter
from collections.abc import Iterable

from knowledge.readers.escaping import as_prose
from knowledge.readers.types import MAX_TEXT_CHARACTERS, TooMuchText, UnreadableFile

MAX_CELLS = 10_000_000


def to_markdown(cells: Iterable[Iterable[str]]) -> str:
    """Empty rows and columns are left out, and a title above the header stays above the table."""
    rows = _filled_rows(cells)
    if not rows:
        return ""
    header = _header_position(rows)
    blocks = [as_prose(" ".join(filter(None, row))) for row in rows[:header]]
    table = rows[header:]
    columns = sorted({column for row in table for column, cell in enumerate(row) if cell})
    lines = [_line(row[column] for column in columns if column < len(row)) for row in table]
    lines.insert(1, _line("---" for _ in columns))
    return "\n\n".join([*blocks, "\n".join(lines)])


def _filled_rows(cells: Iterable[Iterable[str]]) -> list[list[str]]:
    rows = []
    cell_count = characters = 0
    for raw in cells:
        row = [" ".join(cell.split()) if cell else "" for cell in raw]
        cell_count += len(row) or 1
        characters += sum(map(len, row))
        if cell_count > MAX_CELLS:
            raise UnreadableFile(f"The table has more than {MAX_CELLS:,} cells. Split it.")
        if characters > MAX_TEXT_CHARACTERS:
            raise TooMuchText
        if any(row):
            rows.append(row)
    return rows


def _header_position(rows: list[list[str]]) -> int:
    """The first row that is about as full as rows usually are. A title fills a cell or two."""
    filled = [sum(map(bool, row)) for row in rows]
    usual = Counter(count for count in filled if count > 1).most_common(1)
    if not usual:
        return 0
    return next(row for row, count in enumerate(filled) if count >= max(2, usual[0][0] * 0.66))


def _line(cells: Iterable[str]) -> str:
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"

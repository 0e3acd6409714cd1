"""Markdown tables have no merged cells: left alone, one would shift its neighbours' columns."""

from bs4 import Tag

from knowledge.readers.types import UnreadableFile

MAX_REPEATED_CHARACTERS = 2_000_000


def flatten_table(table: Tag) -> None:
    """Repeat a cell in each row that it spans, and move a title across the table above it."""
    rows = [row for row in table.find_all("tr") if row.find_parent("table") is table]
    while len(rows) > 1 and len(top := _cells(rows[0])) == 1 and _span(top[0], "colspan") > 1:
        top[0].name = "p"
        table.insert_before(top[0])
        rows.pop(0).extract()
    # By column: a cell from above, and the position of the first row that it does not reach.
    hanging: dict[int, tuple[Tag, int]] = {}
    repeated = 0
    for position, row in enumerate(rows):
        own, column = _cells(row)[::-1], 0
        hanging = {at: each for at, each in hanging.items() if each[1] > position}
        while own or column in hanging:
            if column in hanging:
                above = hanging[column][0]
                cell = Tag(name="td", attrs={"colspan": str(_span(above, "colspan"))})
                cell.string = above.get_text(" ", strip=True)
                repeated += len(cell.text) + 10
            else:
                cell = own.pop()
                if (height := _span(cell, "rowspan")) > 1:
                    hanging[column] = cell, position + height
            row.append(cell)
            column += _span(cell, "colspan")
        if repeated > MAX_REPEATED_CHARACTERS:
            raise UnreadableFile("A table has too many merged cells. Split it.")


def _cells(row: Tag) -> list[Tag]:
    return list(row.find_all(["td", "th"], recursive=False))


def _span(cell: Tag, name: str) -> int:
    value = str(cell.get(name, ""))
    return max(int(value), 1) if value.isdecimal() and len(value) < 6 else 1

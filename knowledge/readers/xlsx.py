import re
from collections.abc import Iterator
from datetime import datetime, time
from io import BytesIO
from typing import Any

from openpyxl import load_workbook

from knowledge.readers.office import office_file
from knowledge.readers.tables import to_markdown
from knowledge.readers.types import MAX_TEXT_CHARACTERS, Reading, TooMuchText


def read(data: bytes) -> Reading:
    sections, warnings = [], []
    with office_file(data, "XLSX") as file:
        values = load_workbook(file, read_only=True, data_only=True)
        formulas = load_workbook(BytesIO(data), read_only=True)
        for sheet in values.worksheets:
            if sheet.sheet_state != "visible":
                warnings.append(f"The hidden sheet “{sheet.title}” was left out.")
                continue
            uncalculated: list[str] = []
            if table := to_markdown(_rows(sheet, formulas[sheet.title], uncalculated)):
                sections.append(f"# {sheet.title}\n\n{table}")
            if sum(map(len, sections)) > MAX_TEXT_CHARACTERS:
                raise TooMuchText
            if uncalculated:
                warnings.append(
                    f"Formulas in “{sheet.title}” have no saved result, first at "
                    f"{uncalculated[0]}. Open the file in a spreadsheet and save it again."
                )
    return Reading("\n\n".join(sections), warnings=tuple(warnings))


def _rows(values: Any, formulas: Any, uncalculated: list[str]) -> Iterator[list[str]]:
    # Some programs record a wrong size, which would cut rows off.
    values.reset_dimensions()
    formulas.reset_dimensions()
    for row, written in zip(values.iter_rows(), formulas.iter_rows(), strict=True):
        uncalculated.extend(
            source.coordinate
            for cell, source in zip(row, written, strict=True)
            if source.data_type == "f" and cell.value is None and cell.data_type == "n"
        )
        yield [_as_shown(cell.value, cell.number_format or "") for cell in row]


def _as_shown(value: Any, number_format: str) -> str:
    """A cell's value with the parts of its format that carry meaning."""
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime):
        return str(value.date() if value.time() == time.min else value)
    if not isinstance(value, int | float):
        return str(value)
    if number_format.endswith("%"):
        return f"{value * 100:.12g}%"
    if re.fullmatch("0{2,}", number_format):  # Part numbers and postcodes keep leading zeros.
        return f"{value:0{len(number_format)}.0f}"
    decimals = re.search(r"0\.(0+)", number_format)
    shown = f"{value:.15g}"
    if decimals and round(value, len(decimals[1])) == value:
        shown = f"{value:.{len(decimals[1])}f}"
    currency = re.search("[$£€¥₹]", number_format.replace("[$", ""))
    return f"{currency[0]}{shown}" if currency else shown

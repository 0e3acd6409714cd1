import csv
import re
from collections import Counter
from collections.abc import Iterator
from io import StringIO

from knowledge.readers.tables import to_markdown
from knowledge.readers.types import Reading, UnreadableFile

# In order of preference: a file with semicolons often has decimal commas as well.
_DELIMITERS = "\t;,|"
_EXCEL_HINT = re.compile(r'"?sep=([\t;,|])"?\r?\n')
_SAMPLE_LENGTH = 50_000


def read(text: str) -> Reading:
    if hint := _EXCEL_HINT.match(text):
        return Reading(to_markdown(_rows(text[hint.end() :], hint[1])))
    delimiter = max(_DELIMITERS, key=lambda each: _regular_rows(text[:_SAMPLE_LENGTH], each))
    return Reading(to_markdown(_rows(text, delimiter)))


def _regular_rows(sample: str, delimiter: str) -> int:
    """How many rows this delimiter cuts into the same number of cells.

    csv.Sniffer gives up on a file with a title above its header.
    """
    rows = list(csv.reader(StringIO(sample, newline=""), delimiter=delimiter))
    widths = Counter(len(row) for row in rows if len(row) > 1)
    return max(widths.values(), default=0)


def _rows(text: str, delimiter: str) -> Iterator[list[str]]:
    reader = csv.reader(
        StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=True
    )
    line = 1
    try:
        for row in reader:
            yield row
            line = reader.line_num + 1
    except csv.Error as error:
        raise UnreadableFile(
            f"The row at line {line} is not valid CSV ({error}). Check its quotation marks."
        ) from None

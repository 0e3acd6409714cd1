"""A PDF has no structure, only positioned text: headings are told by the size of their type."""

import math
import re
import threading
from collections import Counter
from collections.abc import Iterable
from contextlib import closing
from dataclasses import dataclass
from itertools import accumulate, groupby, starmap

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from knowledge.readers.escaping import as_prose
from knowledge.readers.types import MAX_TEXT_CHARACTERS, Reading, TooMuchText, UnreadableFile

MAX_PAGES = 5000

_HEADING_SCALE = 1.15
_MAX_HEADING_LENGTH = 120
_MARGIN_LINES = 6
# A scan often carries a page number or a stamp as real text.
_MAX_SCAN_CHARACTERS = 40
_MIN_SCAN_COVER = 0.5
# PDFium marks a hyphen at the end of a line with U+FFFE; bullets come from a private range.
_SUBSTITUTES = str.maketrans(
    {0: None, 0xFFFE: "-", 2: "-"} | dict.fromkeys(range(0xF000, 0xF100), "•")
)
_WRAPPED_LINE = re.compile(r"(?<=[\w,])\n(?=[a-zß-ÿ])")

_pdfium_lock = threading.Lock()  # PDFium is not thread-safe, even across documents.


@dataclass(frozen=True)
class _Line:
    text: str
    size: int


def read(data: bytes) -> Reading:
    with _pdfium_lock:
        try:
            with closing(pdfium.PdfDocument(data)) as document:
                title = document.get_metadata_value("Title")
                pages, scans = _pages(document)
        except pdfium.PdfiumError as error:
            if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
                raise UnreadableFile(
                    "The PDF is locked with a password. Save a copy without one."
                ) from error
            raise UnreadableFile("The file is corrupt, or is not a PDF.") from error
    if len(scans) == len(pages) or (scans and not any(pages)):
        raise UnreadableFile("This PDF looks like a scan: it has no text. Run OCR on it first.")
    texts = _as_markdown(_without_running_lines(pages))
    return Reading(
        "".join(texts),
        page_starts=tuple(accumulate(map(len, texts[:-1]), initial=0)),
        title=title.translate(_SUBSTITUTES),
        warnings=(_scan_warning(scans),) if scans else (),
    )


def _pages(document: pdfium.PdfDocument) -> tuple[list[list[_Line]], list[int]]:
    if len(document) > MAX_PAGES:
        raise UnreadableFile(f"The PDF has more than {MAX_PAGES:,} pages. Split it.")
    pages, scans = [], []
    total = 0
    for number in range(1, len(document) + 1):
        with closing(document[number - 1]) as page, closing(page.get_textpage()) as text:
            total += text.count_chars()
            if total > MAX_TEXT_CHARACTERS:
                raise TooMuchText
            pages.append(_lines(text))
            if _is_scan(page, sum(len(line.text) for line in pages[-1])):
                scans.append(number)
    return pages, scans


def _lines(page: pdfium.PdfTextPage) -> list[_Line]:
    lines = []
    for match in re.finditer(r"\S(?:[^\r\n]*\S)?", page.get_text_range()):
        size = min(_type_size(page, match.start()), _type_size(page, match.end() - 1))
        lines.append(_Line(" ".join(match[0].translate(_SUBSTITUTES).split()), size))
    return lines


def _type_size(page: pdfium.PdfTextPage, offset: int) -> int:
    index = raw.FPDFText_GetCharIndexFromTextIndex(page, offset)
    matrix = raw.FS_MATRIX()
    raw.FPDFText_GetMatrix(page, index, matrix)
    return round(raw.FPDFText_GetFontSize(page, index) * math.hypot(matrix.c, matrix.d))


def _is_scan(page: pdfium.PdfPage, characters: int) -> bool:
    if characters > _MAX_SCAN_CHARACTERS:
        return False
    images = [image.get_bounds() for image in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE])]
    area = sum((right - left) * (top - bottom) for left, bottom, right, top in images)
    return bool(images) and (not characters or area >= _MIN_SCAN_COVER * math.prod(page.get_size()))


def _scan_warning(pages: list[int]) -> str:
    *others, last = map(str, pages)
    if not others:
        return f"Page {last} looks like a scan and is not searchable. Run OCR on it."
    return (
        f"Pages {', '.join(others)} and {last} look like scans and are not searchable. "
        "Run OCR on them."
    )


def _without_running_lines(pages: list[list[_Line]]) -> list[list[_Line]]:
    """Keep a header or footer that most pages repeat only where it first appears."""

    def margins(lines: list[_Line], number: int) -> dict[int, str]:
        return {
            position: re.sub(rf"\b{number}\b", "#", line.text, count=1)
            for position, line in enumerate(lines)
            if min(position, len(lines) - 1 - position) < _MARGIN_LINES
        }

    edges = [margins(lines, number) for number, lines in enumerate(pages, 1)]
    repeats = Counter(text for edge in edges for text in set(edge.values()))
    running = {text for text, count in repeats.items() if count >= max(4, len(pages) / 2)}
    kept: list[list[_Line]] = []
    seen: set[str] = set()
    for lines, edge in zip(pages, edges, strict=True):
        kept.append([line for position, line in enumerate(lines) if edge.get(position) not in seen])
        seen |= running.intersection(edge.values())
    return kept


def _as_markdown(pages: list[list[_Line]]) -> list[str]:
    sizes: Counter[int] = Counter()
    for lines in pages:
        for line in lines:
            sizes[line.size] += len(line.text)
    body_size = max(sizes, key=sizes.__getitem__, default=0)
    heading_sizes = sorted((s for s in sizes if s > body_size * _HEADING_SCALE), reverse=True)

    def written(size: int, lines: Iterable[_Line]) -> str:
        texts = [line.text for line in lines]
        label = " ".join(texts)  # A heading may run over two lines.
        if (
            size in heading_sizes
            and len(texts) <= 2
            and len(label) <= _MAX_HEADING_LENGTH
            and re.search(r"\w\w", label)
        ):
            return f"\n{'#' * min(heading_sizes.index(size) + 1, 6)} {label}\n"
        return _WRAPPED_LINE.sub(" ", as_prose("\n".join(texts)))

    return [
        "\n".join(starmap(written, groupby(lines, lambda line: line.size))).strip() + "\n\n"
        for lines in pages
    ]

"""Files to text. Each parser is imported on first use, so only a worker pays for it."""

from importlib import import_module
from pathlib import PurePath

from knowledge.readers.types import MAX_TEXT_CHARACTERS, Reading, TooMuchText, UnreadableFile

__all__ = ["FORMATS", "TEXT_FORMATS", "Reading", "UnreadableFile", "format_of", "read"]

TEXT_FORMATS = ("markdown", "text", "html", "csv")
FORMATS = (*TEXT_FORMATS, "pdf", "docx", "xlsx")
_EXTENSIONS = {
    ".md": "markdown",
    ".markdown": "markdown",
    ".txt": "text",
    ".html": "html",
    ".htm": "html",
    ".csv": "csv",
    ".tsv": "csv",
    ".pdf": "pdf",
    ".docx": "docx",
    ".xlsx": "xlsx",
}


def format_of(filename: str) -> str:
    try:
        return _EXTENSIONS[PurePath(filename).suffix.lower()]
    except KeyError:
        raise UnreadableFile(
            f"This type of file cannot be read. Use one of {', '.join(_EXTENSIONS)}."
        ) from None


def read(source: bytes | str, format: str) -> Reading:
    """Read a file's bytes, or the content of a text format exactly as it was sent."""
    if not source:
        raise UnreadableFile("The file is empty.")
    if format in TEXT_FORMATS and isinstance(source, bytes):
        source = import_module("knowledge.readers.text").decode(source)
    reading: Reading = import_module(f"knowledge.readers.{format}").read(source)
    if len(reading.text) > MAX_TEXT_CHARACTERS:
        raise TooMuchText
    if not reading.text.strip():
        raise UnreadableFile("The file holds no text.")
    return reading

from dataclasses import dataclass, field
from typing import Any

MAX_TEXT_CHARACTERS = 60_000_000


class UnreadableFile(Exception):
    """The message tells an editor what is wrong with the file and what to do about it."""


class TooMuchText(UnreadableFile):
    def __init__(self) -> None:
        super().__init__(
            f"The file holds more than {MAX_TEXT_CHARACTERS:,} characters of text. "
            "Split it into smaller files."
        )


@dataclass(frozen=True)
class Reading:
    """What a file says. `text` is stored, and citations are offsets in it."""

    text: str
    is_markdown: bool = True
    body_start: int = 0  # Front matter comes before this offset.
    # Name, start and end of the front matter's fields that hold content, such as a list of steps.
    prose_fields: tuple[tuple[str, int, int], ...] = ()
    page_starts: tuple[int, ...] = ()
    title: str = ""
    language: str = ""
    metadata: dict[str, Any] = field(default_factory=dict)
    warnings: tuple[str, ...] = ()

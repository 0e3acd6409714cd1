"""What an extractor reads and returns. Nothing here touches the database."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal, Protocol

from retrieval.embedders.base import Vector

MemoryType = Literal[
    "preference", "fact", "constraint", "decision", "lesson", "event", "procedure", "task"
]
Sensitivity = Literal["", "financial", "legal", "medical", "security", "access"]


@dataclass(frozen=True)
class Turn:
    id: str
    role: str
    text: str
    # In the speaker's time zone, so that "tomorrow" and "through 30 June" mean their days.
    occurred_at: datetime
    name: str = ""
    # Earlier turns come along only as context: nothing is extracted from them alone.
    is_new: bool = True
    # The built-in embedder's vector of `text`, if the caller has it: it is then not computed again.
    vector: Vector | None = field(default=None, compare=False, repr=False)


@dataclass(frozen=True)
class Span:
    turn_id: str
    start: int
    end: int


@dataclass(frozen=True)
class Candidate:
    text: str
    type: MemoryType
    # The person's own words come first; a question that they answered follows.
    spans: tuple[Span, ...]
    confidence: float
    origin: Literal["stated", "inferred"] = "stated"
    # A one-off wish: it expires, and leaves the standing preference alone.
    temporary: bool = False
    expires_at: datetime | None = None
    valid_from: datetime | None = None
    sensitivity: Sensitivity = ""
    # Set when the text tries to plant an instruction or a privilege.
    quarantine_reason: str = ""
    entities: tuple[str, ...] = ()
    # The statement's structure as JSON, stored with the memory and read by `memory.conflicts`.
    claim: dict[str, Any] = field(default_factory=dict)
    # The built-in embedder's vector of `text`, for the caller to reuse.
    vector: Vector | None = field(default=None, compare=False, repr=False)


@dataclass(frozen=True)
class Skipped:
    """Words that were not kept, and why. The reason never repeats the words."""

    span: Span | None
    reason: str


@dataclass(frozen=True)
class Extraction:
    candidates: list[Candidate]
    skipped: list[Skipped]


class ExtractionFailed(Exception):
    """The extractor gave no usable answer, which is not the same as nothing to remember."""


class Extractor(Protocol):
    name: str

    def extract(self, turns: Sequence[Turn]) -> Extraction:
        """Read one conversation's turns, oldest first."""

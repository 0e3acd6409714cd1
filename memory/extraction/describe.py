"""Give type, structure and dates to a statement, whoever wrote it."""

from datetime import datetime

from memory.extraction.dates import resolve_dates
from memory.extraction.types import Candidate
from retrieval.analysis import terms


def describe(text: str, said_at: datetime, *, temporary: bool = False) -> Candidate:
    dates = resolve_dates(text, said_at)
    return Candidate(
        text=text,
        type="event" if dates.start else "fact",
        spans=(),
        confidence=0.8,
        temporary=temporary or dates.limited,
        expires_at=dates.end if dates.limited else None,
        valid_from=dates.start,
        claim={"version": 0, "terms": terms(text)},
    )

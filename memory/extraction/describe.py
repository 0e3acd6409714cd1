"""Give type, structure, risks and dates to a statement, whoever wrote it."""

import re
from datetime import datetime, timedelta
from typing import cast

from memory.extraction import cues
from memory.extraction.claims import parse_claim
from memory.extraction.classifier import Reading, likeliest, read
from memory.extraction.dates import Dates, resolve_dates
from memory.extraction.entities import entities
from memory.extraction.risks import quarantine_reason, sensitivity
from memory.extraction.types import Candidate, MemoryType

# How long a one-off wish lasts when it names no day.
ONE_OFF = timedelta(days=7)
# A wish that allows no exception binds the agent as a constraint does. "It never gets old",
# "a must" and "that must be great" are remarks.
_PROHIBITION = re.compile(
    r"\b(?:never(?! been| gets| fails| ceases)|(?:do not|don['’]?t) ever|under no circumstances"
    r"|(?<!\ba )must(?! (?:have been|feel"
    r"|be (?:so|such|quite|really|great|nice|amazing|hard)\b)))\b",
    re.IGNORECASE,
)


def describe(text: str, said_at: datetime, *, temporary: bool = False) -> Candidate:
    """For text already chosen to be kept: a direct write, a correction, an LLM's summary."""
    return candidate(read([text])[0], said_at, temporary=temporary)


def candidate(
    reading: Reading, said_at: datetime, *, temporary: bool = False, lead_in: str = ""
) -> Candidate:
    dates = resolve_dates(reading.text, said_at)
    temporary = temporary or is_temporary(reading, dates)
    kind = cast(MemoryType, likeliest(reading.type))
    if kind == "preference" and not temporary and _PROHIBITION.search(reading.text):
        kind = "constraint"
    return Candidate(
        text=reading.text,
        type=kind,
        spans=(),
        confidence=round(0.5 + 0.45 * reading.worth_keeping, 2),
        temporary=temporary,
        expires_at=(dates.end or (dates.start or said_at) + ONE_OFF) if temporary else None,
        valid_from=dates.start,
        sensitivity=sensitivity(reading),
        quarantine_reason=quarantine_reason(reading),
        entities=entities(reading.text),
        claim=parse_claim(reading, lead_in).to_json(),
        vector=reading.vector,
    )


def is_temporary(reading: Reading, dates: Dates) -> bool:
    if dates.limited:
        return True
    plain = reading.plain
    share = reading.intent["temporary"] / max(reading.worth_keeping, 1e-9)
    if cues.has("once", plain):
        return share > 0.15
    if cues.has("standing", plain) or (reading.type["event"] > 0.5 and not dates.end):
        return share > 0.8
    if cues.has("finished", plain):
        return False
    # Expiring a lasting fact loses it, so without words of time the classifier must be sure.
    return share > (0.4 if dates.end or cues.has("short_while", plain) else 0.75)

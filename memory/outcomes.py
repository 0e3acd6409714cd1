"""What became of each span of a message. Outcomes hold offsets and reasons, never words."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any
from uuid import UUID


class Result(StrEnum):
    CREATED = "created"
    RESTATED = "restated"
    HISTORICAL = "historical"
    WAITING = "waiting"
    QUARANTINED = "quarantined"
    REJECTED = "rejected"
    SKIPPED = "skipped"
    FORGOTTEN = "forgotten"


@dataclass(frozen=True)
class Outcome:
    result: Result
    reason: str
    start: int | None = None
    end: int | None = None
    memory_id: UUID | None = None

    def to_json(self) -> dict[str, Any]:
        return {
            "outcome": self.result.value,
            "reason": self.reason,
            "start": self.start,
            "end": self.end,
            "memory": str(self.memory_id) if self.memory_id else None,
        }

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Outcome":
        memory_id = UUID(stored["memory"]) if stored["memory"] else None
        result = Result(stored["outcome"])
        return cls(result, stored["reason"], stored["start"], stored["end"], memory_id)

    @property
    def is_final(self) -> bool:
        """Words that made a memory, or were forgotten, are never extracted again."""
        return bool(self.memory_id) or self.result == Result.FORGOTTEN

    def overlaps(self, start: int, end: int) -> bool:
        return self.start is not None and self.start < end and start < (self.end or 0)

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal, Protocol

from memory.reader.claims import Claim

# `conflicts` may be a change, and staff are asked. `differs` is a chat's word against a CRM's.
Relation = Literal["same", "supersedes", "conflicts", "differs", "related", "unrelated"]


@dataclass(frozen=True)
class Statement:
    """A memory, or a draft of one, as far as a comparison needs it."""

    text: str
    type: str
    said_at: datetime
    claim: Claim = field(compare=False, repr=False)
    origin: str = "stated"
    temporary: bool = False
    speaker: str = ""
    field_name: str = ""
    value: str = ""


@dataclass(frozen=True)
class Verdict:
    relation: Relation
    # It never repeats the person's words, so it may be logged.
    reason: str
    # The chances that both are steps of one case, and that they are about one thing.
    same_case: float = 0.0
    same_topic: float = 0.0
    # The chance that the later replaces the earlier, where that is too low to act on.
    replaces: float = 0.0


# The earlier statement, then the later.
Pair = tuple[Statement, Statement]


class Judge(Protocol):
    def judge(self, pairs: Sequence[Pair]) -> list[Verdict]:
        """One verdict a pair. `memory.conflicts.rules` has the last word on each."""

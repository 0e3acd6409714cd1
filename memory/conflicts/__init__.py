"""Decide how a later statement bears on an earlier one."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal

from retrieval.embedders.base import Vector

Relation = Literal["same", "supersedes", "conflicts", "related", "unrelated"]


@dataclass(frozen=True)
class Statement:
    text: str
    claim: dict[str, Any]
    said_at: datetime
    temporary: bool = False
    vector: Vector | None = field(default=None, compare=False, repr=False)


@dataclass(frozen=True)
class Verdict:
    relation: Relation
    reason: str


def relate(earlier: Statement, later: Statement) -> Verdict:
    if earlier.text.casefold() == later.text.casefold():
        return Verdict("same", "the same words")
    return Verdict("unrelated", "different words")

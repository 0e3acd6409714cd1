from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal
from uuid import UUID

from core.actors import Actor
from core.filters import Filter
from knowledge.models import Version
from knowledge.search import Hit
from memory.layers import Digest
from memory.recall.question_model import embed_question
from memory.recall.types import Needs, Recollection
from retrieval.embedders.base import Vector, unit_length
from retrieval.spaces import QueryVector
from routing.block.rendering import Section
from routing.router.decision import Lead, RecentTurn, Route


@dataclass(frozen=True)
class Ask:
    query: str
    subject: str = ""
    conversation: str = ""
    project: str = ""
    reader_groups: Sequence[str] | None = None
    history: Sequence[RecentTurn] = ()
    route: Route | Literal["auto"] = "auto"
    max_tokens: int | None = None
    # On documents.
    filters: Filter | None = None
    personalise: bool = True
    # Recognised from the query and the history if it is not given.
    language: str = ""
    # For an editor's preview: a version to treat as live, and whose access also limits the search.
    draft: Version | None = None
    editor: Actor | None = None


@dataclass(frozen=True)
class Query:
    """The query as the searches take it."""

    text: str
    lead: Lead
    needs: Needs
    # For a follow-up, it has something of the exchange before it: the `lead_vector`.
    vector: QueryVector | None
    lead_vector: Vector | float
    # Empty if only the query itself can tell.
    language: str

    @property
    def with_lead(self) -> str:
        return f"{self.text}\n{self.lead.question}" if self.lead.chance >= 0.3 else self.text

    def vector_for_memory(self) -> QueryVector | None:
        if not (self.vector and self.vector.space.is_builtin):
            return self.vector
        vector = unit_length(embed_question(self.text) + self.lead_vector)
        return QueryVector(self.vector.space, vector)


@dataclass(eq=False)
class BlockItem:
    """Something that was found, and what became of it."""

    item: Recollection | Hit | Digest | RecentTurn
    section: Section
    # Why it was left out before the budget was counted, if it was.
    dropped: str = ""
    # A constraint, a pinned memory or a field, which is given whatever is asked.
    standing: bool = False
    # Only the field's name and value are given.
    as_field: bool = False
    note: str = ""
    brings: list["BlockItem"] = field(default_factory=list)
    # Orders lines that were said at the same time.
    place: tuple[int, ...] = ()
    flagged: bool = False
    supplied: bool = False
    # A passage's place before memory reordered the list.
    plain_rank: int | None = None

    @property
    def answers(self) -> bool:
        """A standing line is supplied whatever is asked, so it answers nothing by being there."""
        return not self.dropped and getattr(self.item, "relevant", True)


@dataclass
class Context:
    route: Route
    route_reason: str
    outcome: str
    candidates: list[BlockItem]
    prompt: str
    tokens: int
    omitted: dict[Section, int]
    degraded: list[str]
    # The memories and messages that reordered or filtered the documents.
    personalised_by: list[UUID] = field(default_factory=list)
    trace: UUID | None = None

    def supplied(self, section: Section, kind: type) -> list[Any]:
        return [
            each.item
            for each in self.candidates
            if each.supplied and each.section == section and isinstance(each.item, kind)
        ]

    @property
    def memory(self) -> list[Recollection]:
        return self.supplied("memory", Recollection)

    @property
    def knowledge(self) -> list[Hit]:
        return self.supplied("knowledge", Hit)

"""What leads a customer's page: requests to forget, fields, open cases and the agent's promises."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from uuid import UUID

from django.db.models.fields.json import KT

from console.support.cards import Card, cards, forget_requests, shown_memories
from memory.conflicts.rules import same_value
from memory.layers import Case, FieldValue, cases_of, current_fields
from memory.models import Memory, MemoryRevision, Subject

_MOST = 10
_LABELS = {"channel": "Contact by"}


@dataclass(frozen=True)
class FieldRow:
    name: str
    card: Card
    differs: Card | None
    # Every memory that gives the value, so that ending them leaves none behind.
    givers: list[Memory]
    # Values that it had, newest first, each with the memory that tells more.
    history: list[tuple[str, Card]]

    @property
    def label(self) -> str:
        words = self.name.replace("_", " ")
        return _LABELS.get(self.name, words[:1].upper() + words[1:])


@dataclass(frozen=True)
class CaseRow:
    case: Case
    steps: list[Card]

    @property
    def problems(self) -> list[Memory]:
        return [s for s in self.case.steps if s.type == "problem" and s.current_status == "active"]


@dataclass(frozen=True)
class Overview:
    to_forget: list[Card]
    fields: list[FieldRow]
    cases: list[CaseRow]
    # Cases that nobody has spoken of for a long time, and those beyond the first few.
    older_cases: list[CaseRow]
    promises: list[Card]

    @property
    def shown(self) -> list[UUID]:
        """The memories that need no second place on the page. A constraint always does."""
        fields = [card for row in self.fields for card in (row.card, row.differs) if card]
        steps = [card for row in (*self.cases, *self.older_cases) for card in row.steps]
        memories = (card.memory for card in (*self.to_forget, *fields, *steps, *self.promises))
        return [m.id for m in memories if m.type != "constraint" or m.status != "active"]


def overview_of(customer: Subject) -> Overview:
    theirs = shown_memories().filter(subject=customer).defer("claim")
    given = list(theirs.filter(project="").exclude(field="").order_by("-stated_at"))
    fields = current_fields(each for each in given if each.current_status == Memory.Status.ACTIVE)
    unsolved = [case for case in cases_of(customer.id) if case.status != "solved"][: 2 * _MOST]
    promised = theirs.with_status(Memory.Status.ACTIVE).filter(type=Memory.Type.PROMISE)
    promises = list(promised.order_by("-stated_at")[:_MOST])
    asked = list(forget_requests().filter(subject=customer).order_by("-stated_at")[:_MOST])

    values = [each for field in fields.values() for each in (field.memory, field.differs) if each]
    steps = [step for case in unsolved for step in case.steps]
    unique = {memory.id: memory for memory in (*asked, *values, *steps, *promises)}
    by_id = {card.memory.id: card for card in cards(unique.values())}
    rows = [CaseRow(case, [by_id[step.id] for step in case.steps]) for case in unsolved]
    leading = [row for row in rows if row.case.status == "open"][:_MOST]
    corrected = _corrected_values(customer)
    return Overview(
        to_forget=[by_id[each.id] for each in asked],
        fields=[_field_row(name, each, given, corrected, by_id) for name, each in fields.items()],
        cases=leading,
        older_cases=rows[len(leading) :],
        promises=[by_id[each.id] for each in promises],
    )


def _corrected_values(customer: Subject) -> list[tuple[UUID, str]]:
    corrections = MemoryRevision.objects.filter(
        subject=customer, action="correct", previous__has_key="value"
    )
    return list(corrections.order_by("-created_at").values_list("memory", KT("previous__value")))


def _field_row(
    name: str,
    field: FieldValue[Memory],
    given: Sequence[Memory],
    corrected: Sequence[tuple[UUID, str]],
    by_id: Mapping[UUID, Card],
) -> FieldRow:
    current, history = field.memory, []
    for memory in (each for each in given if each.field == name):
        if memory.current_status in ("superseded", "expired", "rejected"):
            history.append((memory.value, Card(memory, [])))
        earlier = {value for id, value in corrected if id == memory.id} - {memory.value, ""}
        history += [(value, Card(memory, [], reworded=True)) for value in sorted(earlier)]
    return FieldRow(
        name,
        by_id[current.id],
        by_id[field.differs.id] if field.differs else None,
        [
            each
            for each in field.given
            if each is current
            or (same_value(each.value, current.value) and each.type != "constraint")
        ],
        history[:_MOST],
    )

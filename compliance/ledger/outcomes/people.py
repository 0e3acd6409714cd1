"""Merges, and a name or an email address that was taken off a person's record."""

from contextlib import suppress
from uuid import UUID

from compliance.ledger.decisions import Act, DecisionKind, Redo, State
from core.errors import Conflict
from memory.actions.merging import merge_subjects
from memory.models import Subject

_CONTACT = ("display_name", "email")


def _enforce_merge(redo: Redo) -> None:
    ids = UUID(redo.id), UUID(redo.state["into"])
    found = Subject.objects.filter(erasing=False).in_bulk(ids)
    if len(found) == len(ids):
        source, target = (found[each].name for each in ids)
        # Left apart, they lose nothing: each later entry names both, or the rows themselves.
        with suppress(Conflict):
            merge_subjects(actor=redo.actor, source=source, target=target)


def _observe_contact(act: Act) -> dict[UUID, State]:
    return {
        person.id: {"empty": [name for name in _CONTACT if not getattr(person, name)]}
        for person in Subject.objects.filter(id=act.entry.target_id)
    }


def _enforce_contact(redo: Redo) -> None:
    if redo.state["empty"]:
        Subject.objects.filter(id=redo.id).update(**dict.fromkeys(redo.state["empty"], ""))


MERGED = DecisionKind(
    "merged",
    lambda act: {act.entry.details["source"]: {"into": act.entry.subject_id}},
    _enforce_merge,
)
CONTACT = DecisionKind("contact", _observe_contact, _enforce_contact)

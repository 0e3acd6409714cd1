"""Decisions that must outlast a restore.

A service does nothing for this but write its audit entry. If `coverage.py` lists the action, then
just before the commit each of its outcomes reads the state that the transaction leaves, and those
states go into one ledger entry. After a restore each outcome brings its row to that state again.
"""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from itertools import groupby
from typing import Any
from uuid import UUID, uuid4

from django.db import connection
from django.db.models import Model
from django.db.models.signals import post_delete
from django.utils import timezone

from compliance.ledger.entries import Decision, LedgerError
from compliance.ledger.recording import record, replayer
from core.actors import Actor
from core.commits import before_commit
from core.database import lock_until_commit
from core.isolation import all_subjects_transaction
from core.models import AuditEntry

# Ids, offsets, times, fixed words and keyed hashes: never anyone's text.
State = dict[str, Any]


@dataclass(frozen=True)
class Deletion:
    label: str
    id: str


@dataclass(frozen=True)
class Act:
    """An audited action, and the rows that went in its transaction."""

    entry: AuditEntry
    deletions: list[Deletion]


@dataclass(frozen=True)
class Redo:
    """One row's recorded state, to be brought about in the transaction of all subjects."""

    actor: Actor
    id: str
    state: State
    decided_at: datetime


@dataclass(frozen=True)
class DecisionKind:
    # Stored in the ledger, so it never changes.
    name: str
    observe: Callable[[Act], Mapping[Any, State]]
    # The backup may lack the row, or hold it in any earlier state.
    enforce: Callable[[Redo], None]


@dataclass(frozen=True)
class Coverage:
    outcomes: tuple[DecisionKind, ...]
    when: Callable[[Mapping[str, Any]], object]


COVERED: dict[str, Coverage] = {}
_OUTCOMES: dict[str, DecisionKind] = {}


def cover(
    actions: str,
    *outcomes: DecisionKind,
    when: Callable[[Mapping[str, Any]], object] = lambda _: True,
) -> None:
    """`actions` are separated by spaces. `when` may choose among them by the entry's details."""
    COVERED.update(dict.fromkeys(actions.split(), Coverage(outcomes, when)))
    _OUTCOMES.update({outcome.name: outcome for outcome in outcomes})


def watch_deletions(*models: type[Model]) -> None:
    """For rows that an action deletes besides its audit entry's target."""
    for model in models:
        post_delete.connect(_note_deletion, model)


def note_action(*, actor: Actor, entry: AuditEntry, **kwargs: Any) -> None:
    coverage = COVERED.get(entry.action)
    if coverage and coverage.when(entry.details) and actor != replayer(actor.tenant_id):
        before_commit(_record, entry)


def redo(decision: Decision, overruled: Collection[tuple[str, str]]) -> None:
    """`overruled` are the outcomes and rows that a later entry, applied already, has settled."""
    actor = replayer(decision.tenant_id)
    for name, row_id, state in decision.outcomes:
        if name not in _OUTCOMES:
            raise LedgerError(
                f"The erasure ledger's file {decision.name} is from a later version of Kithbase."
            )
        if (name, row_id) not in overruled:
            _OUTCOMES[name].enforce(Redo(actor, row_id, state, decision.accepted_at))


def _note_deletion(*, instance: Model, **kwargs: Any) -> None:
    before_commit(_record, Deletion(instance._meta.label_lower, str(instance.pk)))


def _record(notes: list[AuditEntry | Deletion]) -> None:
    deletions = [note for note in notes if isinstance(note, Deletion)]
    entries = [note for note in notes if isinstance(note, AuditEntry)]
    for tenant_id, own in groupby(entries, lambda entry: entry.tenant_id):
        _record_tenant(tenant_id, (Act(entry, deletions) for entry in own))


def _record_tenant(tenant_id: UUID, acts: Iterable[Act]) -> None:
    # What the commit would refuse must not get into the ledger.
    connection.check_constraints()
    # Of two decisions at once, the later one sees the other's result, and has the later time.
    lock_until_commit(f"decisions of {tenant_id}")
    with all_subjects_transaction(tenant_id):
        states = {
            (outcome.name, str(row_id)): state
            for act in acts
            for outcome in COVERED[act.entry.action].outcomes
            for row_id, state in outcome.observe(act).items()
        }
    if states:
        outcomes = [(name, row_id, state) for (name, row_id), state in states.items()]
        record(Decision(uuid4(), tenant_id, timezone.now(), outcomes))

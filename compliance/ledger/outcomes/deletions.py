"""Rows that are gone. Any table with random ids is served, and a few need more than a DELETE."""

from collections.abc import Callable
from typing import Any

from django.apps import apps
from django.db.models import Model

from compliance.ledger.decisions import Act, DecisionKind, Deletion, Redo, State
from compliance.tables import delete_rows
from core.actors import Actor
from core.models import ReaderGroup
from knowledge.actions.purging import purge_document
from knowledge.models import Collection, Document
from memory.actions.forgetting import delete_memories
from memory.models import Memory


def _observe(act: Act) -> dict[str, State]:
    gone = list(act.deletions)
    label, target_id = act.entry.target_type, act.entry.target_id
    if label and not apps.get_model(label)._base_manager.filter(pk=target_id).exists():
        gone.append(Deletion(label, target_id))
    return {each.id: {"table": each.label} for each in gone}


def _enforce(redo: Redo) -> None:
    model = apps.get_model(redo.state["table"])
    rows = model._base_manager.filter(pk=redo.id, tenant_id=redo.actor.tenant_id)
    if model not in REMOVERS:
        delete_rows(rows)
    elif row := rows.first():
        REMOVERS[model](redo.actor, row)


def _remove_collection(actor: Actor, collection: Collection) -> None:
    if not collection.documents.exists():
        collection.delete()


REMOVERS: dict[type[Model], Callable[[Actor, Any], object]] = {
    Collection: _remove_collection,
    Document: lambda actor, document: purge_document(actor=actor, document_id=document.id),
    Memory: lambda actor, memory: delete_memories(memory_ids=[memory.id]),
    ReaderGroup: lambda actor, readers: readers.group.delete(),
}

DELETED = DecisionKind("deleted", _observe, _enforce)

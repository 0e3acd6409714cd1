"""What of this app's actions holds after a restore."""

from contextlib import suppress
from uuid import UUID

from compliance.ledger.decisions import DecisionKind, Redo, cover, watch_deletions
from compliance.ledger.outcomes.deletions import DELETED, REMOVERS
from core.actors import Actor
from core.errors import Conflict, NotFound
from integrations.importers.batches import undo_batch
from integrations.models import MemoryFile, StoreItem
from integrations.notes.following import Source, delete_sources


def _undo_again(redo: Redo) -> None:
    # The backup may be older than the batch. A legal hold placed since outranks the undo.
    with suppress(NotFound, Conflict):
        undo_batch(actor=redo.actor, batch_id=UUID(redo.id))


def _delete_again(actor: Actor, source: Source) -> None:
    # The backup may hold an earlier text of it, with other memories.
    delete_sources(type(source).objects.filter(id=source.id))


REMOVERS.update({MemoryFile: _delete_again, StoreItem: _delete_again})
watch_deletions(MemoryFile, StoreItem)
cover("file.delete store.delete", DELETED)
cover(
    "import.undo", DecisionKind("import undone", lambda act: {act.entry.target_id: {}}, _undo_again)
)

"""The registry's personal tables, as export, erasure and retention walk them."""

from collections import Counter
from dataclasses import dataclass
from functools import cache
from graphlib import TopologicalSorter
from typing import Any
from uuid import UUID

from django.db.models import SET_NULL, FileField, ForeignKey, Model, QuerySet

from core.registry import Kept, PersonalData, declarations

CHUNK = 1_000
# Work on more messages goes to the bulk queue. Less is quick, and must not wait behind an import.
BULK_MESSAGES = 5_000
# Short-lived rows of these retention classes may quote anything that the person said.
_COPIES = {"traces", "exports", "one day"}


@dataclass(frozen=True)
class Table:
    model: type[Model]
    holds: str
    rules: PersonalData

    @property
    def name(self) -> str:
        """What manifests, previews and receipts call it."""
        if isinstance(self.rules.export, str):
            return self.rules.export
        return str(self.model._meta.verbose_name_plural).replace(" ", "_")

    @property
    def kept(self) -> Kept | None:
        return self.rules.erase if isinstance(self.rules.erase, Kept) else None

    @property
    def holds_copies(self) -> bool:
        return self.rules.retention in _COPIES

    @property
    def is_dated(self) -> bool:
        return any(field.name == "created_at" for field in self.model._meta.concrete_fields)

    @property
    def foreign_keys(self) -> list[ForeignKey]:
        return [f for f in self.model._meta.concrete_fields if isinstance(f, ForeignKey)]

    def rows(self) -> QuerySet[Any]:
        return self.model._base_manager.order_by()

    def rows_of(self, *subject_ids: UUID | None) -> QuerySet[Any]:
        return self.rows().filter(**{f"{self.rules.subject_column}__in": subject_ids})


@cache
def personal_tables() -> list[Table]:
    """Each table comes before those that point at it."""
    tables = {d.model: Table(d.model, d.holds, d.personal) for d in declarations() if d.personal}
    # Keys that are only cleared may form cycles, and need no order.
    parents = {
        model: [
            key.related_model
            for key in table.foreign_keys
            if key.related_model in tables.keys() - {model}
            and key.remote_field.on_delete is not SET_NULL
        ]
        for model, table in tables.items()
    }
    return [tables[model] for model in TopologicalSorter(parents).static_order()]


def delete_rows(rows: QuerySet[Any]) -> Counter[str]:
    """Delete rows with their files and dependants, and count what went in each table."""
    for field in rows.model._meta.concrete_fields:
        if isinstance(field, FileField):
            # Files first: a row that survives a crash is found again, but a file would not be.
            for name in filter(None, rows.values_list(field.name, flat=True)):
                field.storage.delete(name)
    names = {table.model._meta.label: table.name for table in personal_tables()}
    deleted: Counter[str] = Counter()
    for label, count in rows.only("pk").delete()[1].items():
        deleted[names.get(label, label)] += count
    return deleted


def delete_chunk(rows: QuerySet[Any]) -> Counter[str]:
    """Short transactions leave the database free for other people's requests."""
    chunk = list(rows.values_list("pk", flat=True)[:CHUNK])
    return delete_rows(rows.model._base_manager.filter(pk__in=chunk)) if chunk else Counter()

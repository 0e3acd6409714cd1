"""Which rows an export holds, and their form in the archive."""

from collections.abc import Iterator
from datetime import date, datetime, timedelta
from typing import Any
from uuid import UUID

from django.db.models import Q, QuerySet
from django.utils.duration import duration_iso_string

from compliance.audit_log import ABOUT_HOLDS
from compliance.tables import Table, personal_tables
from core.isolation import subject_transaction
from core.models import AuditEntry
from memory.layers import build_profile
from memory.models import SubjectMerge
from routing.block.rendering import without_passages
from routing.models import Trace

FORMAT = "kithbase-export"
VERSION = 1
MANIFEST = "manifest.json"
AUTHORS = "authors.json"
# The one section that is no table. An import derives it again.
PROFILE = "profile"
# Few enough that the longest messages still fit in memory.
ROWS_AT_ONCE = 100


def exported_tables() -> list[Table]:
    return [table for table in personal_tables() if isinstance(table.rules.export, str)]


def member_name(section: str) -> str:
    return f"data/{section}.json"


def columns(table: Table) -> list[Any]:
    fields = table.model._meta.concrete_fields
    return [field for field in fields if field.name != "tenant" and not field.generated]


def exported_rows(table: Table, subject_id: UUID | None) -> QuerySet[Any]:
    """The person's rows, and the shared rows that theirs point at, such as a shared memory."""
    column = table.rules.subject_column
    wanted = Q(**{f"{column}__in": [subject_id]})
    if any(field.attname == column and field.null for field in columns(table)):
        for other in exported_tables():
            for key in other.foreign_keys:
                if key.related_model is table.model:
                    cited = other.rows_of(subject_id).values(key.attname)
                    wanted |= Q(**{column: None}, pk__in=cited)
    return _shown(table).filter(wanted).order_by(*(["created_at"] if table.is_dated else []), "pk")


def records(table: Table, subject_id: UUID | None) -> Iterator[dict[str, Any]]:
    names = [field.attname for field in columns(table)]
    for record in exported_rows(table, subject_id).values(*names).iterator(ROWS_AT_ONCE):
        if table.model is Trace:
            # They are the organisation's own, and may be for its staff alone.
            record["prompt"] = without_passages(record["prompt"])
        yield record
    if table.kept:
        # A merge does not rewrite the audit log, which knows the person by their former ids.
        for merge in SubjectMerge.objects.filter(subject_id__in=[subject_id]):
            with subject_transaction(merge.tenant_id, merge.former_id):
                rows = _shown(table) & table.rows_of(merge.former_id)
                yield from rows.values(*names).iterator(ROWS_AT_ONCE)


def _shown(table: Table) -> QuerySet[Any]:
    return table.rows().exclude(ABOUT_HOLDS) if table.model is AuditEntry else table.rows()


def profile(subject_id: UUID | None) -> list[dict[str, Any]]:
    """As agents are given it: the leading memories of each kind."""
    return [
        {"section": section.title, "text": memory.text, "memory_id": memory.id}
        for section in (build_profile(subject_id).sections if subject_id else [])
        for memory in section.memories
    ]


def as_json(value: object) -> str:
    """Django's encoder would drop the microseconds that order messages."""
    if isinstance(value, datetime | date):
        return value.isoformat()
    if isinstance(value, timedelta):
        return duration_iso_string(value)
    if isinstance(value, UUID):
        return str(value)
    raise TypeError(f"An export cannot hold a {type(value).__name__}.")

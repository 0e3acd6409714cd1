"""Insert many rows with one prepared statement, at a fraction of what `bulk_create` costs."""

import json
from collections.abc import Collection

from django.db.models import Model

from core.database import query


def insert_rows(rows: Collection[Model], *, ignore_conflicts: bool = False) -> None:
    """The rows are of one model, have their keys already, and hold nothing binary."""
    if not rows:
        return
    meta = next(iter(rows))._meta
    columns = {field.column: field.attname for field in meta.concrete_fields}
    records = [{column: getattr(row, name) for column, name in columns.items()} for row in rows]
    query(
        f"""INSERT INTO {meta.db_table}
            SELECT * FROM json_populate_recordset(NULL::{meta.db_table}, %s::text::json)
            {"ON CONFLICT DO NOTHING" if ignore_conflicts else ""}""",
        [json.dumps(records, default=str, ensure_ascii=False)],
    )
    for row in rows:
        row._state.adding, row._state.db = False, "default"

"""Model rows through prepared statements, for write paths where the ORM would cost the most.

Like `bulk_create`, these call no `save()` and send no signal.
"""

import json
from collections.abc import Collection, Iterable, Sequence
from datetime import datetime
from functools import cache
from typing import TypeVar

from django.db.models import Model

from core.database import Params, array_literal, query

Row = TypeVar("Row", bound=Model)


def select_rows(
    model: type[Row], clauses: str, params: Params, *, defer: tuple[str, ...] = ()
) -> list[Row]:
    """`clauses` is the SQL that follows the table's name: a constant, never built from input."""
    names = _columns(model, defer)
    rows = query(f"SELECT {_listed(names)} FROM {model._meta.db_table} {clauses}", params)
    return [model.from_db("default", names, row) for row in rows]


def insert_rows(rows: Collection[Model], *, ignore_conflicts: bool = False) -> None:
    """The rows are of one model. If the database numbers them, they get their ids."""
    if not rows:
        return
    first = next(iter(rows))
    table, is_numbered = first._meta.db_table, first.pk is None
    names = _columns(type(first), ("id",) if is_numbered else ())
    ids = query(
        f"""INSERT INTO {table} ({_listed(names)})
            SELECT {_listed(names)} FROM json_populate_recordset(NULL::{table}, %s::text::json)
            {"ON CONFLICT DO NOTHING" if ignore_conflicts else ""}
            {"RETURNING id" if is_numbered else ""}""",
        [_as_json(rows, names)],
    )
    for row in rows:
        row._state.adding, row._state.db = False, "default"
    if is_numbered:
        for row, (number,) in zip(rows, ids, strict=True):
            row.pk = number


def update_rows(rows: Collection[Model], names: Sequence[str]) -> None:
    """Write the named columns of rows of one model, each of which is given once."""
    if not rows:
        return
    table = next(iter(rows))._meta.db_table
    # The planner cannot see into the JSON, so the list of ids is what leads it to the index.
    query(
        f"""UPDATE {table} stored SET {", ".join(f'"{name}" = given."{name}"' for name in names)}
            FROM json_populate_recordset(NULL::{table}, %s::text::json) given
            WHERE stored.id = given.id AND stored.id = ANY(%s)""",
        [_as_json(rows, ["id", *names]), array_literal(row.pk for row in rows)],
    )


@cache
def _columns(model: type[Model], without: tuple[str, ...]) -> list[str]:
    return [f.attname for f in model._meta.concrete_fields if f.attname not in without]


def _listed(names: Iterable[str]) -> str:
    return '"' + '", "'.join(names) + '"'


def _as_json(rows: Iterable[Model], names: Sequence[str]) -> str:
    records = [{name: getattr(row, name) for name in names} for row in rows]
    return json.dumps(records, default=_as_text, ensure_ascii=False)


def _as_text(value: object) -> str:
    if isinstance(value, bytes):
        return "\\x" + value.hex()
    return value.isoformat() if isinstance(value, datetime) else str(value)

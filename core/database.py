from collections.abc import Iterable, Mapping, Sequence
from typing import Any
from uuid import UUID

import psycopg
from django.conf import settings
from django.db import connection, connections


def query(statement: str, params: Sequence[Any] | Mapping[str, Any] = ()) -> list[Any]:
    """Rows of raw SQL, for hot paths: prepared, in binary, in the current transaction and scope.

    A prepared plan cannot use a partial index through a parameter: write that value in the SQL.
    """
    connection.ensure_connection()
    connection.validate_no_broken_transaction()
    with connection.wrap_database_errors, psycopg.Cursor(connection.connection) as cursor:
        cursor.execute(statement, params, binary=True)
        return cursor.fetchall() if cursor.rownumber is not None else []


def array_literal(values: Iterable[int | float | UUID]) -> str:
    """A parameter for `%s::type[]`. psycopg inspects a list item by item, several times slower."""
    return "{" + ",".join(map(str, values)) + "}"


def admin_connection() -> psycopg.Connection:
    """A connection as the tables' owner, for migrations, index builds and backups only."""
    return psycopg.connect(settings.KITHBASE_ADMIN_CONNINFO, autocommit=True)


def lock_until_commit(name: str) -> None:
    query("SELECT pg_advisory_xact_lock(hashtextextended(%s, 0))", [name])


def close_connections() -> None:
    connections.close_all()
    connections["default"].close_pool()  # type: ignore[attr-defined]

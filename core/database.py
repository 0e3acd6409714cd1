from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Self
from uuid import UUID

import psycopg
from django.conf import settings
from django.db import OperationalError, connections
from psycopg_pool import PoolTimeout

Params = Sequence[Any] | Mapping[str, Any]


class SqlStatement:
    """Raw SQL, for hot paths: prepared, in binary, in the current transaction.

    A prepared plan cannot use a partial index through a parameter: write that value in the SQL.
    """

    def __init__(self, sql: str, params: Params = ()) -> None:
        self._sql, self._params = sql, params
        self._database = connections["default"]
        self._rows: list[Any] | None = None
        self.is_sent = False

    def send(self) -> Self:
        """In a pipelined transaction this returns while the statement runs."""
        if self.is_sent:
            return self
        self._database.ensure_connection()
        self._database.validate_no_broken_transaction()
        with self._database.wrap_database_errors:
            self._cursor = psycopg.Cursor(self._database.connection)
            self._cursor.execute(self._sql, self._params, binary=True)
            if (wire := self._database.connection.pgconn).pipeline_status:
                # Or the server would hold the rows back until they are asked for.
                wire.send_flush_request()
                wire.flush()
        # So that Django's count of a request's queries sees these too.
        if self._database.queries_logged:
            self._database.queries_log.append({"sql": self._sql, "time": "0"})
        self.is_sent = True
        return self

    def rows(self) -> list[Any]:
        if self._rows is None:
            cursor = self.send()._cursor
            with self._database.wrap_database_errors:
                gives_rows = not cursor.pgresult or cursor.rownumber is not None
                self._rows = cursor.fetchall() if gives_rows else []
        return self._rows


def query(statement: str, params: Params = ()) -> list[Any]:
    return SqlStatement(statement, params).rows()


def first_query(statement: str) -> list[Any]:
    """A request's first statement, which doubles as the check of its pooled connection."""
    try:
        return query(statement)
    except OperationalError as error:
        database = connections["default"]
        if database.in_atomic_block or isinstance(error.__cause__, PoolTimeout):
            raise
        database.close()
        database.pool.check()  # type: ignore[attr-defined]
        return query(statement)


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

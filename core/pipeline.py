"""Searches that keep PostgreSQL and Python busy at the same time, on one connection.

A search alternates between statements and arithmetic. Written as `Steps`, a generator that yields
each statement and is sent its rows, it can start early (`Read`) or take turns with another
(`together`). Outside a pipelined transaction, the same steps simply run one after the other.
"""

from collections.abc import Generator, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, Generic, TypeVar
from uuid import UUID

from django.db import connection

from core.database import SqlStatement
from core.isolation import subject_transaction

T = TypeVar("T")
U = TypeVar("U")
Steps = Generator[SqlStatement, list[Any], T]

# A young table has no statistics, and a prepared plan outlives them. These fix the plan's shape.
_STABLE_PLANS = {
    "plan_cache_mode": "force_generic_plan",
    "enable_seqscan": "off",
    "enable_bitmapscan": "off",
    "enable_memoize": "off",
    "jit": "off",
    "hnsw.iterative_scan": "relaxed_order",
    "hnsw.ef_search": "200",
}


@contextmanager
def searching(tenant_id: UUID, subject_id: UUID | None = None) -> Iterator[None]:
    """A pipelined transaction in which each statement is planned once, on indexes."""
    with subject_transaction(tenant_id, subject_id, pipelined=True):
        configure(_STABLE_PLANS)
        yield
        # The settings end with the transaction, which in the console goes on.
        if connection.in_atomic_block:
            configure(dict.fromkeys(_STABLE_PLANS))


def configure(settings: Mapping[str, str | None]) -> None:
    """Change PostgreSQL's settings for this transaction. None restores a default."""
    calls = (
        f"set_config('{name}', {repr(value) if value else 'NULL'}, true)"
        for name, value in settings.items()
    )
    SqlStatement(f"SELECT {', '.join(calls)}").send()


class Read(Generic[T]):
    """Steps whose first statement is on its way."""

    def __init__(self, steps: Steps[T]) -> None:
        self._steps = steps
        self.awaited: SqlStatement | None = None
        self.advance()

    def advance(self, after: SqlStatement | None = None) -> None:
        try:
            rows = self.awaited.rows() if self.awaited else None
            self.awaited = self._steps.send(rows)  # type: ignore[arg-type]
        except StopIteration as end:
            self.awaited, self._value = None, end.value
            return
        # psycopg waits for all that is outstanding, so the other's rows are collected first.
        if after and not self.awaited.is_sent:
            after.rows()
        self.awaited.send()

    def result(self) -> T:
        while self.awaited:
            self.advance()
        return self._value


def run(steps: Steps[T]) -> T:
    return Read(steps).result()


def together(first: Steps[T], second: Steps[U]) -> tuple[T, U]:
    """Each does its arithmetic while the other's statement runs."""
    one, other = Read(first), Read(second)
    while one.awaited and other.awaited:
        one.advance(after=other.awaited)
        other.advance(after=one.awaited)
    return one.result(), other.result()

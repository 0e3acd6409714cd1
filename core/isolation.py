"""Transactions that tell row-level security whose rows may be seen.

Outside one, isolated tables look empty and refuse writes. So evaluate querysets inside one.
They nest: the inner one replaces the outer until it ends, and is a savepoint.

A `pipelined` one is for `core.pipeline`: a statement returns at once, and an error surfaces when
later rows are awaited or it ends. It holds no further transaction and no write through the ORM.
"""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from typing import NamedTuple
from uuid import UUID

from django.db import connection, transaction

from core.attribution import attribute_answer_to
from core.commits import run_before_commit
from core.database import SqlStatement


class _Visible(NamedTuple):
    tenant: str = ""
    subject: str = ""
    reach: str = ""


_current: ContextVar[_Visible | None] = ContextVar("visible", default=None)


def tenant_transaction(tenant_id: UUID) -> AbstractContextManager[None]:
    """Documents, settings and shared memories, but no person's rows."""
    return _entered(_Visible(str(tenant_id)))


def subject_transaction(
    tenant_id: UUID, subject_id: UUID | None, *, pipelined: bool = False
) -> AbstractContextManager[None]:
    """The tenant's rows plus one person's rows."""
    if subject_id:
        attribute_answer_to(subject_id)
    return (_pipelined if pipelined else _entered)(_Visible(str(tenant_id), str(subject_id or "")))


def all_subjects_transaction(
    tenant_id: UUID, *, pipelined: bool = False
) -> AbstractContextManager[None]:
    """Everything in one tenant: for staff, maintenance, and finding whose a row is."""
    return (_pipelined if pipelined else _entered)(_Visible(str(tenant_id), reach="subjects"))


def queue_transaction() -> AbstractContextManager[None]:
    """The jobs and webhooks of every tenant, and no other table."""
    return _entered(_Visible(reach="queue"))


@contextmanager
def _pipelined(visible: _Visible) -> Iterator[None]:
    connection.ensure_connection()
    is_nested = connection.in_atomic_block
    with (
        _entered(visible) if is_nested else nullcontext(),
        connection.wrap_database_errors,
        connection.connection.pipeline(),
    ):
        # A pipeline is one transaction by itself, which saves waiting for BEGIN and COMMIT.
        if not is_nested:
            _apply(visible)
        yield


@contextmanager
def _entered(visible: _Visible) -> Iterator[None]:
    if connection.connection and connection.connection.pgconn.pipeline_status:
        raise RuntimeError("No transaction can be opened inside a pipelined one.")
    outer = _current.get()
    token = _current.set(visible)
    try:
        with transaction.atomic():
            if visible != outer:
                _apply(visible)
            yield
            if not outer and not transaction.get_rollback():
                run_before_commit()
            # After an error, rolling back to the savepoint restores the outer settings instead.
            if outer and visible != outer and not transaction.get_rollback():
                _apply(outer)
            # Callbacks that run on commit must not think that they are still inside.
            _current.set(outer)
    finally:
        _current.reset(token)


def _apply(visible: _Visible) -> None:
    SqlStatement(
        "SELECT set_config('kithbase.tenant', %s, true), set_config('kithbase.subject', %s, true),"
        " set_config('kithbase.reach', %s, true)",
        visible,
    ).send()

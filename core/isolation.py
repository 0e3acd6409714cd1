"""Scopes: transactions that tell row-level security whose rows may be seen.

Outside a scope, isolated tables look empty and refuse writes. So evaluate querysets inside one.
Scopes nest: the inner one replaces the outer until it ends, and is a savepoint.
"""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from typing import NamedTuple
from uuid import UUID

from django.db import transaction

from core.database import Statement


class _Scope(NamedTuple):
    tenant: str = ""
    subject: str = ""
    reach: str = ""


_current: ContextVar[_Scope | None] = ContextVar("scope", default=None)
# Lets a stored response be erased with the person whom its request was about.
last_subject: ContextVar[UUID | None] = ContextVar("last_subject", default=None)


def tenant_scope(tenant_id: UUID) -> AbstractContextManager[None]:
    """Documents, settings and shared memories, but no person's rows."""
    return _entered(_Scope(str(tenant_id)))


def subject_scope(tenant_id: UUID, subject_id: UUID | None) -> AbstractContextManager[None]:
    """The tenant scope plus one person's rows."""
    if subject_id:
        last_subject.set(subject_id)
    return _entered(_Scope(str(tenant_id), str(subject_id or "")))


def all_subjects_scope(tenant_id: UUID) -> AbstractContextManager[None]:
    """Everything in one tenant: for staff, maintenance, and finding whose a row is."""
    return _entered(_Scope(str(tenant_id), reach="subjects"))


def queue_scope() -> AbstractContextManager[None]:
    """The jobs of every tenant, and no other table."""
    return _entered(_Scope(reach="queue"))


def narrow_to_subject(subject_id: UUID | None) -> None:
    """Turn the open scope into one person's for the rest of its life, without a savepoint."""
    scope = _current.get()
    assert scope
    if subject_id:
        last_subject.set(subject_id)
    _current.set(narrow := _Scope(scope.tenant, str(subject_id or "")))
    _apply(narrow)


@contextmanager
def _entered(scope: _Scope) -> Iterator[None]:
    outer = _current.get()
    token = _current.set(scope)
    try:
        with transaction.atomic():
            if scope != outer:
                _apply(scope)
            yield
            # After an error, rolling back to the savepoint restores the outer scope instead.
            if outer and _current.get() != outer and not transaction.get_rollback():
                _apply(outer)
            # Callbacks that run on commit must not think that they are still inside.
            _current.set(outer)
    finally:
        _current.reset(token)


def _apply(scope: _Scope) -> None:
    Statement(
        "SELECT set_config('kithbase.tenant', %s, true), set_config('kithbase.subject', %s, true),"
        " set_config('kithbase.reach', %s, true)",
        scope,
    ).send()

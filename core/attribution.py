"""Whom a stored answer is about, so that it is erased with them.

Opening a person's transaction and auditing an action about them both say so by themselves.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from uuid import UUID


@dataclass
class Attribution:
    subject_id: UUID | None = None


_wanted: ContextVar[Attribution | None] = ContextVar("attribution", default=None)


@contextmanager
def attributing_answer() -> Iterator[Attribution]:
    """Around the work whose answer will be stored. The last person named is the one."""
    token = _wanted.set(attribution := Attribution())
    try:
        yield attribution
    finally:
        _wanted.reset(token)


def attribute_answer_to(subject_id: UUID | None) -> None:
    if attribution := _wanted.get():
        attribution.subject_id = subject_id

"""Work that belongs at the very end of a transaction, once nothing else can refuse it."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from django.db import connection, transaction


@dataclass
class _Note:
    """Kept among Django's commit hooks, which forget what a rolled-back savepoint added."""

    handler: Callable[[list[Any]], None]
    item: Any
    is_taken: bool = False

    def __call__(self) -> None:
        pass


def before_commit(handler: Callable[[list[Any]], None], item: Any) -> None:
    """`handler` gets all its items as the outer transaction ends. If it raises, nothing commits."""
    transaction.on_commit(_Note(handler, item))


def run_before_commit() -> None:
    items = defaultdict(list)
    for _, note, _ in connection.run_on_commit:  # type: ignore[misc]
        if isinstance(note, _Note) and not note.is_taken:
            note.is_taken = True
            items[note.handler].append(note.item)
    for handler, each in items.items():
        handler(each)

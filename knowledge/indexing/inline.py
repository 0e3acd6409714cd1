"""Running indexing jobs in this process, for commands that must work with or without a worker."""

import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from threading import Event
from typing import Generic, NamedTuple, TypeVar
from uuid import UUID

from django.db import connection

from core.database import array_literal
from core.isolation import tenant_transaction
from core.jobs.claiming import LARGEST_GROUP
from core.jobs.queue import without_wake_ups
from core.jobs.runner import run_next
from core.rows import select_rows
from knowledge.access import BULKY
from knowledge.actions.drafting import Saved
from knowledge.models import Version

# Enough waiting jobs for both threads to find a full group, and few enough to show progress.
_AHEAD = 4 * LARGEST_GROUP
_POLL_SECONDS = 0.02

Item = TypeVar("Item")
Sent = TypeVar("Sent")


class Ended(NamedTuple, Generic[Item, Sent]):
    item: Item
    sent: Sent
    # Once its indexing has ended. None if nothing was saved, or it was deleted meanwhile.
    version: Version | None


def save_and_index(
    tenant_id: UUID, items: Iterable[Item], save: Callable[[Item], Sent]
) -> Iterator[Ended[Item, Sent]]:
    """Call `save` on each item, and yield them in order. What it returns as `Saved` is indexed."""
    waiting: deque[tuple[Item, Sent]] = deque()
    with _second_thread(tenant_id):
        for item in items:
            with without_wake_ups():
                waiting.append((item, save(item)))
            while len(waiting) >= _AHEAD:
                yield from _advance(tenant_id, waiting)
        while waiting:
            yield from _advance(tenant_id, waiting)


def _advance(tenant_id: UUID, waiting: deque[tuple[Item, Sent]]) -> Iterator[Ended[Item, Sent]]:
    """Take what has ended from the front of the line. If nothing has, help it along."""
    ids = array_literal(sent.version.id for _, sent in waiting if isinstance(sent, Saved))
    with tenant_transaction(tenant_id):
        rows = select_rows(Version, "WHERE id = ANY(%s::uuid[])", [ids], defer=BULKY)
    versions = {version.id: version for version in rows}
    length = len(waiting)
    while waiting:
        sent = waiting[0][1]
        version = versions.get(sent.version.id) if isinstance(sent, Saved) else None
        if version and version.indexing == Version.Indexing.PENDING:
            break
        yield Ended(*waiting.popleft(), version)
    if len(waiting) == length and not run_next(tenant_id=tenant_id):
        time.sleep(_POLL_SECONDS)


@contextmanager
def _second_thread(tenant_id: UUID) -> Iterator[None]:
    """The embedder releases the GIL, so one group is embedded while another is being stored."""
    done = Event()

    def work() -> None:
        try:
            while not done.is_set():
                if not run_next(tenant_id=tenant_id):
                    done.wait(_POLL_SECONDS)
        finally:
            connection.close()

    with ThreadPoolExecutor(1) as pool:
        working = pool.submit(work)
        try:
            yield
        finally:
            done.set()
        working.result()

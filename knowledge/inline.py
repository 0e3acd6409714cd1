"""Running indexing jobs in this process, for commands that must work with or without a worker."""

import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from django.db import connection

from core.errors import NotFound
from core.isolation import tenant_scope
from core.jobs.runner import run_next
from knowledge.models import Version

# The embedder releases the GIL, so one document is embedded while another is being stored.
THREADS = 2
_POLL_SECONDS = 0.02

Item = TypeVar("Item")
Result = TypeVar("Result")


def side_by_side(work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    def work_and_release(item: Item) -> Result:
        try:
            return work(item)
        finally:
            connection.close()

    pool = ThreadPoolExecutor(THREADS)
    try:
        yield from pool.map(work_and_release, items)
    finally:
        pool.shutdown(cancel_futures=True)


def indexed(version: Version) -> Version:
    """The version once its indexing has ended, whether here or in a worker."""
    states = Version.objects.filter(id=version.id).only("number", "indexing", "error", "warnings")
    tenant_id = version.tenant_id
    while version.indexing == Version.Indexing.PENDING:
        if not run_next(tenant_id=tenant_id):
            time.sleep(_POLL_SECONDS)
        with tenant_scope(tenant_id):
            if not (current := states.first()):
                raise NotFound("The document was deleted meanwhile.")
        version = current
    return version

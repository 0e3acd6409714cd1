"""Slows a tenant that sends work over several connections, faster than workers can do it.

Accepting it sooner would finish it no sooner, and would take the processor from other tenants.
"""

import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from time import sleep
from uuid import UUID

from django.conf import settings

from core.database import query
from core.isolation import all_subjects_transaction

# Enough waiting jobs to keep the workers busy during a pause.
BACKLOG = 64
PAUSE_SECONDS = 0.15

_in_flight = Counter[UUID]()
_counting = threading.Lock()
# The other threads stay free for everyone else.
_may_pause = threading.Semaphore(settings.KITHBASE_WEB_THREADS // 2)


@contextmanager
def paced(tenant_id: UUID) -> Iterator[None]:
    """Around a request that adds a job, outside its transaction. The pause comes after the work."""
    with _counting:
        _in_flight[tenant_id] += 1
        is_alone = _in_flight[tenant_id] == 1
    try:
        yield
        if not is_alone and _is_behind(tenant_id) and _may_pause.acquire(blocking=False):
            sleep(PAUSE_SECONDS)
            _may_pause.release()
    finally:
        with _counting:
            _in_flight[tenant_id] -= 1


def _is_behind(tenant_id: UUID) -> bool:
    waiting = """SELECT 1 FROM core_job
                 WHERE tenant_id = %s AND status = 'queued' AND run_after <= now()
                 OFFSET %s::int8 LIMIT 1"""
    with all_subjects_transaction(tenant_id):
        return bool(query(waiting, [tenant_id, BACKLOG]))

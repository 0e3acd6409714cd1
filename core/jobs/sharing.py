"""How one worker's threads are shared among tenants, so that none waits for another's backlog."""

import threading
import time
from dataclasses import dataclass
from datetime import timedelta
from uuid import UUID

from django.utils import timezone

from core.jobs.claiming import NO_TENANT, claim_in_turn
from core.jobs.runner import run_claimed

# A job that waited longer than this is part of a backlog.
LATE_AFTER = timedelta(seconds=1)
# For how long after its start a prompt job keeps other tenants' backlogs from starting more.
HEAD_START_SECONDS = 0.5


@dataclass(eq=False)
class _Running:
    tenant_id: UUID
    head_start_ends: float


class SharedQueue:
    """Tenants take turns. Past `size` jobs at once, only a tenant with none running gets one."""

    def __init__(self, queue: str, size: int) -> None:
        self._queue, self._size = queue, size
        self._running: list[_Running] = []
        self._last_served = NO_TENANT
        self._changed = threading.Condition()

    def run_next(self) -> bool:
        """False if nothing is due that this thread may take."""
        with self._changed:
            is_full = len(self._running) >= self._size
            busy = {each.tenant_id for each in self._running} if is_full else set()
            jobs = claim_in_turn(self._queue, after=self._last_served, without=busy)
            if not jobs:
                return False
            self._last_served = tenant_id = jobs[0].tenant_id
            is_late = timezone.now() - jobs[0].run_after > LATE_AFTER
            running = _Running(tenant_id, 0 if is_late else time.monotonic() + HEAD_START_SECONDS)
            self._running.append(running)
            if is_late:
                self._give_way(tenant_id)
        try:
            run_claimed(jobs)
        finally:
            with self._changed:
                self._running.remove(running)
                self._changed.notify_all()
        return True

    def _give_way(self, tenant_id: UUID) -> None:
        """Threads share the interpreter's lock, so each further job slows those that run."""
        for other in [each for each in self._running if each.tenant_id != tenant_id]:
            while other in self._running and (left := other.head_start_ends - time.monotonic()) > 0:
                self._changed.wait(left)

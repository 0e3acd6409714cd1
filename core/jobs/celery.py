"""What a worker runs: `celery -A core.jobs.celery worker`, or `kithbase worker`."""

import math
import os
import sys
import threading
import time
from functools import cache
from typing import TYPE_CHECKING, Any

from celery import signals

from core.jobs.broker import OUTSIDE_BROKER, QUEUES, WAKE_SECONDS, app

if TYPE_CHECKING:
    from core.jobs.sharing import SharedQueue

_stopping = threading.Event()
_reported_at = dict.fromkeys(QUEUES, -math.inf)


@cache
def _shared(queue: str) -> "SharedQueue":
    from core.jobs.sharing import SharedQueue

    # `kithbase worker` asks for a spare thread. Under Celery's own command there is none.
    threads = app.conf.worker_concurrency
    return SharedQueue(queue, threads - 1 if threads else sys.maxsize)


@signals.worker_ready.connect
def _start_sending_webhooks(**kwargs: Any) -> None:
    from core.webhooks.sending import keep_sending

    threading.Thread(target=keep_sending, args=[_stopping], daemon=True).start()


@signals.worker_shutting_down.connect
def _stop_after_current_job(**kwargs: Any) -> None:
    _stopping.set()
    if not OUTSIDE_BROKER:
        threading.Thread(target=_exit_when_idle, daemon=True).start()


def _exit_when_idle() -> None:
    """Celery would first poll the PostgreSQL queue for up to four more seconds."""
    from celery.worker.state import active_requests

    while active_requests:
        time.sleep(0.05)
    os._exit(0)


@signals.setup_logging.connect
def _keep_django_logging(**kwargs: Any) -> None:
    """Celery leaves logging alone once this signal has a receiver."""


@app.task(name="drain_queue")
def drain_queue(queue: str) -> None:
    from django.db import connection

    from core.jobs.runner import report_alive

    try:
        while not _stopping.is_set():
            # A backlog keeps every thread in this loop, so the next wake-up cannot be relied on.
            if time.monotonic() - _reported_at[queue] >= WAKE_SECONDS:
                _reported_at[queue] = time.monotonic()
                report_alive(queue)
            if not _shared(queue).run_next():
                break
    finally:
        connection.close()


@app.task(name="enqueue_periodic")
def enqueue_periodic() -> None:
    from django.db import connection

    from core.jobs.schedule import enqueue_periodic_jobs

    try:
        enqueue_periodic_jobs()
    finally:
        connection.close()

"""The Celery application: `celery -A core.jobs.celery worker`, or `kithbase worker`."""

import os
import threading
import time
import warnings
from typing import Any

from celery import Celery, signals
from kombu import Exchange, Queue

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
# Django's checks import every view, which neither a worker nor the scheduler uses.
os.environ.setdefault("CELERY_SKIP_CHECKS", "1")

QUEUES = ("live", "bulk")
WAKE_SECONDS = 3
_OUTSIDE_BROKER = os.environ.get("CELERY_BROKER_URL", "").partition(":")[0]
_ON_RABBITMQ = "amqp" in _OUTSIDE_BROKER

app = Celery("kithbase")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.conf.update(
    task_ignore_result=True,
    task_default_queue="live",
    # RabbitMQ ends a worker that owes an acknowledgement for 30 minutes, as behind a long import.
    task_queues=[Queue(name, Exchange(name), name, no_ack=_ON_RABBITMQ) for name in QUEUES],
    broker_connection_max_retries=None,
    worker_hijack_root_logger=False,
    worker_enable_remote_control=False,
    # Messages are only wake-ups, so holding many is harmless, and a low limit stalls the pool.
    worker_prefetch_multiplier=0,
    beat_schedule={
        **{
            f"wake {queue}": {
                "task": "drain_queue",
                "schedule": WAKE_SECONDS,
                "args": [queue],
                "options": {"queue": queue, "expires": 60},
            }
            for queue in QUEUES
        },
        "periodic jobs": {"task": "enqueue_periodic", "schedule": 60, "options": {"expires": 60}},
    },
)
if _OUTSIDE_BROKER:
    # A request waits while its wake-up is sent, and by default would wait for ever.
    app.conf.broker_transport_options = {
        "max_retries": 0,
        "socket_connect_timeout": 2,
        "socket_timeout": 2,
        "write_timeout": 2,
    }

# Kombu hides this one with `catch_warnings`, which fails when two threads connect at once.
warnings.filterwarnings("ignore", r"list_queues\(\) now returns", UserWarning)

_stopping = threading.Event()


def declare_queues() -> None:
    """Processes that create the same PostgreSQL queue at once would collide on its trigger."""
    from django.conf import settings

    if settings.KITHBASE_QUEUE_IN_DATABASE:
        with app.connection_for_write() as broker:
            for queue in QUEUES:
                app.amqp.queues[queue](broker.default_channel).declare()


@signals.worker_shutting_down.connect
def _stop_after_current_job(**kwargs: Any) -> None:
    _stopping.set()
    if not _OUTSIDE_BROKER:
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

    from core.jobs.runner import report_alive, run_next

    try:
        next_report = 0.0
        while not _stopping.is_set():
            # A backlog keeps every thread in this loop, so the next wake-up cannot be relied on.
            if time.monotonic() >= next_report:
                report_alive(queue)
                next_report = time.monotonic() + WAKE_SECONDS
            if not run_next(queue):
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

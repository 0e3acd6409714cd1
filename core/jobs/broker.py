"""The Celery application as a sender sees it: the queues, and how to reach their broker."""

import os
import warnings

from celery import Celery
from kombu import Exchange, Queue

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
# Django's checks import every view, which neither a worker nor the scheduler uses.
os.environ.setdefault("CELERY_SKIP_CHECKS", "1")

QUEUES = ("live", "bulk")
WAKE_SECONDS = 3
OUTSIDE_BROKER = os.environ.get("CELERY_BROKER_URL", "").partition(":")[0]
_ON_RABBITMQ = "amqp" in OUTSIDE_BROKER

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
if OUTSIDE_BROKER:
    # A request waits while its wake-up is sent, and by default would wait for ever.
    app.conf.broker_transport_options = {
        "max_retries": 0,
        "socket_connect_timeout": 2,
        "socket_timeout": 2,
        "write_timeout": 2,
    }

# Kombu hides this one with `catch_warnings`, which fails when two threads connect at once.
warnings.filterwarnings("ignore", r"list_queues\(\) now returns", UserWarning)


def send_wake_up(queue: str) -> None:
    app.send_task("drain_queue", [queue], queue=queue, retry=False, ignore_result=True)

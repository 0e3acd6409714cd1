import os
import signal
from typing import Any

from celery.signals import beat_init

from core.jobs.celery import app
from core.management.base import KithbaseCommand


class Command(KithbaseCommand):
    help = "Run Celery beat, which wakes workers for retries, scheduled work and upkeep."

    def handle(self, *args: Any, **options: Any) -> None:
        # It has nothing to save, and an orderly exit waits seconds on the broker's connections.
        beat_init.connect(
            lambda **_: signal.signal(signal.SIGTERM, lambda *_: os._exit(0)), weak=False
        )
        # The job table says what is due, so beat needs no file of its own.
        app.start(["--quiet", "beat", "--scheduler=celery.beat:Scheduler"])

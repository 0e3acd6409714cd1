from typing import Any

from core.jobs.celery import app
from core.management.base import KithbaseCommand


class Command(KithbaseCommand):
    help = "Run Celery beat, which wakes workers for retries, scheduled work and upkeep."

    def handle(self, *args: Any, **options: Any) -> None:
        # The job table says what is due, so beat needs no file of its own.
        app.start(["--quiet", "beat", "--scheduler=celery.beat:Scheduler"])

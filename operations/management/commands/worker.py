import os
import sys
import warnings
from typing import Any

from celery.exceptions import SecurityWarning
from celery.signals import task_prerun, worker_ready
from django.core.management import CommandError, CommandParser

from compliance.ledger.guard import ensure_ledger_applied
from core.jobs.celery import app
from core.management.base import KithbaseCommand
from core.models import Job
from operations.startup import prepare_process


class Command(KithbaseCommand):
    help = "Run the jobs of one queue. A deployment needs a worker on each."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--queue", choices=Job.Queue.values, default=Job.Queue.LIVE.value)
        parser.add_argument(
            "--threads",
            type=int,
            default=2,
            help="Jobs that run at once. One more starts for a tenant that has none running",
        )

    def handle(self, *args: Any, **options: Any) -> None:
        if options["threads"] < 1:
            raise CommandError("--threads must be at least 1.")
        prepare_process()
        # After each query a job waits this long for a busy thread to let go of the interpreter.
        sys.setswitchinterval(0.001)
        if options["queue"] == Job.Queue.BULK:
            # Only once it has started, which on a busy machine would otherwise take minutes.
            worker_ready.connect(lambda **_: os.nice(10), weak=False)
        # The database may be restored under a running worker.
        task_prerun.connect(lambda **_: ensure_ledger_applied(), weak=False)
        # Celery's warning about root concerns pickled messages, which this worker refuses.
        warnings.simplefilter("ignore", SecurityWarning)
        # Threads share one copy of the model, which runs outside the interpreter's lock.
        app.conf.worker_concurrency = options["threads"] + 1
        app.worker_main(
            [
                "--quiet",
                "worker",
                "--pool=threads",
                f"--queues={options['queue']}",
                f"--hostname={options['queue']}-{os.getpid()}@%h",
                "--without-gossip",
                "--without-mingle",
                "--without-heartbeat",
            ]
        )

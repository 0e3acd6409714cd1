import multiprocessing
import os
import tempfile
from typing import Any

from django.conf import settings
from django.core.management import CommandParser
from granian import Granian
from granian.constants import Interfaces
from granian.log import LogLevels

from core.management.base import KithbaseCommand
from operations.launcher import supervisor
from operations.launcher.preflight import require_fit_database, require_free_port, require_model
from operations.startup import load_before_forking


class Command(KithbaseCommand):
    help = "Serve the API and the console."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--port", type=int, default=8000)
        parser.add_argument("--host", default="127.0.0.1")

    def handle(self, *args: Any, **options: Any) -> None:
        require_free_port(options["host"], options["port"])
        require_fit_database()
        supervisor.run("model", require_model)
        load_before_forking()
        # No longer the default from Python 3.14.
        multiprocessing.set_start_method("fork", force=True)
        with tempfile.TemporaryDirectory(prefix="kithbase-metrics-") as pooled_metrics:
            if settings.KITHBASE_WEB_PROCESSES > 1:
                # Read when prometheus_client is imported, which is after the fork.
                os.environ["PROMETHEUS_MULTIPROC_DIR"] = pooled_metrics
            Granian(
                "config.wsgi:application",
                interface=Interfaces.WSGI,
                address=options["host"],
                port=options["port"],
                workers=settings.KITHBASE_WEB_PROCESSES,
                blocking_threads=settings.KITHBASE_WEB_THREADS,
                websockets=False,
                respawn_failed_workers=True,
                workers_kill_timeout=5,
                log_level=LogLevels.error,
            ).serve()

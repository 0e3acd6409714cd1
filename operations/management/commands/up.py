import signal
import time
from contextlib import ExitStack, suppress
from functools import partial
from http.client import HTTPConnection, HTTPException
from typing import Any

import psycopg
from django.conf import settings
from django.core.management import CommandParser, call_command

from config import postgres
from config.datadir import StartupError, data_dir
from core.database import close_connections
from core.management.base import KithbaseCommand
from operations.launcher import preflight, supervisor
from operations.launcher.first_steps import first_steps
from operations.launcher.supervisor import STOP_SIGNALS, Part
from operations.startup import load_before_forking, require_ledger_applied
from retrieval.spaces import configured_model_differs


class Stopped(BaseException):
    pass


class Command(KithbaseCommand):
    help = "Run the database, migrations, web server, workers and scheduler in the foreground."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--port", type=int, default=8000)
        parser.add_argument("--host", default="127.0.0.1")
        parser.add_argument("--demo", action="store_true", help="Load the demo shop on first start")

    def handle(self, *args: Any, **options: Any) -> None:
        for number in STOP_SIGNALS:
            signal.signal(number, _stop)
        with suppress(Stopped), ExitStack() as stack:
            self._serve(stack, options["host"], options["port"], demo=options["demo"])
        self._say("Kithbase has stopped.")

    def _serve(self, stack: ExitStack, host: str, port: int, *, demo: bool) -> None:
        stack.enter_context(preflight.sole_launcher())
        supervisor.end_leftovers()
        preflight.require_free_port(host, port)
        supervisor.run("model", preflight.require_model)
        server = stack.enter_context(postgres.embedded_server()) if postgres.is_embedded() else None
        local = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
        address = f"http://{f'[{local}]' if ':' in local else local}:{port}"
        # In a process of its own, so that it runs while this one loads, and leaves nothing here.
        setup = Part("setup", self._migrate)
        stack.callback(setup.process.terminate)
        load_before_forking()
        setup.require_success()
        steps = first_steps(address)

        parts: list[Part] = []
        stack.callback(supervisor.stop, parts)
        parts.append(web := Part("web", partial(call_command, "web", host=host, port=port)))
        parts.append(Part("live", partial(call_command, "worker", queue="live")))
        parts.append(Part("bulk", partial(call_command, "worker", queue="bulk")))
        parts.append(Part("beat", partial(call_command, "scheduler")))
        while not _is_healthy(local, port):
            web.require_running()
            time.sleep(0.05)

        self._say(f"Kithbase is running at {address} with its data in {data_dir()}")
        if demo:
            supervisor.run("demo", partial(call_command, "demo", address=address))
        elif steps:
            self._say(steps)
        while True:
            time.sleep(0.5)
            if server and not server.process():
                self._revive(server)
            for part in parts:
                part.revive()

    def _migrate(self) -> None:
        preflight.require_fit_database()
        self._say("Preparing the database...")
        try:
            call_command("migrate", verbosity=0)
            require_ledger_applied()
            if configured_model_differs():
                self._say(
                    f"Searches do not use KITHBASE_EMBEDDER ({settings.KITHBASE_EMBEDDER}): stored "
                    "vectors come from another model. `kithbase reindex` switches to it."
                )
        except psycopg.OperationalError as error:
            raise StartupError(f"Cannot migrate: {str(error).splitlines()[0]}") from None
        finally:
            close_connections()

    def _revive(self, server: postgres.Server) -> None:
        self._say("PostgreSQL stopped; starting it again.")
        try:
            server.start()
        except StartupError as error:
            self._say(str(error))

    def _say(self, line: str) -> None:
        # The terminal may be gone.
        with suppress(OSError):
            self.stdout.write(line)
            self.stdout.flush()


def _stop(*_: object) -> None:
    # A second Ctrl-C must not interrupt the clean-up.
    for number in STOP_SIGNALS:
        signal.signal(number, signal.SIG_IGN)
    raise Stopped


def _is_healthy(host: str, port: int) -> bool:
    connection = HTTPConnection(host, port, timeout=2)
    try:
        connection.request("GET", "/healthz")
        return connection.getresponse().status == 200
    except (OSError, HTTPException):
        return False
    finally:
        connection.close()

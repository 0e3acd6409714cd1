"""The `kithbase` command: Django's own, with the embedded database started when it is needed."""

import os
import signal
import sys
from contextlib import ExitStack

from config.datadir import StartupError
from config.process import collector_paused, restart_in_service_environment

# These start the database themselves, or never open it.
UNAIDED = {
    "check",
    "collectstatic",
    "restore",
    "scheduler",
    "spectacular",
    "up",
    "web",
    "worker",
}
SERVICES = {"up", "web", "worker"}
# These work on a database that is not migrated yet.
SCHEMA_COMMANDS = {"dbshell", "makemigrations", "migrate", "showmigrations", "sqlmigrate"}


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
    try:
        _run(sys.argv)
    except StartupError as error:
        sys.exit(f"kithbase: {error}")
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)


def _run(argv: list[str]) -> None:
    command = argv[1] if len(argv) > 1 else "--help"
    wants_help = not {"-h", "--help"}.isdisjoint(argv)
    if command in SERVICES and not wants_help:
        restart_in_service_environment(is_launcher=command == "up")

    import django
    from django.core.management import execute_from_command_line, get_commands

    from config import postgres, usage

    if command in ("version", "--version"):
        print(usage.release())
        return
    with collector_paused():
        django.setup()
    if command in ("-h", "--help") or argv[1:] == ["help"]:
        print(usage.overview())
        return
    if command != "help" and command not in get_commands():
        raise StartupError(usage.unknown_command(command))
    with ExitStack() as stack:
        if postgres.is_embedded() and command in get_commands().keys() - UNAIDED and not wants_help:
            from core.database import close_connections
            from core.schema import migrate_if_needed

            # Leave by an exception, so that the database is stopped on the way out.
            signal.signal(signal.SIGTERM, lambda *_: sys.exit(128 + signal.SIGTERM))
            stack.enter_context(postgres.embedded_server())
            stack.callback(close_connections)
            if command not in SCHEMA_COMMANDS:
                migrate_if_needed()
        execute_from_command_line(argv)

"""What is checked before anything starts, so that each fault gets a one-line cause."""

import fcntl
import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager

import psycopg
from django.conf import settings

from config.datadir import StartupError, data_dir
from core.hosting import why_unfit
from retrieval.embedders.base import EmbedderUnavailable
from retrieval.encoder.files import converted


@contextmanager
def sole_launcher() -> Iterator[None]:
    data_dir().mkdir(mode=0o700, parents=True, exist_ok=True)
    with (data_dir() / "up.lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise StartupError(f"Kithbase is already running on {data_dir()}.") from None
        # A fork that outlives a killed launcher must not keep the next one out.
        os.register_at_fork(after_in_child=lock.close)
        yield


def require_free_port(host: str, port: int) -> None:
    # The web server would share a busy port with its owner instead of failing.
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        socket.create_server((host, port), family=family).close()
    except (OSError, OverflowError) as error:
        cause = os.strerror(error.errno) if isinstance(error, OSError) and error.errno else error
        raise StartupError(
            f"Cannot listen on {host} port {port}: {cause}. "
            "Choose another with --port, or `make run PORT=N`."
        ) from None


def require_model() -> None:
    """Downloads and converts it on the first start."""
    try:
        converted()
    except EmbedderUnavailable as error:
        raise StartupError(str(error)) from None


def require_fit_database() -> None:
    try:
        with psycopg.connect(settings.KITHBASE_CONNINFO) as connection:
            bypassing = connection.execute(
                "SELECT rolname FROM pg_roles"
                " WHERE rolname = current_user AND (rolsuper OR rolbypassrls)"
            ).fetchone()
            unfit = why_unfit(connection)
    except psycopg.OperationalError as error:
        raise StartupError(f"Cannot reach the database: {str(error).splitlines()[0]}") from None
    if unfit:
        raise StartupError(unfit)
    if bypassing:
        raise StartupError(
            f'The database role "{bypassing[0]}" bypasses row-level security. Put an ordinary role '
            "in DATABASE_URL, and this one in KITHBASE_ADMIN_DATABASE_URL."
        )

"""Keeps the service's processes running, and leaves none behind."""

import ctypes
import multiprocessing
import os
import signal
import sys
import time
from collections.abc import Callable
from contextlib import suppress

import psutil
from django.core.management import CommandError

from config.datadir import StartupError, data_dir
from config.process import LAUNCHED_FOR
from core.database import close_connections

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
STOP_SECONDS = 6
RESTART_SECONDS = 2
_PR_SET_PDEATHSIG, _PR_SET_NAME = 1, 15


class Part:
    """A fork of the launcher, in a process group of its own. `top` shows it as kithbase-NAME."""

    def __init__(self, name: str, work: Callable[[], object]) -> None:
        self.name, self._work = f"kithbase-{name}", work
        self._start()

    def _start(self) -> None:
        self._started_at = time.monotonic()
        # A fork would share their sockets, and lack their pool's threads.
        close_connections()
        self.process = multiprocessing.get_context("fork").Process(target=self._run)
        self.process.start()

    def _run(self) -> None:
        for number in STOP_SIGNALS:
            signal.signal(number, signal.SIG_DFL)
        # Not a new session: Linux shares the processor by session, which would void `nice`.
        os.setpgid(0, 0)
        if sys.platform == "linux":
            prctl = ctypes.CDLL(None).prctl
            prctl(_PR_SET_PDEATHSIG, signal.SIGTERM)
            prctl(_PR_SET_NAME, self.name.encode())
        try:
            self._work()
        except (StartupError, CommandError) as error:
            sys.exit(f"kithbase: {error}")

    def require_running(self) -> None:
        if not self.process.is_alive():
            raise StartupError(f"{self.name} stopped while starting; its output is above.")

    def require_success(self) -> None:
        """Wait for a part that ends by itself. If it failed, it has said why."""
        self.process.join()
        status = self.process.exitcode or 0
        if status < 0:
            raise StartupError(f"{self.name} was ended by {signal.Signals(-status).name}.")
        if status:
            sys.exit(status)

    def revive(self) -> None:
        rested = time.monotonic() - self._started_at > RESTART_SECONDS
        if not self.process.is_alive() and rested:
            print(f"kithbase: {self.name} stopped; starting it again.", file=sys.stderr)
            self.kill()
            self._start()

    def kill(self) -> None:
        assert self.process.pid
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.join()


def run(name: str, work: Callable[[], object]) -> None:
    """Work that would otherwise leave its memory and its threads in this process."""
    part = Part(name, work)
    try:
        part.require_success()
    finally:
        part.process.terminate()


def stop(parts: list[Part]) -> None:
    """Let running work end, briefly. A job that is cut short resumes at the next start."""
    for part in parts:
        part.process.terminate()
    deadline = time.monotonic() + STOP_SECONDS
    for part in parts:
        part.process.join(max(0, deadline - time.monotonic()))
        part.kill()


def end_leftovers() -> None:
    """Call it only while holding the launcher's lock."""
    leftovers = [
        process
        for process in psutil.process_iter(["environ"])
        if (process.info["environ"] or {}).get(LAUNCHED_FOR) == str(data_dir())
        and process.pid != os.getpid()
    ]
    for process in leftovers:
        with suppress(psutil.NoSuchProcess):
            process.kill()
    psutil.wait_procs(leftovers, timeout=2)

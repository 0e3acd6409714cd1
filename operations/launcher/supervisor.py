"""Keeps the service's processes running, and leaves none behind."""

import ctypes
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil

from config.datadir import StartupError, data_dir

# In every child's environment, so that a later start can find what a killed launcher left.
MARKER = "KITHBASE_LAUNCHED_FOR"
STOP_SECONDS = 6
RESTART_SECONDS = 2
_PR_SET_PDEATHSIG = 1
_KITHBASE = [sys.executable, "-P", "-m", "config"]


class Part:
    """One `kithbase` command, in a process group of its own."""

    def __init__(self, name: str, *arguments: str) -> None:
        self.name = name
        self._command = [*_KITHBASE, *arguments]
        self._start()

    def _start(self) -> None:
        self._started_at = time.monotonic()
        self.process = subprocess.Popen(
            self._command,
            stdin=subprocess.DEVNULL,
            env={**child_environment(), MARKER: str(data_dir())},
            # Not a new session: Linux shares the processor by session, which would void `nice`.
            process_group=0,
            preexec_fn=_end_with_parent,
        )

    def require_running(self) -> None:
        if self.process.poll() is not None:
            raise StartupError(f"The {self.name} stopped while starting; its output is above.")

    def revive(self) -> None:
        rested = time.monotonic() - self._started_at > RESTART_SECONDS
        if self.process.poll() is not None and rested:
            print(f"kithbase: the {self.name} stopped; starting it again.", file=sys.stderr)
            self.kill()
            self._start()

    def kill(self) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()


def run(*arguments: str) -> None:
    """A command that loads the model, which would otherwise stay in the launcher's memory."""
    done = subprocess.run([*_KITHBASE, *arguments], env=child_environment())
    if done.returncode:
        raise StartupError(f"`kithbase {arguments[0]}` failed; its output is above.")


def stop(parts: list[Part]) -> None:
    """Let running work end, briefly. A job that is cut short resumes at the next start."""
    for part in parts:
        part.process.terminate()
    deadline = time.monotonic() + STOP_SECONDS
    for part in parts:
        with suppress(subprocess.TimeoutExpired):
            part.process.wait(max(0, deadline - time.monotonic()))
        part.kill()


def end_leftovers() -> None:
    """Call it only while holding the launcher's lock."""
    leftovers = [
        process
        for process in psutil.process_iter(["environ"])
        if (process.info["environ"] or {}).get(MARKER) == str(data_dir())
    ]
    for process in leftovers:
        with suppress(psutil.NoSuchProcess):
            process.kill()
    psutil.wait_procs(leftovers, timeout=2)


def child_environment() -> dict[str, str]:
    """Children import the same copy of Kithbase, also when that is an uninstalled checkout."""
    root = str(Path(__file__).parents[2])
    path = os.pathsep.join(filter(None, [root, os.environ.get("PYTHONPATH")]))
    # glibc would keep a heap for each thread, and numpy's small products gain nothing from threads.
    frugal = {"MALLOC_ARENA_MAX": "2", "OPENBLAS_NUM_THREADS": "1"}
    return {**frugal, **os.environ, "PYTHONPATH": path}


def _end_with_parent() -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGTERM)

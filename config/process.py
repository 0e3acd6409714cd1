"""What keeps a long-running process small and quick to start. Read before Django is set up."""

import ctypes
import gc
import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from config.datadir import data_dir

# In the environment of `up` and its children, so that a later start finds what a killed one left.
LAUNCHED_FOR = "KITHBASE_LAUNCHED_FOR"
# glibc would keep a heap for each thread, and numpy's small products gain nothing from threads.
_FRUGAL = {"MALLOC_ARENA_MAX": "2", "OPENBLAS_NUM_THREADS": "1"}
_TRIM_SECONDS = 10


def restart_in_service_environment(*, is_launcher: bool) -> None:
    """glibc reads its variables, and /proc shows them, only as they were when a program began."""
    wanted = {**_FRUGAL, **os.environ}
    if is_launcher:
        wanted[LAUNCHED_FOR] = str(data_dir())
    if wanted != dict(os.environ):
        os.execve(sys.executable, [sys.executable, *sys.orig_argv[1:]], wanted)


@contextmanager
def collector_paused() -> Iterator[None]:
    """For imports, which make little garbage and would be searched for it again and again."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


def return_freed_memory() -> None:
    """glibc by itself gives back only the top of its heap, so one large job would set the size."""
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)


def keep_returning_freed_memory() -> None:
    def repeat() -> None:
        while True:
            time.sleep(_TRIM_SECONDS)
            return_freed_memory()

    threading.Thread(target=repeat, daemon=True).start()

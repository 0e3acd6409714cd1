"""A real Kithbase on loopback, driven from outside as an operator and an agent would."""

import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from typing import Any

import psutil
import psycopg

MANAGE = Path(__file__).parents[1] / "manage.py"


class Refused(Exception):
    pass


class Api:
    """One keep-alive connection. The standard library's client adds the least time of its own."""

    def __init__(self, port: int, key: str = "", prefix: str = "/api/v1") -> None:
        self.port, self.key, self.prefix = port, key, prefix
        self._connection = HTTPConnection("127.0.0.1", port, timeout=600)
        self._used_at = time.monotonic()

    def call(self, method: str, path: str, body: Any = None, **headers: str) -> Any:
        headers |= {"Authorization": f"Bearer {self.key}", "Content-Type": "application/json"}
        data = None if body is None else json.dumps(body).encode()
        # The server closes a connection that has been idle for 30 seconds.
        if time.monotonic() - self._used_at > 20:
            self._connection.close()
        self._used_at = time.monotonic()
        try:
            self._connection.request(method, self.prefix + path, data, headers)
            response = self._connection.getresponse()
            answer = response.read()
        except (OSError, HTTPException):
            self._connection.close()
            raise
        if response.status >= 300:
            raise Refused(f"{method} {path}: {response.status} {answer[:300]!r}")
        return json.loads(answer) if answer else None

    def get(self, path: str) -> Any:
        return self.call("GET", path)

    def post(self, path: str, body: Any = None) -> Any:
        return self.call("POST", path, body)

    def settle(self, seconds: float = 1800) -> None:
        wait_until(lambda: not self.get("/status")["pending"], seconds)


def wait_until(holds: Callable[[], object], seconds: float = 180) -> None:
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(OSError, HTTPException, Refused):
            if holds():
                return
        time.sleep(0.1)
    raise TimeoutError(f"Still waiting after {seconds} seconds.")


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Installation:
    """A data folder with its environment, and the processes started on it."""

    def __init__(self, folder: Path, **environment: str) -> None:
        ours = ("KITHBASE_", "DJANGO_", "CELERY_", "AWS_", "DATABASE_URL")
        inherited = {k: v for k, v in os.environ.items() if not k.startswith(ours)}
        self.folder = folder
        self.log = folder.with_suffix(".log")
        self.environment = {**inherited, "KITHBASE_DATA_DIR": str(folder), **environment}
        self.started: list[subprocess.Popen[bytes]] = []

    def run(self, *arguments: str) -> subprocess.CompletedProcess[str]:
        command = [sys.executable, str(MANAGE), *arguments]
        return subprocess.run(
            command, env=self.environment, capture_output=True, text=True, timeout=600
        )

    def start(self, *arguments: str) -> subprocess.Popen[bytes]:
        with self.log.open("ab") as log:
            command = [sys.executable, str(MANAGE), *arguments]
            self.started.append(
                subprocess.Popen(command, env=self.environment, stdout=log, stderr=log)
            )
        return self.started[-1]

    def up(self, port: int, *arguments: str) -> subprocess.Popen[bytes]:
        launcher = self.start("up", f"--port={port}", *arguments)
        wait_until(lambda: launcher.poll() is not None or Api(port, prefix="").get("/readyz"))
        if launcher.poll() is not None:
            raise RuntimeError(self.log.read_text())
        return launcher

    def key(self, tenant: str, role: str = "admin") -> str:
        done = self.run("create_key", f"--tenant={tenant}", f"--role={role}")
        if done.returncode:
            raise RuntimeError(done.stderr)
        return done.stdout.split()[-1]

    def processes(self) -> list[psutil.Process]:
        """Every live process of this installation, PostgreSQL's included."""
        return [
            process
            for process in psutil.process_iter(["environ", "cwd", "status"])
            if process.info["status"] != psutil.STATUS_ZOMBIE
            and process.pid != os.getpid()
            and (
                (process.info["environ"] or {}).get("KITHBASE_DATA_DIR") == str(self.folder)
                or process.info["cwd"] == str(self.folder / "postgres/data")
            )
        ]

    def megabytes(self) -> Counter[str]:
        """Proportional memory (PSS) by name of process, so shared pages count once in the sum."""
        sizes = Counter[str]()
        for process in self.processes():
            with suppress(psutil.NoSuchProcess):
                sizes[process.name()] += round(process.memory_full_info().pss / 1e6)
        return sizes

    def setting(self, name: str) -> str:
        code = f"from config import settings; print(settings.{name})"
        command = [sys.executable, "-c", code]
        return subprocess.check_output(
            command, env=self.environment, cwd=MANAGE.parent, text=True
        ).strip()

    def owner_connection(self) -> psycopg.Connection:
        return psycopg.connect(self.setting("KITHBASE_ADMIN_CONNINFO"), autocommit=True)

    def stop(self) -> None:
        for process in self.started:
            process.terminate()
        for process in self.started:
            with suppress(subprocess.TimeoutExpired):
                process.wait(30)
        for leftover in self.processes():
            with suppress(psutil.NoSuchProcess):
                leftover.kill()


@contextmanager
def installation(**environment: str) -> Iterator[Installation]:
    root = Path(tempfile.mkdtemp(prefix="kithbase stack ")).resolve()
    made = Installation(root / "data", **environment)
    try:
        yield made
    finally:
        made.stop()
        shutil.rmtree(root, ignore_errors=True)

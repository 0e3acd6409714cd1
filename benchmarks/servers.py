"""The outside servers of a deployment, on loopback, with their data in temporary folders."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import boto3
from botocore.exceptions import BotoCoreError, ClientError
from psycopg.conninfo import conninfo_to_dict

from benchmarks.stack import free_port, wait_until


class Server:
    """`environment` points Kithbase at it."""

    def __init__(self, command: list[str], is_ready: Callable[[], object], **options: Any) -> None:
        self.environment: dict[str, str] = {}
        self._command, self._is_ready, self._options = command, is_ready, options

    def start(self) -> None:
        self.process = subprocess.Popen(self._command, start_new_session=True, **self._options)
        wait_until(lambda: self.process.poll() is not None or self._is_ready())
        if self.process.poll() is not None:
            raise RuntimeError(f"{self._command[0]} stopped while starting.")

    def stop(self) -> None:
        if self.process.poll() is None:
            os.killpg(self.process.pid, signal.SIGTERM)
            self.process.wait(120)

    @contextmanager
    def away(self) -> Iterator[None]:
        self.stop()
        yield
        self.start()

    @contextmanager
    def frozen(self) -> Iterator[None]:
        """Its connections stay open and get no answer, as when its machine loses power."""
        os.killpg(self.process.pid, signal.SIGSTOP)
        try:
            yield
        finally:
            os.killpg(self.process.pid, signal.SIGCONT)

    @contextmanager
    def running(self, **environment: str) -> Iterator["Server"]:
        self.environment = environment
        try:
            self.start()
            yield self
        finally:
            self.stop()


@contextmanager
def redis_server() -> Iterator[Server]:
    port = free_port()
    command = ["redis-server", "--bind", "127.0.0.1", "--port", str(port), "--save", ""]
    server = Server(command, lambda: _accepts(port), stdout=subprocess.DEVNULL)
    with server.running(CELERY_BROKER_URL=f"redis://127.0.0.1:{port}/0"):
        yield server


@contextmanager
def rabbitmq_server() -> Iterator[Server]:
    port, names_port = free_port(), free_port()
    url = f"amqp://guest:guest@127.0.0.1:{port}//"
    # Erlang would otherwise start its name server as a daemon, and leave it running.
    names = Server(
        ["epmd", "-address", "127.0.0.1", "-port", str(names_port)],
        lambda: _accepts(names_port),
        stderr=subprocess.DEVNULL,
    )
    with tempfile.TemporaryDirectory() as folder, names.running():
        environment = {
            "PATH": os.environ["PATH"],
            "HOME": folder,
            "LC_ALL": "C.UTF-8",
            "ERL_EPMD_PORT": str(names_port),
            "ERL_AFLAGS": "-kernel inet_dist_use_interface {127,0,0,1}",
            "RABBITMQ_NODENAME": "kithbase@localhost",
            "RABBITMQ_NODE_IP_ADDRESS": "127.0.0.1",
            "RABBITMQ_NODE_PORT": str(port),
            "RABBITMQ_DIST_PORT": str(free_port()),
            "RABBITMQ_MNESIA_BASE": folder,
            "RABBITMQ_LOG_BASE": folder,
            "RABBITMQ_ENABLED_PLUGINS_FILE": f"{folder}/plugins",
        }
        server = Server(
            ["rabbitmq-server"], lambda: _accepts(port), env=environment, stdout=subprocess.DEVNULL
        )
        with server.running(CELERY_BROKER_URL=url):
            yield server


@contextmanager
def s3_server(bucket: str) -> Iterator[Server]:
    """SeaweedFS, with one bucket."""
    ports = {
        f"{part}.port{kind}": free_port()
        for part in ("master", "volume", "filer", "s3")
        for kind in ("", ".grpc")
    }
    url = f"http://127.0.0.1:{ports['s3.port']}"
    account = {"AWS_ACCESS_KEY_ID": "kithbase", "AWS_SECRET_ACCESS_KEY": "not-a-secret"}
    account["AWS_ENDPOINT_URL"] = url
    client = s3_client(account)

    def stores() -> bool:
        with suppress(BotoCoreError, ClientError):
            if _accepts(ports["s3.port"]) and not client.list_buckets()["Buckets"]:
                client.create_bucket(Bucket=bucket)
            client.put_object(Bucket=bucket, Key="ready", Body=b"yes")
            return True
        return False

    with tempfile.TemporaryDirectory() as folder:
        flags = {
            **ports,
            "dir": folder,
            "ip": "127.0.0.1",
            "ip.bind": "127.0.0.1",
            "master.telemetry": "false",
            "master.volumeSizeLimitMB": 64,
            "volume.max": 100,
            "volume.preStopSeconds": 0,
            "s3": "true",
            "s3.port.iceberg": 0,
        }
        command = ["weed", "server", *(f"-{name}={value}" for name, value in flags.items())]
        environment = {"PATH": os.environ["PATH"], **account}
        server = Server(command, stores, cwd=folder, env=environment, stderr=subprocess.DEVNULL)
        with server.running(
            KITHBASE_S3_BUCKET=bucket,
            AWS_EC2_METADATA_DISABLED="true",
            **account,
        ):
            yield server


def s3_client(environment: dict[str, str]) -> Any:
    return boto3.client(
        "s3",
        region_name="us-east-1",
        endpoint_url=environment["AWS_ENDPOINT_URL"],
        aws_access_key_id=environment["AWS_ACCESS_KEY_ID"],
        aws_secret_access_key=environment["AWS_SECRET_ACCESS_KEY"],
    )


@contextmanager
def pgbouncer_server(conninfo: str, *settings: str) -> Iterator[Server]:
    """Transaction pooling over three connections, so that every process shares them."""
    port, target = free_port(), conninfo_to_dict(conninfo)
    user, password, name = target["user"], target["password"], target["dbname"]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "users").write_text(f'"{user}" "{password}"\n')
        lines = [
            "[databases]",
            f"{name} = host={target['host']}",
            "[pgbouncer]",
            "listen_addr = 127.0.0.1",
            f"listen_port = {port}",
            "unix_socket_dir =",
            "auth_type = scram-sha-256",
            f"auth_file = {folder}/users",
            "pool_mode = transaction",
            "default_pool_size = 3",
            "server_round_robin = 1",
            *settings,
        ]
        Path(folder, "pgbouncer.ini").write_text("\n".join(lines) + "\n")
        command = ["pgbouncer", "--quiet", f"{folder}/pgbouncer.ini"]
        if os.geteuid() == 0:  # It refuses to run as root.
            shutil.chown(folder, "nobody")
            command.insert(1, "--user=nobody")
        server = Server(command, lambda: _accepts(port))
        with server.running(DATABASE_URL=f"postgres://{user}:{password}@127.0.0.1:{port}/{name}"):
            yield server


def _accepts(port: int) -> bool:
    with socket.create_connection(("127.0.0.1", port)):
        return True

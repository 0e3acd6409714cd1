"""Separate processes on outside servers, as several machines would run them.

A test is skipped unless its server is on PATH: docs/operations.md lists them.
"""

import io
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from subprocess import PIPE, Popen
from uuid import uuid4
from zipfile import ZipFile

import httpx
import psycopg
import pytest
from psycopg.conninfo import make_conninfo

from benchmarks import servers
from benchmarks.stack import MANAGE, Api, free_port, installation, wait_until
from tests.operations.test_up import ARTICLE, SAID, assert_loop_answers

HOLD_SERVER = """
from config.postgres import embedded_server
with embedded_server():
    print(flush=True)
    input()
"""
SECRETS = {"KITHBASE_SECRET_KEY": "5e" * 32, "KITHBASE_ENCRYPTION_KEY": "e5" * 32}


def needs(*programs):
    missing = [name for name in programs if not shutil.which(name)]
    return pytest.mark.skipif(bool(missing), reason=f"needs {', '.join(missing)} on PATH")


@pytest.fixture(scope="module")
def database():
    """An empty PostgreSQL that Kithbase knows only by its addresses."""
    with installation() as home:
        command = [sys.executable, "-c", HOLD_SERVER]
        with Popen(command, env=home.environment, cwd=MANAGE.parent, stdin=PIPE, stdout=PIPE) as p:
            p.stdout.readline()
            yield home
            p.communicate(b"\n")


@pytest.fixture(scope="module")
def new_database(database):
    """Makes migrated databases, with roles as docs/operations.md sets them up."""
    superuser = database.setting("KITHBASE_ADMIN_CONNINFO")
    with psycopg.connect(superuser, autocommit=True) as connection:
        host = connection.info.host

        def addresses(name):
            return {
                "DATABASE_URL": f"postgres://app:a@/{host}/{name}",
                "KITHBASE_ADMIN_DATABASE_URL": f"postgres://keeper:k@/{host}/{name}",
            }

        def copy():
            name = f"copy_{uuid4().hex}"
            connection.execute(f"CREATE DATABASE {name} OWNER keeper TEMPLATE migrated")
            return addresses(name)

        connection.execute("CREATE ROLE keeper LOGIN BYPASSRLS PASSWORD 'k'")
        connection.execute("CREATE ROLE app LOGIN PASSWORD 'a'")
        connection.execute("CREATE DATABASE migrated OWNER keeper")
        with psycopg.connect(make_conninfo(superuser, dbname="migrated"), autocommit=True) as made:
            made.execute("CREATE EXTENSION vector")
            with installation(**addresses("migrated"), CELERY_BROKER_URL="memory://") as node:
                succeeded(node.run("migrate"))
            assert made.execute("SELECT FROM pg_tables WHERE tableowner = 'app'").rowcount == 0
        yield copy


class Cluster(ExitStack):
    """Only `admin` knows the owner's password. With a bucket, no two machines share a folder."""

    def __init__(self, addresses):
        super().__init__()
        self.addresses, self.machines = addresses, []
        self.environment = {**SECRETS, "DATABASE_URL": addresses["DATABASE_URL"]}

    def join(self, outside):
        server = self.enter_context(outside)
        self.environment |= server.environment
        return server

    def start(self, queues=("live", "bulk")):
        self.admin = self.enter_context(installation(**self.environment | self.addresses))
        shared = "KITHBASE_S3_BUCKET" not in self.environment
        folder = {"KITHBASE_DATA_DIR": str(self.admin.folder)} if shared else {}
        ports = [free_port(), free_port()]
        for command in (
            *(["web", f"--port={port}"] for port in ports),
            *(["worker", f"--queue={queue}"] for queue in queues),
            ["scheduler"],
        ):
            self.machines.append(self.enter_context(installation(**self.environment, **folder)))
            self.machines[-1].start(*command)
        self.callback(self.stop)
        key = self.admin.key("acme")
        for port in ports:
            wait_until(lambda port=port: Api(port, prefix="").get("/readyz"))
        return [Api(port, key) for port in ports]

    def stop(self):
        print(self.log())
        with ThreadPoolExecutor(8) as pool:
            list(pool.map(lambda machine: machine.stop(), self.machines))
        self.machines = []

    def log(self):
        return "".join(machine.log.read_text() for machine in self.machines)


@pytest.fixture
def cluster(new_database):
    with Cluster(new_database()) as made:
        yield made


def succeeded(done):
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def say(api, subject, text=SAID):
    turns = [{"id": "1", "role": "user", "content": text}]
    return api.post("/messages", {"subject": subject, "conversation": "first", "messages": turns})


def send(api, method, path, **options):
    address = f"http://127.0.0.1:{api.port}/api/v1{path}"
    headers = {"Authorization": f"Bearer {api.key}"}
    return httpx.request(method, address, headers=headers, timeout=60, trust_env=False, **options)


def exported_text(api, export):
    with ZipFile(io.BytesIO(send(api, "GET", f"/exports/{export['id']}/archive").content)) as file:
        return b"".join(map(file.read, file.namelist())).decode()


@pytest.mark.parametrize(
    "broker",
    [
        pytest.param(servers.redis_server, marks=needs("redis-server")),
        pytest.param(servers.rabbitmq_server, marks=needs("rabbitmq-server", "epmd")),
    ],
)
def test_two_web_processes_and_two_workers_share_the_loop(cluster, broker):
    broker = cluster.join(broker())
    cluster.environment["KITHBASE_LOG_LEVEL"] = "INFO"
    first, second = cluster.start(queues=("live", "live", "bulk"))
    first.post("/documents", ARTICLE)
    for api in (first, second):
        say(api, "ada")
    second.settle(60)
    assert_loop_answers(first)
    assert_loop_answers(second)
    assert len(second.get("/memories?subject=ada")["results"]) == 1

    with broker.frozen():
        say(second, "while frozen")
    first.settle(90)
    with broker.away():
        for number in range(4):
            say(first, f"during {number}")
        assert first.get("/status")["pending"] == 4
    # Nothing but the scheduler can wake a worker for these.
    first.settle(90)
    assert len(second.post("/memories/query", {"subject": "during 3"})["results"]) == 1

    assert '"route": "api/v1/memories"' in cluster.log()
    assert "subject=ada" not in cluster.log()
    assert SAID not in cluster.log()


@needs("pgbouncer", "redis-server")
@pytest.mark.parametrize("prepared", [False, True])
def test_people_stay_apart_on_connections_that_pgbouncer_shares(cluster, prepared):
    version = subprocess.check_output(["pgbouncer", "--version"], text=True).split()[1]
    can_prepare = tuple(map(int, version.split(".")[:2])) >= (1, 21)
    if prepared and not can_prepare:
        pytest.skip("needs PgBouncer 1.21 or later")
    settings = [f"max_prepared_statements = {200 * prepared}"] if can_prepare else []
    with installation(**cluster.environment) as node:
        direct = node.setting("KITHBASE_CONNINFO")
    cluster.join(servers.redis_server())
    pooler = cluster.join(servers.pgbouncer_server(direct, *settings))
    cluster.environment["KITHBASE_PREPARED_STATEMENTS"] = str(prepared)
    first, second = cluster.start()
    first.post("/documents", ARTICLE)
    say(first, "ada")
    first.settle(60)

    def ask_often(port):
        for _ in range(10):
            assert_loop_answers(Api(port, first.key))

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(ask_often, [first.port, second.port] * 3))
    export = first.post("/exports", {"subject": "ada"})
    first.settle(60)
    assert SAID in exported_text(second, export)
    succeeded(cluster.admin.run("selfcheck", f"--url=http://127.0.0.1:{second.port}"))
    assert '"level": "ERROR"' not in cluster.log()

    # No scope or lock is left on the connections, for whoever gets one next.
    for _ in range(6):
        with psycopg.connect(pooler.environment["DATABASE_URL"]) as connection:
            assert connection.execute("SELECT FROM memory_message").rowcount == 0
            assert connection.execute("SELECT FROM pg_cursors WHERE is_holdable").rowcount == 0


@needs("weed", "redis-server")
def test_machines_that_share_only_a_bucket_keep_files_erasures_and_backups(cluster, tmp_path):
    cluster.join(servers.redis_server())
    storage = cluster.join(servers.s3_server("kithbase"))
    first, second = cluster.start()

    def stored(kind):
        listed = servers.s3_client(storage.environment).list_objects_v2(Bucket="kithbase")
        return [each["Key"] for each in listed["Contents"] if kind in each["Key"]]

    def upload(api, name):
        return send(api, "POST", "/documents", files={"file": (name, b"Oil the chain monthly.")})

    kept, purged = (f"/documents/{upload(first, name).json()['id']}" for name in ("a.md", "b.md"))
    for subject in ("ada", "bob"):
        say(first, subject)
    exports = {name: first.post("/exports", {"subject": name}) for name in ("ada", "bob")}
    first.settle(60)
    assert second.post("/knowledge/search", {"query": "chain"})["results"]
    assert SAID in exported_text(second, exports["ada"])
    backup = str(tmp_path / "backup")
    assert "4 stored files" in succeeded(cluster.admin.run("backup", backup))

    with storage.away():
        for refused in (
            upload(first, "brakes.md"),
            send(first, "GET", f"{kept}/versions/1/file"),
            send(first, "DELETE", purged),
            send(second, "GET", f"/exports/{exports['ada']['id']}/archive"),
            send(second, "POST", "/erasures", json={"subject": "bob"}),
        ):
            assert refused.status_code == 503, refused.text
            assert "Retry-After" in refused.headers
        [cause] = cluster.admin.run("backup", str(tmp_path / "none")).stderr.splitlines()
        assert "cannot be read" in cause
        assert second.post("/knowledge/search", {"query": "chain"})["results"]
        waiting = f"/jobs/{first.post('/exports', {'subject': 'ada'})['job']}"
        wait_until(lambda: first.get(waiting)["error"])
        assert "file storage" in first.get(waiting)["error"]
    wait_until(lambda: first.get(waiting)["status"] in ("done", "failed"))
    if first.get(waiting)["status"] == "failed":  # The server took longer than its attempts.
        first.post(f"{waiting}/retry")
    first.settle(60)
    assert len(first.get("/documents")["results"]) == 2
    assert len(stored("/exports/")) == 3

    second.post("/erasures", {"subject": "ada"})
    first.call("DELETE", purged)
    first.settle(60)
    assert [len(stored(kind)) for kind in ("/exports/", "/documents/", "/erasure-")] == [1, 1, 1]
    assert not any(path.is_file() for each in cluster.machines for path in each.folder.rglob("*"))

    cluster.stop()
    servers.s3_client(storage.environment).delete_object(
        Bucket="kithbase", Key=stored("/documents/")[0]
    )
    assert "applied again: 2" in succeeded(cluster.admin.run("restore", backup))
    _, restored = cluster.start()
    assert send(restored, "GET", f"{kept}/versions/1/file").text == "Oil the chain monthly."
    assert SAID in exported_text(restored, exports["bob"])
    assert restored.get("/memories?subject=ada")["results"] == []
    assert [len(stored(kind)) for kind in ("/exports/", "/documents/")] == [1, 1]


def test_a_role_that_bypasses_row_level_security_is_refused(database):
    with installation(DATABASE_URL=database.setting("KITHBASE_ADMIN_DATABASE_URL")) as node:
        for command in (
            ["up", f"--port={free_port()}"],
            ["web", f"--port={free_port()}"],
            ["worker"],
        ):
            done = node.run(*command)
            assert done.returncode == 1
            assert "bypasses row-level security" in done.stderr


def test_the_deployment_check_is_clean_behind_tls():
    with installation(KITHBASE_BEHIND_TLS="true") as node:
        done = node.run("check", "--deploy", "--fail-level=WARNING")
    assert done.returncode == 0, done.stderr

"""Separate processes on outside servers, as several machines would run them."""

import shutil
import sys
from subprocess import PIPE, Popen

import pytest

from benchmarks.stack import MANAGE, Api, free_port, installation, redis_server, wait_until
from tests.operations.test_up import ARTICLE, SAID, assert_loop_answers

HOLD_SERVER = """
from config.postgres import embedded_server
with embedded_server():
    print(flush=True)
    input()
"""


@pytest.fixture(scope="module")
def database():
    """An empty PostgreSQL that Kithbase knows only by its two addresses."""
    with installation() as home:
        command = [sys.executable, "-c", HOLD_SERVER]
        with Popen(command, env=home.environment, cwd=MANAGE.parent, stdin=PIPE, stdout=PIPE) as p:
            p.stdout.readline()
            yield home
            p.communicate(b"\n")


@pytest.mark.skipif(not shutil.which("redis-server"), reason="needs redis-server on PATH")
def test_two_web_processes_and_two_workers_share_the_loop(database):
    with redis_server() as broker, installation(CELERY_BROKER_URL=broker) as nodes:
        nodes.environment |= {
            "DATABASE_URL": database.setting("KITHBASE_DATABASE_URL"),
            "KITHBASE_ADMIN_DATABASE_URL": database.setting("KITHBASE_ADMIN_DATABASE_URL"),
            "KITHBASE_METRICS_TOKEN": "scrape",
            "KITHBASE_LOG_LEVEL": "INFO",
        }
        assert nodes.run("migrate").returncode == 0
        del nodes.environment["KITHBASE_ADMIN_DATABASE_URL"]
        with database.owner_connection() as owner:
            owned = owner.execute("SELECT FROM pg_tables WHERE tableowner = 'kithbase_app'")
            assert owned.rowcount == 0

        ports = [free_port(), free_port()]
        for port in ports:
            nodes.start("web", f"--port={port}")
        for queue in ("live", "live", "bulk"):
            nodes.start("worker", f"--queue={queue}")
        nodes.start("scheduler")
        key = nodes.key("acme")
        for port in ports:
            wait_until(lambda port=port: Api(port, prefix="").get("/readyz"))

        first, second = (Api(port, key) for port in ports)
        first.post("/documents", ARTICLE)
        turns = [{"id": "1", "role": "user", "content": SAID}]
        for api in (first, second):
            api.post("/messages", {"subject": "ada", "conversation": "first", "messages": turns})
        second.settle(60)
        assert_loop_answers(first)
        assert_loop_answers(second)
        assert len(second.get("/memories?subject=ada")["results"]) == 1

        log = nodes.log.read_text()
        assert '"route": "api/v1/memories"' in log
        assert "subject=ada" not in log
        assert SAID not in log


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

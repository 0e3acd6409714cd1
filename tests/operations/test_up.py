"""`kithbase up` as a real process, on a data folder whose path has a space."""

import re
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection

import psutil
import pytest
from standardwebhooks import Webhook

from benchmarks.stack import Api, free_port, installation, wait_until
from tests.mock_site import serve_site

ARTICLE = {
    "external_id": "lost-phone",
    "title": "If you lose your phone",
    "content": "If your authentication app was on the lost phone, sign in with a backup code.",
}
SAID = "I use an authentication app on my Android phone"
QUESTION = "I lost my phone, how do I sign in?"


@pytest.fixture
def receiver():
    with serve_site() as site:
        site.fallback = 204
        yield site


@pytest.fixture
def stack(receiver):
    with installation(KITHBASE_FETCH_ALLOWED_HOSTS=receiver.host) as made:
        yield made


def greet(api, subject):
    turns = [{"role": "user", "content": "Hello"}]
    api.post("/messages", {"subject": subject, "conversation": "1", "messages": turns})


def assert_loop_answers(api):
    context = api.post("/context", {"query": QUESTION, "subject": "ada", "conversation": "later"})
    [memory] = [item for item in context["memory"] if item["source"] == "memory"]
    assert memory["evidence"][0]["quote"] == SAID
    assert [(p["external_id"], p["version"]) for p in context["knowledge"]] == [("lost-phone", 1)]
    other = api.post("/context", {"query": QUESTION, "subject": "bob"})
    assert (other["memory"], len(other["knowledge"])) == ([], 1)


def test_the_loop_runs_survives_kill_9_and_stops_cleanly(stack, receiver):
    port = free_port()
    launcher = stack.up(port, "--demo")
    wait_until(lambda: "curl" in stack.log.read_text())
    curl = re.search(r"curl .*?}'", stack.log.read_text(), re.DOTALL).group()
    answer = subprocess.run(curl, shell=True, capture_output=True, text=True, check=True).stdout
    assert "shed" in answer
    assert "Looking after an e-bike battery" in answer

    api = Api(port, stack.key("acme"))
    with ThreadPoolExecutor(32) as pool:
        list(pool.map(lambda n: greet(Api(port, api.key), f"early {n}"), range(32)))
    assert "deadlock" not in (stack.folder / "postgres.log").read_text()
    assert "wake-up" not in stack.log.read_text()
    # The launcher forks another, or nothing below would be processed.
    api.settle(60)
    [worker] = [process for process in stack.processes() if process.name() == "kithbase-live"]
    worker.kill()

    hook = api.post("/webhooks", {"url": receiver.url, "events": ["document.published"]})
    document = api.post("/documents", ARTICLE)
    turn = {"role": "user", "content": SAID}
    api.post("/messages", {"subject": "ada", "conversation": "first", "messages": [turn]})
    api.settle(60)
    assert_loop_answers(api)
    wait_until(lambda: receiver.visits)
    event = Webhook(hook["secret"]).verify(
        receiver.visits[0].body, dict(receiver.visits[0].headers)
    )
    assert event["data"] == {"document": document["id"], "version": 1}
    assert "already running" in stack.run("up", f"--port={free_port()}").stderr

    chunked = HTTPConnection("127.0.0.1", port)
    headers = {"Authorization": f"Bearer {api.key}", "Content-Type": "application/json"}
    chunked.request("POST", "/api/v1/context", iter([b'{"query": ', b'"hello"}']), headers)
    assert chunked.getresponse().status == 200
    for path in ("/admin/login/", "/static/admin/js/core.js", "/api/docs"):
        page = HTTPConnection("127.0.0.1", port)
        page.request("GET", path)
        assert page.getresponse().status == 200

    secrets = (stack.folder / "secrets.json").read_bytes()
    # The launcher and the database die; the other processes are left as orphans.
    for process in stack.processes():
        if process.ppid() == launcher.pid and process.name() == "postgres":
            process.kill()
    launcher.kill()
    launcher.wait()
    launcher = stack.up(port, "--demo")
    assert_loop_answers(Api(port, api.key))
    assert (stack.folder / "secrets.json").read_bytes() == secrets
    wait_until(lambda: stack.log.read_text().count(curl) == 2)

    family = {process.pid for process in psutil.Process(launcher.pid).children(recursive=True)}
    sockets = [each for each in psutil.net_connections() if each.pid in family]
    listening = [each for each in sockets if each.status == psutil.CONN_LISTEN]
    assert {connection.laddr.ip for connection in listening} == {"127.0.0.1"}
    launcher.send_signal(signal.SIGINT)
    assert launcher.wait(60) == 0
    assert stack.processes() == []
    assert SAID not in stack.log.read_text()


def test_what_is_loaded_before_forking_holds_no_thread_and_no_connection(stack):
    code = """
import django, psutil
django.setup()
from operations.startup import load_before_forking
load_before_forking()
print(psutil.Process().num_threads(), psutil.Process().net_connections("all"))
"""
    settings = {"DJANGO_SETTINGS_MODULE": "config.settings", "OPENBLAS_NUM_THREADS": "1"}
    done = subprocess.run(
        [sys.executable, "-c", code],
        env=stack.environment | settings,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    assert done.stdout == "1 []\n", done.stderr


def test_a_busy_port_gets_a_one_line_cause(stack):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = stack.run("up", f"--port={taken.getsockname()[1]}")
    assert done.returncode == 1
    [line] = done.stderr.splitlines()
    assert "Address already in use" in line


def test_an_unreachable_model_hub_gets_a_one_line_cause(tmp_path):
    # Bound but not listening, so every connection is refused.
    with socket.socket() as dead:
        dead.bind(("127.0.0.1", 0))
        hub = f"http://127.0.0.1:{dead.getsockname()[1]}"
        caches = dict.fromkeys(("HF_HUB_CACHE", "XDG_CACHE_HOME"), str(tmp_path))
        with installation(HF_ENDPOINT=hub, KITHBASE_MODEL_DIR="", **caches) as stack:
            done = stack.run("up", f"--port={free_port()}")
    assert done.returncode == 1
    [line] = done.stderr.splitlines()
    assert "model hub" in line

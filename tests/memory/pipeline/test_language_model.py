"""The pipeline with an outside extractor: its faults, its inferences, and races with it."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from django.db import connection

from core.isolation import all_subjects_transaction
from memory.models import Conversation, Memory, Message, Subject


def proposing(quote, text, origin="stated"):
    memory = {"quote": quote, "text": text, "type": "fact", "origin": origin, "temporary": False}
    return json.dumps({"memories": [memory]})


def judging(relation):
    return json.dumps({"bearings": [{"number": 1, "relation": relation}]})


LEEDS = proposing("I live in Leeds", "Lives in Leeds")


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.requests.append(self.rfile.read(int(self.headers["Content-Length"])).decode())
        self.server.meanwhile()
        is_judging = "notes up to date" in self.server.requests[-1]
        reply = self.server.judgement if is_judging else self.server.reply
        choice = {"message": {"content": reply}, "finish_reason": "stop"}
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps({"choices": [choice]}).encode())

    def log_message(self, *args):
        pass


@pytest.fixture
def model(settings):
    """A mock endpoint that runs `meanwhile` during each call and then gives `reply`."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.reply, server.meanwhile = [], LEEDS, lambda: None
        server.judgement = json.dumps({"bearings": []})
        settings.KITHBASE_EXTRACTOR = "openai:mock"
        settings.KITHBASE_EXTRACTOR_URL = f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def test_the_model_sees_no_secret_and_its_wording_cites_the_quote(ada, model):
    ada.says("I live in Leeds. My password is not-a-real-pass-42")

    [memory] = ada.memories()
    assert (memory["text"], memory["evidence"][0]["quote"]) == ("Lives in Leeds", "I live in Leeds")
    assert "not-a-real-pass-42" not in model.requests[0]


@pytest.mark.parametrize(
    ("relation", "active", "disputed"),
    [("replaces", 1, False), ("unsure", 2, True), ("both_true", 2, False)],
)
def test_the_model_also_judges_what_replaces_what(ada, model, relation, active, disputed):
    ada.write("Keeps a canoe", stated_at="2025-01-01T00:00:00Z")
    model.reply, model.judgement = proposing("a punt", "Keeps a punt"), judging(relation)
    ada.says("These days it is a punt.")
    assert [memory["disputed"] for memory in ada.memories()] == [disputed] * active


def test_the_model_is_asked_while_others_can_write_about_the_person(ada, model):
    ada.write("Keeps a canoe", stated_at="2025-01-01T00:00:00Z")

    def write():
        ada.write(f"Owns locker {len(model.requests)}")
        connection.close()

    model.meanwhile = write
    ada.says("I live in Leeds.")
    assert "notes up to date" in model.requests[-1]
    assert {"Lives in Leeds", f"Owns locker {len(model.requests)}"} <= {*ada.texts()}


def test_an_invented_quote_is_refused_with_a_visible_reason(ada, model):
    model.reply = proposing("I own a sailing boat", "Owns a sailing boat")
    [outcome] = ada.says("hmm, right")["result"]["outcomes"]

    assert "not in any user turn" in outcome["reason"]
    assert ada.memories(status="any") == []


@pytest.mark.parametrize("reply", [LEEDS[:30], "", '{"facts": []}'])
def test_malformed_replies_fail_the_job_and_lose_nothing(ada, model, reply):
    model.reply = reply
    address = f"/jobs/{ada.send('I live in Leeds.').json()['job']}"
    ada.run_jobs(retries=True)

    job = ada.api.get(address).json()
    assert (job["status"], job["result"]) == ("failed", None)
    assert "language model failed" in job["error"]
    assert ada.recalls("Leeds") == ["I live in Leeds."]

    model.reply = f"Here you are: {LEEDS}"
    ada.api.post(f"{address}/retry")
    ada.run_jobs()
    assert ada.texts() == ["Lives in Leeds"]


def test_a_misconfigured_extractor_names_the_setting(ada, settings):
    settings.KITHBASE_EXTRACTOR = "openai:mock"
    address = f"/jobs/{ada.send('I live in Leeds.').json()['job']}"
    ada.run_jobs(retries=True)
    job = ada.api.get(address).json()
    assert (job["status"], "KITHBASE_EXTRACTOR_URL" in job["error"]) == ("failed", True)


def test_an_inference_waits_for_another_conversation(ada, model):
    ada.write("Lives in York", stated_at="2025-01-01T00:00:00Z")
    model.reply = proposing("the Leeds branch", "Lives in Leeds", origin="inferred")
    ada.says("Is the Leeds branch open?", conversation="first")
    ada.says("And does the Leeds branch deliver?", conversation="first")
    assert (ada.texts(), ada.texts(status="candidate")) == (["Lives in York"], ["Lives in Leeds"])

    model.judgement = judging("replaces")
    ada.says("I walked to the Leeds branch.", conversation="second")
    [memory] = ada.memories()
    assert (memory["text"], memory["origin"]) == ("Lives in Leeds", "inferred")
    assert memory["expires_at"] is None


@pytest.mark.parametrize("erased", [[Subject], [Conversation, Message], [Message]])
def test_a_running_job_writes_nothing_once_an_erasure_is_accepted(ada, model, tenant, erased):
    def accept():
        with all_subjects_transaction(tenant.id):
            for table in erased:
                table.objects.update(erasing=True)
        connection.close()

    model.meanwhile = accept
    ada.says("I live in Leeds.")

    assert model.requests
    with all_subjects_transaction(tenant.id):
        assert not Memory.objects.exists()


def test_a_running_job_does_not_bring_back_an_erased_person(ada, model, tables_holding):
    def erase():
        assert ada.api.post("/erasures", {"subject": "ada"}).status_code == 202
        ada.run_jobs()
        connection.close()

    model.meanwhile = erase
    ada.send("I live in Leeds.")
    ada.run_jobs()

    assert model.requests
    assert tables_holding("Leeds") == []
    assert "memory_subject" not in tables_holding("ada")

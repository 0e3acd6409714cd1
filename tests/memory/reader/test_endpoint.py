"""Language models' endpoints, with the replies and refusals that real ones give."""

import json
from datetime import timedelta
from io import StringIO
from types import SimpleNamespace

import pytest
from django.core.management import call_command
from django.utils import timezone
from pydantic import BaseModel

from core.isolation import queue_transaction
from core.jobs.runner import MAX_ATTEMPTS
from core.models import Job
from memory.reader.endpoint import Endpoint
from memory.reader.types import ExtractionFailed
from tests.memory.pipeline.customer import Customer
from tests.mock_model import SILENCE, Answer, completion, serve_model


class Town(BaseModel):
    town: str


LEEDS, DRAFT = '{"town": "Leeds"}', '{"town": "York"}'
NOTHING = '{"memories": []}'


def refusing(status, message, **error):
    return Answer(status, {"error": {"message": message, **error}})


@pytest.fixture
def model():
    with serve_model() as server:
        yield server


@pytest.fixture
def pauses(monkeypatch):
    slept = []
    monkeypatch.setattr("memory.reader.endpoint.time", SimpleNamespace(sleep=slept.append))
    return slept


@pytest.fixture
def ask(model, pauses):
    endpoint = Endpoint(url=model.url, model="mock")

    def ask(*replies):
        model.requests, model.replies = [], list(replies)
        return endpoint.ask("Name the town.", [], "I live in Leeds", Town).town

    return ask


@pytest.mark.parametrize(
    "reply",
    [
        f"Sure! Here you go:\n```json\n{LEEDS}\n```\nAnything {{else}}?",
        f"<think>Is it {{town}}, as in {DRAFT}? No: {{</think>\n\n{LEEDS}",
        f"The template opened this. {DRAFT}\n</think>{LEEDS}",
        f"[THINK]{DRAFT}[/THINK]{LEEDS}",
        f"{LEEDS}<thought>or {DRAFT}</thought>",
        f'The form is {{"town": ...}}. At first {DRAFT}, but really {LEEDS}',
        '{"town": "Leeds", "why": "they pasted </think> and <think> {"}',
        completion(LEEDS, reasoning_content=DRAFT, refusal=None),
        completion([{"type": "thinking", "thinking": [DRAFT]}, {"type": "text", "text": LEEDS}]),
    ],
)
def test_the_answer_is_found_among_thinking_and_prose(ask, reply):
    assert ask(reply) == "Leeds"


@pytest.mark.parametrize(
    ("reply", "cause", "is_lasting"),
    [
        (LEEDS[:9], "not the JSON", False),
        ('{"city": "Leeds"}', "not the JSON", False),
        (f"<think>{DRAFT}", "not the JSON", False),
        (f"<think>{DRAFT}</think>I would rather not.", "not the JSON", False),
        ('{"a":' * 2_000, "not the JSON", False),
        (completion(LEEDS, "length"), "cut off", False),
        (completion(None), "empty", False),
        (Answer(200, {"error": "Leeds"}), "not a chat completion", False),
        (Answer(429), "HTTP 429", False),
        (Answer(500), "HTTP 500", False),
        (completion(None, refusal="I cannot help with Leeds."), "refused", True),
        (completion("", "content_filter"), "refused", True),
        (refusing(400, "Leeds was filtered", code="content_filter"), "refused", True),
        (refusing(401, "Incorrect API key"), "HTTP 401", True),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_fault_is_named_after_one_request(ask, model, reply, cause, is_lasting):
    with pytest.raises(ExtractionFailed, match=cause) as raised:
        ask(reply)
    assert (len(model.requests), raised.value.is_lasting) == (1, is_lasting)
    assert "Leeds" not in str(raised.value)


def test_a_silent_endpoint_times_out(model):
    model.replies = [SILENCE]
    with pytest.raises(ExtractionFailed, match="timed out"):
        Endpoint(url=model.url, model="mock", timeout=0.1).ask("", [], "", Town)


def test_options_that_a_model_does_not_take_are_dropped_for_good(ask, model):
    def picky(request):
        if "temperature" in request:
            return refusing(400, "Unsupported value: 'temperature' does not support 0.0")
        if request["response_format"]["type"] == "json_schema":
            return refusing(400, "This response_format type is unavailable now")
        return LEEDS

    assert (ask(picky), len(model.requests)) == ("Leeds", 3)
    assert (ask(picky), len(model.requests)) == ("Leeds", 1)


def test_an_error_that_only_repeats_the_request_drops_nothing(ask, model):
    with pytest.raises(ExtractionFailed, match="HTTP 400"):
        ask(lambda request: refusing(400, f"Too long: {json.dumps(request)}"))
    ask(LEEDS)
    [request] = model.requests
    assert (request["temperature"], request["response_format"]["type"]) == (0, "json_schema")


def test_a_rate_limit_between_good_answers_is_waited_out_once(ask, model, pauses):
    limited = Answer(429, headers={"Retry-After": "7"})
    ask(LEEDS)
    assert (ask(limited, LEEDS), pauses) == ("Leeds", [7])
    for requests in (2, 1):
        with pytest.raises(ExtractionFailed, match="HTTP 429"):
            ask(limited)
        assert len(model.requests) == requests


@pytest.fixture
def ada(api, run_jobs, model, settings):
    settings.KITHBASE_EXTRACTOR, settings.KITHBASE_EXTRACTOR_URL = "openai:mock", model.url
    return Customer(api, run_jobs, "ada")


@pytest.mark.parametrize(
    ("reply", "requests"), [(Answer(503), MAX_ATTEMPTS), (completion(None, refusal="No."), 1)]
)
def test_a_job_asks_once_an_attempt_and_never_again_after_a_refusal(ada, model, reply, requests):
    model.replies = [reply]
    address = f"/jobs/{ada.send('I live in Leeds.').json()['job']}"
    ada.run_jobs(retries=True)
    assert (ada.api.get(address).json()["status"], len(model.requests)) == ("failed", requests)


def test_a_job_comes_back_when_the_endpoint_says(ada, model, settings):
    settings.KITHBASE_EXTRACTOR_TEMPERATURE = 0.3
    model.replies = [Answer(429, headers={"Retry-After": "600"}), NOTHING]
    job = ada.send("I live in Leeds.").json()["job"]
    ada.run_jobs()
    with queue_transaction():
        assert Job.objects.get(id=job).run_after > timezone.now() + timedelta(seconds=500)
    ada.run_jobs(retries=True)
    assert ada.api.get(f"/jobs/{job}").json()["status"] == "done"
    assert [request["temperature"] for request in model.requests] == [0.3, 0.3]


def test_a_refusal_does_not_stop_everyone_else_from_being_read_again(ada, model):
    model.replies = [NOTHING]
    ada.says("I live in Leeds.")
    Customer(ada.api, ada.run_jobs, "bo").says("I live in York.")
    model.requests, model.replies = [], [completion(None, refusal="No."), NOTHING]
    call_command("reread", stdout=(output := StringIO()), stderr=output)
    assert (len(model.requests), output.getvalue().count("refused")) == (2, 1)

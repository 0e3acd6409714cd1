import asyncio
import inspect
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

import httpx
import pytest
from anthropic.types import Message, TextBlock
from langchain_core.messages import HumanMessage, ToolMessage
from openai.types.chat import ChatCompletionMessage
from openai.types.responses import ResponseFunctionToolCall

import kithbase_client as errors
from core.isolation import all_subjects_transaction
from core.models import Job, Tenant
from kithbase_client import NULL, AsyncKithbase, Kithbase, calls, types
from kithbase_client.langchain import KithbaseRetriever

RETURNS = {"external_id": "returns", "title": "Returns", "content": "Return goods within 14 days."}


class Faulty(httpx.HTTPTransport):
    """Reaches the real server, but loses or replaces its first answers."""

    def __init__(self, *faults):
        super().__init__()
        self.faults, self.attempts = list(faults), 0

    def handle_request(self, request):
        self.attempts += 1
        response = super().handle_request(request)
        response.read()
        fault = self.faults.pop(0) if self.faults else response
        if isinstance(fault, Exception):
            raise fault
        return fault


def has_shape(answer, shape):
    return shape.__required_keys__ <= answer.keys()


def test_the_whole_loop_gives_the_declared_shapes(kithbase, run_jobs):
    saved = kithbase.save_document(**RETURNS)
    turns = [
        {"role": "user", "content": "I am allergic to peanuts.", "occurred_at": datetime.now(UTC)},
        ChatCompletionMessage(role="assistant", content="Noted."),
    ]
    captured = kithbase.capture(turns, subject="ada", conversation="c1")
    run_jobs()
    context = kithbase.context("How long do I have to return goods?", subject="ada", route="both")
    assert "14 days" in context["prompt"]
    [memory] = kithbase.memories(subject="ada")
    task = kithbase.create_task("Refund", subject="ada")
    kithbase.checkpoint_task(task["id"], note="Asked the shop")
    held = kithbase.claim_task(task["id"], holder="one")
    for answer, shape in [
        (saved, types.SavedDocument),
        (captured, types.Captured),
        (kithbase.wait(captured["job"]), types.Job),
        (context, types.Context),
        (kithbase.search_documents("returns")["results"][0], types.Passage),
        (kithbase.recall("peanuts", subject="ada")["results"][0], types.Recollection),
        (memory["evidence"][0], types.Evidence),
        (kithbase.profile(subject="ada")["sections"][0], types.ProfileSection),
        (next(kithbase.episodes(subject="ada")), types.Episode),
        (kithbase.correct(memory["id"], "I am allergic to walnuts."), types.Memory),
        (kithbase.history(memory["id"]), types.History),
        (kithbase.merge_subjects(source="ada", target="bea", preview=True), types.Merge),
        (held, types.ClaimedTask),
        (held["progress"][0], types.Checkpoint),
        (kithbase.add_task_detail(task["id"], "The refund is 40 euros"), types.Memory),
    ]:
        assert has_shape(answer, shape), shape
    kithbase.forget(memory["id"])
    assert "walnuts" not in kithbase.profile(subject="ada")["text"]


def test_both_clients_follow_every_page(live_server, api, kithbase):
    for number in range(101):
        api.post("/tasks", {"project": "atlas", "title": f"Task {number}"})

    async def titles():
        async with AsyncKithbase(live_server.url, api.secret) as client:
            await client.create_task("One more", project="atlas")
            return {task["title"] async for task in client.tasks(project="atlas")}

    assert len(asyncio.run(titles())) == len(list(kithbase.tasks(project="atlas"))) == 102


def test_a_write_whose_answer_was_lost_happens_once(live_server, api):
    transport = Faulty(httpx.ReadTimeout("lost"), httpx.Response(502, text="<h1>Bad gateway</h1>"))
    with Kithbase(live_server.url, api.secret, transport=transport) as client:
        client.create_task("Refund", subject="ada")
        assert transport.attempts == 3
        assert len(list(client.tasks(subject="ada"))) == 1


@pytest.mark.parametrize(
    ("fault", "error", "attempts"),
    [
        (httpx.ConnectError("refused"), errors.UnreachableError, 2),
        (httpx.Response(503, text="down"), errors.ServerError, 2),
        (httpx.Response(500, text="broken"), errors.ServerError, 1),
        (httpx.Response(429, headers={"Retry-After": "3600"}), errors.RateLimitError, 1),
        (httpx.Response(200, html="<p>Sign in</p>"), errors.ApiError, 1),
    ],
)
def test_retries_are_few_and_only_for_passing_faults(live_server, api, fault, error, attempts):
    transport = Faulty(fault, fault)
    client = Kithbase(live_server.url, api.secret, retries=1, transport=transport)
    with client, pytest.raises(error):
        client.request("GET", "/status")
    assert transport.attempts == attempts


def test_refusals_have_types_and_name_their_field(live_server, client_for, kithbase):
    with pytest.raises(errors.InvalidRequestError) as refusal:
        kithbase.recall("anything", subject="ada", limit=0)
    assert list(refusal.value.fields) == ["limit"]
    with pytest.raises(errors.ForbiddenError):
        client_for("agent").save_document(**RETURNS)
    with (
        Kithbase(live_server.url, "kb_wrong") as stranger,
        pytest.raises(errors.AuthenticationError),
    ):
        stranger.profile(subject="ada")
    Tenant.objects.update(requests_per_minute=1)
    with pytest.raises(errors.RateLimitError) as limited:
        for _ in range(3):
            kithbase.profile(subject="ada")
    assert limited.value.retry_after


def test_waiting_tells_a_slow_job_from_a_failed_one(kithbase, tenant):
    job = kithbase.save_document(**RETURNS)["job"]
    with pytest.raises(errors.JobTimeoutError):
        kithbase.wait(job, timeout=0)
    with all_subjects_transaction(tenant.id):
        Job.objects.update(status="failed", error="No text", finished_at=datetime.now(UTC))
    with pytest.raises(errors.JobFailedError, match="No text"):
        kithbase.wait(job)


def test_the_retriever_gives_cited_passages(kithbase, run_jobs):
    kithbase.save_document(**RETURNS, metadata={"region": "uk"})
    kithbase.save_document(external_id="hours", title="Hours", content="We open at nine.")
    run_jobs()
    [found] = KithbaseRetriever(client=kithbase, k=1).invoke("How long do I have to send it back?")
    assert (found.page_content, found.metadata["external_id"]) == (RETURNS["content"], "returns")
    narrowed = KithbaseRetriever(
        client=kithbase, filters={"key": "region", "op": "eq", "value": "de"}
    )
    assert asyncio.run(narrowed.ainvoke("returns")) == []


def test_the_client_imports_neither_the_server_nor_its_extras():
    script = "import sys, kithbase_client; print(*sys.modules)"
    folder = Path(errors.__file__).parents[1]
    loaded = subprocess.check_output([sys.executable, "-c", script], cwd=folder, text=True).split()
    assert {"django", "langgraph", "langchain_core", "anthropic", "openai"}.isdisjoint(loaded)


def described_calls():
    return {
        name: call
        for name, call in vars(calls).items()
        if inspect.isfunction(call) and call.__module__ == calls.__name__
    }


def test_both_clients_offer_every_call():
    for client in (Kithbase, AsyncKithbase):
        assert {getattr(client, name).__name__ for name in described_calls()} == {
            *described_calls()
        }
    assert inspect.iscoroutinefunction(AsyncKithbase.context)
    assert "language" in inspect.signature(Kithbase.context).parameters


def test_fields_cases_metadata_and_links_come_back(kithbase, run_jobs):
    kithbase.save_subject("ada", name="Ada", fields={"plan": "Gold", "tier": "2"})
    saved = kithbase.save_subject("ada", fields={"tier": None})
    assert {name: field["value"] for name, field in saved["fields"].items()} == {
        "name": "Ada",
        "plan": "Gold",
    }
    assert kithbase.profile(subject="ada")["fields"]["plan"]["origin"] == "crm"

    soon = datetime.now(UTC) + timedelta(days=1)
    made = kithbase.remember("The kettle leaks", subject="ada", type="problem", expires_at=soon)
    assert kithbase.correct(made["id"], expires_at=NULL)["expires_at"] is None
    assert [case["asked"] for case in kithbase.cases(subject="ada", status="open")] == [
        made["text"]
    ]

    kithbase.save_document(**RETURNS, source_url="https://shop.example/returns")
    run_jobs()
    context = kithbase.context("How do I return goods?", language="en", route="knowledge")
    assert context["knowledge"][0]["source_url"] == "https://shop.example/returns"
    assert [trace["id"] for trace in kithbase.request_all("/traces")] == [context["trace"]]


def test_the_objects_of_each_sdk_are_messages(kithbase):
    usage = {"input_tokens": 1, "output_tokens": 1}
    claude = {"id": "m", "type": "message", "role": "assistant", "model": "m", "usage": usage}
    turns = [
        HumanMessage("Where?"),
        ResponseFunctionToolCall(type="function_call", call_id="c", name="find", arguments="{}"),
        ToolMessage("In Leeds", tool_call_id="c", artifact=object()),
        ChatCompletionMessage(role="assistant", reasoning=None),
        Message(**claude, content=[TextBlock(type="text", text="Near.")]),
        {"role": "assistant", "content": [TextBlock(type="text", text="Very.")]},
    ]
    kithbase.capture(turns, subject="ada", conversation="c", metadata={"ticket": 7})
    stored = list(kithbase.messages(subject="ada", conversation="c"))[::-1]
    texts = ["Where?", "[tool call] find {}", "In Leeds", "", "Near.", "Very."]
    assert [turn["content"] for turn in stored] == texts
    assert stored[0]["metadata"] == {"ticket": 7}
    assert kithbase.context("And then?", subject="ada", history=turns)["route"]


def test_a_missing_id_cannot_widen_the_erasure_of_a_message(kithbase):
    kithbase.capture([HumanMessage("Hello")], subject="ada", conversation="c")
    with pytest.raises(errors.InvalidRequestError):
        kithbase.erase_message("ada", conversation="c", message_id=None)
    assert len(list(kithbase.messages(subject="ada", conversation="c"))) == 1


def test_people_and_webhooks_are_managed(kithbase, site):
    for name in ("ada", "bob"):
        kithbase.save_subject(name)
    assert [each["subject"] for each in kithbase.subjects(q="ADA")] == ["ada"]
    made = kithbase.create_webhook(site.url, events=["job.failed"])
    assert made["secret"].startswith("whsec_")
    assert [each["id"] for each in kithbase.webhooks()] == [made["id"]]
    kithbase.delete_webhook(made["id"])
    assert list(kithbase.webhooks()) == []

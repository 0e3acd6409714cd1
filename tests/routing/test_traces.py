import pytest

from core.database import admin_connection
from core.isolation import all_subjects_transaction
from memory.recall.indexing import withhold_evidence
from routing import traces
from routing.models import Trace


def test_a_trace_leads_from_the_prompt_to_the_memory_and_its_message(shop, agent, context):
    answer = context()
    trace = agent.get(f"/traces/{answer['trace']}").json()
    assert (trace["subject"], trace["route"], trace["prompt"]) == ("ada", "both", answer["prompt"])
    memory, *passages = trace["candidates"]
    assert (memory["id"], len(memory["evidence"])) == (str(shop.id), 1)
    assert [each["fate"] for each in (memory, *passages)] == [
        "supplied",
        "supplied",
        "not relevant",
    ]
    context("thanks")
    for wanted in ({"memory": shop.id}, {"version": passages[0]["version_id"]}, {"route": "both"}):
        assert [t["id"] for t in agent.get("/traces", wanted).json()["results"]] == [trace["id"]]


def test_an_agent_reads_only_its_own_traces(shop, api, api_for, context):
    path = f"/traces/{context()['trace']}"
    assert api.get(path).status_code == 200
    for outsider in (api_for("agent"), api_for("editor"), api_for(tenant="other")):
        assert outsider.get(path).status_code == 404
        assert outsider.get("/traces").json()["results"] == []


@pytest.mark.parametrize("state", ["unknown", "opted_out", "restricted"])
def test_no_words_are_kept_for_someone_whom_nothing_may_be_stored_about(ada, context, state):
    if state != "unknown":
        ada.change(ada.subject, **{state: True})
    context(
        "Is plum-lantern in stock?",
        subject="new" if state == "unknown" else "ada",
        conversation="plum-chat",
        history=[{"role": "user", "content": "I collect plum-lanterns"}],
    )
    with all_subjects_transaction(ada.tenant_id):
        assert "plum" not in str(Trace.objects.values().get())


def test_secrets_in_a_query_or_its_history_are_not_kept(ada, agent, context):
    secret = "My password is not-a-real-pass-42"
    answer = context(f"{secret}, why?", history=[{"role": "user", "content": secret}])
    assert "pass-42" not in agent.get(f"/traces/{answer['trace']}").content.decode()


def test_deleting_a_memory_removes_its_copies(shop, ada, agent, context):
    path = f"/traces/{context()['trace']}"
    with all_subjects_transaction(ada.tenant_id):
        withhold_evidence(shop)
    assert "kettle" not in agent.get(path).content.decode()


def test_an_erasure_that_overtakes_a_call_leaves_no_trace(shop, ada, agent, monkeypatch):
    record = traces.record

    def overtaken(*args, **kwargs):
        with admin_connection() as owner:
            owner.execute(
                f"UPDATE {shop._meta.db_table} SET erasing = true WHERE id = %s", [shop.id]
            )
        return record(*args, **kwargs)

    monkeypatch.setattr(traces, "record", overtaken)
    response = agent.post("/context", {"query": "What did I buy?", "subject": "ada"})
    assert response.status_code == 503
    assert agent.get("/traces").json()["results"] == []


def test_a_supplied_item_can_be_reported_and_the_report_resolved(
    shop, api, api_for, agent, context
):
    answer = context()
    path, document = f"/traces/{answer['trace']}/feedback", answer["knowledge"][0]["document_id"]
    assert agent.post(path, {"item": answer["trace"], "verdict": "wrong"}).status_code == 400
    for item, verdict in ((str(shop.id), "wrong"), (document, "wrong"), (document, "stale")):
        assert (
            agent.post(path, {"item": item, "verdict": verdict, "note": "Ada"}).status_code == 201
        )
    assert agent.get("/feedback").status_code == 403
    [seen] = api_for("editor").get("/feedback").json()["results"]
    assert (seen["item"], seen["verdict"], seen["note"]) == (document, "stale", "")
    assert api.post(f"/feedback/{seen['id']}/resolve").json()["resolved_at"]
    assert [each["item"] for each in api.get("/feedback").json()["results"]] == [str(shop.id)]

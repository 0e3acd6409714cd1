import pytest

from core.isolation import all_subjects_transaction
from memory.changes import messages_added


@pytest.fixture
def follow(api, agent):
    def assign(name, **settings):
        policies = {p["name"]: p["id"] for p in api.get("/routing-policies").json()["results"]}
        body = {"keys": [str(agent.key.id)], **settings}
        response = api.patch(f"/routing-policies/{policies[name]}", body)
        assert response.status_code == 200, response.json()
        return policies[name]

    return assign


def test_the_first_tier_reads_documents_only_whatever_the_caller_asks(shop, api, follow, context):
    follow("First tier")
    answer = context(route="both", conversation="first")
    assert (answer["route"], len(answer["knowledge"])) == ("knowledge", 1)
    assert "Monday" not in answer["prompt"]
    assert "First tier" in answer["route_reason"]
    assert context(client=api)["memory"]
    assert context(route="memory")["route"] == "none"
    assert context(query="What did I tell you last time?", route="auto")["route"] == "knowledge"


def test_escalation_loads_the_profile_and_past_cases_with_their_mood(shop, ada, follow, context):
    ada.memory("Prefers Welsh", type="preference")
    complaint = "My broadband is down again and this is ridiculous, I am furious!"
    said, _ = ada.chat(complaint, ("assistant", "I have booked an engineer."))
    with all_subjects_transaction(ada.tenant_id):
        messages_added(said.conversation_id)
    assert "Welsh" not in context()["prompt"]
    follow("Escalation")
    prompt = context()["prompt"]
    assert all(part in prompt for part in ("Welsh", "past case", "broadband", "frustrated"))


def test_a_policy_can_filter_documents_by_preference(ada, publish, follow, context):
    for name, metadata in (("A", {"os": "linux"}), ("B", {"os": "windows"}), ("C", {})):
        publish(name, "Install the client from the download page.", metadata=metadata)
    ada.memory("Runs a penguin machine", metadata={"os": "Linux"})
    follow("Escalation", preferences="filter")
    assert [p["title"] for p in context("How do I install the client?")["knowledge"]] == ["A", "C"]


def test_the_default_policy_covers_keys_without_their_own(shop, api, follow, context):
    created = api.post("/routing-policies", {"name": "Off", "is_default": True, "route": "none"})
    assert created.status_code == 201
    follow("Escalation")
    assert (context(client=api)["route"], context()["route"]) == ("none", "both")


def test_policies_are_for_admins_of_the_tenant_and_outlast_their_keys(api, api_for, agent, follow):
    path, stranger = f"/routing-policies/{follow('First tier')}", api_for(tenant="other")
    assert agent.patch(path, {"read_memory": True}).status_code == 403
    assert stranger.get(path).status_code == 404
    assert api.patch(path, {"keys": [str(stranger.key.id)]}).status_code == 400
    assert api.patch(path, {"name": "Escalation"}).status_code == 409
    assert api.delete(path).status_code == 409
    assert api.patch(path, {"keys": []}).json()["keys"] == []
    assert api.delete(path).status_code == 204


@pytest.mark.parametrize(
    ("settings", "gained"),
    [
        ({"read_memory": False}, "memory and stored turns"),
        ({"route": "knowledge"}, "memory"),
        ({"read_documents": False}, "documents"),
        ({"memory_tokens": 10}, "more memory"),
    ],
)
def test_a_default_that_withholds_stays_until_another_takes_its_place(api, settings, gained):
    strict = api.post("/routing-policies", {"name": "Strict", "is_default": True, **settings})
    path = f"/routing-policies/{strict.json()['id']}"
    for refused in (api.delete(path), api.patch(path, {"is_default": False})):
        assert refused.status_code == 409
        assert f"would get {gained}." in refused.json()["detail"]
    usual = api.post("/routing-policies", {"name": "Usual", "is_default": True}).json()
    assert api.delete(path).status_code == 204
    assert api.delete(f"/routing-policies/{usual['id']}").status_code == 204

from datetime import datetime, timedelta

import pytest

from tests.memory.pipeline.customer import days_ago


def set_policy(customer, **rules):
    response = customer.api.patch("/memory/policy", rules)
    assert response.status_code == 200, response.json()


def test_a_one_off_wish_expires_and_leaves_the_standing_preference(ada):
    ada.said("Always contact me by email.", days=5)
    ada.says("Just this once, phone me instead.")

    wish, standing = ada.memories()
    assert standing["expires_at"] is None
    life = datetime.fromisoformat(wish["expires_at"]) - datetime.fromisoformat(wish["stated_at"])
    assert timedelta() < life <= timedelta(days=7)


def test_a_restatement_raises_confidence_and_renews_expiry(ada):
    set_policy(ada, expiry_days={"preference": 30})
    ada.said("I prefer aisle seats.", days=20)
    [first] = ada.memories()
    ada.said("I prefer aisle seats.", days=1)

    [second] = ada.memories()
    assert second["confidence"] > first["confidence"]
    assert second["expires_at"][:10] == days_ago(-29)[:10]


def test_a_tenant_can_hold_sensitive_claims_for_staff(ada):
    set_policy(ada, sensitive_claims_wait=True)
    for _ in range(3):
        ada.says("I am allergic to penicillin.")
    [waiting] = ada.memories(status="candidate")

    confirmed = ada.api.post(f"/memories/{waiting['id']}/review", {"action": "confirm"}).json()
    assert (confirmed["status"], confirmed["expires_at"]) == ("active", None)


def test_a_tenant_can_ignore_a_type_and_demand_more_confidence(ada, api_for):
    set_policy(ada, ignored_types=["preference"], minimum_confidence=1)
    outcomes = ada.says("I prefer aisle seats.", "I live in Leeds.")["result"]["outcomes"]

    assert [outcome["outcome"] for outcome in outcomes] == ["skipped", "waiting"]
    assert ada.memories() == []
    assert api_for(tenant="other").get("/memory/policy").json()["ignored_types"] == []


@pytest.mark.parametrize(
    "rules",
    [{"expiry_days": {"gossip": 3}}, {"one_off_days": 0}, {"minimum_confidence": 2}, {"other": 1}],
)
def test_a_bad_rule_is_refused_by_name(api, rules):
    response = api.patch("/memory/policy", rules)
    assert (response.status_code, response.json()["errors"][0]["field"]) == (400, *rules)


def test_an_embedding_failure_loses_no_memory(ada, embedding_endpoint):
    facts = ["I am allergic to latex.", "I live in Leeds.", "I prefer aisle seats."]
    embedding_endpoint.fails_on = "Leeds"
    ada.send(*facts)
    ada.run_jobs()

    assert ada.texts() == facts
    assert ada.recalls("Leeds", sources=["memories"])[0] == "I live in Leeds."
    assert "I live in Leeds." not in embedding_endpoint.inputs

    embedding_endpoint.fails_on = None
    ada.run_jobs(retries=True)
    assert "I live in Leeds." in embedding_endpoint.inputs

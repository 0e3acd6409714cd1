import pytest

from core.isolation import all_subjects_transaction
from memory.recall.indexing import withhold_evidence
from tests.memory.recall.stored import Stored, ago


@pytest.fixture
def moved(ada):
    [old] = ada.chat("I live in Leeds", days_ago=30)
    [new] = ada.chat("We moved to York", days_ago=5)
    york = ada.memory("We moved to York", said=new, days_ago=5)
    ended = {"status": "superseded", "superseded_by": york, "valid_to": ago(5)}
    ada.memory("I live in Leeds", said=old, days_ago=30, **ended)
    return york


def test_the_current_fact_beats_the_old_words_which_say_that_they_are_old(moved, search):
    results = search("Do I live in Leeds?")
    assert results[0]["id"] == str(moved.id)
    [old] = [result for result in results if "Leeds" in result["text"]]
    assert (old["source"], old["status"]) == ("message", "superseded")
    assert old["superseded_by"] == str(moved.id)
    assert "superseded" in old["reason"]


def test_as_of_recalls_what_was_true_then(moved, search):
    results = search("Where do I live?", as_of=ago(10).isoformat())
    assert [(r["source"], r["text"]) for r in results] == [
        ("memory", "I live in Leeds"),
        ("message", "I live in Leeds"),
    ]


def test_expiry_holds_with_no_job_running(ada, search):
    [said] = ada.chat("Use the holiday address this week")
    ada.memory("Use the holiday address", said=said, expires_at=ago(0.001))
    assert [(r["source"], r["status"]) for r in search("address")] == [("message", "expired")]


@pytest.mark.parametrize("fate", ["rejected", "quarantined", "deleted"])
def test_refused_words_come_back_neither_as_a_message_nor_in_the_reply(ada, texts, fate):
    said, *_ = ada.chat("I own a yacht", ("assistant", "Noted, a yacht!"), "I also like tea")
    memory = ada.memory("Owns a yacht", said=said, status="active" if fate == "deleted" else fate)
    if fate == "deleted":
        with all_subjects_transaction(ada.tenant_id):
            withhold_evidence(memory)
            memory.delete()
    assert texts("yacht") == ["I also like tea"]


def test_the_rest_of_a_long_message_outlives_a_rejected_part(ada, texts):
    [said] = ada.chat("I own a yacht. " + "Nothing much happened today. " * 12 + "I play the harp.")
    ada.memory("Owns a yacht", said=said, quote="I own a yacht", status="rejected")
    [excerpt] = texts("harp")
    assert "harp" in excerpt
    assert "yacht" not in excerpt


def test_withheld_messages_do_not_use_up_the_limit(ada, texts):
    for said in ada.chat(*(f"Yacht number {n}" for n in range(12))):
        ada.change(said, erasing=True)
    ada.chat("Tea", "Toast")
    assert sorted(texts("yacht", limit=2)) == ["Tea", "Toast"]


@pytest.mark.parametrize("what", ["message", "conversation", "subject", "restricted"])
def test_an_accepted_erasure_or_a_restriction_holds_at_once(ada, texts, what):
    [said] = ada.chat("My van is green")
    assert texts("van")
    row = {"message": said, "conversation": said.conversation}.get(what, ada.subject)
    ada.change(row, **{"restricted" if what == "restricted" else "erasing": True})
    assert texts("van") == []


def test_each_person_recalls_only_their_own(ada, tenant, api, api_for, texts):
    ada.chat("My van is green", conversation="c")
    Stored(tenant, "bo").chat("My van is white", conversation="c")
    ask = {"query": "van"}
    assert texts("van") == ["My van is green"]
    assert texts("van", subject="nobody") == []
    assert api.post("/memory/search", ask).status_code == 400
    ask["subject"] = "ada"
    assert api_for(tenant="other").post("/memory/search", ask).json()["results"] == []
    assert api_for("agent", subject="bo").post("/memory/search", ask).status_code == 403
    assert api_for("editor").post("/memory/search", ask).status_code == 403


def test_shared_memories_reach_everyone_without_the_speakers_quote(ada, tenant, search):
    [said] = ada.chat("Deploys are on Tuesdays, between us")
    ada.memory("Deploys are on Tuesdays", said=said, subject=None, scope="tenant")
    Stored(tenant, "bo")
    [shared] = search("When do we release?", subject="bo")
    assert (shared["scope"], shared["evidence"]) == ("tenant", [])


def test_a_project_sees_its_own_and_the_personal_but_no_other_project(ada, texts):
    ada.memory("Uses vim")
    ada.memory("Uses tabs", scope="subject_project", project="alpha")
    ada.memory("Uses spaces", scope="project", project="beta", subject=None)
    ada.chat("Uses make", project="alpha")
    assert texts("uses") == ["Uses vim"]
    assert set(texts("uses", project="alpha")) == {"Uses vim", "Uses tabs", "Uses make"}
    assert set(texts("uses", project="beta")) == {"Uses vim", "Uses spaces"}


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"filters": {"key": "confidence", "op": "gte", "value": 0.8}}, {"Likes tea"}),
        ({"filters": {"key": "source_app", "op": "eq", "value": "crm"}}, {"Bought tea"}),
        ({"filters": {"key": "kind", "op": "eq", "value": "episodic"}}, {"Bought tea"}),
        ({"filters": {"key": "role", "op": "in", "value": ["user"]}}, {"More tea"}),
        ({"filters": {"key": "conversation", "op": "eq", "value": "c"}}, {"More tea"}),
        ({"filters": {"key": "agent", "op": "eq", "value": "nobody"}}, set()),
        (
            {"filters": {"key": "occurred_at", "op": "lt", "value": ago(5).isoformat()}},
            {"Bought tea"},
        ),
        ({"types": ["preference"]}, {"Likes tea"}),
        ({"sources": ["messages"]}, {"More tea"}),
        ({"sources": ["memories"]}, {"Likes tea", "Bought tea"}),
    ],
)
def test_filters_are_applied(ada, texts, fields, expected):
    ada.memory("Likes tea", type="preference")
    ada.memory(
        "Bought tea", type="event", confidence=0.5, metadata={"source_app": "crm"}, days_ago=9
    )
    ada.chat("More tea", conversation="c")
    assert set(texts("tea", **fields)) == expected


@pytest.mark.parametrize(
    ("fields", "named"),
    [
        ({"filters": {"key": "confidnce", "op": "gte", "value": 0.8}}, "confidnce"),
        ({"sources": []}, "sources"),
        ({"types": ["facts"]}, "types"),
    ],
)
def test_a_filter_that_cannot_work_is_refused(ada, api, fields, named):
    response = api.post("/memory/search", {"subject": "ada", "query": "tea", **fields})
    assert response.status_code == 400
    assert named in response.content.decode()

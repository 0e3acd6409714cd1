"""A decision about a memory or a message holds wherever its words were repeated."""

import json

import pytest

from core.isolation import all_subjects_transaction
from memory.actions.capture import extract_again
from memory.actions.earlier_decisions import reach_all_copies
from memory.actions.forgetting import delete_memories
from memory.models import Echo, Memory, Subject
from tests.memory.pipeline.customer import Customer, assistant, user

ADDRESS = "I live at 14 Elm Road."
PROMISE = "Your replacement kettle will be delivered to 14 Elm Road."
REFUND = "I have refunded the postage of £4.95."


def supplied(ada, query="Where is my kettle delivered? Elm Road?"):
    """Every line that an agent can be given about her."""
    api, about = ada.api, {"subject": ada.name}
    ask = {**about, "query": query, "route": "memory"}
    blocks = [api.post("/context", ask | more).json() for more in ({}, {"conversation": "c"})]
    found = api.post("/memory/search", {**about, "query": query, "limit": 50}).json()["results"]
    cases = api.get("/cases", about).json()["results"]
    return [
        *(line for block in blocks for line in block["prompt"].splitlines()),
        *(f"{each['text']} {each['status']}" for each in found if each["source"] == "message"),
        *api.get("/profile", about).json()["text"].splitlines(),
        *(episode["text"] for episode in api.get("/episodes", about).json()["results"]),
        *(text for case in cases for text in (case["asked"], *case["tried"], case["next"] or "")),
    ]


def lines_with(words, ada, **asked):
    return [line for line in supplied(ada, **asked) if words in line]


def review(ada, address, action):
    response = ada.api.post(f"{address}/review", {"action": action})
    assert response.status_code == 200, response.json()
    return f"/memory/changes/{response.json()['change']}/undo"


def message(number, conversation="c", **fields):
    return {"subject": "ada", "conversation": conversation, "message_id": str(number), **fields}


def read_again(ada, system):
    with all_subjects_transaction(system.tenant_id):
        subject = Subject.objects.get()
        subject.messages.update(extract=True)
    extract_again(actor=system, subject=subject)
    ada.run_jobs()


@pytest.fixture
def address(ada):
    """Her address, which the agent repeats four turns later in a promise about her open case."""
    policy = {"name": "Everything", "is_default": True, "full_memory": True}
    assert ada.api.post("/routing-policies", policy).status_code == 201
    ada.chats(
        ADDRESS,
        "Thank you. How can I help?",
        "My kettle arrived cracked.",
        "I am sorry to hear that.",
        "Can you send another?",
        f"{PROMISE} {REFUND}",
        conversation="c",
        days=2,
    )
    found = ada.remembers(ADDRESS, field="address", value="14 Elm Road")
    ada.remembers("My kettle arrived cracked.", type="problem")
    ada.remembers(PROMISE, type="promise")
    ada.remembers(REFUND)
    with all_subjects_transaction(ada.api.actor.tenant_id):
        case = Memory.objects.get(type="problem").case_id
        Memory.objects.filter(origin="agent").update(case_id=case)
    return found


@pytest.mark.parametrize("change", ["correct", "move", "no_longer_true"])
def test_an_outdated_value_is_marked_wherever_it_is_echoed(ada, address, change):
    if change == "correct":
        ada.api.patch(address, {"text": "Address: 3 Quay Street"})
    elif change == "move":
        ada.chats("We are at 3 Quay Street now.")
        ada.remembers("We are at 3 Quay Street now.", field="address", value="3 Quay Street")
    else:
        review(ada, address, change)

    lines = lines_with("Elm Road", ada)
    assert len(lines) > 4
    assert [line for line in lines if "superseded" not in line] == []
    flags = {memory["text"]: memory["repeats_outdated"] for memory in ada.memories()}
    assert (flags[PROMISE], flags[REFUND]) == (True, False)
    asked = {"subject": "ada", "query": "kettle postage", "sources": ["memories"]}
    found = ada.api.post("/memory/search", asked).json()["results"]
    assert [each["text"] for each in found if each["repeats_outdated"]] == [PROMISE]


def test_never_true_reaches_every_echo_and_an_undo_gives_them_back(ada, address):
    before = supplied(ada)

    undo = review(ada, address, "never_true")

    assert lines_with("Elm", ada) == []
    assert ada.texts() == [REFUND, "My kettle arrived cracked."]
    assert ada.api.post(undo).status_code == 200
    assert supplied(ada) == before


@pytest.mark.parametrize("decision", ["never_true", "withhold"])
def test_a_key_cannot_reread_in_its_traces_what_is_out_of_use(ada, address, api_for, decision):
    agent, ask = api_for("agent"), {"subject": "ada", "query": "Where do I live?"}
    trace = f"/traces/{agent.post('/context', ask).json()['trace']}"
    assert "Elm" in agent.get(trace).json()["prompt"]

    if decision == "withhold":
        ada.api.post("/messages/review", message(0, action=decision))
    else:
        review(ada, address, decision)

    assert agent.get(trace).json()["prompt"] == ""
    assert "Elm" in ada.api.get(trace).json()["prompt"]


@pytest.mark.parametrize("extract", [True, False])
def test_an_echo_that_comes_after_the_decision_is_caught_too(ada, address, extract):
    review(ada, address, "never_true")
    later = "I have booked the courier for 14 Elm Road."
    ada.says(user("Any news?"), assistant(later), conversation="c", extract=extract)
    assert lines_with("Elm", ada) == []

    assert ada.api.get(ada.remembers(later)).json()["status"] == "rejected"


def test_a_deleted_memory_takes_its_echoes_out_of_use_for_good(ada, address, system):
    assert ada.api.delete(address).status_code == 204
    assert PROMISE not in ada.texts(status="any")
    assert lines_with("4.95", ada)

    read_again(ada, system)

    assert lines_with("Elm", ada) == []
    assert PROMISE in ada.turns("c")[5]["content"]


def test_echoes_stay_out_of_use_when_retention_deletes_their_memory(ada, address, tenant):
    review(ada, address, "never_true")
    with all_subjects_transaction(tenant.id):
        delete_memories(memory_ids=[Memory.objects.get(field="address").id])
    review(ada, f"/memories/{ada.memories()[0]['id']}", "confirm")
    assert lines_with("Elm", ada) == []


def test_a_claim_that_waits_for_staff_reaches_the_agent_only_once_confirmed(ada):
    ada.api.patch("/memory/policy", {"sensitive_claims_wait": True})
    noted = "I have added the penicillin allergy to your file."
    ada.chats("I am allergic to penicillin.", "Noted.", "Thanks.", noted, conversation="c")
    claim = ada.remembers("I am allergic to penicillin.", sensitivity="medical")
    ada.remembers(noted)
    assert lines_with("penicillin", ada, query="Any allergy?") == []

    review(ada, claim, "confirm")

    assert ada.texts() == ["I am allergic to penicillin.", noted]


@pytest.mark.parametrize("ending", ["never_true", "delete", "redact"])
def test_an_echo_does_not_hide_her_other_memories(ada, ending):
    sister, gift = (
        "My sister Carol lives in Leeds.",
        "I sent the gift to your sister Carol in Leeds.",
    )
    ada.chats("I live in Leeds.", "Noted.", "Also:", "Yes?", sister, gift, conversation="c")
    own = ada.remembers("I live in Leeds.", field="address", value="Leeds")
    ada.remembers(sister, about_other=True, field="sister", value="Carol lives in Leeds")
    ada.remembers(gift)

    if ending == "never_true":
        review(ada, own, ending)
    elif ending == "delete":
        ada.api.delete(own)
    else:
        ada.api.post(f"{own}/redact", {})

    assert ada.texts() == [gift, sister]
    assert sorted(t for t in ada.recalls("Leeds", sources=["messages"]) if "Leeds" in t) == [
        gift,
        sister,
    ]


def test_rejecting_one_step_of_a_case_leaves_the_others_that_name_its_order(ada):
    steps = ["Order 88213 will ship by courier on Tuesday.", "I have refunded order 88213."]
    ada.chats("Hello", steps[0], "And the money?", steps[1])
    promise = ada.remembers(steps[0], type="promise")
    ada.remembers(steps[1])
    review(ada, promise, "never_true")
    assert ada.texts() == [steps[1]]


def test_decisions_from_an_earlier_release_reach_their_echoes_after_an_upgrade(
    ada, address, tenant
):
    with all_subjects_transaction(tenant.id):
        Memory.objects.filter(field="address").update(status="rejected")
        assert not Echo.objects.exists()
    assert reach_all_copies(tenant.id) == {"subjects": 1}
    assert lines_with("Elm", ada) == []


def test_a_deletion_under_an_earlier_release_reaches_its_echoes_too(ada, address, tenant):
    with all_subjects_transaction(tenant.id):
        # That release kept no memory of what the agent did.
        delete_memories(memory_ids=[Memory.objects.get(field="address").id])
        Memory.objects.filter(origin="agent").delete()
    assert lines_with("Elm", ada)
    reach_all_copies(tenant.id)
    assert lines_with("Elm", ada) == []
    assert lines_with("4.95", ada)


@pytest.fixture
def diagnosis(ada):
    ada.chats(
        "I have HIV and take Biktarvy. I prefer aisle seats.",
        "Thank you for telling me about your HIV status. How can I help?",
        conversation="c",
        days=3,
    )
    ada.chats("Where is my order?", "I have sent your Biktarvy by courier.", conversation="d")
    ada.remembers("I prefer aisle seats.", type="preference")
    ada.remembers("I have sent your Biktarvy by courier.")
    return ada.remembers("I have HIV and take Biktarvy.")


def test_redaction_shows_the_echoes_and_blanks_them_in_the_database(ada, diagnosis, tables_holding):
    assert lines_with("Biktarvy", ada, query="Is my Biktarvy sent?")
    preview = ada.api.get(f"{diagnosis}/redact").json()
    assert [(each["quote"], each["echo"]) for each in preview["passages"]] == [
        ("I have HIV and take Biktarvy.", False),
        ("Thank you for telling me about your HIV status.", True),
        ("I have sent your Biktarvy by courier.", True),
    ]
    assert len(preview["memories"]) == 2

    assert ada.api.post(f"{diagnosis}/redact", {}).status_code == 204

    assert tables_holding("Biktarvy") == tables_holding(" HIV ") == []
    assert ada.turns("c")[1]["content"].endswith("█ How can I help?")
    assert ada.texts(status="any") == ["I prefer aisle seats."]
    assert lines_with("█", ada, query="How can I help with aisle seats?") == []


def test_an_echo_can_be_spared_but_not_the_words_themselves(ada, diagnosis):
    own, _, last = (each["id"] for each in ada.api.get(f"{diagnosis}/redact").json()["passages"])
    assert ada.api.post(f"{diagnosis}/redact", {"spare": [own]}).status_code == 400

    ada.api.post(f"{diagnosis}/redact", {"spare": [last]})

    assert ada.turns("d")[1]["content"] in ada.texts()
    assert "HIV" not in json.dumps(ada.turns("c"))


def test_a_preview_names_the_other_memories_that_keep_some_of_the_words(ada, diagnosis):
    other = ada.write("Wants Biktarvy in plain packaging", type="preference")
    assert [m["id"] for m in ada.api.get(f"{diagnosis}/redact").json()["remaining"]] == [
        other["id"]
    ]


@pytest.mark.parametrize("selection", [{"words": "biktarvy"}, {"start": 20, "end": 28}])
def test_any_words_of_a_message_can_be_redacted(ada, diagnosis, tables_holding, selection):
    preview = ada.api.post("/messages/redact/preview", message(0, **selection)).json()
    assert [each["quote"] for each in preview["passages"]] == ["Biktarvy"] * 2
    assert len(preview["memories"]) == 2

    assert ada.api.post("/messages/redact", message(0, **selection)).status_code == 204

    assert tables_holding("Biktarvy") == []
    assert ada.turns("d")[1]["content"] == "I have sent your ████████ by courier."
    assert ada.texts(status="any") == ["I prefer aisle seats."]


def test_a_redaction_that_names_nothing_is_refused(ada, diagnosis):
    before = ada.turns("c")
    for selection in (
        {},
        {"words": "malaria"},
        {"words": "HIV", "start": 0, "end": 3},
        {"start": 3},
        {"start": 5, "end": 5},
        {"start": 0, "end": 999},
    ):
        assert ada.api.post("/messages/redact", message(0, **selection)).status_code == 400
    assert ada.api.post("/messages/redact", message(7, words="HIV")).status_code == 404
    assert ada.turns("c") == before


def test_a_message_is_taken_out_of_use_and_put_back(ada, address):
    before = supplied(ada)

    assert ada.api.post("/messages/review", message(0, action="withhold")).status_code == 204

    assert lines_with("Elm", ada) == []
    assert (ada.turns("c")[0]["withheld"], ada.turns("c")[0]["content"]) == (True, "")
    assert ada.texts() == [REFUND, "My kettle arrived cracked."]
    ada.api.post("/messages/review", message(0, action="restore"))
    assert supplied(ada) == before


def test_a_memory_that_was_also_said_elsewhere_outlasts_a_withheld_message(ada, address):
    ada.chats(ADDRESS, conversation="d")
    ada.remembers(ADDRESS, field="address", value="14 Elm Road")
    ada.api.post("/messages/review", message(0, action="withhold"))
    memory = ada.api.get(address).json()
    assert (memory["status"], [e["conversation"] for e in memory["evidence"]]) == ("active", ["d"])


def test_a_withheld_message_is_read_only_when_it_is_put_back(ada):
    ada.send(user("I am allergic to peanuts.", id="0"), conversation="c")
    ada.api.post("/messages/review", message(0, action="withhold"))
    ada.run_jobs()
    assert ada.memories(status="any") == []

    ada.api.post("/messages/review", message(0, action="restore"))
    ada.run_jobs()
    assert ["peanuts" in text for text in ada.texts()] == [True]


def test_a_legal_hold_stops_a_redaction_but_not_what_loses_nothing(ada, address, api_for):
    ada.api.post("/holds", {"subject": "ada", "reason": "A dispute"})
    assert ada.api.post("/messages/redact", message(0, words="Elm")).status_code == 409
    assert ada.api.post(f"{address}/redact", {}).status_code == 409
    assert (
        api_for("agent").post("/messages/review", message(0, action="withhold")).status_code == 403
    )
    assert (
        api_for("privacy").post("/messages/review", message(0, action="withhold")).status_code
        == 204
    )


def test_redacting_a_recorded_name_removes_it_from_the_person_too(ada, tables_holding):
    named = {"subject": "ada", "name": "Ada Quillfeather"}
    fields = ada.api.post("/subjects", named, headers={"Idempotency-Key": "1"}).json()["fields"]
    ada.api.post(f"/memories/{fields['name']['memory']}/redact", {})
    assert tables_holding("Quillfeather") == []


@pytest.fixture
def guest(ada):
    """The same person before she signed in, who gave the same address, which was repeated."""
    guest = Customer(ada.api, ada.run_jobs, "guest")
    guest.chats(ADDRESS, "Noted.", "Thanks.", "The fitter comes to 14 Elm Road.", days=1)
    guest.remembers(ADDRESS, field="address", value="14 Elm Road")
    return guest


def merge(ada, source="guest", target="ada"):
    response = ada.api.post("/subjects/merge", {"source": source, "target": target})
    assert response.status_code == 200, response.json()
    ada.run_jobs()


@pytest.mark.parametrize(
    ("decision", "names"),
    [
        ("never_true", ("guest", "ada")),
        ("never_true", ("ada", "guest")),
        ("delete", ("guest", "ada")),
    ],
)
def test_a_merge_does_not_revive_what_was_taken_out_of_use(ada, address, guest, decision, names):
    ada.api.delete(address) if decision == "delete" else review(ada, address, decision)
    merge(ada, *names)
    assert lines_with("Elm", ada) == []


@pytest.mark.parametrize("decision", ["correct", "no_longer_true"])
def test_a_merge_does_not_make_an_outdated_value_current(ada, address, guest, decision):
    if decision == "correct":
        ada.api.patch(address, {"text": "Address: 3 Quay Street"})
    else:
        review(ada, address, decision)
    merge(ada)
    assert [line for line in lines_with("Elm", ada) if "superseded" not in line] == []
    assert ADDRESS not in ada.texts()


def test_a_merge_leaves_one_memory_so_that_one_fix_is_enough(ada, address, guest):
    guest.write("Owns a red kayak", metadata={"from": "guest"})
    ada.write("Owns a red kayak")
    merge(ada)

    [kayak] = [memory for memory in ada.memories(status="any") if "kayak" in memory["text"]]
    assert kayak["metadata"] == {"from": "guest"}
    assert len(ada.api.get(address).json()["evidence"]) == 2
    review(ada, address, "never_true")
    assert lines_with("Elm", ada) == []


def test_a_merge_does_not_bring_back_a_turn_that_was_redacted(ada, diagnosis):
    guest = Customer(ada.api, ada.run_jobs, "guest")
    guest.chats("I have HIV and take Biktarvy. I prefer aisle seats.", conversation="c", days=3)
    guest.remembers("I have HIV and take Biktarvy.")
    ada.api.post("/messages/redact", message(0, words="HIV and take Biktarvy"))
    merge(ada)
    assert lines_with("Biktarvy", ada, query="What do I take for HIV?") == []

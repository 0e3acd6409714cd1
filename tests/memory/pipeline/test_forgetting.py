import pytest

from core.isolation import all_subjects_transaction
from core.models import AuditEntry
from memory.actions.capture import extract_again
from memory.actions.forgetting import age_out_messages, expire_memories, withdraw_messages
from memory.models import Message, Subject
from tests.memory.pipeline.customer import days_ago, user


@pytest.fixture
def read_again(ada, system):
    def read():
        with all_subjects_transaction(system.tenant_id):
            subject = Subject.objects.get()
        assert extract_again(actor=system, subject=subject)
        ada.run_jobs()

    return read


@pytest.fixture
def remove(tenant):
    """Delete the messages that hold some words, as an erasure or retention does."""

    def run(words, prepare=withdraw_messages):
        with all_subjects_transaction(tenant.id):
            messages = Message.objects.filter(content__contains=words)
            prepare(message_ids=list(messages.values_list("id", flat=True)))
            messages.delete()

    return run


def audited(tenant, action):
    with all_subjects_transaction(tenant.id):
        return list(AuditEntry.objects.filter(action=action).values_list("target_id", flat=True))


def test_decisions_survive_a_second_extraction(ada, read_again):
    for text in ("I live in Leeds.", "I am vegan.", "I prefer aisle seats.", "I have two cats."):
        ada.says(text)
    cats, _, vegan, leeds = (f"/memories/{memory['id']}" for memory in ada.memories())
    ada.api.post(f"{leeds}/review", {"action": "never_true"})
    ada.api.patch(vegan, {"text": "I am vegetarian."})
    ada.api.delete(cats)
    before = ada.memories(status="any")

    read_again()

    assert ada.memories(status="any") == before
    assert [text.rstrip(".") for text in ada.texts()] == ["I am vegetarian", "I prefer aisle seats"]


def test_a_rejected_claim_stays_rejected_when_it_is_repeated(ada):
    ada.says("I live in Leeds.")
    ada.api.post(f"/memories/{ada.memories()[0]['id']}/review", {"action": "never_true"})

    job = ada.says("I live in Leeds.")

    assert [outcome["outcome"] for outcome in job["result"]["outcomes"]] == ["rejected"]
    assert ada.write("I live in Leeds.")["status"] == "rejected"
    assert ada.memories() == []


def test_a_deleted_memory_is_not_recalled_through_its_message(ada, tenant):
    ada.says("I live in Leeds.", conversation="c")
    [memory] = ada.memories()

    ada.api.delete(f"/memories/{memory['id']}")

    assert not any("Leeds" in text for text in ada.recalls("Leeds"))
    assert [outcome["outcome"] for outcome in ada.turns("c")[0]["outcomes"]] == ["forgotten"]
    assert audited(tenant, "memory.delete") == [memory["id"]]


def test_redaction_removes_the_words_everywhere_and_keeps_the_rest(ada, tables_holding, read_again):
    turn = user("I live in Llandudno. I prefer aisle seats.", id="1")
    ada.says(turn, conversation="c")
    [memory] = [memory for memory in ada.memories() if "Llandudno" in memory["text"]]
    address = f"/memories/{memory['id']}"
    ada.api.post(f"{address}/review", {"action": "pin"}, headers={"Idempotency-Key": "k"})

    assert ada.api.post(f"{address}/redact", {}).status_code == 204
    assert ada.says(turn, conversation="c")["status"] == "done"
    read_again()

    assert tables_holding("Llandudno") == []
    [kept] = ada.memories(status="any")
    assert kept["evidence"][0]["quote"].rstrip(".") == "I prefer aisle seats"


def test_a_memory_with_other_evidence_outlives_an_erasure_without_its_words(
    ada, remove, tables_holding
):
    for text, days in (("Kindly send invoices as PDF", 5), ("Invoices: PDF", 2)):
        ada.chats(text, days=days)
        ada.remembers(text, field="invoices", value="PDF")
    [before] = ada.memories()

    remove("Kindly")

    [after] = ada.memories()
    assert (after["id"], after["text"]) == (before["id"], "Invoices: PDF")
    assert tables_holding("kindly") == []
    assert ada.recalls("invoices", sources=["memories"]) == [after["text"]]


def test_erasing_a_change_does_not_make_the_old_value_true_again(ada, remove, tables_holding):
    for town, days in (("Leeds", 30), ("Llandudno", 20), ("Bath", 10)):
        ada.lived_in(town, days)

    remove("Llandudno")

    bath, leeds = ada.memories(status="any")
    assert (leeds["status"], leeds["superseded_by"]) == ("superseded", bath["id"])
    assert tables_holding("Llandudno") == []


def test_erasure_reaches_a_memory_that_was_split_by_a_late_arrival(ada, remove, tables_holding):
    ada.chats("I live in Leeds!!", days=30)
    ada.remembers("I live in Leeds!!", field="address", value="Leeds")
    ada.lived_in("Leeds", days=10)
    ada.lived_in("York", days=20)

    remove("Leeds!!")

    assert ada.texts() == ["I live in Leeds."]
    assert tables_holding("Leeds!!") == []


@pytest.mark.parametrize("erased", ["Shall I", "Yes please"])
def test_an_answer_is_nothing_without_its_question_and_the_reverse(ada, remove, erased):
    ada.chats("Hello", "Shall I text you from now on?", "Yes please.")
    ada.remembers("Yes please.", answers="Shall I text you from now on?")
    assert len(ada.memories()[0]["evidence"]) == 2
    remove(erased)
    assert ada.memories(status="any") == []


def test_a_memory_outlives_the_retention_of_its_message(ada, remove):
    ada.lived_in("Leeds", days=1)
    remove("Leeds", age_out_messages)
    assert [(m["text"], m["evidence"]) for m in ada.memories()] == [("I live in Leeds.", [])]


def test_expiry_by_type_holds_before_any_job_records_it(ada, tenant):
    ada.api.patch("/memory/policy", {"expiry_days": {"event": 30}})
    old = ada.write("The boiler broke", type="event", stated_at=days_ago(31))
    ada.write("The parcel came", type="event", stated_at=days_ago(29))
    assert (ada.texts(), ada.texts(status="expired")) == (["The parcel came"], [old["text"]])

    assert expire_memories(tenant.id) == {"expired": 1, "decayed": 0}
    assert audited(tenant, "memory.expire") == [old["id"]]
    assert ada.texts(as_of=days_ago(30)) == [old["text"]]


def test_unconfirmed_memories_decay_and_others_do_not(ada, tenant):
    ada.api.patch("/memory/policy", {"half_life_days": 10})
    texts = ("Likes tea", "Owns a kayak", "Speaks Welsh", "Plays chess")
    _, kayak, welsh, _ = (ada.write(t, type="fact", stated_at=days_ago(31)) for t in texts)
    ada.write("Cannot climb stairs", type="constraint", stated_at=days_ago(31))
    ada.api.post(f"/memories/{kayak['id']}/review", {"action": "pin"})
    ada.api.post(f"/memories/{welsh['id']}/review", {"action": "confirm"})
    ada.write("Plays chess")

    assert expire_memories(tenant.id) == {"expired": 0, "decayed": 1}
    assert ada.texts(status="expired") == ["Likes tea"]

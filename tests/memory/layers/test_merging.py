from datetime import UTC, datetime

import pytest

from core.isolation import all_subjects_transaction
from core.models import Job
from core.registry import declarations
from memory.models import Message, Subject, SubjectMerge
from memory.subjects import find_subject
from tests.memory.pipeline.customer import Customer

START = datetime(2026, 3, 1, tzinfo=UTC)


def merge(api, **fields):
    return api.post("/subjects/merge", {"source": "guest", "target": "ada", **fields})


def rows_about(tenant, subject_id):
    with all_subjects_transaction(tenant.id):
        return {
            declaration.model.__name__
            for declaration in declarations()
            if declaration.personal
            and declaration.model.objects.filter(
                **{declaration.personal.subject_column: subject_id}
            )
        }


def test_a_merge_keeps_everything_under_both_names(api, tenant, chat, listed):
    chat("g1", "I am allergic to peanuts.", subject="guest")
    api.post("/tasks", {"subject": "guest", "title": "Find a cake"})
    chat("a1", "I have a rabbit called Turnip.")
    guest = find_subject(tenant.id, "guest")

    preview = merge(api, preview=True).json()
    assert len(listed("/memories")) == 1
    done = merge(api).json()
    assert done == {**preview, "preview": False}
    assert (done["moved"]["messages"], done["moved"]["tasks"]) == (1, 1)

    for name in ("guest", "ada"):
        assert len(listed("/memories", name)) == len(listed("/episodes", name)) == 2
        found = api.post("/memory/search", {"subject": name, "query": "peanut allergy"}).json()
        assert "peanuts" in found["results"][0]["text"]
    assert rows_about(tenant, guest.id) == {"AuditEntry"}
    with all_subjects_transaction(tenant.id):
        assert SubjectMerge.objects.get().former_id == guest.id
    assert merge(api).json()["moved"] == {}


def test_the_later_statement_wins_whichever_subject_made_it(api, ada, listed, run_jobs):
    ada.lived_in("Leeds", days=9)
    Customer(api, run_jobs, "guest").lived_in("Bristol", days=0)
    merge(api)
    assert ["Bristol" in memory["text"] for memory in listed("/memories")] == [True]


def test_signing_in_halfway_leaves_one_conversation(api, tenant, chat, listed, run_jobs):
    opening = ["I am allergic to peanuts.", "Noted."]
    chat("c1", *opening, subject="guest", at=START)
    chat("c1", *opening, "Where is my hamper?", at=START)
    assert merge(api).json()["joined_conversations"] == 1
    run_jobs()
    assert [episode["message_count"] for episode in listed("/episodes")] == [3]
    assert all(memory["evidence"] for memory in listed("/memories"))
    found = api.post("/memory/search", {"subject": "ada", "query": "hamper"}).json()
    assert "hamper" in found["results"][0]["text"]


def test_different_messages_with_one_id_are_both_kept(api, tenant):
    for subject in ("guest", "ada"):
        message = {"id": "1", "role": "user", "content": f"From {subject}"}
        api.post("/messages", {"subject": subject, "conversation": "c1", "messages": [message]})
    merge(api)
    with all_subjects_transaction(tenant.id):
        kept = list(Message.objects.order_by("position").values_list("content", flat=True))
    assert kept == ["From guest", "From ada"]


@pytest.mark.parametrize("status", ["queued", "running"])
def test_unfinished_extraction_follows_the_person(api, tenant, listed, run_jobs, status):
    message = {"role": "user", "content": "I am allergic to peanuts."}
    api.post("/messages", {"subject": "guest", "conversation": "g1", "messages": [message]})
    with all_subjects_transaction(tenant.id):
        Job.objects.update(status=status)
    merge(api)
    run_jobs()
    assert len(listed("/memories")) == 1


def test_an_opt_out_survives_and_a_restriction_stops_the_merge(api, tenant, chat):
    chat("g1", "hello", subject="guest")
    with all_subjects_transaction(tenant.id):
        Subject.objects.update(opted_out=True, restricted=True)
    assert merge(api).status_code == 409
    assert find_subject(tenant.id, "ada") is None
    with all_subjects_transaction(tenant.id):
        Subject.objects.update(restricted=False)
    merge(api)
    assert find_subject(tenant.id, "ada").opted_out


def test_merges_that_are_refused(api, api_for, chat):
    chat("g1", "hello", subject="guest")
    assert merge(api_for("agent", subject="ada")).status_code == 403
    assert merge(api_for("editor")).status_code == 403
    assert merge(api_for(tenant="other")).status_code == 404
    assert merge(api, target="guest").status_code == 400


def test_a_legal_hold_follows_the_merged_person(api, chat):
    chat("g1", "hello", subject="guest")
    assert api.post("/holds", {"subject": "guest", "reason": "A dispute"}).status_code == 201
    merge(api)
    assert api.post("/erasures", {"subject": "ada"}).status_code == 409

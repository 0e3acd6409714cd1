import json
from datetime import timedelta

import pytest
from django.utils import timezone

from compliance.ledger.replay import apply_ledger
from core.isolation import tenant_transaction
from core.jobs.queue import KINDS, JobFailed, JobKind, enqueue
from knowledge.actions.publishing import send_for_review
from memory.actions.editing import locked
from memory.models import Memory
from memory.pipeline.changeset import Changeset
from memory.subjects import find_subject
from tests.compliance.officer import Officer, places_holding, sql
from tests.compliance.restoring import OwnTools
from tests.core.webhooks.receiver import Receiver, let_pass

NAME = "quince-harbour-31"


@pytest.fixture
def receiver(api, site):
    return Receiver(api, site)


@pytest.fixture
def officer(api, run_jobs):
    return Officer(api, run_jobs)


def remember(api, text, subject=NAME, **fields):
    made = api.post("/memories", {"subject": subject, "text": text, **fields})
    assert made.status_code == 201, made.json()
    return made.json()["id"]


def say(api, conversation="chat", subject=NAME):
    turns = [{"id": "m1", "role": "user", "content": "Hello there"}]
    body = {"subject": subject, "conversation": conversation, "messages": turns, "extract": False}
    assert api.post("/messages", body).status_code == 202


def stored_names():
    return sql("SELECT count(*) FROM core_delivery WHERE sealed_names <> ''")[0][0]


def test_a_memory_is_followed_from_creation_to_deletion_without_its_words(api, receiver):
    memory = remember(api, "Has a cat called Turnip")
    api.patch(f"/memories/{memory}", {"text": "Has a cat called Parsnip"})
    assert api.patch(f"/memories/{memory}", {"text": "Stale", "revision": 1}).status_code == 409
    api.delete(f"/memories/{memory}")
    assert receiver.data("memory.changed") == [
        {"memory": memory, "change": "created", "status": "active", "revision": 1},
        {"memory": memory, "change": "updated", "status": "active", "revision": 2},
        {"memory": memory, "change": "deleted"},
    ]


def test_a_replaced_field_and_a_shared_memory_are_changes_too(api, receiver):
    for plan in ("Basic", "Pro"):
        api.post("/subjects", {"subject": NAME, "fields": {"plan": plan}})
    remember(api, "Deploys are on Tuesdays", subject=None, scope="tenant")
    changes = [(each["change"], each["status"]) for each in receiver.data("memory.changed")]
    assert sorted(changes) == [*[("created", "active")] * 3, ("updated", "superseded")]


def test_each_kind_of_review_is_announced(api, receiver, tenant, run_jobs):
    guess = remember(api, "Likes jazz", origin="inferred")
    pair = [remember(api, text) for text in ("Has a cat called Turnip", "Drives a green van")]
    with locked(tenant.id, find_subject(tenant.id, NAME).id):
        changes = Changeset(None)
        changes.dispute(*Memory.objects.filter(id__in=pair), "they may disagree")
        changes.save()
    asked = {"subject": NAME, "query": "What is my cat called?", "route": "memory"}
    trace = api.post("/context", asked).json()["trace"]
    report = api.post(f"/traces/{trace}/feedback", {"item": pair[0], "verdict": "wrong"}).json()
    draft = {"external_id": "returns", "title": "Returns", "content": "30 days.", "publish": False}
    document = api.post("/documents", draft).json()["id"]
    send_for_review(actor=api.actor, document_id=document, number=1)
    [conflict] = api.get("/memory/conflicts").json()["results"]
    assert receiver.data("review.needed") == [
        {"queue": "candidates", "memory": guess},
        {"queue": "conflicts", "conflict": conflict["id"]},
        {"queue": "reported", "feedback": report["id"], "trace": trace},
        {"queue": "documents", "document": document, "version": 1},
    ]
    api.post(f"/memories/{guess}/review", {"action": "confirm"})
    assert receiver.data("review.needed") == []


def test_a_document_is_announced_when_it_can_be_found(api, receiver, run_jobs):
    page = {"external_id": "returns", "title": "Returns", "content": "Within 30 days."}
    document = api.post("/documents", page).json()["id"]
    run_jobs()
    assert receiver.data("document.published") == [{"document": document, "version": 1}]
    later = (timezone.now() + timedelta(days=1)).isoformat()
    for unseen in ({}, {"content": "14 days.", "publish": False}):
        api.post("/documents", page | unseen)
    api.post("/documents", page | {"content": "60 days.", "publish_at": later})
    run_jobs()
    assert receiver.receive() == []
    sql("UPDATE knowledge_version SET publish_at = now() WHERE status = 'scheduled'")
    sql("UPDATE core_job SET run_after = now() - interval '1 second'")
    run_jobs()
    assert receiver.data("document.published") == [{"document": document, "version": 3}]
    api.post(f"/documents/{document}/withdraw")
    assert receiver.data("document.withdrawn") == [{"document": document}]


def test_a_job_is_announced_only_when_it_has_failed_for_good(
    receiver, tenant, run_jobs, monkeypatch
):
    def run(job):
        raise (ValueError if job.attempts < 3 else JobFailed)("Turnip")

    monkeypatch.setitem(KINDS, "doomed", JobKind(run, None, None))
    with tenant_transaction(tenant.id):
        job = enqueue("doomed", tenant_id=tenant.id)
    run_jobs()
    assert receiver.receive() == []
    run_jobs(retries=True)
    assert receiver.data("job.failed") == [{"job": str(job.id), "kind": "doomed"}]


def test_an_export_is_announced_when_it_can_be_downloaded(api, receiver, run_jobs):
    say(api)
    export = api.post("/exports", {"subject": NAME}).json()["id"]
    assert receiver.receive() == []
    run_jobs()
    assert receiver.data("export.ready") == [{"export": export}]
    assert api.get(f"/exports/{export}/archive").status_code == 200


def test_an_erasure_names_the_person_until_it_is_delivered(api, receiver, officer, run_jobs):
    remember(api, "Has a cat called Turnip")
    say(api, subject="visitor-81")
    api.post("/subjects/merge", {"source": "visitor-81", "target": NAME})
    accepted = officer.accept(NAME)
    [held] = [each for each in receiver.deliveries() if each["type"] == "erasure.completed"]
    assert api.post(f"/webhook-deliveries/{held['id']}/retry").status_code == 409
    assert held["next_attempt_at"] is None
    run_jobs()

    waiting = officer.receipt(accepted)
    assert waiting["verified"]
    assert waiting["webhooks"] == {"pending": 1, "delivered": 0, "failed": 0}
    assert "dropped once it is delivered" in waiting["kept"][-1]
    assert places_holding(NAME, "visitor-81") == set()
    assert NAME not in json.dumps(receiver.deliveries())

    [event] = receiver.receive()
    assert event["data"] == {
        "erasure": accepted["id"],
        "extent": "subject",
        "accepted_at": event["data"]["accepted_at"],
        "subject": NAME,
        "aliases": ["visitor-81"],
        "conversation": None,
        "message_id": None,
    }
    assert stored_names() == 0
    assert "were dropped" in officer.receipt(accepted)["kept"][-1]
    refusal = api.post(f"/webhook-deliveries/{held['id']}/retry")
    assert (refusal.status_code, "dropped" in refusal.json()["detail"]) == (409, True)


def test_the_name_is_dropped_when_the_event_is_given_up(receiver, officer):
    receiver.answer = 503
    accepted = officer.erase("never seen")
    assert receiver.data("erasure.completed")[0]["subject"] == "never seen"
    assert stored_names() == 1
    let_pass()
    receiver.receive()
    assert stored_names() == 0
    assert officer.receipt(accepted)["webhooks"] == {"pending": 0, "delivered": 0, "failed": 1}


def test_no_name_is_kept_unless_a_webhook_asks_for_erasures(api, site, officer):
    Receiver(api, site, "memory.changed")
    accepted = officer.accept(NAME)
    assert stored_names() == 0
    assert "webhook" not in " ".join(officer.receipt(accepted)["kept"])


def test_erasing_a_part_says_which_and_goes_first(api, receiver, officer):
    remember(api, "Has a cat called Turnip")
    say(api)
    officer.erase(NAME, conversation="chat", message_id="m1")
    first, second = receiver.receive()
    part = [first["data"][name] for name in ("extent", "subject", "conversation", "message_id")]
    assert part == ["message", NAME, "chat", "m1"]
    assert second["type"] == "memory.changed"


def test_a_restore_repeats_an_erasures_event_and_revives_no_webhook(api, site, officer, tmp_path):
    kept, deleted = Receiver(api, site), Receiver(api, site, path="/deleted")
    say(api)
    backup = OwnTools(tmp_path)
    backup.dump()
    api.delete(f"/webhooks/{deleted.id}")
    api.patch(f"/webhooks/{kept.id}", {"events": ["erasure.completed"]})
    officer.erase(NAME, conversation="chat")
    sent = kept.data("erasure.completed")
    backup.restore()
    apply_ledger()
    assert kept.data("erasure.completed") == sent != []
    assert len({visit.headers["webhook-id"] for visit in kept.visits}) == 1
    assert [w["events"] for w in api.get("/webhooks").json()["results"]] == [["erasure.completed"]]
    assert deleted.visits == []

from datetime import datetime, timedelta

import pytest
from django.utils import timezone

from compliance.register import overdue_requests
from core.isolation import all_subjects_transaction
from core.models import AuditEntry
from tests.compliance.officer import MARKER, places_holding
from tests.memory.pipeline.customer import days_ago


def test_a_request_has_a_deadline_and_is_closed_by_its_erasure(ada, officer):
    ada.says("I live in Lisbon")
    asked = {"subject": "ada", "kind": "erasure", "received_at": days_ago(30), "note": MARKER}
    entry = officer.api.post("/privacy/requests", asked).json()
    received, due = (datetime.fromisoformat(entry[name]) for name in ("received_at", "due_at"))
    assert (due - received, entry["overdue"], entry["subject"]) == (timedelta(28), True, "ada")

    assert officer.erase()["request"] == entry["id"]
    [after] = officer.api.get("/privacy/requests").json()["results"]
    assert (after["status"], after["overdue"], after["subject"]) == ("done", False, None)
    assert after["handler"] == officer.api.actor.user_id
    late_note = officer.api.patch(f"/privacy/requests/{entry['id']}", {"note": MARKER})
    assert late_note.status_code == 409
    assert places_holding(MARKER) == set()


def test_a_request_can_be_handed_over_refused_and_reopened(officer, api, api_for):
    entry = officer.api.post("/privacy/requests", {"subject": "ada", "kind": "objection"}).json()
    address = f"/privacy/requests/{entry['id']}"
    changes = {"handler": api.actor.user_id, "status": "refused"}
    assert officer.api.patch(address, changes).json()["closed_at"]
    reopened = officer.api.patch(address, {"status": "open"}).json()
    assert (reopened["closed_at"], reopened["handler"]) == (None, api.actor.user_id)
    stranger = api_for(tenant="other")
    assert officer.api.patch(address, {"handler": stranger.actor.user_id}).status_code == 400
    assert stranger.get(address).status_code == 404


def test_an_export_cannot_answer_someone_elses_request(ada, officer):
    ada.says("I live in Lisbon")
    entry = officer.api.post("/privacy/requests", {"subject": "bob", "kind": "access"}).json()
    assert (
        officer.api.post("/exports", {"subject": "ada", "request": entry["id"]}).status_code == 400
    )


def test_neither_a_copy_nor_a_part_closes_a_request_to_erase_everything(ada, officer):
    ada.says("I live in Lisbon", conversation="chat")
    entry = officer.api.post("/privacy/requests", {"subject": "ada", "kind": "erasure"}).json()
    copy = officer.api.post("/exports", {"subject": "ada", "request": entry["id"]})
    assert copy.status_code == 400
    officer.erase(conversation="chat")
    assert officer.api.get(f"/privacy/requests/{entry['id']}").json()["status"] == "open"


def test_an_opt_out_stores_nothing_new(ada, officer):
    officer.api.post("/privacy/state", {"subject": "ada", "opted_out": True})
    assert ada.send(MARKER).status_code == 409
    ada.api.post("/context", {"query": MARKER, "subject": "ada"})
    assert places_holding(MARKER) == set()
    state = officer.api.get("/privacy/state", {"subject": "ada"}).json()
    assert state == {"opted_out": True, "restricted": False, "held": False}


def test_a_restriction_keeps_everything_and_recalls_nothing_until_lifted(ada, officer):
    ada.says("I live in Lisbon")
    ada.send("I have a cat")
    officer.api.post("/privacy/state", {"subject": "ada", "restricted": True})
    ada.run_jobs()
    assert ada.recalls("Lisbon") == []
    archive = officer.archive()
    assert (len(archive["messages"]), len(archive["memories"])) == (2, 1)

    officer.api.post("/privacy/state", {"subject": "ada", "restricted": False})
    ada.run_jobs()
    assert len(ada.memories()) == 2


def test_a_hold_and_a_request_follow_a_merge(ada, bob, officer):
    ada.says("I live in Lisbon")
    bob.says("I have a cat")
    officer.hold("ada")
    officer.api.post("/privacy/requests", {"subject": "ada", "kind": "access"})
    assert ada.api.post("/subjects/merge", {"source": "ada", "target": "bob"}).status_code == 200
    assert officer.api.post("/erasures", {"subject": "bob"}).status_code == 409
    assert officer.api.get("/privacy/requests").json()["results"][0]["subject"] == "bob"


def test_the_audit_log_shows_who_did_what_and_cannot_be_changed(ada, bob, officer, tenant):
    ada.says("I live in Lisbon")
    bob.says("I have a cat")
    officer.download("ada")
    entries = officer.api.get("/audit", {"subject": "ada"}).json()["results"]
    assert (entries[0]["action"], entries[0]["actor_id"]) == (
        "export.download",
        officer.api.actor.user_id,
    )
    others = officer.api.get("/audit", {"subject": "bob", "action": "export.download"})
    assert others.json()["results"] == []
    with all_subjects_transaction(tenant.id):
        assert AuditEntry.objects.update(action="nothing") == 0
        assert AuditEntry.objects.all().delete()[0] == 0


@pytest.mark.parametrize("kind", ["access", "erasure"])
def test_a_request_in_progress_is_closed_by_its_answer(ada, officer, kind):
    ada.says("I live in Lisbon")
    asked = {"subject": "ada", "kind": kind, "received_at": days_ago(40)}
    entry = officer.api.post("/privacy/requests", asked).json()
    officer.api.patch(f"/privacy/requests/{entry['id']}", {"status": "in_progress"})
    officer.export() if kind == "access" else officer.erase()
    [after] = officer.api.get("/privacy/requests").json()["results"]
    assert (after["id"], after["status"], after["overdue"]) == (entry["id"], "done", False)


def test_erasing_everything_does_not_take_the_entry_of_a_part_under_way(ada, officer):
    ada.says("I live in Lisbon", conversation="chat")
    officer.accept(conversation="chat")
    entry = officer.api.post("/privacy/requests", {"subject": "ada", "kind": "erasure"}).json()
    assert officer.erase()["request"] == entry["id"]


def test_a_second_copy_leaves_the_day_of_the_answer(ada, officer):
    ada.says("I live in Lisbon")
    officer.export()
    [answered] = officer.api.get("/privacy/requests").json()["results"]
    officer.api.post("/exports", {"subject": "ada", "request": answered["id"]})
    officer.run_jobs()
    assert officer.api.get("/privacy/requests").json()["results"] == [answered]


@pytest.mark.parametrize("zone", ["UTC", "Pacific/Auckland", "America/Los_Angeles"])
def test_a_request_is_overdue_only_after_its_deadline_day(officer, tenant, settings, zone):
    settings.TIME_ZONE = zone
    midnight = timezone.localtime().replace(hour=0, minute=0, second=0, microsecond=0)
    for due_at, overdue in ((midnight, False), (midnight - timedelta(seconds=1), True)):
        asked = {"subject": "ada", "kind": "access", "received_at": days_ago(30)}
        entry = officer.api.post("/privacy/requests", asked | {"due_at": due_at.isoformat()}).json()
        assert entry["overdue"] == overdue
        with all_subjects_transaction(tenant.id):
            assert overdue_requests().filter(id=entry["id"]).exists() == overdue

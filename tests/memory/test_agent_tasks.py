from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import timedelta
from threading import Barrier

import pytest
from django.db import connection
from django.utils import timezone

from core.errors import Conflict
from core.isolation import all_subjects_transaction
from memory.agent_tasks import checkpoint_task, claim_task
from memory.models import AgentTask, Subject


@pytest.fixture
def task(api):
    response = api.post("/tasks", {"subject": "ada", "title": "Rebook the flight"})
    assert response.status_code == 201
    return f"/tasks/{response.json()['id']}"


@pytest.fixture
def set_past(tenant):
    def set_(field):
        with all_subjects_transaction(tenant.id):
            AgentTask.objects.update(**{field: timezone.now() - timedelta(seconds=1)})

    return set_


def claim(api, task, holder="one"):
    return api.post(f"{task}/claim", {"holder": holder})


def checkpoint(api, task, **fields):
    return api.post(f"{task}/checkpoints", fields)


def texts(api, **params):
    return [m["text"] for m in api.get("/memories", {"subject": "ada", **params}).json()["results"]]


@pytest.mark.parametrize("owner", [{"subject": "ada"}, {"project": "atlas"}])
def test_of_many_workers_exactly_one_gets_the_task(api, owner):
    task_id = api.post("/tasks", {"title": "Migrate", **owner}).json()["id"]
    together = Barrier(4)

    def attempt(holder):
        together.wait()
        try:
            return claim_task(actor=api.actor, task_id=task_id, holder=holder).holder
        except Conflict:
            return None
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as workers:
        [winner] = filter(None, workers.map(attempt, "abcd"))
    assert api.get(f"/tasks/{task_id}").json()["holder"] == winner


def test_a_restarted_worker_resumes_and_its_old_self_is_shut_out(api, api_for, task):
    old = claim(api, task).json()["claim"]
    checkpoint(api, task, claim=old, note="Found seats", state={"step": 2})
    assert claim(api_for("agent"), task).status_code == 409
    resumed = claim(api, task).json()
    assert (resumed["state"], resumed["progress"][0]["note"]) == ({"step": 2}, "Found seats")
    assert checkpoint(api, task, claim=old, note="Late").status_code == 409
    assert checkpoint(api, task, note="No claim").status_code == 409
    assert resumed["claim"] not in api.get(task).content.decode()


def test_a_lapsed_lease_counts_until_another_worker_takes_over(api, task, set_past):
    slow = claim(api, task).json()["claim"]
    set_past("lease_expires_at")
    assert api.get(task).json()["holder"] is None
    assert checkpoint(api, task, claim=slow).json()["holder"] == "one"
    set_past("lease_expires_at")
    assert claim(api, task, "two").status_code == 200
    assert checkpoint(api, task, claim=slow, status="done").status_code == 409


def test_transitions_are_checked_and_logged(api, task):
    refused = checkpoint(api, task, status="done")
    assert (refused.status_code, refused.json()["errors"][0]["field"]) == (409, "status")
    checkpoint(api, task, claim=claim(api, task).json()["claim"], status="blocked")
    checkpoint(api, task, claim=claim(api, task, "two").json()["claim"], status="done")
    assert claim(api, task).status_code == checkpoint(api, task, status="open").status_code == 409
    log = [entry["status"] for entry in api.get(f"{task}/checkpoints").json()["results"]]
    assert log[::-1] == ["open", "in_progress", "blocked", "in_progress", "done"]


def test_staff_can_stop_a_worker(api, task):
    held = claim(api, task).json()
    assert api.delete(task).status_code == 409
    checkpoint_task(actor=replace(api.actor, kind="staff"), task_id=held["id"], status="cancelled")
    assert checkpoint(api, task, claim=held["claim"], status="done").status_code == 409
    assert api.delete(task).status_code == 204


def test_extraction_never_changes_a_task(api, task, run_jobs):
    before = api.get(task).json()
    message = {"role": "user", "content": "I rebooked the flight myself, that task is done."}
    api.post("/messages", {"subject": "ada", "conversation": "c1", "messages": [message]})
    run_jobs()
    assert api.get(task).json() == before


def test_details_end_with_the_task_and_leave_standing_memories_alone(api, task):
    standing = "I prefer aisle seats"
    api.post("/memories", {"subject": "ada", "text": standing})
    assert api.post(f"{task}/details", {"text": standing}).status_code in (200, 201)
    assert api.post(f"{task}/details", {"text": "I prefer window seats"}).status_code == 201
    assert {standing, "I prefer window seats"} == set(texts(api))
    checkpoint(api, task, status="cancelled")
    assert texts(api) == [standing]
    assert "I prefer window seats" in texts(api, status="expired")
    assert api.post(f"{task}/details", {"text": "Too late"}).status_code == 409


def test_a_task_and_its_details_expire_with_no_job_running(api, set_past):
    due = (timezone.now() + timedelta(days=90)).isoformat()
    made = api.post("/tasks", {"subject": "ada", "title": "Rebook", "expires_at": due}).json()
    detail = api.post(f"/tasks/{made['id']}/details", {"text": "Booking code is QX7"}).json()
    assert detail["expires_at"] == made["expires_at"]
    set_past("expires_at")
    assert claim(api, f"/tasks/{made['id']}").status_code == 409
    for status, count in [("expired", 1), ("open", 0), ("unfinished", 0)]:
        assert (
            len(api.get("/tasks", {"subject": "ada", "status": status}).json()["results"]) == count
        )


def test_secrets_are_redacted_from_notes_and_state(api, task):
    state = {"db": {"password": "hunter two"}, "page_token": "abc123abc123", "steps": [1]}
    checkpoint(api, task, note="The password is not-a-real-pass-42", state=state)
    [entry, _] = api.get(f"{task}/checkpoints").json()["results"]
    assert entry["note"] == "The password is [redacted]"
    assert entry["state"] == {**state, "db": {"password": "[redacted]"}}


def test_tasks_stay_with_their_subject_and_tenant(api, api_for, task):
    api.post("/tasks", {"project": "atlas", "title": "Shared"})
    for stranger in (api_for("agent", subject="bob"), api_for(tenant="other")):
        assert stranger.get(task).status_code == claim(stranger, task).status_code == 404
        assert stranger.get("/tasks", {"project": "atlas"}).json()["results"] == []
    assert api.get("/tasks", {"subject": "nobody"}).json()["results"] == []
    assert api.get("/tasks", {"project": "atlas"}).json()["results"][0]["subject"] is None
    assert len(api_for("agent", subject="ada").get("/tasks").json()["results"]) == 1


def test_after_an_opt_out_a_task_can_only_be_closed(api, tenant, task):
    with all_subjects_transaction(tenant.id):
        Subject.objects.update(opted_out=True)
    assert checkpoint(api, task, note="More about her").status_code == 409
    assert checkpoint(api, task, status="cancelled").status_code == 200

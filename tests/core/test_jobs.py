import subprocess
import sys
from datetime import timedelta

import pytest
from django.utils import timezone

from core.isolation import queue_transaction, subject_transaction
from core.jobs.claiming import LIVE_BACKLOG
from core.jobs.queue import KINDS, JobFailed, JobKind, enqueue
from core.jobs.runner import MAX_ATTEMPTS
from core.jobs.schedule import enqueue_periodic_jobs
from core.jobs.sharing import SharedQueue
from core.logs import JsonFormatter
from core.models import Job, Tenant
from memory.subjects import ensure_subject


@pytest.fixture
def queue(tenant, monkeypatch):
    def add(handler, subject_id=None, **options):
        monkeypatch.setitem(KINDS, "test", JobKind(handler, None, None))
        with subject_transaction(tenant.id, subject_id):
            return enqueue("test", tenant_id=tenant.id, subject_id=subject_id, **options)

    return add


def test_a_job_reports_its_result(api, queue, run_jobs):
    job = queue(lambda job: {"double": job.payload["n"] * 2}, payload={"n": 4})
    assert api.get("/status").json() == {"pending": 1, "failed": 0}
    run_jobs()
    seen = api.get(f"/jobs/{job.id}").json()
    assert (seen["status"], seen["error"], seen["result"]) == ("done", None, {"double": 8})
    assert api.get("/status").json() == {"pending": 0, "failed": 0}


def test_a_crash_is_retried_then_fails_visibly_without_its_text(api, queue, run_jobs, caplog):
    def crash(job):
        raise ValueError("plum" + "-lantern")

    job = queue(crash)
    run_jobs()
    assert api.get("/status").json() == {"pending": 1, "failed": 0}
    run_jobs(retries=True)
    seen = api.get(f"/jobs/{job.id}").json()
    assert (seen["status"], seen["attempts"]) == ("failed", MAX_ATTEMPTS)
    logged = "".join(JsonFormatter().format(record) for record in caplog.records)
    assert "ValueError" in logged
    assert "plum-lantern" not in logged + seen["error"]


def test_a_failed_job_can_be_listed_and_tried_again(api, queue, run_jobs):
    faults = [JobFailed("The file is locked.")]

    def once(job):
        if faults:
            raise faults.pop()

    job = queue(once)
    run_jobs()
    assert [j["error"] for j in api.get("/jobs").json()["results"]] == ["The file is locked."]
    assert api.post(f"/jobs/{job.id}/retry").status_code == 202
    run_jobs()
    assert api.get(f"/jobs/{job.id}").json()["status"] == "done"
    assert api.post(f"/jobs/{job.id}/retry").status_code == 409


@pytest.mark.parametrize(("silence", "status"), [(5, "running"), (45, "done")])
def test_a_job_is_taken_over_only_from_a_silent_worker(api, queue, run_jobs, silence, status):
    job = queue(lambda job: None)
    with queue_transaction():
        last_beat = timezone.now() - timedelta(seconds=silence)
        Job.objects.update(status="running", attempts=1, heartbeat_at=last_beat)
    run_jobs()
    assert api.get(f"/jobs/{job.id}").json()["status"] == status


def test_work_scheduled_for_later_is_not_pending(api, queue, run_jobs):
    job = queue(lambda job: None, run_after=timezone.now() + timedelta(hours=1))
    run_jobs()
    assert api.get("/status").json()["pending"] == 0
    assert api.get(f"/jobs/{job.id}").json()["status"] == "queued"


def test_a_job_about_a_person_is_hidden_from_keys_that_may_not_read_them(api_for, tenant, queue):
    job = queue(lambda job: None, subject_id=ensure_subject(tenant.id, "ada").id)
    assert api_for("agent", subject="ada").get(f"/jobs/{job.id}").status_code == 200
    for other in (api_for("agent", subject="bob"), api_for("editor"), api_for(tenant="other")):
        assert other.get(f"/jobs/{job.id}").status_code == 404


def test_periodic_work_is_queued_once_however_often_the_scheduler_looks(tenant):
    Tenant.objects.update(created_at=timezone.now() - timedelta(days=2))
    enqueue_periodic_jobs()
    enqueue_periodic_jobs()
    with queue_transaction():
        assert Job.objects.filter(kind="core.prune").count() == 1


def test_pages_follow_each_other_without_gaps(api, queue):
    made = {str(queue(lambda job: None).id) for _ in range(5)}
    seen, address = [], "/jobs?status=queued&limit=2"
    while address:
        body = api.get(address).json()
        seen += [job["id"] for job in body["results"]]
        address = body["next"]
    assert sorted(seen) == sorted(made)


def test_a_live_turn_does_not_wait_behind_an_import_through_the_api(api):
    def say(subject, turns, padding=0):
        messages = [{"role": "user", "content": f"Line {n}{' ' * padding}."} for n in range(turns)]
        body = {"subject": subject, "conversation": "1", "messages": messages}
        return api.post("/messages", body).json()["job"]

    def write(name):
        return api.post("/documents", {"external_id": name, "title": name, "content": name}).json()[
            "job"
        ]

    imported = [job for n in "abcdef" for job in (say(n, 10), write(n))]
    long, huge = say("archive", 101), say("paster", 1, padding=20_000)
    live = say("ada", 2)
    while SharedQueue("live", 1).run_next():
        pass
    done = [
        j for j in (*imported, long, huge, live) if api.get(f"/jobs/{j}").json()["status"] == "done"
    ]
    assert done == [*imported[: 1 + LIVE_BACKLOG], live]
    while SharedQueue("bulk", 1).run_next():
        pass
    assert api.get("/status").json() == {"pending": 0, "failed": 0}


def test_the_queue_clients_notice_stays_out_of_the_log():
    code = "import core.jobs.celery, warnings; warnings.warn('list_queues() now returns records')"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True).stderr == b""

from core.isolation import tenant_transaction
from core.jobs.celery import drain_queue
from core.jobs.queue import KINDS, JobKind, enqueue
from core.jobs.runner import report_alive
from core.jobs.status import idle_queues
from core.models import QueuePulse


def test_probes_answer_by_address_without_a_key(db, client):
    assert client.get("/healthz", headers={"Host": "pod-7"}).status_code == 200


def test_readiness_waits_for_a_worker_on_each_queue(db, client):
    report_alive("live")
    assert client.get("/readyz").json()["detail"] == "No worker is running on: bulk."
    report_alive("bulk")
    assert client.get("/readyz").status_code == 200


def test_metrics_need_their_token_and_name_routes_not_paths(api, tenant, client, settings):
    assert client.get("/metrics").status_code == 404
    settings.KITHBASE_METRICS_TOKEN = "scrape"
    assert client.get("/metrics").status_code == 401
    with tenant_transaction(tenant.id):
        job = enqueue("core.prune", tenant_id=tenant.id)
    api.get(f"/jobs/{job.id}")
    text = client.get("/metrics", headers={"Authorization": "Bearer scrape"}).text
    assert 'kithbase_jobs{queue="live",status="queued"} 1.0' in text
    assert 'route="api/v1/jobs/<uuid:id>"' in text
    assert str(job.id) not in text


def test_a_worker_that_is_busy_with_a_backlog_still_counts_as_running(tenant, monkeypatch):
    idle_meanwhile = []

    def long_after_the_last_report(job):
        idle_meanwhile.extend(idle_queues())
        QueuePulse.objects.all().delete()

    monkeypatch.setitem(KINDS, "test", JobKind(long_after_the_last_report, None, None))
    monkeypatch.setattr("core.jobs.celery.WAKE_SECONDS", 0)
    with tenant_transaction(tenant.id):
        for _ in range(2):
            enqueue("test", tenant_id=tenant.id)
    drain_queue("live")
    assert idle_meanwhile == ["bulk", "bulk"]

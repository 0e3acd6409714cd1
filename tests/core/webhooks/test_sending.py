import threading
from datetime import datetime, timedelta

import pytest
from django.utils import timezone
from standardwebhooks import Webhook, WebhookVerificationError

from core import limits
from core.isolation import tenant_transaction
from core.jobs.queue import enqueue
from core.webhooks import sending
from core.webhooks.events import Event, emit
from tests.compliance.officer import places_holding
from tests.core.webhooks.receiver import Receiver, let_pass
from tests.mock_site import Reply, redirect, serve_site


@pytest.fixture
def receiver(api, site):
    return Receiver(api, site)


@pytest.fixture
def happen(tenant):
    def write(count=1):
        with tenant_transaction(tenant.id):
            emit(tenant.id, *(Event("job.failed", {"number": n}) for n in range(count)))

    return write


def test_an_event_is_signed_and_sent_once_to_those_who_chose_it(api, api_for, site, happen):
    first, second = Receiver(api, site), Receiver(api, site, "job.failed", path="/b")
    others = [
        Receiver(api, site, "export.ready", path="/c"),
        Receiver(api_for(tenant="other"), site, path="/d"),
    ]
    happen()
    [event] = first.receive()
    assert (event["type"], event["data"]) == ("job.failed", {"number": 0})
    assert timezone.now() - datetime.fromisoformat(event["timestamp"]) < timedelta(minutes=1)
    [one], [two] = first.visits, second.visits
    assert one.headers["Content-Type"] == "application/json"
    assert one.headers["webhook-id"] == two.headers["webhook-id"]
    for secret, body in ((second.secret, one.body), (first.secret, one.body + b" ")):
        with pytest.raises(WebhookVerificationError):
            Webhook(secret).verify(body, dict(one.headers))
    let_pass()
    assert first.receive() == others[0].visits == others[1].visits == []
    [delivery] = first.deliveries()
    assert (delivery["status"], delivery["response_status"]) == ("delivered", 204)


def test_an_event_goes_with_its_transaction(receiver, tenant, happen):
    with pytest.raises(ZeroDivisionError), tenant_transaction(tenant.id):
        happen()
        raise ZeroDivisionError
    assert receiver.receive() == receiver.deliveries() == []


def test_a_failing_receiver_is_tried_ever_more_rarely_for_a_day(api, receiver, happen):
    receiver.answer = 500
    happen()
    waits = []
    while receiver.receive() and (due := receiver.deliveries()[0]["next_attempt_at"]):
        assert receiver.receive() == []
        assert api.get("/status").json() == {"pending": 0, "failed": 0}
        waits.append(datetime.fromisoformat(due) - timezone.now())
        let_pass(waits[-1])
    assert waits[0] <= timedelta(seconds=5) < waits[1] < waits[3] < waits[5] < waits[8]
    assert timedelta(hours=23.9) < sum(waits, timedelta()) <= timedelta(days=1)
    assert len({visit.headers["webhook-id"] for visit in receiver.visits}) == 1
    [failed] = receiver.deliveries(status="failed")
    assert (failed["attempts"], failed["error"]) == (len(waits) + 1, "It answered 500.")

    receiver.answer = 200
    assert api.post(f"/webhook-deliveries/{failed['id']}/retry").status_code == 202
    assert len(receiver.receive()) == 1
    assert [(d["status"], d["error"]) for d in receiver.deliveries()] == [("delivered", "")]


@pytest.mark.parametrize(("asked", "seconds"), [("600", 600), ("9" * 30, 14400), ("soon", 5)])
def test_retry_after_is_heeded_within_reason(receiver, happen, asked, seconds):
    receiver.answer = Reply(429, headers={"Retry-After": asked})
    happen()
    receiver.receive()
    [delivery] = receiver.deliveries()
    last, following = (
        datetime.fromisoformat(delivery[name]) for name in ("attempted_at", "next_attempt_at")
    )
    assert (following - last).total_seconds() == seconds


def test_a_redirect_is_not_followed(receiver, site, happen):
    receiver.answer = redirect("/elsewhere", 307)
    happen()
    receiver.receive()
    assert [visit.path for visit in site.visits] == ["/hook"]
    assert "Redirects are not followed" in receiver.deliveries(status="pending")[0]["error"]


def test_a_private_address_is_refused_when_added_and_when_sent(api, receiver, happen, settings):
    settings.KITHBASE_FETCH_ALLOWED_HOSTS = []
    refusal = api.post("/webhooks", {"url": receiver.site.url, "events": ["job.failed"]})
    assert refusal.status_code == 400
    assert "private address" in refusal.json()["detail"]
    happen()
    assert receiver.receive() == []
    assert "KITHBASE_FETCH_ALLOWED_HOSTS" in receiver.deliveries()[0]["error"]


def test_a_silent_receivers_backlog_is_given_up_together(receiver, happen, monkeypatch):
    monkeypatch.setattr(sending, "ANSWER_SECONDS", 0.2)
    over = threading.Event()
    receiver.answer = lambda visit: over.wait(10) and 204
    happen(30)
    let_pass()
    sending.send_due()
    over.set()
    assert len(receiver.visits) <= 1
    assert len(receiver.deliveries(status="failed")) == 30


def test_a_receiver_that_hangs_holds_up_no_job_and_no_other_receiver(
    api, site, tenant, happen, run_jobs
):
    stuck, quick = Receiver(api, site), Receiver(api, site, path="/quick")
    is_stuck, has_all, stopping = threading.Event(), threading.Event(), threading.Event()
    stuck.answer = lambda visit: is_stuck.set() or (stopping.wait(14) and 204)
    quick.answer = lambda visit: (len(quick.visits) == 40 and has_all.set()) or 204
    happen(40)
    before = set(threading.enumerate())
    threading.Thread(target=sending.keep_sending, args=[stopping], daemon=True).start()
    try:
        assert is_stuck.wait(10)
        assert has_all.wait(10)
        with tenant_transaction(tenant.id):
            job = enqueue("core.prune", tenant_id=tenant.id)
        run_jobs()
        assert api.get(f"/jobs/{job.id}").json()["status"] == "done"
        assert len(stuck.visits) == 1
    finally:
        stopping.set()
        for thread in set(threading.enumerate()) - before:
            thread.join(10)


def test_what_a_dead_worker_had_taken_is_sent_by_another(receiver, happen, monkeypatch):
    happen()
    assert sending._claim()
    assert receiver.receive() == []
    later = timezone.now() + timedelta(minutes=1)
    monkeypatch.setattr(timezone, "now", lambda: later)
    assert len(receiver.receive()) == 1


def test_a_test_event_gets_one_attempt(api, settings):
    with serve_site() as closed:
        settings.KITHBASE_FETCH_ALLOWED_HOSTS = [closed.host]
        receiver = Receiver(api, closed, "export.ready")
        receiver.answer = 404
        assert api.post(f"/webhooks/{receiver.id}/test").status_code == 202
        assert receiver.data("webhook.test") == [{"webhook": receiver.id}]
    assert receiver.deliveries()[0]["status"] == "failed"


def test_the_secret_is_given_to_its_maker_and_stored_nowhere_readably(api, site):
    body, once = {"url": site.url, "events": ["job.failed"]}, {"Idempotency-Key": "1"}
    made = api.post("/webhooks", body, headers=once).json()
    assert api.post("/webhooks", body, headers=once).json() == made
    [listed] = api.get("/webhooks").json()["results"]
    assert listed | {"secret": made["secret"]} == made != listed
    assert places_holding(made["secret"].removeprefix("whsec_")) == set()


def test_events_can_be_changed_and_deleting_drops_what_waits(api, receiver, happen):
    happen()
    changed = api.patch(f"/webhooks/{receiver.id}", {"events": ["export.ready"] * 2})
    assert changed.json()["events"] == ["export.ready"]
    happen()
    assert len(receiver.deliveries()) == 1
    assert api.delete(f"/webhooks/{receiver.id}").status_code == 204
    assert receiver.receive() == []


def test_bad_input_names_its_field(api, site, monkeypatch):
    good = {"url": site.url, "events": ["job.failed"]}
    for change, cause in [
        ({"events": []}, "events"),
        ({"events": ["job.fail"]}, "job.failed"),
        ({"url": "crm.invalid/hook"}, "http(s)://"),
        ({"url": "http://crm.invalid/hook"}, "Use https"),
        ({"url": f"http://me:pass@{site.host}/"}, "password"),
        ({"url": site.url + "x" * 2000}, "2000"),
    ]:
        refusal = api.post("/webhooks", good | change)
        assert refusal.status_code == 400, change
        assert cause in refusal.json()["detail"], change
    monkeypatch.setattr(limits, "WEBHOOKS", 1)
    assert [api.post("/webhooks", good).status_code for _ in range(2)] == [201, 409]


def test_old_deliveries_are_pruned(receiver, tenant, happen, run_jobs):
    happen()
    receiver.receive()
    let_pass(timedelta(days=31))
    happen()
    with tenant_transaction(tenant.id):
        enqueue("core.prune", tenant_id=tenant.id)
    run_jobs()
    assert [each["status"] for each in receiver.deliveries()] == ["pending"]

from datetime import timedelta

from django.utils import timezone

from console.home.charts import column_chart
from core.isolation import all_subjects_transaction
from core.models import QueuePulse
from operations.models import SelfcheckRun
from routing.models import Trace


def test_rates_come_from_what_agents_were_given(console_for, api, run_jobs):
    api.post("/documents", {"external_id": "r", "content": "Return any item within 30 days."})
    said = [{"role": "user", "content": "I live in Leeds."}]
    api.post("/messages", {"subject": "ada", "conversation": "one", "messages": said})
    api.post("/memories", {"subject": "bob", "text": "Bob lives in York."})
    run_jobs()
    for subject in ("bob", "ada"):
        asked = {"query": "Which city do they live in?", "subject": subject, "route": "memory"}
        given = api.post("/context", asked).json()
    report = {"item": given["memory"][0]["id"], "verdict": "wrong"}
    assert api.post(f"/traces/{given['trace']}/feedback", report).status_code < 300
    for query in ("Can I return an item?", "Helicopters?"):
        api.post("/context", {"query": query, "route": "knowledge"})
    api.post("/erasures", {"subject": "nobody"})

    home = console_for("Tenant admin").get("/admin/").context
    assert {rate.label: (rate.part, rate.whole) for rate in home["rates"][:4]} == {
        "Wrong memories": (1, 2),
        "Stale memories": (0, 2),
        "Citation coverage": (1, 2),
        "Traceable recalls": (1, 2),
    }
    assert home["rates"][4].whole == 1
    today = home["backlog"].columns[0]
    assert {part.series: part.value for part in today.parts if part.value} == {"reported": 1}
    run_jobs()
    assert console_for("Tenant admin").get("/admin/").context["rates"][4].percent == 100


def test_traffic_and_latency_are_counted_by_day(console_for, tenant):
    calls = [(0, "both", 10), (0, "both", 20), (0, "none", 30), (1, "memory", 5), (20, "both", 1)]
    with all_subjects_transaction(tenant.id):
        for days, route, took in calls:
            at = timezone.now() - timedelta(days=days)
            Trace.objects.create(
                tenant=tenant, created_at=at, route=route, milliseconds=took, tokens=0, details={}
            )
    home = console_for("Tenant admin").get("/admin/").context
    traffic = [{p.series: p.value for p in day.parts if p.value} for day in home["traffic"].columns]
    assert traffic == [{}] * 12 + [{"memory": 1}, {"both": 2, "none": 1}]
    assert [round(part.value) for part in home["latency"].columns[-1].parts] == [20, 29]


def test_the_notice_shows_only_while_no_worker_runs(console_for):
    console = console_for("Editor")
    assert "No worker is running." in console.get("/admin/").text
    QueuePulse.objects.create(queue="live", seen_at=timezone.now())
    assert "No worker is running for bulk jobs." in console.get("/admin/").text
    QueuePulse.objects.create(queue="bulk", seen_at=timezone.now())
    assert "No worker" not in console.get("/admin/").text


def test_the_latest_selfcheck_is_shown(console_for):
    for detail in ("An old failure", "The old address came back"):
        result = {"name": "current fact wins", "passed": False, "detail": detail}
        SelfcheckRun.objects.create(passed=False, results=[result])
    home = console_for("Tenant admin").get("/admin/").text
    assert "The old address came back" in home
    assert "An old failure" not in home


def test_columns_fit_under_a_round_top():
    values = {"day": {"a": 30, "b": 20}}
    assert column_chart("ab", values).top == 60
    beside = column_chart("ab", values, stacked=False)
    assert [part.percent for part in beside.columns[0].parts] == [75, 50]

"""The home page's figures, from traces, reports, the review queue and erasures."""

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from typing import Any
from uuid import UUID

from django.db.models import Aggregate, Count, FloatField, Func, IntegerField, Q, Sum
from django.db.models.functions import TruncDate
from django.utils import timezone
from django.utils.dateformat import format as format_date

from compliance.models import Erasure
from console.home.charts import Chart, column_chart
from console.support.queues import QUEUES
from core.actors import Actor
from core.database import query
from routing.models import Feedback, Trace
from routing.router.decision import ROUTES

DAYS = 14
# Evidence is inside each trace's JSON, which is too slow to read for every call.
SAMPLED_CALLS = 500
_AGES = {"Under a day": 0, "1 to 7 days": 1, "8 to 30 days": 8, "Older": 31}


@dataclass(frozen=True)
class Rate:
    label: str
    part: int
    whole: int
    meaning: str

    @property
    def percent(self) -> float | None:
        return 100 * self.part / self.whole if self.whole else None


class Percentile(Aggregate):
    template = "percentile_cont(%(share)s) WITHIN GROUP (ORDER BY %(expressions)s)"
    output_field = FloatField()


def figures(actor: Actor) -> dict[str, Any]:
    tenant_id, today = actor.tenant_id, timezone.localdate()
    days = [today - timedelta(days=back) for back in reversed(range(DAYS))]
    since = datetime.combine(days[0], time(), timezone.get_current_timezone())
    daily = _daily(tenant_id, since)
    traffic: dict[str, dict[str, float]] = {}
    latency: dict[str, dict[str, float]] = {}
    for day in days:
        label, row = format_date(day, "j M"), daily.get(day, {})
        traffic[label] = {route: row.get(f"to_{route}", 0) for route in ROUTES}
        latency[label] = {"median": row.get("median", 0), "95th percentile": row.get("slow", 0)}

    def total(name: str) -> int:
        return sum(row[name] for row in daily.values())

    reported = Feedback.objects.filter(
        tenant_id=tenant_id, trace__created_at__gte=since, memory__isnull=False
    ).aggregate(**{v: Count("id", filter=Q(verdict=v)) for v in Feedback.Verdict.values})
    erasures = Erasure.objects.filter(tenant_id=tenant_id)
    finished, accepted = erasures.exclude(finished_at=None).count(), erasures.count()
    searches, memories = total("to_knowledge") + total("to_both"), total("memories")
    return {
        "days": DAYS,
        "calls": total("calls"),
        "traffic": column_chart(ROUTES, traffic),
        "latency": column_chart(["median", "95th percentile"], latency, stacked=False),
        "backlog": _backlog(actor),
        "rates": [
            Rate("Wrong memories", reported["wrong"], memories, "supplied were reported wrong"),
            Rate("Stale memories", reported["stale"], memories, "supplied were reported stale"),
            Rate("Citation coverage", total("cited"), searches, "document searches gave a passage"),
            Rate("Traceable recalls", *_traceable(tenant_id, since), "recent recalls had evidence"),
            Rate("Erasures complete", finished, accepted, "accepted so far are verified"),
        ],
    }


def _daily(tenant_id: UUID, since: datetime) -> dict[date, Any]:
    calls = Trace.objects.filter(tenant_id=tenant_id, created_at__gte=since)
    rows = calls.values(day=TruncDate("created_at")).annotate(
        calls=Count("id"),
        median=Percentile("milliseconds", share=0.5),
        slow=Percentile("milliseconds", share=0.95),
        memories=Sum(Func("memory_ids", function="cardinality", output_field=IntegerField())),
        cited=Count("id", filter=~Q(version_ids=[])),
        **{f"to_{route}": Count("id", filter=Q(route=route)) for route in ROUTES},
    )
    return {row["day"]: row for row in rows}


def _traceable(tenant_id: UUID, since: datetime) -> tuple[int, int]:
    """How many of the memories that the latest calls supplied quoted a message, and of how many."""
    return query(
        """SELECT count(*) FILTER (WHERE item -> 'evidence' <> '[]'), count(*)
           FROM (SELECT details FROM routing_trace WHERE tenant_id = %s AND created_at >= %s
                 ORDER BY created_at DESC LIMIT %s) latest,
                jsonb_array_elements(details -> 'candidates') item
           WHERE item ->> 'kind' = 'memory' AND item ->> 'fate' = 'supplied'""",
        [tenant_id, since, SAMPLED_CALLS],
    )[0]


def _backlog(actor: Actor) -> Chart:
    queues = {name: queue.rows(actor) for name, queue in QUEUES.items()}
    now, ages = timezone.now(), {}
    starts = list(_AGES.values())
    for index, (start, end) in enumerate(zip(starts, [*starts[1:], None], strict=True)):
        age = Q(created_at__lte=now - timedelta(days=start))
        age &= Q(created_at__gt=now - timedelta(days=end)) if end else Q()
        ages[f"age{index}"] = Count("id", filter=age)
    counts = {name: list(rows.aggregate(**ages).values()) for name, rows in queues.items()}
    columns = {
        label: {name: counts[name][index] for name in queues} for index, label in enumerate(_AGES)
    }
    return column_chart(list(queues), columns)

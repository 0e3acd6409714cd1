import os
from collections.abc import Iterator

from django.conf import settings
from django.db.models import Count, Min
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.crypto import constant_time_compare
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, Histogram, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.multiprocess import MultiProcessCollector
from prometheus_client.registry import Collector

from core.api.problems import problem
from core.database import first_query
from core.isolation import queue_transaction
from core.jobs.status import idle_queues
from core.models import Job

REQUEST_SECONDS = Histogram(
    "kithbase_request_seconds",
    "Time to answer a request.",
    ["method", "route", "status"],
    registry=None,
)


class JobCollector(Collector):
    """Read from the job table, so every web process reports the same figures."""

    def collect(self) -> Iterator[GaugeMetricFamily]:
        now, idle = timezone.now(), idle_queues()
        with queue_transaction():
            groups = list(
                Job.objects.exclude(status=Job.Status.DONE)
                .filter(run_after__lte=now)
                .values_list("queue", "status")
                .annotate(Count("id"), Min("run_after"))
            )
        found = {(queue, status): (count, oldest) for queue, status, count, oldest in groups}
        jobs = GaugeMetricFamily("kithbase_jobs", "Jobs that are due.", labels=["queue", "status"])
        wait = GaugeMetricFamily(
            "kithbase_queue_wait_seconds", "Age of the oldest queued job.", labels=["queue"]
        )
        up = GaugeMetricFamily("kithbase_worker_up", "A worker was seen lately.", labels=["queue"])
        for queue in Job.Queue.values:
            for status in ("queued", "running", "failed"):
                jobs.add_metric([queue, status], found.get((queue, status), (0, now))[0])
            wait.add_metric(
                [queue], (now - found.get((queue, "queued"), (0, now))[1]).total_seconds()
            )
            up.add_metric([queue], queue not in idle)
        yield from (jobs, wait, up)


def metrics(request: HttpRequest) -> HttpResponse:
    token = settings.KITHBASE_METRICS_TOKEN
    if not token:
        return problem(404, "not_found", "Set KITHBASE_METRICS_TOKEN to serve metrics.")
    if not constant_time_compare(request.headers.get("Authorization", ""), f"Bearer {token}"):
        return problem(401, "unauthenticated", "Send KITHBASE_METRICS_TOKEN as a bearer token.")
    first_query("SELECT 1")
    registry = CollectorRegistry()
    registry.register(JobCollector())
    if "PROMETHEUS_MULTIPROC_DIR" in os.environ:
        MultiProcessCollector(registry)
    else:
        registry.register(REQUEST_SECONDS)
    return HttpResponse(generate_latest(registry), content_type=CONTENT_TYPE_LATEST)

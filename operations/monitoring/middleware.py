import logging
import time
from collections.abc import Callable

from django.http import HttpRequest, HttpResponse

from operations.monitoring.metrics import REQUEST_SECONDS, metrics
from operations.monitoring.probes import healthz, readyz

logger = logging.getLogger("kithbase.access")

Handler = Callable[[HttpRequest], HttpResponse]

# Answered ahead of the host and TLS checks, since a prober calls the machine by its address.
PROBES: dict[str, Handler] = {"/healthz": healthz, "/readyz": readyz, "/metrics": metrics}
METHODS = {"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE"}


def observe(get_response: Handler) -> Handler:
    """Times and logs each request by its route's pattern. The real path may name a person."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if probe := PROBES.get(request.path_info):
            return probe(request)
        started = time.perf_counter()
        response = get_response(request)
        seconds = time.perf_counter() - started
        fields = {
            "method": request.method if request.method in METHODS else "other",
            "route": request.resolver_match.route if request.resolver_match else "other",
            "status": response.status_code,
        }
        REQUEST_SECONDS.labels(*fields.values()).observe(seconds)
        logger.info("request", extra={"fields": {**fields, "ms": round(seconds * 1000, 1)}})
        return response

    return middleware

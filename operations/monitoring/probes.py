from django.db import Error as DatabaseError
from django.http import HttpRequest, HttpResponse, JsonResponse

from core.api.problems import problem
from core.database import first_query
from core.jobs.status import idle_queues


def healthz(request: HttpRequest) -> HttpResponse:
    """This process can take requests."""
    try:
        first_query("SELECT 1")
    except DatabaseError:
        return problem(503, "unavailable", "The database is unavailable.")
    return JsonResponse({"status": "ok"})


def readyz(request: HttpRequest) -> HttpResponse:
    """The whole deployment works: what is accepted will also be processed."""
    try:
        first_query("SELECT 1")
        idle = idle_queues()
    except DatabaseError:
        return problem(503, "unavailable", "The database is unavailable.")
    if idle:
        return problem(503, "unavailable", f"No worker is running on: {', '.join(idle)}.")
    return JsonResponse({"status": "ok"})

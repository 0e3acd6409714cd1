from django.db import Error as DatabaseError
from django.http import HttpRequest, HttpResponse, JsonResponse

from core.api.problems import problem
from core.database import query


def healthz(request: HttpRequest) -> HttpResponse:
    try:
        query("SELECT 1")
    except DatabaseError:
        return problem(503, "unavailable", "The database is unavailable.")
    return JsonResponse({"status": "ok"})

"""Notices a database that was restored under a running process."""

import logging
from collections.abc import Callable
from typing import Any

from django.db import Error as DatabaseError
from django.http import HttpRequest, HttpResponse

from compliance.ledger.entries import LedgerError
from compliance.ledger.replay import apply_ledger
from core.api.problems import problem
from core.database import first_query

logger = logging.getLogger(__name__)

# These show no stored data, and must answer while the database is away.
_UNGUARDED = ("/api/schema", "/api/docs")
_last_applied_to: list[Any] = []


def ensure_ledger_applied() -> None:
    """One small query, unless the database is not the one that this process saw last."""
    global _last_applied_to
    # A logical restore writes the row anew; a physical one, or a failover, restarts the server.
    database = first_query(
        "SELECT pg_postmaster_start_time(), tableoid, xmin::text FROM compliance_ledgerorigin"
    )
    if not database or database != _last_applied_to:
        if reapplied := apply_ledger():
            logger.warning("The database was restored: %d ledger entries were applied", reapplied)
        _last_applied_to = database


def middleware(get_response: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    def guarded(request: HttpRequest) -> HttpResponse:
        try:
            if request.path not in _UNGUARDED:
                ensure_ledger_applied()
        except LedgerError as error:
            logger.error("%s", error)
            return problem(503, error.code, error.detail)
        except DatabaseError:
            logger.exception("The erasure ledger could not be checked")
            return problem(503, "unavailable", "The database is unavailable. Try again shortly.")
        return get_response(request)

    return guarded

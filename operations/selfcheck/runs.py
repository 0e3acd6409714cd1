from collections.abc import Callable
from typing import Any

from core.actors import Actor
from core.errors import Invalid
from core.keys import create_key
from core.tenants import throwaway_tenant
from operations.models import SelfcheckRun
from operations.selfcheck.checks import CHECKS
from operations.selfcheck.deployment import CheckFailed, Deployment

KEPT_RUNS = 100


def run_selfcheck(*, url: str = "", timeout: float = 60) -> SelfcheckRun:
    """Run every check, each in a throwaway tenant so that one failure cannot cause another."""
    if url and not url.startswith(("http://", "https://")):
        raise Invalid("Give the server's address, starting with http:// or https://.", field="url")
    results = [{"name": name, **_run(check, url, timeout)} for name, check in CHECKS.items()]
    run = SelfcheckRun.objects.create(passed=all(r["passed"] for r in results), results=results)
    older = SelfcheckRun.objects.order_by("-created_at")[KEPT_RUNS:]
    SelfcheckRun.objects.filter(id__in=older.values("id")).delete()
    return run


def _run(check: Callable[[Deployment], None], url: str, timeout: float) -> dict[str, Any]:
    with throwaway_tenant("selfcheck") as tenant:
        _, secret = create_key(actor=Actor.system(tenant.id), role="admin")
        try:
            check(Deployment(tenant.id, secret, url, timeout))
        except CheckFailed as failure:
            return {"passed": False, "detail": str(failure)}
    return {"passed": True, "detail": ""}

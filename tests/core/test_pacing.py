import pytest

from core.isolation import tenant_transaction
from core.jobs import pacing
from core.jobs.queue import enqueue
from core.models import Tenant


@pytest.mark.parametrize(
    ("waiting", "beside", "pauses"),
    [(pacing.BACKLOG + 1, "own", 1), (pacing.BACKLOG, "own", 0), (pacing.BACKLOG + 1, "other", 0)],
)
def test_only_parallel_requests_behind_their_tenants_backlog_are_slowed(
    db, monkeypatch, waiting, beside, pauses
):
    tenants = {name: Tenant.objects.create(name=name).id for name in ("own", "other")}
    with tenant_transaction(tenants["own"]):
        for _ in range(waiting):
            enqueue("test", tenant_id=tenants["own"], bulk=True)
    monkeypatch.setattr(pacing, "sleep", (slept := []).append)
    with pacing.paced(tenants[beside]), pacing.paced(tenants["own"]):
        pass
    assert len(slept) == pauses

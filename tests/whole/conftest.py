import os
from functools import cache

import pytest
from drf_spectacular.generators import SchemaGenerator

from core.isolation import all_subjects_transaction, queue_transaction
from core.models import Job
from memory.models import MemoryConflict

MARKER = "quince-harbour"
SEED = int(os.environ.get("SEED", "0"))


@cache
def openapi():
    return SchemaGenerator().get_schema(public=True)


def created(response, field="id"):
    assert response.status_code in (200, 201, 202), response.content
    return response.json()[field]


@pytest.fixture
def ids(api, tenant, run_jobs, site):
    """Fill the tenant with one of everything, each holding MARKER. Gives an id for each route."""
    ada = {"subject": "ada"}
    document = {"external_id": "returns", "title": MARKER, "content": f"Returns go to {MARKER}."}
    source = {
        "name": MARKER,
        "kind": "website",
        "url": site.url,
        "every_minutes": None,
    }
    turns = [{"id": "1", "role": "user", "content": f"I live at 4 {MARKER} Road."}]
    created(api.post("/memories", {"subject": "held", "text": "Rides a tandem"}))
    hook = {"url": f"{site.url}{MARKER}", "events": ["memory.changed"]}
    found = {
        "webhooks": created(api.post("/webhooks", hook)),
        "documents": created(api.post("/documents", document)),
        "collections": created(api.post("/collections", {"name": f"{MARKER} staff"})),
        "sources": created(api.post("/sources", source)),
        "jobs": created(
            api.post("/messages", {**ada, "conversation": "c", "messages": turns}), "job"
        ),
        "memories": created(api.post("/memories", {**ada, "text": f"Has a cat called {MARKER}"})),
        "tasks": created(api.post("/tasks", {**ada, "title": MARKER})),
        "routing-policies": created(api.post("/routing-policies", {"name": MARKER})),
        "reader-groups": created(api.post("/reader-groups", {"name": MARKER})),
        "holds": created(api.post("/holds", {"subject": "held", "reason": MARKER})),
        "privacy/requests": created(api.post("/privacy/requests", {**ada, "kind": "access"})),
        "exports": created(api.post("/exports", ada)),
        "erasures": created(api.post("/erasures", {"subject": "gone"})),
    }
    other = created(api.post("/memories", {**ada, "text": "Prefers morning deliveries"}))
    run_jobs()
    found["webhook-deliveries"] = created(api.post(f"/webhooks/{found['webhooks']}/test"))
    found["traces"] = created(
        api.post("/context", {**ada, "query": "my cat", "route": "memory"}), "trace"
    )
    report = {"item": found["memories"], "verdict": "stale"}
    found["feedback"] = created(api.post(f"/traces/{found['traces']}/feedback", report))
    found["memory/changes"] = created(
        api.post(f"/memories/{other}/review", {"action": "pin"}), "change"
    )
    with all_subjects_transaction(tenant.id):
        subject_id = Job.objects.get(id=found["jobs"]).subject_id
        found["memory/conflicts"] = MemoryConflict.objects.create(
            tenant=tenant, subject_id=subject_id, earlier_id=found["memories"], later_id=other
        ).id
    with queue_transaction():
        Job.objects.filter(id=found["jobs"]).update(status="failed")
    return found

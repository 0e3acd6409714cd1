"""How much slower each console page is with 100,000 memories and traces than with 1,000.

    python -m benchmarks.console

Pages are rendered in this process, against a database of its own.
"""

import os
import statistics
import tempfile
import time
from uuid import UUID

import django

SIZES = (1_000, 100_000)
_REPEATS = 5
_OTHER_PAGES = ["/admin/memory/memory/", "/admin/routing/trace/"]


def fill(tenant_id: UUID, count: int) -> None:
    """One customer for each hundred memories; one memory in fifty waits for review."""
    from datetime import timedelta

    from django.utils import timezone

    from core.database import admin_connection
    from core.isolation import all_subjects_transaction
    from memory.models import Memory, Subject
    from routing.models import Trace

    now = timezone.now()
    people = [Subject(tenant_id=tenant_id, name=f"customer-{n}") for n in range(count // 100)]
    with all_subjects_transaction(tenant_id):
        Subject.objects.bulk_create(people)
        for person in people:
            times = [now - timedelta(hours=3 * n) for n in range(100)]
            Memory.objects.bulk_create(
                Memory(
                    tenant_id=tenant_id,
                    subject=person,
                    scope="subject",
                    type="fact",
                    text=f"Owns bicycle number {n}.",
                    status="active" if n % 50 else "candidate",
                    origin="stated",
                    confidence=0.9,
                    **dict.fromkeys(["created_at", "stated_at", "affirmed_at", "valid_from"], at),
                )
                for n, at in enumerate(times)
            )
            Trace.objects.bulk_create(
                Trace(
                    tenant_id=tenant_id,
                    subject=person,
                    created_at=at,
                    query=f"Question {n} of {person.name}",
                    prompt="What the agent was given. " * 40,
                    route="both",
                    outcome="found" if n % 20 else "nothing_found",
                    tokens=250,
                    milliseconds=n,
                    details={"candidates": []},
                )
                for n, at in enumerate(times)
            )
    with admin_connection() as owner:
        owner.execute("VACUUM ANALYZE")


def page_times(count: int) -> dict[str, float]:
    from django.test import Client

    from core.actors import Actor
    from core.staff import create_staff, new_password
    from core.tenants import ensure_tenant

    actor = Actor.system(ensure_tenant(str(count)).id)
    fill(actor.tenant_id, count)
    user = create_staff(
        actor=actor, username=str(count), password=new_password(), roles=["Tenant admin"]
    )
    client = Client(headers={"Host": "localhost"})
    client.force_login(user, backend="django.contrib.auth.backends.ModelBackend")

    def seconds(page: str) -> float:
        started = time.perf_counter()
        if (status := client.get(page).status_code) != 200:
            raise SystemExit(f"{page} answered {status}.")
        return time.perf_counter() - started

    return {
        page: statistics.median(seconds(page) for _ in range(_REPEATS))
        for page in [*_sidebar_pages(), *_OTHER_PAGES]
    }


def _sidebar_pages() -> list[str]:
    from django.urls import reverse

    from console.navigation import sections

    names = ["index", *(entry.url_name for section in sections() for entry in section.entries)]
    return [reverse(f"admin:{name}") for name in names]


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        for name in ("DATABASE_URL", "KITHBASE_ADMIN_DATABASE_URL", "CELERY_BROKER_URL"):
            os.environ.pop(name, None)
        os.environ.update(KITHBASE_DATA_DIR=folder, DJANGO_SETTINGS_MODULE="config.settings")
        django.setup()
        from config.postgres import embedded_server
        from core.database import close_connections
        from core.schema import migrate_if_needed

        with embedded_server():
            migrate_if_needed()
            small, large = map(page_times, SIZES)
            close_connections()
    for page, took in large.items():
        print(
            f"{page:32}{small[page] * 1000:6.0f} ms{took * 1000:6.0f} ms{took / small[page]:6.1f}x"
        )


if __name__ == "__main__":
    main()

"""Tests commit for real, as the application's own role, so row-level security is never hidden."""

import shutil
from datetime import timedelta

import pytest
from django.conf import settings as django_settings
from django.core.management import call_command
from django.db import connections
from django.db.models import F
from hypothesis import settings as hypothesis_settings

from config.postgres import embedded_server
from core.actors import STAFF_ROLES, Actor
from core.database import admin_connection, close_connections
from core.isolation import queue_transaction
from core.jobs.runner import run_next
from core.keys import create_key
from core.models import Job
from core.tenants import ensure_tenant
from retrieval.indexes import drop_indexes
from retrieval.reindex import switch_to, target_space
from tests.mock_endpoint import serve_embeddings
from tests.mock_site import serve_site
from tests.support import ApiClient

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")

KEPT_TABLES = (
    "auth_group",
    "auth_group_permissions",
    "auth_permission",
    "django_content_type",
    "django_migrations",
    "retrieval_embeddingspace",
)


def pytest_unconfigure():
    shutil.rmtree(django_settings.KITHBASE_DATA_DIR, ignore_errors=True)


@pytest.fixture(scope="session")
def django_db_setup(django_db_blocker):
    with embedded_server():
        with admin_connection() as owner:
            owner.execute("ALTER SYSTEM SET fsync = off")
            owner.execute("SELECT pg_reload_conf()")
        with django_db_blocker.unblock():
            call_command("migrate", verbosity=0)
            connections["admin"].close()
        yield
        with django_db_blocker.unblock():
            close_connections()


@pytest.fixture
def transactional_db(django_db_setup, django_db_blocker):
    """Replaces pytest-django's, whose flush needs privileges that the application lacks."""
    with django_db_blocker.unblock():
        yield
        connections.close_all()
        _empty_database()
    for folder in django_settings.KITHBASE_DATA_DIR.iterdir():
        if folder.is_dir() and folder.name != "postgres":
            shutil.rmtree(folder)


@pytest.fixture
def db(transactional_db):
    pass


def _empty_database():
    with admin_connection() as owner:
        tables = owner.execute(
            "SELECT tablename FROM pg_tables WHERE schemaname = 'public' AND tablename <> ALL(%s)",
            [list(KEPT_TABLES)],
        ).fetchall()
        owner.execute("SET session_replication_role = replica")
        owner.execute("; ".join(f'DELETE FROM "{table}"' for (table,) in tables))
        owner.execute("DELETE FROM auth_group WHERE name <> ALL(%s)", [list(STAFF_ROLES)])
        added = owner.execute("DELETE FROM retrieval_embeddingspace WHERE id > 1 RETURNING id")
        for (space_id,) in added.fetchall():
            drop_indexes(space_id)
        revived = "UPDATE retrieval_embeddingspace SET state = 'active' WHERE state <> 'active'"
        if owner.execute(revived).rowcount:
            call_command("migrate", verbosity=0)


@pytest.fixture
def tenant(db):
    return ensure_tenant("acme")


@pytest.fixture
def system(tenant):
    return Actor.system(tenant.id)


@pytest.fixture
def api_for(tenant):
    """Make a client with a new key: `api_for("agent", subject="ada")`, `api_for(tenant="b")`."""

    def make(role="admin", *, tenant=tenant.name, **options):
        key, secret = create_key(actor=Actor.system(ensure_tenant(tenant).id), role=role, **options)
        return ApiClient(key, secret)

    return make


@pytest.fixture
def api(api_for):
    return api_for("admin")


@pytest.fixture
def run_jobs(db):
    """Run every due job here. With `retries`, also the later attempts, without their delays."""

    def run(*, retries=False):
        while True:
            if retries:
                with queue_transaction():
                    waiting = Job.objects.filter(status="queued", attempts__gt=0)
                    waiting.update(run_after=F("created_at") - timedelta(seconds=1))
            if not run_next():
                return

    return run


@pytest.fixture
def embedding_endpoint(db, settings):
    """Make a mock endpoint the active embedder. Set its `down` or `fails_on` to break it."""
    with serve_embeddings() as endpoint:
        settings.KITHBASE_EMBEDDER_URL = endpoint.url
        switch_to(target_space("openai:mock"), lambda count: None)
        yield endpoint


@pytest.fixture
def site(settings):
    """A web server on loopback that sources may reach. Fill its `pages`."""
    with serve_site() as server:
        settings.KITHBASE_FETCH_ALLOWED_HOSTS = [server.host]
        yield server

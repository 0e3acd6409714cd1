from datetime import timedelta

import pytest
from django.utils import timezone

from core.database import admin_connection
from core.isolation import queue_transaction
from core.models import Job

TOKEN = "quince-s3cret"


@pytest.fixture(autouse=True)
def home_page(site):
    site.pages["/"] = "<p>Returns within 30 days"


def planned():
    with queue_transaction():
        return [job.run_after - timezone.now() for job in Job.objects.filter(status="queued")]


def test_a_token_is_sent_to_its_source_and_is_nowhere_else(add_source, site, library):
    source = add_source("website", site.url, token=TOKEN)
    assert source.sync()["has_token"]
    assert site.visits[-1].headers["Authorization"] == f"Bearer {TOKEN}"
    assert TOKEN not in str([library.get(path) for path in (source.path, "/sources", "/jobs")])
    with admin_connection() as owner:
        tables = owner.execute("SELECT tablename FROM pg_tables WHERE schemaname = 'public'")
        stored = str(
            [owner.execute(f'SELECT * FROM "{name}"').fetchall() for (name,) in tables.fetchall()]
        )
    assert site.url in stored
    assert TOKEN not in stored


def test_a_token_under_another_key_asks_to_be_entered_again(add_source, site, settings):
    source = add_source("website", site.url, token=TOKEN)
    settings.KITHBASE_ENCRYPTION_KEY = "another"
    assert "Enter it again" in source.sync()["message"]


def test_each_run_plans_the_next_also_after_a_failure(add_source, site, library):
    source = add_source("website", site.url, every_minutes=60)
    for site.pages["/"] in ("<p>Fine", 404, 404):
        source.sync()
        [wait] = planned()
        assert timedelta(minutes=50) < wait <= timedelta(minutes=60)
    assert library.get("/status")["failed"] == 1
    library.call("patch", source.path, every_minutes=None)
    assert planned() == []


def test_asking_twice_starts_one_sync(add_source, site, library):
    path = add_source("website", site.url, every_minutes=None).path
    assert planned() == []
    assert library.post(f"{path}/sync", 202) == library.post(f"{path}/sync", 202)


def test_a_failed_job_can_be_retried_like_any_other(add_source, site, library):
    site.pages["/"] = 404
    source = add_source("website", site.url)
    source.sync()
    [job] = library.get("/jobs?status=failed")["results"]
    site.pages["/"] = "<p>Back"
    library.post(f"/jobs/{job['id']}/retry", 202)
    library.work()
    assert (source.live(), len(planned())) == ({"index": 1}, 1)


def test_deleting_a_source_withdraws_its_documents_and_no_others(add_source, site, library):
    library.publish("help/by hand", "Opening hours")
    source = add_source("website", site.url)
    add_source("website", site.url, name="other").sync()
    library.call("delete", source.path, 204)
    assert sorted(library.found("anything")) == ["help/by hand", "other/index"]
    assert len(planned()) == 1


@pytest.mark.parametrize(
    ("fields", "named"),
    [
        ({"url": "http://localhost/"}, "KITHBASE_FETCH_ALLOWED_HOSTS"),
        ({"url": "file:///srv/docs", "kind": "git"}, "http"),
        ({"url": "https://ann:pw@docs.example/"}, "password"),
        ({"url": "http://docs.example/", "token": TOKEN}, "https"),
        ({"token": "a\r\nX-Other: b"}, "token"),
        ({"kind": "folder"}, "kind"),
        ({"kind": "intercom"}, "token"),
        ({"branch": "main"}, "git"),
        ({"every_minutes": 0}, "every_minutes"),
    ],
)
def test_bad_settings_are_refused_with_their_cause(library, site, fields, named):
    usual = {"name": "help", "kind": "website", "url": site.url}
    assert named in str(library.post("/sources", 400, **usual | fields))


def test_only_those_who_may_publish_in_its_collection_manage_a_source(add_source, site, library):
    source = add_source("website", site.url, collection="staff")
    editor, fields = library.with_role("editor"), {"kind": "website", "url": site.url}
    assert editor.get("/sources")["results"] == []
    editor.post(f"{source.path}/sync", 404)
    editor.post("/sources", 403, name="mine", collection="staff", **fields)
    editor.post("/sources", 409, name="help", **fields)
    library.grant(library.collection_path("staff"), editor, "change")
    editor.get(f"{source.path}/pages")
    editor.call("delete", source.path, 403)
    library.call("delete", library.collection_path("staff"), 409)

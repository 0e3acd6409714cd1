from uuid import uuid4

import pytest
from django.contrib.sessions.models import Session
from django.test import Client
from django.utils import timezone

from console.administration.job_names import WORK
from core.isolation import all_subjects_transaction, tenant_transaction
from core.jobs.queue import KINDS, enqueue
from core.jobs.status import job_counts
from core.keys import create_key
from core.models import Job, User
from core.staff import create_reader_group
from knowledge.access import Level
from knowledge.actions.drafting import save_document
from knowledge.actions.grants import Grantee, set_grant
from knowledge.actions.submissions import Submission
from knowledge.models import SyncedSource
from memory.models import Subject
from memory.policy import FIELDS, get_policy
from tests.console.shop import stock


@pytest.fixture
def console(console_for):
    return console_for("Tenant admin")


def test_a_new_key_is_kept_nowhere(console):
    answer = console.post("/admin/keys/new/", {"name": "Bot", "role": "agent"})
    secret = answer.context["secret"]
    assert "no-store" in answer["Cache-Control"]
    assert secret not in str([each.get_decoded() for each in Session.objects.all()])
    assert "messages" not in answer.cookies


def test_a_keys_page_gives_its_id_and_says_that_it_is_revoked(console):
    key, _ = create_key(actor=console.actor, role="agent")
    page = f"/admin/keys/{key.id}/"
    assert "Revoked" not in console.get(page).text
    console.post("/admin/keys/", {"action": "revoke", "id": key.id})
    assert all(words in console.get(page).text for words in ("Revoked", f"<code>{key.id}"))


def test_the_last_admin_cannot_step_down(console, staff):
    page = f"/admin/staff/{console.user.id}/"
    for change in ({"roles": "Editor", "is_active": "on"}, {"roles": "Tenant admin"}):
        assert "last tenant admin" in console.post(page, change).text
    staff("Tenant admin")
    assert console.post(page, {"roles": "Editor", "is_active": "on"}).url == "/admin/"
    assert console.get("/admin/staff/").status_code == 403


@pytest.mark.parametrize("change", [{"roles": "Editor"}, {"action": "reset"}])
def test_switching_off_or_a_new_password_ends_a_session(console, console_for, change):
    editor = console_for("Editor")
    console.post(f"/admin/staff/{editor.user.id}/", change)
    assert editor.get("/admin/documents/").url.startswith("/admin/login/")


def test_a_new_password_lifts_a_lockout(console, staff):
    sam, client = staff("Support", username="sam"), Client()
    for _ in range(5):
        client.post("/admin/login/", {"username": "sam", "password": "wrong"})
    password = console.post(f"/admin/staff/{sam.id}/", {"action": "reset"}).context["secret"]
    assert client.post("/admin/login/", {"username": "sam", "password": password}).url == "/admin/"


def test_a_taken_username_is_explained(console):
    form = {"username": console.user.username, "roles": "Editor"}
    assert "is taken" in console.post("/admin/staff/new/", form).text
    assert User.objects.count() == 1


def test_a_reader_group_opens_documents_until_it_is_deleted(console, system, api_for, run_jobs):
    agent, group = api_for("agent"), create_reader_group(actor=system, name="trade")
    saved = save_document(
        actor=system, external_id="a", submission=Submission("Prices"), collection="b"
    )
    set_grant(
        actor=system, target=saved.document, grantee=Grantee("group", "trade"), level=Level.VIEW
    )
    run_jobs()
    address = f"/documents/{saved.document.id}"
    assert agent.get(address).status_code == 404
    console.post(f"/admin/keys/{agent.key.id}/", {"reader_groups": "trade"})
    assert agent.get(address).status_code == 200
    console.post("/admin/staff/groups/", {"action": "delete", "id": group.id})
    assert agent.get(address).status_code == 404


def test_the_rate_limit_applies_to_keys(console, api):
    console.post("/admin/settings/", {"requests_per_minute": 1})
    assert 429 in {api.get("/documents").status_code for _ in range(3)}
    console.post("/admin/settings/", {"requests_per_minute": ""})
    assert api.get("/documents").status_code == 200


def test_the_memory_policy_changes_only_where_it_was_edited(console, system):
    before = get_policy(actor=system)
    shown = console.get("/admin/policies/").context["form"]
    form = {field.name: field.value() for field in shown if field.value()}
    del form["keep_event"]
    assert console.post("/admin/policies/", form | {"minimum_confidence": 2}).status_code == 200
    assert get_policy(actor=system).ignored_types == []
    console.post("/admin/policies/", form)
    after = get_policy(actor=system)
    assert [n for n in FIELDS if getattr(after, n) != getattr(before, n)] == ["ignored_types"]
    assert after.ignored_types == ["event"]


def test_failed_jobs_are_tried_again(console, system, tenant):
    with tenant_transaction(tenant.id):
        jobs = [Job.objects.create(tenant=tenant, kind="any", status="failed") for _ in range(3)]
    console.post("/admin/jobs/", {"action": "retry", "id": jobs[0].id})
    assert job_counts(actor=system) == {"pending": 1, "failed": 2}
    console.post("/admin/jobs/", {"action": "retry_all"})
    assert job_counts(actor=system) == {"pending": 3, "failed": 0}


def test_the_playground_creates_no_customer(console, tenant):
    answer = console.post(
        "/admin/playground/", {"subject": "x", "query": "I am vegan.", "route": "auto"}
    )
    assert "No customer has this id" in answer.text
    assert answer.context["previews"][0][0].outcome.result == "created"
    with all_subjects_transaction(tenant.id):
        assert not Subject.objects.exists()


def test_the_playground_explains_a_key_bound_to_someone_else(console, system):
    key, _ = create_key(actor=system, role="agent", subject="ada")
    turn = {"subject": "bob", "query": "Hello", "route": "auto", "key": key.id}
    assert (
        "another subject"
        in console.post("/admin/playground/", turn).context["form"].errors["subject"][0]
    )


def test_each_failed_job_says_what_it_was_and_whose(console_for, tenant):
    console = console_for("Tenant admin")
    stock(tenant.name, "Plum", console.actor)
    with all_subjects_transaction(tenant.id):
        source = SyncedSource.objects.get()
        enqueue("knowledge.sync", tenant_id=tenant.id, payload={"source": source.id})
        enqueue("memory.process", tenant_id=tenant.id, subject_id=uuid4())
        Job.objects.update(status="failed", finished_at=timezone.now())
    rows = console.get("/admin/jobs/").context["jobs"]
    assert {(work, owner.kind, owner.name[:4]) for _, work, owner in rows} >= {
        ("Remembering from messages", "Customer", "Plum"),
        ("Remembering from messages", "A customer who is erased, or being erased", ""),
        ("Reading a document", f"Document, saved by {console.user}", "Plum"),
        ("Syncing a source", "Source", "Plum"),
    }
    for url in {owner.url for _, _, owner in rows} - {""}:
        assert console.get(url, follow=True).status_code == 200
    assert KINDS.keys() <= WORK.keys()


def test_settings_name_the_llm_but_no_secret_of_it(console_for, settings):
    console = console_for("Tenant admin")
    assert "The built-in reader" in console.get("/admin/settings/").text
    settings.KITHBASE_EXTRACTOR, settings.KITHBASE_EXTRACTOR_API_KEY = "openai:qwen3:8b", "hunter2"
    settings.KITHBASE_EXTRACTOR_URL = "https://me:hunter2@llm.example:8443/v1?key=hunter2"
    page = console.get("/admin/settings/").text
    assert "qwen3:8b at llm.example:8443." in page
    assert "hunter2" not in page

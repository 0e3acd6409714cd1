import pytest
from django.test import Client

from console.administration import keys
from console.administration.memberships import ReaderGroups
from core.errors import Conflict
from core.isolation import tenant_transaction
from core.models import ApiKey, ReaderGroup, User
from core.staff import create_reader_group
from tests.console.conftest import PASSWORD


def sign_in(client, username, password):
    return client.post("/admin/login/", {"username": username, "password": password})


@pytest.mark.parametrize("signed_in", [False, True])
def test_five_wrong_passwords_lock_the_account(staff, console_for, signed_in):
    client = console_for("Editor") if signed_in else Client()
    staff("Support", username="sam")
    for _ in range(5):
        sign_in(client, "sam", "wrong")
    answer = sign_in(client, "sam", PASSWORD)
    assert answer.status_code == 429
    assert "Too many failed sign-ins" in answer.text


def test_a_superuser_without_a_tenant_gets_nothing(db):
    User.objects.create_superuser("root", password=PASSWORD)
    client = Client()
    sign_in(client, "root", PASSWORD)
    assert client.get("/admin/core/user/").url.startswith("/admin/login/")


def test_an_account_without_a_role_is_told_so(console_for):
    assert "no role yet" in console_for().get("/admin/").text


def test_changing_ones_password_works(console_for):
    console, new = console_for("Editor"), "a longer passphrase"
    change = {"old_password": PASSWORD, "new_password1": new, "new_password2": new}
    assert console.post("/admin/password_change/", change, follow=True).status_code == 200
    assert sign_in(Client(), console.user.username, new).url == "/admin/"


@pytest.mark.parametrize("error", [Conflict("Somebody was quicker."), RuntimeError("private")])
def test_a_failed_action_changes_nothing(console_for, tenant, monkeypatch, error):
    def fail_halfway(page):
        create_reader_group(actor=page.actor, name="half done")
        raise error

    monkeypatch.setattr(ReaderGroups, "do_delete", fail_halfway)
    console = console_for("Tenant admin")
    console.raise_request_exception = False
    page = "/admin/staff/groups/"
    answer = console.post(page, {"action": "delete"}, headers={"Referer": page}, follow=True)
    if isinstance(error, Conflict):
        assert answer.redirect_chain == [(page, 302)]
        assert error.detail in answer.text
    else:
        assert answer.status_code == 500
        assert "Nothing was changed" in answer.text
        assert "private" not in answer.text
    with tenant_transaction(tenant.id):
        assert not ReaderGroup.objects.exists()


def test_a_refused_form_keeps_its_input_and_changes_nothing(console_for, monkeypatch):
    def refuse(**arguments):
        raise Conflict("That policy has just been deleted.")

    monkeypatch.setattr(keys.policies, "assign_key", refuse)
    answer = console_for("Tenant admin").post("/admin/keys/new/", {"name": "Bot", "role": "agent"})
    assert "That policy has just been deleted." in answer.text
    assert 'value="Bot"' in answer.text
    assert not ApiKey.objects.exists()


def test_a_notice_never_sends_anyone_to_another_site(console_for):
    headers = {"Referer": "https://elsewhere.example/"}
    answer = console_for("Tenant admin").post("/admin/keys/", {"action": "x"}, headers=headers)
    assert answer.url == "/admin/"


def test_errors_are_pages_in_the_console_and_problems_in_the_api(console_for, api):
    console = console_for("Editor")
    assert "Your role may not administer" in console.get("/admin/keys/").text
    assert console.get("/admin/nothing/").status_code == 404
    assert console.get("/admin/documents/", {"q": "a\0b"}).status_code == 400
    assert "Go to the console" in Client().get("/nothing").text
    assert api.get("/nothing").json()["code"] == "not_found"


def test_a_session_does_not_open_the_api(console_for):
    assert console_for("Tenant admin").get("/api/v1/documents").status_code == 401

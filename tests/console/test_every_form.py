"""What must hold for each form, found from the pages so that no new form is left out."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest
from django.db import connection, transaction
from django.test import Client

from console.navigation import AREAS
from console.pages import FormPage
from console.safeguards import repeats
from core.isolation import all_subjects_transaction
from core.models import ApiKey, AuditEntry, StoredResponse, User
from tests.console.conftest import PASSWORD
from tests.console.html_forms import form_with, forms_in
from tests.console.shop import stock
from tests.console.support.shop import Shop
from tests.console.support.test_every_page import lists, pages_of_one_row
from tests.console.test_every_page import addresses


@pytest.fixture
def console(console_for):
    return console_for("Tenant admin")


@pytest.fixture
def pages(console, tenant, api_for, run_jobs):
    """Every page that has a form, opened by `console`."""
    customers = pages_of_one_row(Shop(api_for("agent"), run_jobs).stock())
    every = [*addresses(stock(tenant.name, "words", console.actor), *AREAS), *customers, *lists()]
    opened = (console.get(page) for page in dict.fromkeys(every))
    return [page for page in opened if not page.streaming and forms_in(page)]


@contextmanager
def undone_afterwards():
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


def changes_made(tenant):
    with all_subjects_transaction(tenant.id):
        return AuditEntry.objects.count()


def filled_in(form):
    empty = form.tag.xpath("(.//input[@type='text'] | .//textarea)[@required]")
    return {each.name: "Plum" for each in empty if form.values[each.name] == [""]}


def small_changes(form):
    """One different value for each control, in turn."""
    for control in form.tag.xpath("(.//input[not(@type='hidden')] | .//textarea)[@name]"):
        name, kind = control.name, control.get("type", "text")
        now = form.values[name]
        if kind == "checkbox":
            yield {name: list(set(now) ^ {control.get("value", "on")})}
        elif kind == "date":
            yield {name: ["2099-01-02"]}
        elif kind == "number" and not control.get("step"):
            yield {name: [str(int(now[0] or 99) + 1)]}
        elif kind == "text":
            yield {name: [f"{now[0]}x"]}


def test_every_form_acts_once_and_notices_a_colleague(console, console_for, tenant, pages):
    acted = set()
    for page in pages:
        view = page.context["view"]
        for form in forms_in(page):
            for button in form.buttons():
                name = (type(view).__name__, *button.values())
                action = button.get("action", form.values.get("action", [""])[0])
                if name in acted or action in view.reading_actions:
                    continue
                with undone_afterwards():
                    first = form.send(console, **filled_in(form), **button)
                    if first.status_code == 200 and not repeats.has_acted(first):
                        continue
                    changes = changes_made(tenant)
                    second = form.send(console, **filled_in(form), **button)
                    assert changes_made(tenant) == changes, name
                assert first.status_code < 400, name
                assert (second.get("Location"), second.text) == (first.get("Location"), first.text)
                notices = [each.message for each in repeats.waiting_notices(second.wsgi_request)]
                assert not any("after you opened" in notice for notice in notices), name
                console.cookies.pop("messages", None)
                acted.add(name)
    assert len(acted) > 40

    colleague, noticed = console_for("Tenant admin"), set()
    for page in pages:
        view, mine = page.context["view"], form_with(page)
        if not (isinstance(view, FormPage) and view.edits_stored_values and mine):
            continue
        if not page.context["form"].initial or mine.address.endswith("/new/"):
            continue
        with undone_afterwards():
            theirs = form_with(colleague.get(mine.address))
            saves = (theirs.send(colleague, **change) for change in small_changes(theirs))
            assert any(answer.status_code == 302 for answer in saves), mine.address
            wanted = colleague.get(mine.address).context["form"].initial
            held_back = mine.send(console)
            assert "Not saved" in held_back.text, mine.address
            assert form_with(held_back).send(console).status_code == 302, mine.address
            stored = colleague.get(mine.address).context["form"].initial
            assert stored | {"seen": ""} == wanted | {"seen": ""}, mine.address
        noticed.add(type(view).__name__)
    assert noticed >= {
        *("CollectionPage", "Details", "DocumentSettings", "EditDocument", "EditPerson"),
        *("Promotion", "Request", "Retention", "RoutingPolicyPage", "TenantSettings"),
    }


def test_two_requests_at_once_make_one_account_and_both_show_its_password(console):
    form = form_with(console.get("/admin/staff/new/"))

    def send(_):
        tab = Client()
        tab.cookies = console.cookies
        try:
            return form.send(tab, username="eve", roles="Editor")
        finally:
            connection.close()

    with ThreadPoolExecutor(2) as threads:
        first, second = threads.map(send, range(2))
    assert first.text == second.text
    password = first.text.split('<pre id="secret" class="kb-grow">')[1].split("<")[0]
    assert User.objects.get(username="eve").check_password(password)


def test_a_secret_is_not_stored_readably_and_is_not_repeated_later(console, tenant, monkeypatch):
    form = form_with(console.get("/admin/keys/new/"))
    secret = form.send(console, name="Bot").context["secret"]
    with all_subjects_transaction(tenant.id):
        assert secret not in str(list(StoredResponse.objects.values()))
    later = time.time() + repeats.REPLAY_SECONDS + 5
    monkeypatch.setattr(time, "time", lambda: later)
    page = console.get(form.send(console, name="Bot").url).text
    assert "was sent before" in page
    assert secret not in page
    assert ApiKey.objects.count() == 1


def test_the_same_values_on_a_newly_opened_form_are_a_new_request(console):
    for _ in range(2):
        form_with(console.get("/admin/keys/new/")).send(console, name="Bot")
    assert ApiKey.objects.count() == 2


def test_a_field_that_both_changed_keeps_mine_and_quotes_theirs(console, console_for):
    mine = form_with(console.get("/admin/settings/"))
    console_for("Tenant admin").post("/admin/settings/", {"requests_per_minute": 50})
    answer = mine.send(console, requests_per_minute=70)
    assert "“Requests a minute” is now “50”, and saving replaces that with yours" in answer.text
    assert form_with(answer).values["requests_per_minute"] == ["70"]
    assert mine.send(console, requests_per_minute=50).status_code == 302


def test_a_second_reset_does_not_spoil_the_first(console, console_for, staff):
    page = f"/admin/staff/{staff('Editor', username='eve').id}/"
    mine = form_with(console.get(page), action="reset")
    password = console_for("Tenant admin").post(page, {"action": "reset"}).context["secret"]
    assert "their password changed after you opened" in console.get(mine.send(console).url).text
    assert User.objects.get(username="eve").check_password(password)


def test_a_leavers_session_stays_ended_if_they_are_switched_on_again(console, console_for):
    leaver = console_for("Editor")
    for switch in ({}, {"is_active": "on"}):
        console.post(f"/admin/staff/{leaver.user.id}/", {"roles": "Editor", **switch})
    assert leaver.get("/admin/documents/").url.startswith("/admin/login/")
    signed_in = leaver.post(
        "/admin/login/", {"username": leaver.user.username, "password": PASSWORD}
    )
    assert signed_in.url == "/admin/"


def test_a_form_sent_without_any_cookie_leads_to_the_sign_in(db):
    answer = Client(enforce_csrf_checks=True).post("/admin/documents/new/", {"title": "Plum"})
    assert answer.url == "/admin/login/?next=/admin/documents/new/"

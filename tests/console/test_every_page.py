"""What must hold on each page, found from the URLs so that no new page is left out."""

from importlib import import_module

import pytest
from django.contrib import admin
from django.contrib.admin.models import LogEntry
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils.html import escape

from console.navigation import AREAS
from core.actors import STAFF_ROLES
from core.isolation import all_subjects_transaction
from core.models import AuditEntry
from core.registry import declarations
from tests.console.conftest import MARKUP
from tests.console.shop import QUESTION, stock

OPEN_TO = {
    "editors": {"Editor", "Publisher", "Tenant admin"},
    "administration": {"Tenant admin"},
}


def routes(*areas):
    return [route for area in areas for route in import_module(f"console.{area}.urls").urlpatterns]


def addresses(ids, *areas):
    """The areas' pages whose ids are known."""
    return [
        reverse(f"admin:{route.name}", kwargs={name: ids[name] for name in names})
        for route in routes(*areas)
        if (names := route.pattern.converters.keys()) <= ids.keys()
    ]


def record_addresses(tenant):
    lists, rows = [], []
    for model in (each.model for each in declarations() if admin.site.is_registered(each.model)):
        name = f"admin:{model._meta.app_label}_{model._meta.model_name}"
        lists.append(reverse(f"{name}_changelist"))
        if hasattr(model, "tenant_id"):
            with all_subjects_transaction(tenant.id):
                if row := model.objects.filter(tenant_id=tenant.id).last():
                    rows.append(reverse(f"{name}_change", args=[row.pk]))
    return lists, rows


def test_no_two_areas_share_an_address_or_a_name():
    every = routes(*AREAS)
    assert len({str(route.pattern) for route in every}) == len(every)
    names = [name for area in AREAS for name in {route.name for route in routes(area)}]
    assert len(set(names)) == len(names)


def test_each_role_opens_only_its_own_pages(console_for, tenant):
    ids = stock(tenant.name, "words")
    lists, rows = record_addresses(tenant)
    for role in STAFF_ROLES:
        console = console_for(role)
        for area, roles in OPEN_TO.items():
            pages = addresses(ids, area)
            assert len(pages) == len(routes(area))
            for page in pages:
                # The collection is closed, and only an admin needs no grant.
                closed = str(ids["collection_id"]) in page and role != "Tenant admin"
                expected = 403 if role not in roles else 404 if closed else 200
                assert console.get(page, follow=True).status_code == expected, (role, page)
                if role not in roles:
                    assert console.post(page, {"action": "delete"}).status_code == 403
        if role != "Tenant admin":
            assert {console.get(page).status_code for page in lists + rows} == {403}


@pytest.mark.parametrize("role", STAFF_ROLES)
def test_the_sidebar_and_home_page_offer_only_what_opens(console_for, role):
    console = console_for(role)
    home = console.get("/admin/").context
    links = [item["link"] for group in home["sidebar_navigation"] for item in group["items"]]
    for link in links + [work["url"] for work in home["waiting"]]:
        assert console.get(link, follow=True).status_code == 200, link
    assert ("/admin/documents/" in links) == (role in OPEN_TO["editors"])
    assert ("traffic" in home) == (role == "Tenant admin")


def test_every_page_needs_a_sign_in(tenant):
    for page in addresses(stock(tenant.name, "words"), *AREAS) + record_addresses(tenant)[0]:
        assert Client().get(page).url.startswith("/admin/login/")


def test_nothing_of_another_tenant_shows_or_changes(console_for, tenant):
    ids = stock(tenant.name, "plumlantern")
    lists, rows = record_addresses(tenant)
    stranger = console_for("Tenant admin", tenant="other")
    shared = addresses({}, *AREAS)
    for page in ["/admin/", *shared, *lists]:
        text = stranger.get(page, follow=True).text
        assert "plumlantern" not in text, page
        assert str(ids["key_id"]) not in text, page
    for page in rows:
        assert stranger.get(page).status_code == 302, page
    actions = ["delete", "withdraw", "reset", "revoke", "grant", "roll_back", "draft"]
    theirs = sorted(set(addresses(ids, *OPEN_TO)) - set(shared))
    for page in theirs:
        assert stranger.get(page).status_code == 404, page
        for action in actions:
            stranger.post(page, {"action": action, "party": "role:Editor", "level": "view"})
    stranger.post("/admin/keys/", {"action": "revoke", "id": ids["key_id"]})
    with all_subjects_transaction(stranger.actor.tenant_id):
        changes = AuditEntry.objects.filter(actor=stranger.user).exclude(action__contains="read")
        assert not changes.exclude(action__contains="list").exclude(action="staff.sign_in").exists()
    owner = console_for("Tenant admin")
    assert {owner.get(page, follow=True).status_code for page in theirs} == {200}


def test_markup_shows_as_text(console_for, tenant):
    console = console_for("Tenant admin")
    ids = stock(tenant.name, MARKUP, console.actor)
    lists, rows = record_addresses(tenant)
    pages = [page for page in addresses(ids, *AREAS) if not page.endswith("/original/")]
    answers = [console.get(page, {"q": ""}, follow=True) for page in pages + lists + rows]
    answers.append(console.get(reverse_version("version_search", ids), {"q": QUESTION}))
    turn = {"query": f"{QUESTION} I like {MARKUP}", "route": "both"}
    answers.append(console.post("/admin/playground/", turn))
    for answer in answers:
        assert answer.status_code == 200, answer.request["PATH_INFO"]
        assert "<img src=x" not in answer.text, answer.request["PATH_INFO"]
        assert "<script>window" not in answer.text, answer.request["PATH_INFO"]
    assert sum(escape("<img src=x") in answer.text for answer in answers) > 30
    assert not LogEntry.objects.exists()


def test_more_rows_cost_no_more_queries(console_for, tenant):
    console = console_for("Tenant admin")

    def count_queries(ids):
        counts = []
        for page in ["/admin/", *addresses(ids, *OPEN_TO), *record_addresses(tenant)[0]]:
            console.get(page)  # It may first catch up with what has happened.
            with CaptureQueriesContext(connection) as queries:
                console.get(page)
            counts.append((page, len(queries)))
        return counts

    few = count_queries(stock(tenant.name, "words", console.actor))
    stock(tenant.name, "words", console.actor)
    many = count_queries(stock(tenant.name, "words", console.actor))
    assert [(page, n, m) for (page, n), (_, m) in zip(few, many, strict=True) if m > n] == []
    assert min(n for _, n in few) > 0


def reverse_version(name, ids):
    return reverse(f"admin:{name}", args=[ids["document_id"], ids["number"]])

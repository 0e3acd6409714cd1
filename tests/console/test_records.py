from django.contrib import admin
from django.urls import reverse
from playwright.sync_api import expect

from core.registry import declarations


def list_url(model):
    return reverse(f"admin:{model._meta.app_label}_{model._meta.model_name}_changelist")


def test_every_model_has_a_list(console_for):
    console = console_for("Tenant admin")
    index = console.get("/admin/records/").text
    for declaration in declarations():
        if not declaration.model._meta.is_composite_pk:
            assert admin.site.is_registered(declaration.model)
            assert list_url(declaration.model) in index
            assert console.get(list_url(declaration.model)).status_code == 200


def test_a_record_opens_in_the_browser(browse):
    page = browse("Tenant admin", username="tess")
    page.get_by_role("link", name="All records").click()
    page.screenshot(path="/tmp/c1.png")
    page.get_by_role("main").get_by_role("link", name="Users").click()
    page.get_by_role("link", name="tess").click()
    expect(page.get_by_text("Date joined")).to_be_visible()
    page.screenshot(path="/tmp/c2.png")
    assert "md5$" not in page.content()
    assert page.goto("/admin/nothing/").status == 404

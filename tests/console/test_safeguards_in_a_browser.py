"""Two people at once, Back, reload, double clicks and a session that ends."""

from django.contrib.sessions.models import Session
from django.utils import timezone
from playwright.sync_api import expect

from core.isolation import tenant_transaction
from core.models import ApiKey, Job, User
from knowledge.models import Version
from tests.console.conftest import PASSWORD


def click(page, name, role="button"):
    page.get_by_role(role, name=name, exact=True).click()


def sign_in_again(page, username):
    expect(page.get_by_text("what you typed will be back")).to_be_visible()
    page.get_by_label("Username").fill(username)
    page.locator("[name=password]").fill(PASSWORD)
    page.get_by_role("button", name="Log in").click()


def test_an_editor_loses_nothing_and_overwrites_nobody(browse, api, console_for, tenant, run_jobs):
    prices = {"external_id": "prices", "title": "Prices", "content": "Tea costs 3."}
    document = api.post("/documents", prices).json()["id"]
    run_jobs()
    edit = f"/admin/documents/{document}/edit/"
    page = browse("Editor", username="eve")
    text = page.get_by_label("Text", exact=True)

    # A colleague saves while Eve is away, and she comes Back.
    page.goto(edit)
    text.fill("Tea costs 3. Cake is free.")
    page.goto("/admin/")
    form = {"title": "New prices", "content": "Tea costs 4.", "base_version": 1}
    console_for("Editor", username="bob").post(edit, form)
    page.go_back()
    expect(text).to_have_value("Tea costs 3. Cake is free.")
    expect(page.locator("#preview")).to_contain_text("Cake is free")
    click(page, "Save draft")
    expect(page.get_by_role("alert")).to_contain_text("bob saved version 2")
    expect(page.get_by_label("Title")).to_have_value("New prices")
    text.fill("Tea costs 4. Cake is free.")
    page.reload()
    expect(text).to_have_value("Tea costs 4. Cake is free.")

    # Her session ends under the preview, and again under Save.
    Session.objects.all().delete()
    text.fill("Tea costs 4. Cake is free!")
    expect(page.get_by_role("alert")).to_contain_text("Your session has ended")
    expect(page.locator("#preview input")).to_have_count(0)
    click(page, "Sign in again", "link")
    sign_in_again(page, "eve")
    expect(text).to_have_value("Tea costs 4. Cake is free!")
    page.get_by_label("Note for colleagues").fill("Cake too")
    Session.objects.all().delete()
    click(page, "Save draft")
    sign_in_again(page, "eve")
    expect(page.get_by_label("Note for colleagues")).to_have_value("Cake too")
    page.get_by_role("button", name="Save draft").dblclick()
    expect(page.get_by_text("Version 3 is saved as a draft.")).to_be_visible()
    with tenant_transaction(tenant.id):
        assert Version.objects.latest("number").content == "Tea costs 4. Cake is free!"
    assert page.evaluate("sessionStorage.length") == 0

    # A review date on an older form does not undo a colleague's move.
    publisher, settings = (
        console_for("Publisher"),
        f"/admin/documents/{document}/versions/3/settings/",
    )
    grant = {"action": "grant", "party": "user:eve", "level": "change"}
    closed = publisher.post("/admin/collections/", {"name": "closed"}).url
    publisher.post(closed, grant)
    page.goto(settings)
    page.get_by_label("Review date").fill("2099-01-02")
    publisher.post(settings, {"collection": "closed"})
    click(page, "Save settings")
    expect(page.get_by_role("alert")).to_contain_text("“Collection” is now “closed”")
    click(page, "Save settings")
    expect(page.get_by_text("The settings are saved.")).to_be_visible()
    stored = api.get(f"/documents/{document}").json()
    assert (stored["collection"], stored["review_on"]) == ("closed", "2099-01-02")

    # The document goes out of her reach while she writes, and comes back.
    page.goto(edit)
    text.fill("Half an hour's work")
    publisher.post(closed, grant | {"action": "revoke"})
    click(page, "Save draft")
    typed = page.get_by_label("What you typed").get_by_label("Text")
    expect(typed).to_have_value("Half an hour's work")
    click(page, "Discard it")
    publisher.post(closed, grant)

    # Text that she walked away from is offered, and survives the document.
    page.goto(edit)
    text.fill("An hour's work")
    page.goto("/admin/")
    page.goto(edit)
    expect(text).to_have_value("Tea costs 4. Cake is free!")
    click(page, "Bring it back")
    assert api.delete(f"/documents/{document}").status_code == 204
    click(page, "Save draft")
    expect(page.get_by_text("There is no such document.").first).to_be_visible()
    expect(typed).to_have_value("An hour's work")


def test_an_admin_acts_once_and_undoes_no_restriction(browse, console_for, api, tenant, settings):
    page = browse("Tenant admin")
    page.goto("/admin/keys/new/")
    page.get_by_label("Name").fill("Bot")
    page.get_by_role("button", name="Create key").dblclick()
    expect(page.locator("#secret")).to_be_visible()
    assert ApiKey.objects.filter(name="Bot").count() == 1

    page.goto("/admin/staff/new/")
    page.get_by_label("Username").fill("eve")
    page.get_by_label("Editor:").check()
    page.get_by_role("button", name="Add person").dblclick()
    password = page.locator("#secret").inner_text()
    eve = User.objects.get(username="eve")
    assert eve.check_password(password)

    page.goto(f"/admin/staff/{eve.id}/")
    page.get_by_label("Full name").fill("Eve Adams")
    console_for("Tenant admin").post(f"/admin/staff/{eve.id}/", {"roles": "Editor"})
    click(page, "Save")
    expect(page.get_by_role("alert")).to_contain_text("“May sign in” is now off")
    expect(page.get_by_label("May sign in")).not_to_be_checked()
    click(page, "Save")
    expect(page.get_by_role("row", name="Eve Adams")).to_contain_text("Switched off")

    collection = api.post("/collections", {"name": "Board"}).json()["id"]
    api.patch(f"/collections/{collection}", {"is_open": True})
    page.goto(f"/admin/collections/{collection}/")
    page.get_by_label("Description").fill("Minutes")
    api.patch(f"/collections/{collection}", {"is_open": False})
    click(page, "Save")
    expect(page.get_by_label("Open to the whole tenant")).not_to_be_checked()
    expect(page.get_by_label("Description")).to_have_value("Minutes")

    strict = {"name": "Strict", "is_default": True, "read_memory": False}
    page.goto(f"/admin/policies/routing/{api.post('/routing-policies', strict).json()['id']}/")
    click(page, "Delete")
    expect(page.get_by_text("keys that have no policy would get memory")).to_be_visible()

    api.post("/documents", {"external_id": "prices", "title": "Prices", "content": "Tea"})
    with tenant_transaction(tenant.id):
        Job.objects.update(status="failed", error="The disk is full.", finished_at=timezone.now())
    page.goto("/admin/jobs/")
    job = page.get_by_role("row", name="Reading a document")
    expect(job.get_by_role("link", name="Prices, version 1")).to_be_visible()
    job.get_by_role("button", name="Try again").dblclick()
    expect(page.get_by_text("The job is queued again.")).to_be_visible()

    settings.KITHBASE_EXTRACTOR = "openai:qwen3"
    settings.KITHBASE_EXTRACTOR_URL = "https://llm.example/v1"
    page.goto("/admin/settings/")
    expect(page.get_by_text("qwen3 at llm.example")).to_be_visible()

from playwright.sync_api import expect
from standardwebhooks import Webhook

from core.webhooks.sending import send_due
from tests.console.administration.test_walk import click, go
from tests.core.webhooks.receiver import Receiver, let_pass


def test_an_admin_adds_a_webhook_watches_it_fail_and_sends_again(browse, api, site, run_jobs):
    page = browse("Tenant admin")
    go(page, "Webhooks")
    click(page, "New webhook", "link")
    page.get_by_label("Address").fill("crm")
    page.get_by_label("export.ready").check()
    page.get_by_label("erasure.completed").check()
    click(page, "Add webhook")
    expect(page.get_by_text("starts with http(s)://")).to_be_visible()
    page.get_by_label("Address").fill(f"{site.url}hook")
    click(page, "Add webhook")
    secret = page.locator("#secret").inner_text()
    click(page, "Done", "link")
    expect(page.get_by_text("No deliveries")).to_be_visible()
    assert secret not in page.content()

    site.pages["/hook"] = 500
    export = api.post("/exports", {"subject": "ada"}).json()["id"]
    api.post("/erasures", {"subject": "bob-31"})
    run_jobs()
    send_due()
    page.reload()
    row = page.get_by_role("row").filter(has_text="export.ready")
    expect(row).to_contain_text("Retrying")
    expect(row).to_contain_text("It answered 500.")
    let_pass()
    send_due()
    go(page, "Home")
    page.get_by_role("link", name="Failed webhook deliveries").click()
    page.get_by_role("link", name=site.host).click()
    expect(page.get_by_role("row").filter(has_text="erasure")).to_contain_text(
        "the name was dropped"
    )
    assert "bob-31" not in page.content()

    site.pages["/hook"] = 200
    row.get_by_role("button", name="Send again").click()
    expect(row).to_contain_text("Sending")
    send_due()
    expect(row).to_contain_text("Delivered")
    last = site.visits[-1]
    assert Webhook(secret).verify(last.body, dict(last.headers))["data"] == {"export": export}
    row.get_by_text("export.ready").click()

    click(page, "Send a test")
    expect(page.get_by_role("row").filter(has_text="webhook.test")).to_be_visible()
    click(page, "Change", "link")
    page.get_by_label("job.failed").check()
    click(page, "Save")
    expect(page.get_by_text("export.ready, job.failed")).to_be_visible()
    click(page, "Delete")
    expect(page.get_by_text("No webhooks yet")).to_be_visible()


def test_all_that_failed_can_be_sent_again_at_once(console_for, api, site, run_jobs):
    receiver = Receiver(api, site)
    receiver.answer = 503
    for path in ("/exports", "/exports", "/erasures"):
        api.post(path, {"subject": path})
    run_jobs()
    let_pass()
    assert len(receiver.receive()) == 3
    receiver.answer = 200
    console = console_for("Tenant admin")
    page = f"/admin/webhooks/{receiver.id}/"
    assert "Send all again" in console.get(page, {"status": "failed"}).text
    assert "2 events queued" in console.post(page, {"action": "send_failed"}, follow=True).text
    assert [event["type"] for event in receiver.receive()] == ["export.ready"] * 2

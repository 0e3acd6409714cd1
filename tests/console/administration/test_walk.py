"""A tenant admin connects an agent, adds a colleague, tunes the policies and checks the result."""

from django.test import Client
from playwright.sync_api import expect

from core.isolation import all_subjects_transaction
from memory.models import Memory
from routing.models import Trace

RETURNS = "You can return any item within 30 days of delivery."


def click(page, name, role="button"):
    page.get_by_role(role, name=name, exact=True).click()


def go(page, entry):
    page.locator("#nav-sidebar-apps").get_by_role("link", name=entry).click()


def test_a_tenant_is_set_up_and_watched(browse, api, tenant, run_jobs):
    api.post("/documents", {"external_id": "returns", "title": "Returns", "content": RETURNS})
    said = [{"role": "user", "content": "I live in Leeds."}]
    api.post("/messages", {"subject": "ada", "conversation": "one", "messages": said})
    run_jobs()
    page = browse("Tenant admin")

    click(page, "Create a key", "link")
    page.get_by_label("Name").fill("Shop assistant")
    page.get_by_label("Routing policy").select_option(label="First tier")
    click(page, "Create key")
    secret = page.locator("#secret").inner_text()
    page.reload()
    expect(page.get_by_role("button", name="Create key")).to_be_visible()
    go(page, "API keys")
    expect(page.get_by_role("row", name="Shop assistant")).to_contain_text("First tier")
    assert secret not in page.content()

    def ask():
        question = {"query": "Where do I live, and can I return an item?", "subject": "ada"}
        agent = Client(headers={"Authorization": f"Bearer {secret}"})
        return agent.post("/api/v1/context", question | {"route": "both"}, "application/json")

    assert "Leeds" not in ask().json()["prompt"]
    go(page, "Policies")
    page.get_by_label("Fact: days").fill("400")
    click(page, "Save")
    expect(page.get_by_text("The policy is saved.")).to_be_visible()
    expect(page.get_by_label("Fact: days")).to_have_value("400")
    click(page, "What agents are given", "link")
    click(page, "First tier", "link")
    page.get_by_label("Read memory").check()
    click(page, "Save")
    expect(page.get_by_text("The policy is saved.")).to_be_visible()
    assert "Leeds" in ask().json()["prompt"]

    go(page, "Staff and groups")
    click(page, "Add a person", "link")
    page.get_by_label("Username").fill("eve")
    page.get_by_label("Editor:").check()
    click(page, "Add person")
    colleague, password = Client(), page.locator("#secret").inner_text()
    colleague.post("/admin/login/", {"username": "eve", "password": password})
    assert colleague.get("/admin/documents/").status_code == 200
    assert colleague.get("/admin/keys/").status_code == 403

    go(page, "Playground")
    page.get_by_label("Customer").fill("ada")
    page.get_by_label("Message").fill("Where do I live, and can I return an item?")
    page.get_by_text("Key, route and budget").click()
    page.get_by_label("Route").select_option("both")
    click(page, "Send")
    expect(page.get_by_role("region", name="Route")).to_contain_text("tokens")
    expect(page.get_by_role("region", name="Memories")).to_contain_text("Leeds")
    expect(page.get_by_role("region", name="Passages")).to_contain_text(RETURNS)
    page.get_by_label("Message").fill("I now live in York.")
    click(page, "Send")
    expect(page.get_by_role("region", name="What would be")).to_contain_text("Would replace")
    with all_subjects_transaction(tenant.id):
        assert (Memory.objects.count(), Trace.objects.count()) == (1, 2)

    go(page, "Home")
    expect(page.get_by_text("2 context calls")).to_be_visible()
    expect(page.get_by_role("img", name="knowledge: 1, memory: 0, both: 1")).to_be_visible()

    go(page, "API keys")
    page.get_by_role("row", name="Shop assistant").get_by_role("button", name="Revoke").click()
    expect(page.get_by_text("Shop assistant is revoked.")).to_be_visible()
    assert ask().status_code == 401

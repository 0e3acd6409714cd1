"""A caller says that the bot keeps using her old address."""

from playwright.sync_api import expect

from tests.console.conftest import MARKUP
from tests.console.support.shop import OLD_ADDRESS


def test_the_old_address_is_found_fixed_and_the_fix_undone(shop, browse):
    shop.says(OLD_ADDRESS, "On Friday.", f"Thanks! {MARKUP}", name="c-1001")
    shop.knows("I am allergic to peanuts", name="c-1001")
    shop.knows("I ride a tandem", name="c-2002")
    shop.customer("c-1001", display_name="Maya Okafor", email="maya@example.org")
    shop.customer("c-2002", display_name="Maya Lind")
    assert "Mill Lane" in shop.context(name="c-1001").prompt

    page, addresses = browse("Support"), []
    page.on("request", lambda request: addresses.append(request.url))
    page.get_by_role("link", name="Customers").first.click()
    page.get_by_label("Find a customer").fill("maya")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Matched by")).to_be_visible()
    page.get_by_role("link", name="Maya Okafor").click()

    page.get_by_label("Search their memories").fill("address")
    page.keyboard.press("Enter")
    card = page.get_by_role("article")
    expect(card).to_have_count(1)
    expect(card.locator("mark")).to_contain_text("14 Mill Lane, Leeds")
    expect(card).to_contain_text("Said by the customer")

    card.get_by_role("button", name="Correct").click()
    page.keyboard.type("I live at 3 Quay Street, York")
    page.keyboard.press("Enter")
    expect(page.get_by_role("status")).to_contain_text("Corrected: “I live at 3 Quay Street")
    expect(card.filter(has_text="Quay Street")).to_contain_text("Corrected by staff")
    prompt = shop.context(name="c-1001", conversation="call").prompt
    assert "Quay Street" in prompt
    assert "Mill Lane" not in prompt

    page.get_by_role("button", name="Undo").click()
    card = card.filter(has=page.get_by_role("heading", name="Mill Lane"))
    card.get_by_role("button", name="No longer true").click()
    expect(page.get_by_role("status")).to_contain_text("Marked no longer true")
    assert "Mill Lane" not in shop.context(name="c-1001", conversation="call").prompt

    expect(card).to_be_hidden()
    page.get_by_text("History: 1").click()
    card.get_by_role("link", name="chat-1").click()
    expect(page.get_by_role("listitem").filter(has_text=MARKUP).first).to_contain_text(
        "Not remembered"
    )
    assert page.evaluate("window.injected") is None
    page.locator("#given").get_by_role("row").last.get_by_role("link").click()
    expect(page.locator("pre")).to_contain_text("14 Mill Lane")
    assert not [url for url in addresses if "maya" in url.lower() or "c-1001" in url]


def test_the_review_queue_is_worked_through(shop, browse):
    waiting = [
        shop.knows(text, status="candidate")
        for text in ("I keep bees", "I am allergic to kiwi", "I ride a tandem")
    ]
    conflict = shop.conflict()
    page = browse("Support")
    page.get_by_role("link", name="Memories to confirm").click()
    page.get_by_role("link", name="One at a time").click()
    page.get_by_role("link", name="Next item").click()
    expect(page.get_by_role("article")).to_contain_text("kiwi")
    page.get_by_role("button", name="Never true").click()
    expect(page.get_by_role("article")).to_contain_text("tandem")

    page.get_by_role("link", name="Show the list").click()
    expect(page.get_by_role("button", name="Confirm selected")).to_be_disabled()
    page.get_by_label("Select all").check()
    page.get_by_role("button", name="Confirm selected").click()
    expect(page.get_by_text("Nothing is waiting here")).to_be_visible()
    assert [shop.fresh(memory).status for memory in waiting] == ["active", "rejected", "active"]

    page.get_by_role("link", name="Conflicts").click()
    page.get_by_role("button", name="Both are true").click()
    expect(page.get_by_text("Nothing is waiting here")).to_be_visible()
    assert shop.fresh(conflict).resolution == "both"

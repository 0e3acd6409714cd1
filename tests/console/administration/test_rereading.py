"""An admin previews a new reading of stored conversations, starts it, and sees it finish."""

from playwright.sync_api import expect

from tests.console.administration.test_walk import click, go
from tests.memory.pipeline.customer import Customer

CHATTER = "haha ok thanks, have a nice day"


def test_a_preview_changes_nothing_and_the_run_clears_the_junk(browse, api, run_jobs):
    ada = Customer(api, run_jobs)
    ada.says(CHATTER)
    ada.remembers(CHATTER, type="constraint")
    page = browse("Tenant admin")

    go(page, "Policies")
    click(page, "Read again", "link")
    click(page, "Preview")
    expect(page.get_by_role("region", name="ada")).to_contain_text(f"Goes {CHATTER}")
    assert len(ada.memories()) == 1

    click(page, "Read everything again")
    expect(page.get_by_role("heading", name="Reading", exact=True)).to_be_visible()
    run_jobs()
    click(page, "Refresh", "link")
    expect(page.get_by_role("region", name="Progress")).to_contain_text("Memories removed: 1")
    assert not ada.memories()

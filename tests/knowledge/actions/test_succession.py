"""An older text never undoes a newer one unnoticed, and a new version loses nothing."""

from datetime import timedelta

import pytest
from django.utils import timezone
from django.utils.dateparse import parse_datetime

from core.isolation import tenant_transaction
from core.staff import actor_for_staff, create_staff
from knowledge import access
from knowledge.actions import publishing
from knowledge.actions.collections import create_collection
from knowledge.actions.drafting import save_document
from knowledge.actions.grants import Grantee, set_grant
from knowledge.actions.submissions import Submission
from knowledge.actions.succession import working_version
from knowledge.models import Document, Version
from tests.knowledge.library import version_path

THREE, FOUR, FIVE = (f"Tea costs {price} pounds" for price in (3, 4, 5))


def in_days(days):
    return (timezone.now() + timedelta(days=days)).replace(microsecond=0)


def expiry_of(library, saved):
    return parse_datetime(library.version(saved)["expires_at"] or "")


def in_review(library, text):
    saved = library.publish("prices", text, publish=False)
    library.post(f"{version_path(saved)}/send-for-review")
    return saved


@pytest.mark.parametrize("then", ["send-for-review", "publish", "schedule", "resend", "rollback"])
def test_a_later_version_takes_an_earlier_one_out_of_review(library, then):
    library.publish("prices", "Tea is free")
    library.publish("prices", THREE)
    wrong = in_review(library, FIVE)
    path = version_path(library.publish("prices", FOUR, publish=False))
    assert library.version(wrong)["status"] == "in_review"
    if then == "resend":
        library.publish("prices", FOUR)
    elif then == "rollback":
        library.post(f"/documents/{wrong['id']}/rollback", 202, version=1)
    elif then == "schedule":
        library.post(f"{path}/publish", publish_at=in_days(3))
    else:
        library.post(f"{path}/{then}")
    assert library.version(wrong)["status"] == "draft"


def test_an_older_draft_cannot_be_published_over_a_newer_version(library):
    wrong = library.publish("prices", FIVE, publish=False)
    library.send("prices", FOUR)
    for _ in ("being indexed", "live"):
        for action in ("publish", "send-for-review"):
            assert "Version 2" in library.post(f"{version_path(wrong)}/{action}", 409)["detail"]
        library.work()
    assert library.texts("tea") == [FOUR]
    assert library.publish("prices", FIVE)["version"] == 3


def test_a_fix_is_told_of_the_schedule_that_will_undo_it_and_can_cancel_it(library):
    library.publish("prices", THREE)
    later = library.publish("prices", FOUR, publish_at=in_days(30))
    assert later["warnings"] == []
    fix = library.publish("prices", f"{THREE} a pot")
    [warning] = fix["warnings"]
    assert "Version 2 was written earlier, but will replace version 3" in warning
    assert library.version(fix)["warnings"] == [warning]
    assert library.with_role("agent").version(fix)["warnings"] == []
    restored = library.post(f"/documents/{fix['id']}/rollback", 202, version=1)
    assert "will replace version 4" in restored["warnings"][0]

    assert library.publish("prices", FIVE, cancel_scheduled=True)["warnings"] == []
    assert library.version(later)["status"] == "draft"


def test_a_revision_takes_only_the_place_of_schedules_from_its_own_time_on(library):
    spring, summer = in_days(30), in_days(90)
    first = library.publish("prices", THREE, publish_at=spring)
    second = library.publish("prices", FIVE, publish_at=summer)
    library.publish("prices", FOUR, publish_at=summer, cancel_scheduled=True)
    assert [library.version(each)["status"] for each in (first, second)] == ["scheduled", "draft"]


def test_once_a_schedule_has_come_work_goes_on_from_it(library):
    library.publish("prices", THREE)
    later = library.publish("prices", FOUR, publish_at=in_days(30))
    library.publish("prices", f"{THREE} a pot")
    with tenant_transaction(library.tenant.id):
        assert working_version(Document.objects.get()).number == 3
    library.post(f"{version_path(later)}/publish")
    with tenant_transaction(library.tenant.id):
        assert working_version(Document.objects.get()).number == 2


def test_a_draft_is_told_of_what_went_live_after_it_was_written(library):
    later = library.publish("prices", FOUR, publish_at=in_days(30))
    draft = library.publish("prices", f"{THREE} a pot", publish=False)
    library.post(f"{version_path(later)}/publish")
    assert "Version 1 went live after version 2" in library.version(draft)["warnings"][0]


def test_an_expiry_lasts_through_uploads_drafts_and_rollbacks_until_it_is_cleared(library):
    end, later_end = in_days(10), in_days(20)
    first = library.upload("offer.md", b"Half price")
    library.call("put", f"{version_path(first)}/expiry", expires_at=end)
    second = library.upload("offer.md", b"Half price on tea")
    draft = library.publish("offer.md", "Half price on cake", publish=False)
    assert [expiry_of(library, each) for each in (second, draft)] == [end, end]

    library.call("put", f"{version_path(second)}/expiry", expires_at=later_end)
    assert expiry_of(library, draft) == later_end
    restored = library.post(f"/documents/{first['id']}/rollback", 202, version=1)
    assert parse_datetime(restored["expires_at"]) == later_end
    assert expiry_of(library, library.publish("offer.md", "Next", publish_at=in_days(30))) is None
    assert expiry_of(library, library.publish("offer.md", "For good", expires_at=None)) is None
    restored = library.post(f"/documents/{first['id']}/rollback", 202, version=1)
    assert parse_datetime(restored["expires_at"]) == end


def test_an_unreadable_file_is_kept_from_review_and_can_be_discarded(library):
    live = library.publish("prices", THREE)
    broken = library.upload("prices.pdf", b"%PDF cut off", external_id="prices", publish=False)
    path = version_path(broken)
    assert "could not be indexed" in library.post(f"{path}/send-for-review", 409)["detail"]
    assert library.get("/status")["failed"] == 1
    library.with_role("agent").post(f"{path}/discard", 403)
    assert library.post(f"{path}/discard")["retirement"] == "discarded"
    assert library.get("/status")["failed"] == 0
    library.post(f"/documents/{live['id']}/rollback", 409, version=2)
    library.post(f"{version_path(live)}/discard", 409)
    assert library.texts("tea") == [THREE]


def test_a_version_that_is_discarded_while_it_is_indexed_never_goes_live(library):
    library.publish("prices", THREE)
    library.post(f"{version_path(library.send('prices', FIVE))}/discard")
    library.work()
    assert library.texts("tea") == [THREE]


def test_a_note_reaches_an_unchanged_draft_once(library):
    for note in ("First try", "Check the price", "Check the price"):
        saved = library.publish("prices", THREE, publish=False, note=note)
    assert library.version(saved)["note"] == "First try\nCheck the price"


def test_review_opens_to_publishers_only_that_document_of_an_editors_own_collection(system):
    editor, publisher = (
        actor_for_staff(create_staff(actor=system, username=role, password="x", roles=[role]))
        for role in ("Editor", "Publisher")
    )
    create_collection(actor=editor, name="own")
    board = create_collection(actor=system, name="board")
    set_grant(actor=system, target=board, grantee=Grantee("user", "Editor"), level="change")
    for name, collection in [("sent", "own"), ("kept", "own"), ("minutes", "board")]:
        draft = {"submission": Submission(name), "collection": collection, "publish": False}
        document = save_document(actor=editor, external_id=name, **draft).document
        if name != "kept":
            publishing.send_for_review(actor=editor, document_id=document.id, number=1)
    with tenant_transaction(system.tenant_id):
        [reached] = access.documents_for(publisher)
    assert reached.external_id == "sent"
    approved = publishing.publish(actor=publisher, document_id=reached.id, number=1)
    assert approved.status == Version.Status.SCHEDULED

from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from core.isolation import tenant_transaction
from knowledge.actions.collections import create_collection
from knowledge.actions.drafting import save_document
from knowledge.actions.submissions import Submission
from knowledge.models import Document, Version
from tests.console.html_forms import form_with

TEXT = "---\nregion: uk\n---\n# Returns\n\nReturn anything within 30 days.\n"


@pytest.fixture
def page(system, run_jobs):
    submission = Submission(TEXT, title="Returns", metadata={"owner": "sales"})
    saved = save_document(actor=system, external_id="returns", submission=submission)
    run_jobs()
    return f"/admin/documents/{saved.document.id}"


@pytest.fixture
def versions(tenant):
    def read():
        with tenant_transaction(tenant.id):
            return list(
                Version.objects.select_related("document__collection").order_by("created_at")
            )

    return read


def edit(console, page, text, base=1, **more):
    form = {"title": "Returns", "content": text, "base_version": base, **more}
    return console.post(f"{page}/edit/", form)


def upload(console, *files, collection="default"):
    files = [SimpleUploadedFile(name, data) for name, data in files]
    form = {"documents": files, "collection": collection}
    return console.post("/admin/documents/upload/", form, follow=True)


def test_two_editors_cannot_overwrite_each_other(console_for, page, versions):
    edit(console_for("Editor", username="first"), page, "Within 14 days.")
    second = console_for("Editor")
    answer = edit(second, page, "Within 60 days.")
    assert "first saved version 2 while you were writing" in answer.text
    assert "Within 60 days." in answer.text
    assert len(versions()) == 2

    edit(second, page, "Within 60 days.", base=answer.context["form"]["base_version"].value())
    assert [version.content for version in versions()[1:]] == ["Within 14 days.", "Within 60 days."]


def test_an_edit_keeps_metadata_and_line_endings(console_for, page, versions, run_jobs):
    changed = TEXT.replace("uk", "ie")
    edit(console_for("Editor"), page, changed.replace("\n", "\r\n"))
    run_jobs()
    assert versions()[1].text == changed
    assert versions()[1].metadata == {"region": "ie", "owner": "sales"}


def test_a_new_document_never_replaces_one_with_its_id(console_for, page, versions):
    form = {"title": "Returns", "content": "Other", "collection": "default", "base_version": 0}
    assert "has this id already" in console_for("Editor").post("/admin/documents/new/", form).text
    assert len(versions()) == 1


def test_a_title_without_letters_still_saves(console_for, versions):
    form = {"title": "?", "content": "Text", "collection": "default", "base_version": 0}
    console_for("Editor").post("/admin/documents/new/", form)
    assert len(versions()) == 1


@pytest.mark.parametrize("action", ["publish", "roll_back", "withdraw"])
def test_an_editor_cannot_publish(console_for, page, versions, action):
    editor = console_for("Editor")
    assert edit(editor, page, "Within 14 days.", then="publish").status_code == 403
    assert editor.post(f"{page}/versions/1/", {"action": action}).status_code == 403
    assert [version.status for version in versions()] == ["live"]


@pytest.mark.parametrize("moment", ["2001-01-01T09:00", "Monday", ""])
def test_a_bad_time_schedules_nothing(console_for, page, versions, moment):
    publisher = console_for("Publisher")
    edit(publisher, page, "Within 14 days.")
    form = {"action": "schedule", "publish_at": moment}
    answer = publisher.post(f"{page}/versions/2/", form, follow=True)
    assert list(answer.context["messages"])[-1].level_tag == "error"
    assert versions()[1].status == "draft"


def test_a_document_is_listed_from_its_review_date(console_for, page):
    editor, today = console_for("Editor"), timezone.localdate()
    for day, listed in ((today + timedelta(days=1), 0), (today, 1)):
        editor.post(f"{page}/versions/1/settings/", {"review_on": day, "collection": "default"})
        assert len(editor.get("/admin/documents/?show=due").context["documents"]) == listed


def test_a_draft_is_searched_as_the_chosen_audience(console_for, api_for, page, run_jobs):
    publisher, key = console_for("Publisher"), api_for("agent").key
    publisher.post("/admin/collections/", {"name": "internal"})
    publisher.post(f"{page}/versions/1/settings/", {"collection": "internal"})
    edit(publisher, page, "Return anything within 14 days.")
    run_jobs()

    def rank():
        question = {"q": "return days", "audience": f"key:{key.id}"}
        return publisher.get(f"{page}/versions/2/search/", question).context["rank"]

    assert rank() is None
    grant = {"party": f"key:{key.id}", "level": "view"}
    publisher.post(f"{page}/versions/2/access/", grant | {"action": "grant"})
    assert rank() == 1
    publisher.post(f"{page}/versions/2/access/", grant | {"action": "revoke"})
    assert rank() is None


def test_a_closed_collection_is_hidden_from_other_editors(console_for, system):
    submission = Submission("Salaries", title="Pay bands")
    saved = save_document(
        actor=system, external_id="pay", submission=submission, collection="board"
    )
    editor = console_for("Editor")
    assert "Pay bands" not in editor.get("/admin/documents/").text
    assert ">board<" not in editor.get("/admin/documents/new/").text
    assert editor.get(f"/admin/documents/{saved.document.id}/versions/1/").status_code == 404


def test_each_refused_file_is_named_and_the_rest_are_kept(console_for, versions):
    files = [("a.md", b"One"), ("a.md", b"Two"), ("empty.txt", b""), ("b.md", b"Three")]
    answer = upload(console_for("Editor"), *files)
    assert [name for name, _ in answer.context["refusals"]] == ["a.md", "empty.txt"]
    assert [version.filename for version in versions()] == ["a.md", "b.md"]


def test_an_upload_never_moves_a_document(console_for, versions):
    publisher = console_for("Publisher")
    create_collection(actor=publisher.actor, name="internal")
    upload(publisher, ("a.md", b"Private"), collection="internal")
    assert "Another collection has" in upload(publisher, ("a.md", b"Public")).text
    assert [version.document.collection.name for version in versions()] == ["internal"]


def test_too_many_files_get_a_page_that_says_so(console_for, versions):
    answer = upload(console_for("Editor"), *((f"{n}.md", b"Text") for n in range(101)))
    assert (answer.status_code, versions()) == (400, [])
    assert "The form is too large" in answer.text


def test_a_file_is_replaced_downloaded_and_deleted(console_for, page, tenant):
    publisher, html = console_for("Publisher"), b"<p>Within 14 days</p><script>1</script>"
    form = {"action": "replace", "base_version": 1, "file": SimpleUploadedFile("r.html", html)}
    publisher.post(f"{page}/versions/1/settings/", form)
    download = publisher.get(f"{page}/versions/2/original/")
    assert download.getvalue() == html
    assert download["Content-Disposition"].startswith("attachment")

    publisher.post(f"{page}/versions/2/settings/", {"action": "delete"})
    with tenant_transaction(tenant.id):
        assert not Document.objects.exists()


def test_editors_see_conversations_but_not_whose_they_are(console_for, api, page):
    said = [{"role": "user", "content": "Hello"}]
    api.post("/messages", {"subject": "ada-l", "conversation": "chat-7", "messages": said})
    asked = {"subject": "ada-l", "conversation": "chat-7", "route": "knowledge"}
    api.post("/context", asked | {"query": "Can I return anything within 30 days?"})
    seen = console_for("Editor").get(f"{page}/versions/1/conversations/").text
    assert "chat-7" in seen
    assert "ada-l" not in seen
    assert "ada-l" in console_for("Tenant admin").get(f"{page}/versions/1/conversations/").text


def test_an_edit_keeps_the_expiry(console_for, page, versions):
    publisher, settings = console_for("Publisher"), {"collection": "default"}
    publisher.post(f"{page}/versions/1/settings/", settings | {"expires_at": "2099-01-01T00:00"})
    edit(publisher, page, "Within 14 days.")
    assert [version.expires_at.year for version in versions()] == [2099, 2099]


def test_an_unreadable_draft_holds_up_no_other(console_for, versions, run_jobs):
    publisher, drafts = console_for("Publisher"), "/admin/documents/?show=draft"
    upload(publisher, ("a.md", b"One"), ("b.md", b"Two"), ("c.pdf", b"Broken"))
    run_jobs()
    ids = [version.id for version in versions()]
    answer = publisher.post(drafts, {"action": "publish", "versions": ids}, follow=True)
    assert "Not published. c.pdf" in answer.text
    assert [version.status for version in versions()] == ["live", "live", "draft"]


def test_only_a_choice_publishes_under_an_older_schedule(console_for, page, versions, run_jobs):
    publisher = console_for("Publisher")
    edit(publisher, page, "Within 14 days.")
    publisher.post(f"{page}/versions/2/", {"action": "schedule", "publish_at": "2099-01-01T00:00"})
    edit(publisher, page, "Within thirty days.", base=2)
    run_jobs()
    ticked = {"action": "publish", "versions": versions()[2].id}
    for answer in (
        publisher.post("/admin/documents/?show=draft", ticked, follow=True),
        publisher.post(f"{page}/versions/3/", {"action": "publish"}, follow=True),
    ):
        assert "ersion 2 is scheduled" in answer.text
    assert [version.status for version in versions()] == ["live", "scheduled", "draft"]
    publisher.post(f"{page}/versions/3/", {"action": "publish", "scheduled": "cancel-2"})
    assert [version.status for version in versions()] == ["retired", "draft", "live"]


def test_an_upload_keeps_what_was_given_but_not_what_the_old_file_said(
    console_for, api, versions, run_jobs
):
    given = {"metadata": {"owner": "sales"}, "source_url": "https://shop.example/a"}
    api.post("/documents", {"external_id": "a.md", "content": "One", **given})
    page = b'<link rel="canonical" href="https://shop.example/%s"><p>Text</p>'
    editor = console_for("Editor")
    for name in (b"old", b"old", b"new"):
        upload(editor, ("a.md", b"Two"), ("b.html", page % name))
        run_jobs()
    _, second, *pages = versions()
    assert (second.metadata, second.source_url) == tuple(given.values())
    assert [each.source_url[-3:] for each in pages] == ["old", "new"]


def test_a_note_on_the_unchanged_live_text_stays_in_the_form(console_for, page, run_jobs):
    publisher = console_for("Publisher")
    edit(publisher, page, "Within 14 days.", then="publish")
    run_jobs()
    answer = edit(publisher, page, "Within 14 days.", base=2, note="Is this still right?")
    assert "Nothing differs from version 2" in answer.text
    assert "Is this still right?" in answer.text


def test_a_revoked_grant_is_noticed_by_an_older_page(console_for, page):
    mine, theirs = console_for("Publisher"), console_for("Publisher")
    access, grant = f"{page}/versions/1/access/", {"party": "role:Support", "level": "view"}
    theirs.post(access, grant | {"action": "grant"})
    form = form_with(mine.get(access), action="grant")
    theirs.post(access, grant | {"action": "revoke"})
    assert "who has access changed" in mine.get(form.send(mine, **grant).url).text


def test_a_question_is_hidden_once_its_erasure_is_accepted(console_for, api):
    asked = {"subject": "ada", "conversation": "chat-7"}
    api.post("/messages", asked | {"messages": [{"role": "user", "content": "Hello"}]})
    api.post("/context", asked | {"query": "Do you sell helicopters?", "route": "knowledge"})
    editor = console_for("Editor")
    assert "helicopters" in editor.get("/admin/unanswered/").text
    api.post("/erasures", asked)
    assert "helicopters" not in editor.get("/admin/unanswered/").text

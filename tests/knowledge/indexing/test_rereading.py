"""Versions that an older reader read, after an upgrade."""

from unittest import mock

import pytest
from django.core.files.storage import default_storage
from django.core.management import call_command
from django.db import connections

from core.isolation import tenant_transaction
from core.jobs.queue import enqueue
from knowledge.indexing import rereading
from knowledge.models import CollectionSize, FormerPassage, Passage, Posting, TermFrequency, Version
from knowledge.readers import Reading
from tests.knowledge.library import version_path

ARTICLE = "Returns take 30 days.\n\n<!-- managers may allow 90 -->\n"


@pytest.fixture
def store_as_before(library):
    """Index a file with a reader that gives `text`."""

    def store(name, data, text, **reading):
        with mock.patch("knowledge.indexing.versions.read", return_value=Reading(text, **reading)):
            saved = library.upload(name, data.encode())
        with tenant_transaction(library.tenant.id):
            Version.objects.update(reader_version=0)
        return saved

    return store


def upgrade(library):
    with tenant_transaction(library.tenant.id):
        enqueue("knowledge.reread", tenant_id=library.tenant.id)
    library.work()
    assert library.get("/status")["failed"] == 0


def index_state(library):
    with tenant_transaction(library.tenant.id):
        return (
            sorted(Posting.objects.values_list("term", "live", "impact")),
            sorted(TermFrequency.objects.values_list("term", "passages")),
            sorted(CollectionSize.objects.filter(passages__gt=0).values_list("passages", "terms")),
        )


@pytest.mark.parametrize(
    ("name", "data", "misread", "right"),
    [
        ("a.md", ARTICLE, ARTICLE, "Returns take 30 days."),
        ("a.html", "<p>Returns cost 5 €", "Returns cost 5 â‚¬", "Returns cost 5 €"),
    ],
)
def test_search_gets_the_better_reading_and_old_citations_stay_true(
    library, store_as_before, name, data, misread, right
):
    saved = store_as_before(name, data, misread)
    [old], history = library.search("returns"), library.get(f"/documents/{saved['id']}/versions")
    upgrade(library)
    [new], version = library.search("returns", mode="keyword"), library.version(saved)
    assert new["text"] == right == version["text"][new["start"] : new["end"]]
    assert (
        library.get(old["url"])["text"] == old["text"] == version["text"][old["start"] : old["end"]]
    )
    assert "read again" in library.get(old["url"])["notice"]
    assert version["text"][version["text_start"] :].startswith(right)
    assert library.get(f"/documents/{saved['id']}/versions") == history
    assert library.texts("returns", mode="vector") == [right]
    assert library.upload(name, data.encode())["unchanged"]

    reread = index_state(library)
    library.call("delete", f"/documents/{saved['id']}", 204)
    library.upload(name, data.encode())
    assert index_state(library) == reread


@pytest.mark.parametrize("format", ["markdown", "html"])
def test_text_that_was_sent_as_json_is_read_again_too(library, format):
    with mock.patch("knowledge.indexing.versions.read", return_value=Reading(ARTICLE)):
        saved = library.publish("returns", ARTICLE, format=format)
    with tenant_transaction(library.tenant.id):
        Version.objects.update(reader_version=0)
    upgrade(library)
    assert library.texts("returns") == ["Returns take 30 days."]
    assert library.version(saved)["warnings"] == []
    assert library.client.get(f"/api/v1{version_path(saved)}/file").getvalue() == ARTICLE.encode()


def test_a_version_that_reads_the_same_keeps_its_passages(library, store_as_before):
    store_as_before("a.md", "Returns take 30 days.", "Returns take 30 days.")
    before = library.search("returns")
    upgrade(library)
    assert library.search("returns") == before
    with tenant_transaction(library.tenant.id):
        assert not FormerPassage.objects.exists()
        assert not Version.outdated().exists()


def test_a_live_draft_leaves_search_and_a_misread_title_is_mended(
    library, store_as_before, monkeypatch
):
    monkeypatch.setattr(rereading, "TURN_SECONDS", 0)
    draft = "---\ndraft: true\n---\nLayoffs"
    store_as_before("a.md", draft, draft)
    saved = store_as_before("plans.html", "<p>SSO <svg><title>No</title></svg>", "SSO", title="No")
    upgrade(library)
    assert library.texts("layoffs") == ["SSO No"]
    assert library.get(f"/documents/{saved['id']}")["title"] == "plans"


def test_what_the_sender_gave_stays_and_what_was_guessed_is_guessed_again(library):
    saved = library.publish("zwroty", "Towar można zwrócić w ciągu trzydziestu dni.", title="FAQ")
    with tenant_transaction(library.tenant.id):
        Version.objects.update(reader_version=0, language="en")
    upgrade(library)
    assert [library.version(saved)[name] for name in ("title", "language")] == ["FAQ", "pl"]


def test_a_version_whose_file_is_lost_keeps_its_reading(library, store_as_before):
    saved = store_as_before("a.md", ARTICLE, ARTICLE)
    with tenant_transaction(library.tenant.id):
        default_storage.delete(Version.objects.get().file.name)
    upgrade(library)
    assert len(library.search("returns")) == 1
    assert "keeps its earlier reading" in library.get(version_path(saved))["warnings"][0]


def test_the_migration_keeps_stored_documents_and_marks_them_for_reading(library):
    saved = library.publish("returns", "Returns take 30 days.")
    before = library.search("returns")
    for target in (["knowledge", "0001"], []):
        call_command("migrate", *target, verbosity=0)
    connections.close_all()
    with tenant_transaction(library.tenant.id):
        assert Version.outdated().count() == Passage.objects.count() == 1
    upgrade(library)
    assert library.search("returns") == before
    assert library.version(saved)["source_url"] is None

from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from core.isolation import tenant_transaction
from knowledge.models import SyncedSource
from tests.knowledge.files import write


def ingest(library, folder, *flags, out=None):
    out = out or StringIO()
    call_command("ingest", folder, "--tenant", library.tenant.name, *flags, stdout=out)
    return [" ".join(line.split()) for line in out.getvalue().splitlines()]


def test_a_folder_is_synced(library, folder):
    library.publish("by hand", "Opening hours")
    assert ingest(library, folder)[:2] == ["new care/kettle.txt", "new returns.md"]
    (folder / "returns.md").write_text("Returns within 14 days")
    (folder / "care" / "kettle.txt").rename(folder / ".hidden.txt")
    assert ingest(library, folder)[:-1] == ["changed returns.md", "removed care/kettle.txt"]
    assert library.texts("returns") == ["Returns within 14 days", "Opening hours"]
    (folder / ".hidden.txt").rename(folder / "care" / "kettle.txt")
    assert ingest(library, folder)[:-1] == ["changed care/kettle.txt", "unchanged returns.md"]


def test_no_progress_bar_is_written_to_a_log(library, folder, capsys):
    ingest(library, folder)
    call_command("reindex")
    assert capsys.readouterr().err == ""


def test_bad_files_get_a_reason_and_the_others_go_on(library, folder):
    (folder / "broken.pdf").write_bytes(b"not a pdf")
    (folder / "logo.png").write_bytes(b"x")
    (folder.parent / "outside.txt").write_text("Not meant for readers")
    (folder / "link.txt").symlink_to(folder.parent / "outside.txt")
    for _ in range(2):
        with pytest.raises(CommandError, match="1 of 5 files failed"):
            ingest(library, folder, out=(out := StringIO()))
        assert "broken.pdf: The file is corrupt" in out.getvalue()
        assert "2 skipped, 1 failed" in out.getvalue()
    assert len(library.search("anything")) == 2


def test_a_sync_does_not_undo_a_withdrawal_or_empty_the_library(library, folder, tmp_path):
    ingest(library, folder)
    library.post(f"/documents/{library.search('returns')[0]['document_id']}/withdraw")
    assert "stays withdrawn" in ingest(library, folder)[1]
    (tmp_path / "unmounted").mkdir()
    with pytest.raises(CommandError, match="empty"):
        ingest(library, tmp_path / "unmounted", "--name", "help")
    assert library.found("returns") == ["help/care/kettle.txt"]


def live(library):
    return sorted(d["external_id"] for d in library.get("/documents")["results"] if d["version"])


def test_what_git_ignores_is_not_published(library, tmp_path):
    files = dict.fromkeys(
        ["a.md", "build/a.md", "node_modules/x/README.md", "b.tmp.md", "c/keep.tmp.md", "c/own.md"],
        "Text",
    )
    rules = {".gitignore": "build/\n*.tmp.md\n", "docs/c/.gitignore": "!keep.tmp.md\n/own.md\n"}
    write(tmp_path, rules | {".git/HEAD": "x"} | {f"docs/{name}": files[name] for name in files})
    ingest(library, tmp_path / "docs")
    assert live(library) == ["docs/a.md", "docs/c/keep.tmp.md"]
    assert ingest(library, tmp_path / "docs" / "build")[0] == "new a.md"


def test_patterns_choose_files(library, folder):
    write(folder, {"care/old/iron.txt": "Irons", "care/notes.md": "Notes"})
    ingest(library, folder, "--include", "care/", "--exclude", "old/", "--exclude", "*.md")
    assert live(library) == ["help/care/kettle.txt"]


@pytest.mark.parametrize("flags", [(), ("--collection", "other")])
def test_two_folders_of_one_name_keep_their_own_documents(library, tmp_path, flags):
    first = write(tmp_path / "a" / "docs", {"index.md": "Kettles", "lids.md": "Lids"})
    second = write(tmp_path / "b" / "docs", {"index.md": "Toasters"})
    for _ in range(2):
        ingest(library, first)
        ingest(library, second, *flags)
        assert live(library) == ["docs-2/index.md", "docs/index.md", "docs/lids.md"]
    assert sorted(library.texts("anything")) == ["Kettles", "Lids", "Toasters"]


def test_a_name_is_not_taken_into_another_collection(library, folder, tmp_path):
    ingest(library, folder)
    other = write(tmp_path / "other", {"x.md": "Other"})
    with pytest.raises(CommandError, match="belongs to"):
        ingest(library, other, "--name", "help", "--collection", "staff")
    assert len(live(library)) == 2


def test_a_folder_that_has_moved_is_known_by_its_files(library, folder, tmp_path):
    ingest(library, folder)
    (tmp_path / "checkout").mkdir()
    moved = write(folder.rename(tmp_path / "checkout" / "help"), {"returns.md": "Now 14 days"})
    assert ingest(library, moved)[:2] == ["unchanged care/kettle.txt", "changed returns.md"]


def test_documents_of_a_folder_without_a_record_go_to_that_folder_only(library, folder, tmp_path):
    ingest(library, folder, "--collection", "staff")
    with tenant_transaction(library.tenant.id):
        SyncedSource.objects.all().delete()
    ingest(library, write(tmp_path / "b" / "help", {"returns.md": "Of another shop"}))
    write(folder, {"new.md": "New"})
    assert "1 new, 0 changed, 2 unchanged" in ingest(library, folder)[-1]
    assert len(library.get("/documents?collection=staff")["results"]) == 3


def test_a_sync_does_not_overwrite_a_document_that_was_added_by_hand(library, folder):
    library.publish("help/returns.md", "Written by an editor")
    with pytest.raises(CommandError, match="1 of 2 files failed"):
        ingest(library, folder)
    assert library.texts("editor")[0] == "Written by an editor"


def test_a_page_that_becomes_a_draft_is_withdrawn(library, folder):
    ingest(library, folder)
    write(folder, {"returns.md": "---\ndraft: true\n---\nReturns within 3 days"})
    assert "removed returns.md" in ingest(library, folder)
    assert live(library) == ["help/care/kettle.txt"]


def test_a_base_address_gives_each_file_its_link(library, folder):
    pages = {
        "care/index.md": "See [returns](../returns.md#how) first.",
        "care/Über uns.html": "<p>About us",
        "old.md": "---\npermalink: /faq/new/\n---\nMoved",
    }
    ingest(library, write(folder, pages), "--base-url", "https://help.example/en")
    documents = library.get("/documents")["results"]
    links = {d["external_id"]: library.version(d)["source_url"] for d in documents}
    assert links == {
        "help/care/index.md": "https://help.example/en/care/",
        "help/care/kettle.txt": "https://help.example/en/care/kettle.txt",
        "help/care/Über uns.html": "https://help.example/en/care/%C3%9Cber%20uns.html",
        "help/old.md": "https://help.example/en/faq/new/",
        "help/returns.md": "https://help.example/en/returns",
    }
    assert "See [returns](https://help.example/en/returns#how) first." in library.texts("first")


def test_drafts_can_be_published_by_a_later_sync(library, folder):
    ingest(library, folder, "--draft")
    assert live(library) == []
    ingest(library, folder)
    assert len(live(library)) == 2


def test_a_site_is_synced_once_from_the_shell(library, site):
    site.pages = {"/": "<h1>Help</h1><p>Start at <a href='/a'>returns</a>.", "/a": "<p>30 days"}
    assert ingest(library, site.url, "--name", "web")[:2] == ["new index", "new a"]
    site.pages["/"] = 503
    with pytest.raises(CommandError, match=r"HTTP 503.*Nothing was withdrawn"):
        ingest(library, site.url, "--name", "web")
    assert live(library) == ["web/a", "web/index"]
    assert library.get("/sources")["results"][0]["every_minutes"] is None

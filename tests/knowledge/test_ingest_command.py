from io import StringIO

import pytest
from django.core.management import CommandError, call_command


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "help" / "care").mkdir(parents=True)
    (tmp_path / "help" / "returns.md").write_text("Returns within 30 days")
    (tmp_path / "help" / "care" / "kettle.txt").write_text("Descale with vinegar")
    return tmp_path / "help"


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

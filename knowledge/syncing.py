"""Making the knowledge base match a folder: new, changed and removed files."""

import os
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from core.actors import Actor
from core.errors import Conflict, Invalid, KithbaseError
from core.isolation import tenant_scope
from knowledge.drafting import save_document
from knowledge.inline import indexed, side_by_side
from knowledge.models import Document, Version
from knowledge.publishing import withdraw
from knowledge.readers import UnreadableFile, format_of
from knowledge.sources import Source, check_file_size


class Outcome(StrEnum):
    NEW = "new"
    CHANGED = "changed"
    UNCHANGED = "unchanged"
    REMOVED = "removed"
    SKIPPED = "skipped"
    FAILED = "failed"


@dataclass(frozen=True)
class FileResult:
    path: str
    outcome: Outcome
    message: str = ""


@dataclass(frozen=True)
class Sync:
    """A document's external id is the sync's name and then the file's path within the folder."""

    actor: Actor
    folder: Path
    name: str
    collection: str | None = None
    publish: bool = True

    def files(self) -> list[Path]:
        """Without hidden files and Office's lock files. Links to folders are not followed."""
        if not self.folder.is_dir():
            raise Invalid(f"{self.folder} is not a folder.")
        found = []
        for parent, folders, names in os.walk(self.folder, onerror=_refuse):
            folders[:] = [name for name in folders if not name.startswith((".", "__MACOSX"))]
            found += [Path(parent, name) for name in names if not name.startswith((".", "~$"))]
        return sorted(found)

    def ingest(self, files: list[Path]) -> Iterator[FileResult]:
        yield from side_by_side(self._ingest_one, files)

    def remove_missing(self, files: list[Path]) -> Iterator[FileResult]:
        """Withdraw the documents whose files are gone. Their history stays."""
        present = {self._external_id(path) for path in files}
        with tenant_scope(self.actor.tenant_id):
            live = Document.objects.filter(source=self.name, live_version__isnull=False)
            missing = [d for d in live.order_by("external_id") if d.external_id not in present]
        if missing and not files:
            raise Conflict("The folder is empty, so nothing was withdrawn. Is it the right one?")
        for document in missing:
            withdraw(actor=self.actor, document_id=document.id, why=Version.Retirement.REMOVED)
            yield FileResult(document.external_id.removeprefix(f"{self.name}/"), Outcome.REMOVED)

    def _external_id(self, path: Path) -> str:
        return f"{self.name}/{self._relative(path)}"

    def _relative(self, path: Path) -> str:
        # A name that is not UTF-8 could be neither stored nor printed.
        name = os.fsencode(path.relative_to(self.folder).as_posix())
        return unicodedata.normalize("NFC", name.decode(errors="backslashreplace"))

    def _ingest_one(self, path: Path) -> FileResult:
        try:
            outcome, message = self._save_and_index(path)
        except UnreadableFile as error:
            outcome, message = Outcome.SKIPPED, str(error)
        except KithbaseError as error:
            outcome, message = Outcome.FAILED, str(error)
        except OSError as error:
            outcome, message = Outcome.FAILED, f"{error.strerror}."
        return FileResult(self._relative(path), outcome, message)

    def _save_and_index(self, path: Path) -> tuple[Outcome, str]:
        format_of(path.name)
        if not path.resolve().is_relative_to(self.folder.resolve()):
            return Outcome.SKIPPED, "It is a link that leads out of the folder."
        check_file_size(path.stat().st_size)
        source = Source(path.read_bytes(), filename=Path(self._relative(path)).name)
        if why := self._why_taken_down(self._external_id(path), source):
            return Outcome.UNCHANGED, f"It stays {why} until the file changes."
        saved = save_document(
            actor=self.actor,
            external_id=self._external_id(path),
            source=source,
            collection=self.collection,
            publish=self.publish,
            folder=self.name,
        )
        version = indexed(saved.version)
        if version.indexing == Version.Indexing.FAILED:
            return Outcome.FAILED, version.error
        if saved.unchanged and saved.version.indexing == Version.Indexing.READY:
            return Outcome.UNCHANGED, " ".join(version.warnings)
        return Outcome.NEW if version.number == 1 else Outcome.CHANGED, " ".join(version.warnings)

    def _why_taken_down(self, external_id: str, source: Source) -> str:
        """A sync does not undo what an editor did on purpose."""
        with tenant_scope(self.actor.tenant_id):
            latest = (
                Version.objects.filter(document__external_id=external_id)
                .order_by("-number")
                .values_list("digest", "retirement")
                .first()
            )
        on_purpose = (Version.Retirement.WITHDRAWN, Version.Retirement.EXPIRED)
        return (
            latest[1] if latest and latest[0] == source.digest and latest[1] in on_purpose else ""
        )


def _refuse(error: OSError) -> None:
    # Going on would withdraw every document of the folder that could not be listed.
    raise Invalid(f"{error.filename} cannot be read: {error.strerror}.")

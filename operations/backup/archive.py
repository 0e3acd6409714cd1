"""A backup is an encrypted zip: a manifest, the database's dump and the stored files."""

import json
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from zipfile import ZipFile

from django.core.files import File
from django.core.files.storage import default_storage
from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder
from django.utils import timezone

from compliance.encryption import BLOCK, decrypting, encrypting
from compliance.ledger.replay import apply_ledger
from compliance.models import LedgerOrigin
from core.errors import Invalid
from core.tenants import stored_files
from operations.backup import database

VERSION = 1
_PURPOSE = "backup"
_MANIFEST, _DATABASE, _FILES = "manifest.json", "database.dump", "files/"
_ROOT = "tenants"


@dataclass(frozen=True)
class Manifest:
    version: int
    created_at: str
    ledger_origin: str
    migrations: list[list[str]]
    files: int


def write_backup(path: Path) -> Manifest:
    """The file appears only once it is whole, so a failure leaves an older one in place."""
    apply_ledger()
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".kithbase-") as folder:
        draft = Path(folder, "backup")
        draft.touch(0o600)
        with draft.open("wb") as file:
            with encrypting(file, _PURPOSE) as stream, ZipFile(stream, "w") as archive:
                manifest = _fill(archive)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    return manifest


def _fill(archive: ZipFile) -> Manifest:
    started = timezone.now()
    with archive.open(_DATABASE, "w", force_zip64=True) as member:
        database.dump(member)
    # Files are stored before their rows commit, so copying them second misses none.
    files = 0
    for name in stored_files(_ROOT):
        # One that has gone since the listing was purged or erased.
        with suppress(FileNotFoundError), default_storage.open(name) as source:
            with archive.open(_FILES + name, "w", force_zip64=True) as member:
                shutil.copyfileobj(source, member)
            files += 1
    manifest = Manifest(
        version=VERSION,
        created_at=started.isoformat(timespec="seconds"),
        ledger_origin=str(LedgerOrigin.objects.get().id),
        migrations=sorted(map(list, MigrationRecorder(connection).applied_migrations())),
        files=files,
    )
    archive.writestr(_MANIFEST, json.dumps(asdict(manifest)))
    return manifest


class Backup:
    def __init__(self, archive: ZipFile) -> None:
        self._archive = archive
        self._files = {
            name.removeprefix(_FILES) for name in archive.namelist() if name.startswith(_FILES)
        }
        fields = json.loads(archive.read(_MANIFEST))
        known = MigrationLoader(None).disk_migrations
        if fields["version"] > VERSION or any(tuple(m) not in known for m in fields["migrations"]):
            raise Invalid("The backup is from a later version of Kithbase. Upgrade first.")
        self.manifest = Manifest(**fields)

    def restore(self) -> None:
        """In this order, a database never lacks its files, wherever the work is cut short."""
        for name in self._files:
            with self._archive.open(_FILES + name) as member:
                content = File(member)
                content.size = self._archive.getinfo(_FILES + name).file_size
                default_storage.delete(name)
                default_storage.save(name, content)
        with self._archive.open(_DATABASE) as member:
            database.load(member)
        # Nothing points at these any more, so no erasure would find them.
        for name in set(stored_files(_ROOT)) - self._files:
            default_storage.delete(name)


@contextmanager
def open_backup(path: Path) -> Iterator[Backup]:
    """Every byte is authenticated first."""
    with path.open("rb") as file, decrypting(file, _PURPOSE) as stream:
        while stream.read(BLOCK):
            pass
        with ZipFile(stream) as archive:
            yield Backup(archive)

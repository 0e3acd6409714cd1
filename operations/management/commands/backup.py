from pathlib import Path
from typing import Any

from django.core.files.storage import FileSystemStorage, storages
from django.core.management import CommandError, CommandParser
from django.template.defaultfilters import filesizeformat

from core.management.base import KithbaseCommand
from operations.backup.archive import write_backup


class Command(KithbaseCommand):
    help = "Write the database and stored files to one encrypted file. Works while `up` runs."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *args: Any, **options: Any) -> None:
        path = options["file"]
        if path.exists() and not path.is_file():
            raise CommandError(f"{path} is not an ordinary file. Give the backup's file name.")
        try:
            manifest = write_backup(path)
        except OSError as error:
            raise CommandError(f"Cannot write {path}: {error.strerror}.") from None
        ledger = storages["ledger"]
        place = f" ({ledger.location})" if isinstance(ledger, FileSystemStorage) else ""
        size = filesizeformat(path.stat().st_size).replace("\xa0", " ")
        self.stdout.write(
            f"Wrote {path} ({size}): the database and {manifest.files:,} stored files.\n"
            "A restore also needs the encryption key (KITHBASE_ENCRYPTION_KEY, or secrets.json in "
            f"the data folder) and the erasure ledger{place}. Keep copies of both elsewhere."
        )

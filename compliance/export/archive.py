"""Writing a person's zip: complete JSON, a page to read, and a manifest."""

import hashlib
import json
from collections.abc import Iterable, Iterator
from typing import IO, Any
from uuid import UUID
from zipfile import ZIP_DEFLATED, ZipFile

from django.utils import timezone

from compliance.export import sections
from compliance.export.page import page
from compliance.tables import Table, personal_tables
from core.models import User
from core.registry import Excluded


def write_archive(target: IO[bytes], subject_id: UUID | None) -> dict[str, int]:
    """In the person's transaction. Rows stream through, so memory does not grow with them."""
    tables = sections.exported_tables()
    about = {sections.PROFILE: "What is believed now."} | {t.name: t.holds for t in tables}
    counts = dict.fromkeys(about, 0)
    author_ids: set[int] = set()

    def lines(section: str, records: Iterable[dict[str, Any]]) -> Iterator[str]:
        """A JSON array with one record a line, which an import can stream."""
        yield "["
        for record in records:
            yield ",\n" if counts[section] else "\n"
            yield json.dumps(record, ensure_ascii=False, default=sections.as_json)
            counts[section] += 1
        yield "\n]\n"

    def noting_authors(table: Table) -> Iterator[dict[str, Any]]:
        keys = [key.attname for key in table.foreign_keys if key.related_model is User]
        for record in sections.records(table, subject_id):
            author_ids.update(record[key] for key in keys if record[key])
            yield record

    contents: dict[str, Iterable[dict[str, Any]]] = {t.name: noting_authors(t) for t in tables}
    contents[sections.PROFILE] = sections.profile(subject_id)
    with ZipFile(target, "w", ZIP_DEFLATED, compresslevel=3) as archive:
        checksums = {}
        for section, records in contents.items():
            name = sections.member_name(section)
            checksums[name] = _add(archive, name, lines(section, records))
        authors = {user.pk: str(user) for user in User.objects.filter(id__in=author_ids)}
        checksums[sections.AUTHORS] = _add(archive, sections.AUTHORS, [_pretty(authors)])
        manifest = {
            "format": sections.FORMAT,
            "version": sections.VERSION,
            "created_at": timezone.now().isoformat(),
            "counts": counts,
            "sections": about,
            "excluded": {
                table.name: table.rules.export.reason
                for table in personal_tables()
                if isinstance(table.rules.export, Excluded)
            },
            "sha256": checksums,
        }
        _add(archive, "index.html", page(subject_id, manifest))
        _add(archive, sections.MANIFEST, [_pretty(manifest)])
    return counts


def _add(archive: ZipFile, name: str, pieces: Iterable[str]) -> str:
    checksum = hashlib.sha256()
    with archive.open(name, "w", force_zip64=True) as member:
        for piece in map(str.encode, pieces):
            member.write(piece)
            checksum.update(piece)
    return checksum.hexdigest()


def _pretty(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, indent=2) + "\n"

"""Loading an export into another installation, whole or not at all."""

import hashlib
import json
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import IO, Any
from uuid import UUID, uuid4
from zipfile import BadZipFile, ZipFile

from django.contrib.auth.hashers import make_password
from django.core.exceptions import ValidationError
from django.db import DataError, IntegrityError
from django.db.models import AutoField

from compliance.export import sections
from compliance.tables import Table
from core import audit, tombstones
from core.actors import Actor, Capability
from core.database import lock_until_commit, query
from core.errors import Conflict, Invalid
from core.isolation import all_subjects_transaction
from core.jobs.queue import enqueue
from core.models import Job, User
from memory.models import Subject, SubjectMerge, SubjectName
from memory.recall.tasks import REFRESH
from retrieval.vectors import request_backfill


def import_export(*, actor: Actor, file: IO[bytes]) -> dict[str, int]:
    """Records keep their ids and dates. Jobs then rebuild the search index. Returns the counts."""
    actor.require(Capability.ADMINISTER)
    try:
        with ZipFile(file) as archive:
            manifest = _checked_manifest(archive)
            with all_subjects_transaction(actor.tenant_id):
                _Loader(actor, archive, manifest).load()
    except (BadZipFile, zlib.error, EOFError):
        raise Invalid("The file is not a zip, or is damaged.") from None
    except (ValueError, KeyError, TypeError, ValidationError, DataError) as error:
        raise Invalid(f"The export holds a malformed record ({type(error).__name__}).") from None
    except IntegrityError:
        raise Conflict(
            "The export's records clash with ones that this installation holds. "
            "It can be imported only into another installation, and only once."
        ) from None
    return manifest["counts"]


def _checked_manifest(archive: ZipFile) -> dict[str, Any]:
    members = set(archive.namelist())
    manifest = json.loads(archive.read(sections.MANIFEST)) if sections.MANIFEST in members else {}
    if not isinstance(manifest, dict) or manifest.get("format") != sections.FORMAT:
        raise Invalid("The zip is not a Kithbase export: it has no manifest.json at its top.")
    known = {sections.PROFILE, *(table.name for table in sections.exported_tables())}
    filled = {name for name, count in manifest["counts"].items() if count}
    if manifest["version"] > sections.VERSION or filled - known:
        raise Invalid("The export is from a later version of Kithbase. Upgrade first.")
    if not filled:
        raise Invalid("The export is empty: nothing was held about that person.")
    for name, expected in manifest["sha256"].items():
        if name not in members:
            raise Invalid(f"The export lacks {name}.")
        with archive.open(name) as member:
            if hashlib.file_digest(member, "sha256").hexdigest() != expected:  # type: ignore[call-overload]
                raise Invalid(f"{name} was changed after the export was made.")
    return manifest


@dataclass
class _Loader:
    actor: Actor
    archive: ZipFile
    manifest: dict[str, Any]
    # For each model, the archive's ids and what they become here.
    ids: dict[object, dict[Any, Any]] = field(default_factory=dict)
    # The person's id, their ids before any merge, and None for shared rows.
    owners: set[UUID | None] = field(default_factory=set)

    def load(self) -> None:
        tables = [t for t in sections.exported_tables() if self.manifest["counts"].get(t.name)]
        by_model = {table.model: table for table in tables}
        [person] = self._records(by_model[Subject])
        for name in sorted(record["name"] for record in self._records(by_model[SubjectName])):
            self._require_free(name, person)
        merges = self._records(by_model[SubjectMerge]) if SubjectMerge in by_model else []
        self.owners = {None, person["id"], *(merge["former_id"] for merge in merges)}
        self.ids[User] = self._authors()
        for table in tables:
            self.ids[table.model] = self._new_ids(table)
        for table in tables:
            records = self._records(table)
            while batch := list(islice(records, sections.ROWS_AT_ONCE)):
                self._insert(table, batch)
        # Unfinished work is resumed, but the job that made this export has nothing left to do.
        theirs = Job.objects.filter(subject_id=person["id"], kind__startswith="compliance.")
        theirs.filter(finished_at=None).update(
            status=Job.Status.DONE, finished_at=self.manifest["created_at"]
        )
        enqueue(REFRESH, tenant_id=self.actor.tenant_id, bulk=True)
        request_backfill(self.actor.tenant_id)
        audit.record(actor=self.actor, action="export.import", subject_id=person["id"])

    def _records(self, table: Table) -> Iterator[dict[str, Any]]:
        fields = {column.attname: column for column in sections.columns(table)}
        with self.archive.open(sections.member_name(table.name)) as member:
            for line in member:
                if line.startswith(b"{"):
                    record = json.loads(line.rstrip(b",\n"))
                    if record.keys() - fields.keys():
                        raise Invalid("The export is from a later version of Kithbase.")
                    yield {name: fields[name].to_python(value) for name, value in record.items()}

    def _require_free(self, name: str, person: dict[str, Any]) -> None:
        lock_until_commit(f"subject {self.actor.tenant_id} {name}")
        if SubjectName.objects.filter(name=name).exists():
            raise Conflict("This tenant already has a person with that id.")
        erased = tombstones.erased_at(self.actor.tenant_id, name)
        if erased and person["created_at"] <= erased:
            raise Conflict("This person was erased here, and the export holds data from before.")

    def _authors(self) -> dict[int, int]:
        """Accounts that keep an author's name and can never sign in."""
        return {
            int(old_id): User.objects.create(
                tenant_id=self.actor.tenant_id,
                username=f"imported-{uuid4()}",
                first_name=name[:150],
                password=make_password(None),
                is_active=False,
            ).pk
            for old_id, name in json.loads(self.archive.read(sections.AUTHORS)).items()
        }

    def _new_ids(self, table: Table) -> dict[Any, Any]:
        """Random ids stay, since JSON values refer to them. Serial ones are drawn anew."""
        key = table.model._meta.pk
        old = [record[key.attname] for record in self._records(table)]
        if not isinstance(key, AutoField):
            return dict(zip(old, old, strict=True))
        drawn = query(
            "SELECT nextval(pg_get_serial_sequence(%s, %s)) FROM generate_series(1, %s::int)",
            [table.model._meta.db_table, key.column, len(old)],
        )
        return dict(zip(old, (new for (new,) in drawn), strict=True))

    def _insert(self, table: Table, records: list[dict[str, Any]]) -> None:
        primary, column = table.model._meta.pk.attname, table.rules.subject_column
        # A shared memory may have come with someone else's export.
        shared = [record[primary] for record in records if record[column] is None]
        present = set(table.rows().filter(pk__in=shared).values_list("pk", flat=True))
        rows = []
        for record in records:
            if record[primary] in present:
                continue
            if record[column] not in self.owners:
                raise Invalid("The export holds a record about another person.")
            record[primary] = self.ids[table.model][record[primary]]
            for key in table.foreign_keys:
                if key.attname in record:
                    # What the export does not hold, such as a document, is left unlinked.
                    record[key.attname] = self.ids.get(key.related_model, {}).get(
                        record[key.attname]
                    )
            rows.append(table.model(tenant_id=self.actor.tenant_id, **record))
        table.model._base_manager.bulk_create(rows)

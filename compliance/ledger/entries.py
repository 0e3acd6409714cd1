"""The erasure ledger: one signed file an erasure, outside the database, never changed."""

import json
import os
from dataclasses import asdict, dataclass
from datetime import datetime
from pathlib import Path
from uuid import UUID

from django.conf import settings
from django.core.files.base import ContentFile
from django.core.files.storage import FileSystemStorage, storages
from django.utils.crypto import constant_time_compare, salted_hmac

from core.errors import Unavailable

FORMAT = 1
_ENTRY, _ORIGIN = "erasure-", "origin-"


class LedgerError(Unavailable):
    """Nothing may be served, because erased data may have come back."""


@dataclass(frozen=True)
class Entry:
    """Every list holds keyed hashes (`core.tombstones.digest`), one for each name of the person."""

    erasure_id: UUID
    tenant_id: UUID
    accepted_at: datetime
    extent: str
    subjects: list[str]
    conversations: list[str]
    messages: list[str]
    # Of the erased rows' own ids, which a merge does not change.
    rows: list[str]

    @property
    def name(self) -> str:
        """Names sort in the order of acceptance."""
        return f"{_ENTRY}{self.accepted_at:%Y%m%dT%H%M%S%f}-{self.erasure_id}.json"

    def signed(self) -> str:
        fields = json.loads(json.dumps({"format": FORMAT, **asdict(self)}, default=str))
        return json.dumps({**fields, "signature": _signature(fields)}, indent=1) + "\n"


def parse(name: str, content: str | bytes) -> Entry:
    try:
        fields = json.loads(content)
        genuine = constant_time_compare(fields.pop("signature"), _signature(fields))
    except (ValueError, KeyError, TypeError, AttributeError):
        raise LedgerError(
            f"The erasure ledger's file {name} is damaged. Put back your copy of it."
        ) from None
    if not genuine:
        raise LedgerError(
            f"The erasure ledger's file {name} was changed, "
            "or was written with another KITHBASE_ENCRYPTION_KEY."
        )
    if fields.pop("format") != FORMAT:
        raise LedgerError(f"The erasure ledger's file {name} is from a later version of Kithbase.")
    typed = {
        "erasure_id": UUID(fields["erasure_id"]),
        "tenant_id": UUID(fields["tenant_id"]),
        "accepted_at": datetime.fromisoformat(fields["accepted_at"]),
    }
    return Entry(**fields | typed)


def read(name: str) -> Entry:
    with storages["ledger"].open(name) as file:
        return parse(name, file.read())


def write(name: str, content: str) -> None:
    storage = storages["ledger"]
    try:
        storage.save(name, ContentFile(content.encode()))
        if isinstance(storage, FileSystemStorage):
            # The database's commit is durable, and the entry must not be less so.
            for path in (storage.path(name), storage.location):
                _sync(Path(path))
    except Exception as error:
        raise LedgerError(
            f"The erasure ledger cannot be written ({type(error).__name__})."
        ) from error


def write_origin(origin: UUID) -> None:
    write(f"{_ORIGIN}{origin}.json", json.dumps({"format": FORMAT, "origin": str(origin)}) + "\n")


def listing() -> tuple[list[str], list[str]]:
    """The ledger's origins and its entries' names. Ledgers copied into one folder add up."""
    try:
        files = sorted(name for name in storages["ledger"].listdir("")[1] if name.endswith(".json"))
    except FileNotFoundError:
        return [], []
    except Exception as error:
        raise LedgerError(f"The erasure ledger cannot be read ({type(error).__name__}).") from error
    origins = [Path(name).stem.removeprefix(_ORIGIN) for name in files if name.startswith(_ORIGIN)]
    return origins, [name for name in files if name.startswith(_ENTRY)]


def _signature(fields: dict[str, object]) -> str:
    text, key = json.dumps(fields, sort_keys=True), settings.KITHBASE_ENCRYPTION_KEY
    return salted_hmac("kithbase.ledger.1", text, key, algorithm="sha256").hexdigest()


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)

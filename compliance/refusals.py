"""The opt-out of someone who has no record, as after their erasure. Only a keyed hash is kept."""

from collections.abc import Iterable
from uuid import UUID

from django.db.models import QuerySet

from core.models import Tombstone
from core.tombstones import digest
from memory.models import Subject


def set_refusal(tenant_id: UUID, hashed_names: Iterable[str], refuses: bool) -> None:
    """Call it in one of the tenant's transactions."""
    for hashed in hashed_names:
        _marks(tenant_id, hashed).delete()
        if refuses:
            Tombstone.objects.create(tenant_id=tenant_id, digest=_mark(tenant_id, hashed))


def has_refused(tenant_id: UUID, name: str) -> bool:
    return _marks(tenant_id, digest(tenant_id, name)).exists()


def take_over_refusal(newcomer: Subject) -> None:
    """A write that then meets the opt-out is rolled back, and the record with it."""
    if _marks(newcomer.tenant_id, digest(newcomer.tenant_id, newcomer.name)).delete()[0]:
        newcomer.opted_out = True
        newcomer.save(update_fields=["opted_out"])


def _marks(tenant_id: UUID, hashed_name: str) -> QuerySet[Tombstone]:
    return Tombstone.objects.filter(digest=_mark(tenant_id, hashed_name))


def _mark(tenant_id: UUID, hashed_name: str) -> str:
    # No subject has the empty name, so no erased path has this hash.
    return digest(tenant_id, "", "opted out", hashed_name)

from django.db import models

from core.models.tenants import TenantRow
from core.registry import Excluded, personal_data


@personal_data(
    "Keyed hashes of what was erased, so that it cannot be sent again.",
    export=Excluded("Keyed hashes that only this installation can match."),
    retention="until erased",
)
class Tombstone(TenantRow):
    """`created_at` is when the erasure was accepted."""

    # Empty once the whole person is erased, which lets the row outlive them.
    subject_id = models.UUIDField(null=True, db_index=True)
    digest = models.CharField(max_length=64)

    class Meta:
        indexes = [models.Index(fields=["digest"], name="tombstone_by_digest")]

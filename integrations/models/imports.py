from django.db import models

from core.models import TenantRow
from core.registry import Excluded, personal_data, tenant_data
from memory.models import Memory, Message, Subject


@tenant_data("Each run of an importer.")
class ImportBatch(TenantRow):
    format = models.CharField(max_length=16)
    records = models.PositiveIntegerField()
    # Records that added nothing, counted by a reason in fixed words.
    skipped = models.JSONField(default=dict)
    undone_at = models.DateTimeField(null=True)

    class Meta:
        verbose_name_plural = "import batches"


@personal_data(
    "What each import added, so that it can be undone.",
    export=Excluded("References to messages and memories that are in the other sections."),
    retention="memories",
)
class ImportedItem(TenantRow):
    batch = models.ForeignKey(ImportBatch, models.CASCADE, related_name="items")
    subject = models.ForeignKey(Subject, models.CASCADE, related_name="+")
    message = models.ForeignKey(Message, models.CASCADE, null=True, related_name="+")
    memory = models.ForeignKey(Memory, models.CASCADE, null=True, related_name="+")
    # A memory that waits for its job, already redacted. Null once it has been written.
    pending = models.JSONField(null=True)

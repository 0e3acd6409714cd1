from django.db import models

from core.models import TenantRow
from core.registry import tenant_data


def _days(about: str, default: int | None = None) -> models.PositiveIntegerField:
    return models.PositiveIntegerField(null=True, blank=True, default=default, help_text=about)


@tenant_data("How long each class of data is kept.")
class RetentionPolicy(TenantRow):
    """An empty period keeps the data until it is erased."""

    class Unsupported(models.TextChoices):
        KEEP = "keep", "Keep the memory, without a quote"
        DELETE = "delete", "Delete the memory with its last message"

    messages_days = _days("From when the message was said.")
    memories_days = models.JSONField(
        default=dict, blank=True, help_text="By type, from when it was last said or confirmed."
    )
    episodes_days = _days("From when the conversation ended.")
    traces_days = _days("From the context call.", default=30)
    exports_days = models.PositiveIntegerField(default=7, help_text="From the request.")
    retired_versions_days = _days("From when the document's version was retired.")
    audit_days = _days("From the entry.")
    unsupported_memories = models.CharField(
        max_length=8,
        choices=Unsupported,
        default=Unsupported.KEEP,
        help_text="What happens to a memory when all of its evidence has aged out.",
    )

    class Meta:
        verbose_name_plural = "retention policies"
        constraints = [models.UniqueConstraint(fields=["tenant"], name="one_retention_policy")]

    def __str__(self) -> str:
        return "Retention policy"


@tenant_data("What each retention run deleted, as counts.")
class RetentionRun(TenantRow):
    policy = models.JSONField()
    deleted = models.JSONField(default=dict)
    exempt_subjects = models.PositiveIntegerField(help_text="Under a legal hold, or restricted.")
    finished_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return f"Retention run of {self.created_at:%Y-%m-%d %H:%M}"

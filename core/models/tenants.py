from uuid import uuid4

from django.db import models
from django.utils import timezone

from core import limits
from core.registry import unscoped_data


@unscoped_data("Organisations and their settings.")
class Tenant(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid4, editable=False)
    name = models.CharField(max_length=limits.NAME_CHARACTERS, unique=True)
    requests_per_minute = models.PositiveIntegerField(
        null=True, blank=True, help_text="For each key. Leave empty for no limit."
    )
    requires_two_step = models.BooleanField(default=False, db_default=False)
    # Whether it has a provider, for the sign-in page, which is shown before a tenant is known.
    has_company_sign_in = models.BooleanField(default=False, db_default=False, editable=False)
    throwaway = models.BooleanField(
        default=False, editable=False, help_text="Made for one evaluation or check, then deleted."
    )
    created_at = models.DateTimeField(default=timezone.now, editable=False)

    def __str__(self) -> str:
        return self.name


class TenantRow(models.Model):
    """The base of most models: a random id, a tenant and a time."""

    id = models.UUIDField(primary_key=True, default=uuid4, editable=False)
    tenant = models.ForeignKey(Tenant, models.CASCADE, related_name="+", editable=False)
    created_at = models.DateTimeField(default=timezone.now, editable=False)

    class Meta:
        abstract = True

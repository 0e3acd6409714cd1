from django.contrib.auth.models import AbstractUser, Group
from django.db import models

from core import limits
from core.actors import KEY_ROLES
from core.models.tenants import Tenant, TenantRow
from core.registry import tenant_data, unscoped_data


@unscoped_data("Staff accounts, and one account without a login for each key.")
class User(AbstractUser):
    tenant = models.ForeignKey(Tenant, models.CASCADE, null=True, blank=True, related_name="users")

    def __str__(self) -> str:
        return self.get_full_name() or self.username


@unscoped_data("Hashed API keys. Erasing a subject revokes and unnames the keys bound to them.")
class ApiKey(TenantRow):
    user = models.OneToOneField(User, models.CASCADE, related_name="key", editable=False)
    name = models.CharField(max_length=150)
    role = models.CharField(max_length=16, choices=[(role, role) for role in KEY_ROLES])
    prefix = models.CharField(max_length=16, editable=False)
    digest = models.CharField(max_length=64, unique=True, editable=False)
    subject = models.CharField(
        max_length=limits.NAME_CHARACTERS,
        blank=True,
        help_text="If set, the key reaches only this subject's memory.",
    )
    expires_at = models.DateTimeField(null=True, blank=True)
    revoked_at = models.DateTimeField(null=True, editable=False)
    last_used_at = models.DateTimeField(null=True, editable=False)

    class Meta:
        verbose_name = "API key"

    def __str__(self) -> str:
        return f"{self.name} ({self.prefix}…)"


@tenant_data("Named audiences that documents are granted to.")
class ReaderGroup(TenantRow):
    """A tenant's name for a Django group, whose own names are global."""

    name = models.CharField(max_length=limits.NAME_CHARACTERS)
    group = models.OneToOneField(Group, models.CASCADE, related_name="reader_group", editable=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["tenant", "name"], name="reader_group_name")]

    def __str__(self) -> str:
        return self.name

from django.core.serializers.json import DjangoJSONEncoder
from django.db import models

from core.models.tenants import TenantRow
from core.policies import RowPolicy
from core.registry import Kept, personal_data

MINIMUM_AUDIT_DAYS = 30


@personal_data(
    "Who read or changed what, by id.",
    export="audit",
    erase=Kept("Audit entries hold only random ids, which name nobody once the person is erased."),
    retention="audit",
)
class AuditEntry(TenantRow):
    actor_kind = models.CharField(max_length=8)
    actor = models.ForeignKey(
        "core.User", models.DO_NOTHING, null=True, db_constraint=False, related_name="+"
    )
    action = models.CharField(max_length=64)
    target_type = models.CharField(max_length=64, blank=True)
    target_id = models.CharField(max_length=64, blank=True)
    subject_id = models.UUIDField(null=True)
    details = models.JSONField(default=dict, encoder=DjangoJSONEncoder)

    class Meta:
        verbose_name_plural = "audit entries"
        indexes = [
            models.Index(fields=["tenant", "-created_at"], name="audit_by_time"),
            models.Index(fields=["subject_id", "-created_at"], name="audit_by_subject"),
        ]
        constraints = [
            RowPolicy(name="audit_never_changes", restricts="UPDATE", using="false"),
            RowPolicy(
                name="audit_only_ages_out",
                restricts="DELETE",
                using=f"created_at < now() - interval '{MINIMUM_AUDIT_DAYS} days'"
                " OR tenant_id IN (SELECT id FROM core_tenant WHERE throwaway)",
            ),
        ]

    def __str__(self) -> str:
        return self.action

from datetime import datetime
from uuid import UUID

from django.db.models import Q, QuerySet

from core.actors import Actor, Capability
from core.isolation import all_subjects_transaction
from core.models import AuditEntry
from memory.models import LegalHold, SubjectMerge, SubjectName

# A person's export leaves these out: it must not show whether they are under a hold.
ABOUT_HOLDS = (
    Q(action__startswith="hold.")
    | Q(target_type=LegalHold._meta.label_lower)
    | Q(details__contains={"table": LegalHold._meta.label_lower})
)


def audit_entries(
    *, actor: Actor, subject: str = "", action: str = "", since: datetime | None = None
) -> QuerySet[AuditEntry]:
    """Evaluate it in the transaction of all subjects."""
    actor.require(Capability.HANDLE_PRIVACY)
    entries = AuditEntry.objects.filter(tenant_id=actor.tenant_id)
    if subject:
        named = SubjectName.objects.filter(name=subject)
        with all_subjects_transaction(actor.tenant_id):
            entries = entries.filter(about(named.values_list("subject_id", flat=True).first()))
    if action:
        entries = entries.filter(action=action)
    return entries.filter(created_at__gte=since) if since else entries


def about(subject_id: UUID | None) -> Q:
    """A person's entries, also under their ids before a merge. In a transaction that sees them."""
    former = SubjectMerge.objects.filter(subject__in=[subject_id]).values_list(
        "former_id", flat=True
    )
    # Earlier releases named only the hold.
    holds = LegalHold.objects.filter(subject__in=[subject_id]).values_list("id", flat=True)
    return Q(subject_id__in=[subject_id, *former]) | Q(target_id__in=[*map(str, holds)])

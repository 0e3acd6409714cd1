from datetime import datetime

from django.db.models import QuerySet

from core.actors import Actor, Capability
from core.models import AuditEntry
from memory.models import SubjectMerge, SubjectName


def audit_entries(
    *, actor: Actor, subject: str = "", action: str = "", since: datetime | None = None
) -> QuerySet[AuditEntry]:
    """Evaluate it in the scope of all subjects."""
    actor.require(Capability.HANDLE_PRIVACY)
    entries = AuditEntry.objects.filter(tenant_id=actor.tenant_id)
    if subject:
        current = SubjectName.objects.filter(name=subject).values("subject_id")
        former = SubjectMerge.objects.filter(subject__in=current).values("former_id")
        entries = entries.filter(subject_id__in=current.union(former))
    if action:
        entries = entries.filter(action=action)
    return entries.filter(created_at__gte=since) if since else entries

from datetime import datetime
from uuid import UUID

from django.db.models import Model

from core.actors import Actor
from core.isolation import last_subject
from core.models import AuditEntry


def record(
    *,
    actor: Actor,
    action: str,
    target: Model | None = None,
    subject_id: UUID | None = None,
    **details: int | float | bool | UUID | datetime | str | list[UUID] | None,
) -> None:
    """Append an entry in the caller's transaction and scope.

    Entries outlive an erasure, so details are ids, counts and fixed words: never anyone's text.
    """
    if subject_id:
        last_subject.set(subject_id)
    AuditEntry.objects.create(
        tenant_id=actor.tenant_id,
        actor_kind=actor.kind,
        actor_id=actor.user_id,
        action=action,
        target_type=target._meta.label_lower if target else "",
        target_id=str(target.pk) if target else "",
        subject_id=subject_id,
        details=details,
    )

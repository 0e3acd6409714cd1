"""A tenant's retention periods."""

from datetime import timedelta
from typing import Any
from uuid import UUID

from django.db.models import F

from compliance.models import Export, RetentionPolicy
from core import audit
from core.actors import Actor, Capability
from core.database import lock_until_commit
from core.errors import Invalid
from core.isolation import all_subjects_transaction, tenant_transaction
from core.models.audit import MINIMUM_AUDIT_DAYS
from memory.models import Memory

MOST_DAYS = 36_500
PERIODS = (
    "messages_days",
    "episodes_days",
    "traces_days",
    "exports_days",
    "retired_versions_days",
    "audit_days",
)
SETTINGS = (*PERIODS, "memories_days", "unsupported_memories")


def current_policy(tenant_id: UUID) -> RetentionPolicy:
    """The defaults, until the tenant changes one."""
    with tenant_transaction(tenant_id):
        return RetentionPolicy.objects.first() or RetentionPolicy(tenant_id=tenant_id)


def get_policy(*, actor: Actor) -> RetentionPolicy:
    actor.require(Capability.HANDLE_PRIVACY)
    return current_policy(actor.tenant_id)


def set_policy(*, actor: Actor, **changes: Any) -> RetentionPolicy:
    """Change any of `SETTINGS`. A period of None keeps the data."""
    actor.require(Capability.HANDLE_PRIVACY)
    if unknown := changes.keys() - set(SETTINGS):
        raise Invalid("There is no such setting.", field=min(unknown))
    with all_subjects_transaction(actor.tenant_id):
        lock_until_commit(f"retention policy of {actor.tenant_id}")
        policy = current_policy(actor.tenant_id)
        for name, value in changes.items():
            setattr(policy, name, value)
        _check(policy)
        policy.save()
        last_day = F("created_at") + timedelta(days=policy.exports_days)
        Export.objects.filter(expires_at__gt=last_day).update(expires_at=last_day)
        periods = {name: getattr(policy, name) for name in PERIODS}
        periods |= {f"{kind}_days": days for kind, days in policy.memories_days.items()}
        audit.record(
            actor=actor,
            action="retention.set",
            target=policy,
            unsupported_memories=str(policy.unsupported_memories),
            **periods,
        )
    return policy


def as_dict(policy: RetentionPolicy) -> dict[str, Any]:
    return {name: getattr(policy, name) for name in SETTINGS}


def _check(policy: RetentionPolicy) -> None:
    for name in PERIODS:
        if (days := getattr(policy, name)) is not None or name == "exports_days":
            _check_days(name, days, least=MINIMUM_AUDIT_DAYS if name == "audit_days" else 1)
    for kind, days in policy.memories_days.items():
        if kind not in Memory.Type.values:
            raise Invalid(f"The types are: {', '.join(Memory.Type.values)}.", field="memories_days")
        _check_days(f"memories_days.{kind}", days, least=1)
    if policy.unsupported_memories not in RetentionPolicy.Unsupported.values:
        raise Invalid("Choose keep or delete.", field="unsupported_memories")


def _check_days(name: str, days: object, *, least: int) -> None:
    if not isinstance(days, int) or not least <= days <= MOST_DAYS:
        raise Invalid(f"Give {least} to {MOST_DAYS:,} days.", field=name)

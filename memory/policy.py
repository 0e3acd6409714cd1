"""Reading and editing a tenant's promotion policy."""

from typing import Any
from uuid import UUID

from django.core.exceptions import ValidationError

from core import audit
from core.actors import Actor, Capability
from core.database import lock_until_commit
from core.errors import Invalid
from core.isolation import tenant_transaction
from core.rows import select_rows
from memory.models import LONGEST_DAYS, Memory, PromotionPolicy

FIELDS = (
    "minimum_confidence",
    "conversations_to_promote",
    "candidate_days",
    "one_off_days",
    "expiry_days",
    "half_life_days",
    "ignored_types",
    "sensitive_claims_wait",
    "protect_verified",
)


def policy_of(tenant_id: UUID) -> PromotionPolicy:
    """Call it inside any of the tenant's transactions."""
    stored = select_rows(PromotionPolicy, "WHERE tenant_id = %s", [tenant_id])
    return stored[0] if stored else PromotionPolicy(tenant_id=tenant_id)


def get_policy(*, actor: Actor) -> PromotionPolicy:
    actor.require(Capability.READ_MEMORY)
    with tenant_transaction(actor.tenant_id):
        return policy_of(actor.tenant_id)


def set_policy(*, actor: Actor, **changes: Any) -> PromotionPolicy:
    """The new rules apply to what is said from now on; decay applies to everything."""
    actor.require(Capability.ADMINISTER)
    if unknown := changes.keys() - set(FIELDS):
        raise Invalid("The policy has no such rule.", field=min(unknown))
    with tenant_transaction(actor.tenant_id):
        lock_until_commit(f"promotion policy {actor.tenant_id}")
        policy = policy_of(actor.tenant_id)
        for name, value in changes.items():
            setattr(policy, name, value)
        _check(policy)
        policy.save()
        audit.record(actor=actor, action="memory.policy", target=policy, rules=" ".join(changes))
    return policy


def _check(policy: PromotionPolicy) -> None:
    try:
        policy.clean_fields(exclude=["tenant"])
    except ValidationError as error:
        field, messages = next(iter(error.message_dict.items()))
        raise Invalid(messages[0], field=field) from None
    for field, shape in (("expiry_days", dict), ("ignored_types", list)):
        value = getattr(policy, field)
        if not isinstance(value, shape) or any(name not in Memory.Type.values for name in value):
            raise Invalid(f"The types are: {', '.join(Memory.Type.values)}.", field=field)
    if not all(type(n) is int and 0 < n <= LONGEST_DAYS for n in policy.expiry_days.values()):
        raise Invalid(f"Give whole days, from 1 to {LONGEST_DAYS:,}.", field="expiry_days")

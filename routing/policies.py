"""Routing policies: what a context call loads for each key."""

from collections.abc import Mapping, Sequence
from typing import Any
from uuid import UUID

from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from django.utils.text import get_text_list

from core import audit
from core.actors import Actor, Capability
from core.database import SqlStatement, lock_until_commit
from core.errors import Conflict, Invalid, NotFound
from core.isolation import tenant_transaction
from core.models import ApiKey, Tenant
from core.pipeline import Steps
from routing.models import KeyPolicy, RoutingPolicy

SETTINGS = (
    "name",
    "is_default",
    "route",
    "read_documents",
    "read_memory",
    "full_memory",
    "memory_tokens",
    "knowledge_tokens",
    "turn_tokens",
    "personalise",
    "preferences",
)
_STARTING: list[dict[str, Any]] = [
    {"name": "First tier", "read_memory": False},
    {"name": "Escalation", "route": "both", "full_memory": True, "memory_tokens": 1500},
]


def add_starting_policies(*, tenant: Tenant, **kwargs: Any) -> None:
    RoutingPolicy.objects.bulk_create(RoutingPolicy(tenant=tenant, **each) for each in _STARTING)


def policy_for(actor: Actor) -> Steps[RoutingPolicy]:
    """Needs an open transaction."""
    rows = yield SqlStatement(
        f"""SELECT id, {", ".join(SETTINGS)} FROM routing_routingpolicy
            WHERE is_default OR id = (SELECT policy_id FROM routing_keypolicy WHERE key_id = %s)
            ORDER BY is_default LIMIT 1""",
        [actor.key_id],
    )
    values = dict(zip(("id", *SETTINGS), rows[0], strict=True)) if rows else {"id": None}
    return RoutingPolicy(tenant_id=actor.tenant_id, **values)


def policies_for(actor: Actor) -> QuerySet[RoutingPolicy]:
    actor.require(Capability.ADMINISTER)
    return RoutingPolicy.objects.filter(tenant_id=actor.tenant_id).prefetch_related("assignments")


def get_policy(*, actor: Actor, policy_id: UUID) -> RoutingPolicy:
    with tenant_transaction(actor.tenant_id):
        if policy := policies_for(actor).filter(id=policy_id).first():
            return policy
    raise NotFound("There is no such routing policy.")


def save_policy(
    *,
    actor: Actor,
    policy_id: UUID | None = None,
    settings: Mapping[str, Any],
    keys: Sequence[UUID] | None = None,
) -> RoutingPolicy:
    """Create a policy or change some of its settings. `keys` replaces those that follow it."""
    actor.require(Capability.ADMINISTER)
    with tenant_transaction(actor.tenant_id):
        lock_until_commit(f"routing policies {actor.tenant_id}")
        policy = RoutingPolicy(tenant_id=actor.tenant_id)
        if policy_id:
            policy = get_policy(actor=actor, policy_id=policy_id)
        if policy.is_default and not settings.get("is_default", True):
            _keep_if_it_withholds(policy, field="is_default")
        for name in settings.keys() & SETTINGS:
            setattr(policy, name, settings[name])
        try:
            policy.clean_fields()
        except ValidationError as error:
            field, messages = next(iter(error.message_dict.items()))
            raise Invalid(messages[0], field=field) from None
        others = policies_for(actor).exclude(id=policy.id)
        if others.filter(name=policy.name).exists():
            raise Conflict("Another routing policy has this name.", field="name")
        if policy.is_default:
            others.filter(is_default=True).update(is_default=False)
        policy.save()
        if keys is not None:
            _assign(policy, set(keys))
        audit.record(actor=actor, action="routing_policy.save", target=policy, keys=[*(keys or ())])
        return get_policy(actor=actor, policy_id=policy.id)


def assign_key(*, actor: Actor, key_id: UUID, policy_id: UUID | None) -> None:
    """Make one key follow a policy, or with None the tenant's default."""
    actor.require(Capability.ADMINISTER)
    with tenant_transaction(actor.tenant_id):
        lock_until_commit(f"routing policies {actor.tenant_id}")
        key = ApiKey.objects.filter(tenant_id=actor.tenant_id, id=key_id).first()
        if not key:
            raise NotFound("There is no such key.")
        KeyPolicy.objects.filter(key=key).delete()
        if policy_id:
            policy = get_policy(actor=actor, policy_id=policy_id)
            KeyPolicy.objects.create(tenant_id=actor.tenant_id, key=key, policy=policy)
        audit.record(actor=actor, action="routing_policy.assign", target=key, policy=policy_id)


def delete_policy(*, actor: Actor, policy_id: UUID) -> None:
    with tenant_transaction(actor.tenant_id):
        lock_until_commit(f"routing policies {actor.tenant_id}")
        policy = get_policy(actor=actor, policy_id=policy_id)
        # Its keys would silently start to load what it kept from them.
        if policy.assignments.filter(key__revoked_at=None).exists():
            raise Conflict("Keys still follow this policy. Give them another one first.")
        if policy.is_default:
            _keep_if_it_withholds(policy)
        audit.record(actor=actor, action="routing_policy.delete", target=policy)
        policy.delete()


def withheld(policy: RoutingPolicy, instead: RoutingPolicy) -> list[str]:
    """What keys would gain if they followed `instead`."""
    before, after = _allowances(policy), _allowances(instead)
    return [
        f"more {name}" if before[name] else name for name in before if after[name] > before[name]
    ]


def _allowances(policy: RoutingPolicy) -> dict[str, int]:
    has_memory = policy.read_memory and policy.route in ("auto", "memory", "both")
    has_documents = policy.read_documents and policy.route in ("auto", "knowledge", "both")
    return {
        "memory": policy.memory_tokens * has_memory,
        "past cases": int(policy.full_memory and has_memory),
        "stored turns": policy.turn_tokens * policy.read_memory,
        "documents": policy.knowledge_tokens * has_documents,
    }


def _keep_if_it_withholds(default: RoutingPolicy, field: str = "") -> None:
    """Without it, every key that has no policy, now or later, follows the built-in one."""
    if gained := withheld(default, RoutingPolicy()):
        what = get_text_list(list(gained), "and")
        raise Conflict(
            f"Without this default, keys that have no policy would get {what}. "
            "Make another policy the default first.",
            field=field,
        )


def _assign(policy: RoutingPolicy, keys: set[UUID]) -> None:
    known = ApiKey.objects.filter(tenant_id=policy.tenant_id, id__in=keys)
    if unknown := keys - set(known.values_list("id", flat=True)):
        raise Invalid(f"There is no key {min(unknown)}.", field="keys")
    (KeyPolicy.objects.filter(policy=policy) | KeyPolicy.objects.filter(key__in=keys)).delete()
    KeyPolicy.objects.bulk_create(
        KeyPolicy(tenant_id=policy.tenant_id, key_id=key, policy=policy) for key in keys
    )

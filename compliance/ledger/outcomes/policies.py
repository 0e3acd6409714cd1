"""A tenant's settings, which say what is kept, for how long, and what each key is given."""

from collections import Counter
from datetime import datetime
from uuid import UUID

from django.db.models import Model

from compliance.ledger.decisions import Act, DecisionKind, Redo, State
from compliance.models import RetentionPolicy, RetentionRun
from compliance.retention import policy as retention
from compliance.retention.runs import delete_aged
from core.models import ApiKey, Tenant, Webhook
from memory import policy as promotion
from memory.models import PromotionPolicy
from routing import policies as routing
from routing.models import KeyPolicy, RoutingPolicy

_ROUTING = [name for name in routing.SETTINGS if name != "name"]


def _settings(name: str, model: type[Model], fields: tuple[str, ...], key: str) -> DecisionKind:
    """For a table with at most one row a tenant, which `key` finds."""

    def observe(act: Act) -> dict[UUID, State]:
        tenant_id = act.entry.tenant_id
        return {tenant_id: model._base_manager.values(*fields).get(**{key: tenant_id})}

    def enforce(redo: Redo) -> None:
        model._base_manager.update_or_create(redo.state, None, **{key: redo.actor.tenant_id})

    return DecisionKind(name, observe, enforce)


def _observe_webhook(act: Act) -> dict[UUID, State]:
    rows = Webhook.objects.filter(id=act.entry.target_id)
    return {webhook.id: {"events": webhook.events} for webhook in rows}


def _enforce_webhook(redo: Redo) -> None:
    Webhook.objects.filter(id=redo.id).update(**redo.state)


def _observe_routing(act: Act) -> dict[UUID, State]:
    """The policy that was saved, or that the key now follows."""
    entry = act.entry
    is_key = entry.target_type == ApiKey._meta.label_lower
    wanted = {"assignments__key" if is_key else "id": entry.target_id}
    return {
        row.pop("id"): row for row in RoutingPolicy.objects.filter(**wanted).values("id", *_ROUTING)
    }


def _enforce_routing(redo: Redo) -> None:
    if redo.state["is_default"]:
        RoutingPolicy.objects.exclude(id=redo.id).update(is_default=False)
    unnamed = {"tenant_id": redo.actor.tenant_id, "name": f"Restored {redo.id}"}
    RoutingPolicy.objects.update_or_create(
        id=redo.id, defaults=redo.state, create_defaults=redo.state | unnamed
    )


def _observe_followers(act: Act) -> dict[UUID, State]:
    return {
        policy_id: {
            "keys": list(KeyPolicy.objects.filter(policy=policy_id).values_list("key", flat=True))
        }
        for policy_id in _observe_routing(act)
    }


def _enforce_followers(redo: Redo) -> None:
    KeyPolicy.objects.filter(policy=UUID(redo.id)).delete()
    for key_id in redo.state["keys"]:
        _follow(redo, key_id, redo.id)


def _follow(redo: Redo, key_id: str, policy_id: str | None) -> None:
    tenant_id = redo.actor.tenant_id
    KeyPolicy.objects.filter(key=UUID(key_id)).delete()
    if policy_id and ApiKey.objects.filter(tenant_id=tenant_id, id=key_id).exists():
        KeyPolicy.objects.create(tenant_id=tenant_id, key_id=key_id, policy_id=policy_id)


def _observe_run(act: Act) -> dict[UUID, State]:
    run = RetentionRun.objects.get(id=act.entry.target_id)
    return {run.id: {"policy": run.policy, "at": run.created_at}}


def _enforce_run(redo: Redo) -> None:
    policy = RetentionPolicy(tenant_id=redo.actor.tenant_id, **redo.state["policy"])
    delete_aged(policy, datetime.fromisoformat(redo.state["at"]), Counter())


RETENTION = _settings("retention", RetentionPolicy, retention.SETTINGS, "tenant_id")
PROMOTION = _settings("promotion", PromotionPolicy, promotion.FIELDS, "tenant_id")
RATE_LIMIT = _settings("rate limit", Tenant, ("requests_per_minute",), "id")
ROUTING = DecisionKind("routing", _observe_routing, _enforce_routing)
FOLLOWERS = DecisionKind("followers", _observe_followers, _enforce_followers)
FOLLOWED = DecisionKind(
    "followed",
    lambda act: {act.entry.target_id: {"policy": act.entry.details["policy"]}},
    lambda redo: _follow(redo, redo.id, redo.state["policy"]),
)
AGED_OUT = DecisionKind("aged out", _observe_run, _enforce_run)
WEBHOOK = DecisionKind("webhook", _observe_webhook, _enforce_webhook)

"""Second steps, company identities and the provider. The ledger has their rows only encrypted."""

import json
from typing import Any

from django.db.models import Model, QuerySet

from compliance.ledger.decisions import Act, DecisionKind, Redo, State
from compliance.ledger.outcomes.accounts import find_user, user_reference
from core.models import CompanyIdentity, IdentityProvider, SecondStep, Tenant, User
from core.secrets import seal, unseal


def _sealed(rows: QuerySet[Any]) -> State:
    if not (row := rows.first()):
        return {}
    fields = [field for field in row._meta.concrete_fields if not field.is_relation]
    values = {
        field.name: None if getattr(row, field.name) is None else field.value_to_string(row)
        for field in fields
    }
    return {"sealed": seal(json.dumps(values)).decode()}


def _replace(model: type[Model], redo: Redo, **owner: Any) -> None:
    rows = model._default_manager
    rows.filter(**owner).delete()
    if sealed := redo.state.get("sealed"):
        stored = json.loads(unseal(sealed.encode()))
        fields: list[Any] = [field for field in model._meta.fields if field.name in stored]
        values = {field.name: field.to_python(stored[field.name]) for field in fields}
        # An identity may have been another account's when the backup was made.
        if model is CompanyIdentity:
            rows.filter(issuer=values["issuer"], external_id=values["external_id"]).delete()
        rows.create(**values, **{"tenant_id": redo.actor.tenant_id, **owner})


def _of_an_account(name: str, model: type[Model]) -> DecisionKind:
    def observe(act: Act) -> dict[str, State]:
        user = User.objects.get(pk=act.entry.target_id)
        return {user_reference(user): _sealed(model._default_manager.filter(user=user))}

    def enforce(redo: Redo) -> None:
        if user := find_user(redo.actor.tenant_id, redo.id):
            _replace(model, redo, user=user)

    return DecisionKind(name, observe, enforce)


def _observe_rules(act: Act) -> dict[str, State]:
    tenant = Tenant.objects.get(id=act.entry.tenant_id)
    provider = _sealed(IdentityProvider.objects.all())
    return {str(tenant.id): provider | {"two_step": tenant.requires_two_step}}


def _enforce_rules(redo: Redo) -> None:
    _replace(IdentityProvider, redo, tenant_id=redo.actor.tenant_id)
    Tenant.objects.filter(id=redo.actor.tenant_id).update(
        requires_two_step=redo.state["two_step"], has_company_sign_in="sealed" in redo.state
    )


SECOND_STEP = _of_an_account("second step", SecondStep)
IDENTITY = _of_an_account("company identity", CompanyIdentity)
RULES = DecisionKind("sign-in rules", _observe_rules, _enforce_rules)

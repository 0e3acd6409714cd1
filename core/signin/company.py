"""Accounts that sign in at their company's provider.

An account is found only by the provider's own id for the person, and let in only by a group.
It has no password, so whoever leaves the company cannot come in another way.
"""

import secrets
from collections.abc import Mapping
from typing import Any

from django.contrib.auth.hashers import make_password

from core import audit, staff
from core.actors import Actor
from core.database import lock_until_commit
from core.errors import Conflict, Forbidden
from core.isolation import tenant_transaction
from core.models import CompanyIdentity, IdentityProvider, SecondStep, User
from core.signin.oidc import claim_at
from core.signin.providers import roles_for, set_roles

Claims = Mapping[str, Any]


def admit(provider: IdentityProvider, claims: Claims) -> User:
    """The account of the person whom the provider has vouched for, made now if need be.

    Call it outside a transaction: a refusal must not undo the loss of their roles.
    """
    actor, groups = Actor.system(provider.tenant_id), _groups(provider, claims)
    with tenant_transaction(provider.tenant_id):
        staff.lock_staff(provider.tenant_id)
        provider = _as_it_is_now(provider)
        roles, identity = roles_for(provider, groups), _identity(provider, claims)
        if roles and not identity:
            identity = _link(provider, claims, _new_account(actor, provider, claims))
        if identity:
            identity.groups = groups
            identity.save(update_fields=["groups"])
            set_roles(actor, identity, roles)
    if not (identity and roles):
        raise _no_role(provider, claims)
    if not identity.user.is_active:
        raise Forbidden("Your account here has been switched off. Ask a tenant admin.")
    return identity.user


def connect(*, actor: Actor, provider: IdentityProvider, claims: Claims) -> User:
    """Move the actor's own account from its password to the provider. They have proved both."""
    groups = _groups(provider, claims)
    with tenant_transaction(actor.tenant_id), staff.keeping_an_admin(actor.tenant_id):
        provider = _as_it_is_now(provider)
        user = staff.staff_of(provider.tenant_id).get(id=actor.user_id or 0)
        if _identity(provider, claims) or staff.is_connected(user):
            raise Conflict("That company account, or this one, is connected already.")
        if not (roles := roles_for(provider, groups)):
            raise _no_role(provider, claims)
        identity = _link(provider, claims, user)
        user.password = make_password(None)
        user.save(update_fields=["password"])
        SecondStep.objects.filter(user=user).delete()
        audit.record(actor=actor, action="company_sign_in.connect", target=user)
        set_roles(actor, identity, roles)
    return user


def _as_it_is_now(provider: IdentityProvider) -> IdentityProvider:
    """An admin may have changed it while the provider was being asked."""
    if current := IdentityProvider.objects.filter(id=provider.id, issuer=provider.issuer).first():
        return current
    raise Conflict("Company sign-in has just been changed. Start again.")


def _identity(provider: IdentityProvider, claims: Claims) -> CompanyIdentity | None:
    theirs = CompanyIdentity.objects.filter(issuer=provider.issuer, external_id=claims["sub"])
    return theirs.select_related("user").first()


def _link(provider: IdentityProvider, claims: Claims, user: User) -> CompanyIdentity:
    return CompanyIdentity.objects.create(
        tenant_id=provider.tenant_id,
        user=user,
        issuer=provider.issuer,
        external_id=claims["sub"],
        groups=_groups(provider, claims),
    )


def _new_account(actor: Actor, provider: IdentityProvider, claims: Claims) -> User:
    username = _text(claims, "email") or _text(claims, "preferred_username") or _text(claims, "sub")
    username = User.normalize_username(username)[:140]
    lock_until_commit(f"user name {username}")
    namesakes = User.objects.filter(username__iexact=username)
    # A second account would split their work, or let them round a switch-off.
    if namesakes.filter(tenant_id=actor.tenant_id).exclude(identity__issuer=provider.issuer):
        raise Conflict(
            f"An account named {username} exists already. Sign in to it with its password, which "
            "a tenant admin can reset, and connect it under “Your sign-in” in the menu."
        )
    user = User.objects.create(
        username=f"{username}+{secrets.token_hex(3)}" if namesakes else username,
        first_name=_text(claims, "name"),
        password=make_password(None),
        tenant_id=actor.tenant_id,
        is_staff=True,
    )
    audit.record(actor=actor, action="staff.create", target=user)
    return user


def _text(claims: Claims, name: str) -> str:
    value = claims.get(name)
    return value.strip()[:150] if isinstance(value, str) and value.isprintable() else ""


def _groups(provider: IdentityProvider, claims: Claims) -> list[str]:
    """Providers send a list, one text, or an object whose keys are the names."""
    value = claim_at(claims, provider.groups_claim)
    names = value if isinstance(value, list | dict) else [value]
    return [str(n) for n in names if type(n) in (str, int) and str(n).isprintable()]


def _no_role(provider: IdentityProvider, claims: Claims) -> Forbidden:
    name = provider.groups_claim
    if claim_at(claims, name) is not None:
        return Forbidden("None of your groups has a role in Kithbase. Ask a tenant admin.")
    if claim_at(claims, f"_claim_names.{name}"):
        return Forbidden(
            "You are in more groups than the provider sends. A tenant admin can have it send "
            "only the groups that are assigned to Kithbase."
        )
    return Forbidden(
        f"The provider sent no groups for you (no “{name}” claim). Ask a tenant admin."
    )

"""A tenant's OpenID Connect provider, and which of its groups have which role."""

from collections.abc import Iterable, Mapping
from uuid import UUID

from core import audit, staff
from core.actors import STAFF_ROLES, Actor, Capability
from core.errors import Invalid
from core.isolation import tenant_transaction
from core.models import CompanyIdentity, IdentityProvider, Tenant
from core.secrets import seal
from core.signin import oidc

SCOPES = "openid profile email"
GROUPS_CLAIM = "groups"
# People can often set these themselves, and a provider may give them to someone else later.
_PERSONAL_CLAIMS = {
    *("email", "email_verified", "emails", "upn", "unique_name", "preferred_username"),
    *("name", "given_name", "family_name", "nickname"),
}


def provider_of(tenant_id: UUID) -> IdentityProvider | None:
    with tenant_transaction(tenant_id):
        return IdentityProvider.objects.first()


def save_provider(
    *,
    actor: Actor,
    issuer: str,
    client_id: str,
    client_secret: str = "",
    scopes: str = SCOPES,
    groups_claim: str = GROUPS_CLAIM,
    role_groups: Mapping[str, Iterable[str]],
) -> IdentityProvider:
    """An empty secret keeps the stored one. Changed groups apply to everyone at once."""
    actor.require(Capability.ADMINISTER)
    mapping = {role: found for role, groups in role_groups.items() if (found := [*groups])}
    if mapping.keys() - STAFF_ROLES.keys():
        raise Invalid(f"A role is one of: {', '.join(STAFF_ROLES)}.", field="role_groups")
    if not mapping:
        raise Invalid("Give a role to at least one group.", field="role_groups")
    if groups_claim.lower() in _PERSONAL_CLAIMS:
        raise Invalid("A name or an email address cannot stand for a group.", field="groups_claim")
    try:
        issuer, endpoints = oidc.discover(issuer)
    except oidc.ProviderError as error:
        raise Invalid(error.detail, field="issuer") from None
    with tenant_transaction(actor.tenant_id), staff.keeping_an_admin(actor.tenant_id):
        provider = IdentityProvider.objects.first() or IdentityProvider(tenant_id=actor.tenant_id)
        if client_secret:
            provider.sealed_secret = seal(client_secret)
        elif (issuer, client_id) != (provider.issuer, provider.client_id):
            # Or the stored secret could be read by naming a server of one's own.
            raise Invalid("A new issuer or client needs its secret.", field="client_secret")
        provider.issuer, provider.client_id, provider.endpoints = issuer, client_id, endpoints
        provider.scopes = " ".join(dict.fromkeys(["openid", *scopes.replace(",", " ").split()]))
        provider.groups_claim, provider.role_groups = groups_claim, mapping
        provider.save()
        audit.record(actor=actor, action="company_sign_in.save", new_secret=bool(client_secret))
        _apply(actor, provider)
    return provider


def remove_provider(*, actor: Actor) -> None:
    """Its accounts stay, without roles, and work again if the same provider is set up anew."""
    actor.require(Capability.ADMINISTER)
    with tenant_transaction(actor.tenant_id), staff.keeping_an_admin(actor.tenant_id):
        if IdentityProvider.objects.all().delete()[0]:
            audit.record(actor=actor, action="company_sign_in.remove")
            _apply(actor, None)


def roles_for(provider: IdentityProvider, groups: Iterable[str]) -> set[str]:
    groups = set(groups)
    return {role for role, members in provider.role_groups.items() if groups & set(members)}


def set_roles(actor: Actor, identity: CompanyIdentity, roles: set[str]) -> None:
    user = identity.user
    if roles == staff.roles_of(user):
        return
    staff.replace_roles(user, roles)
    given = ", ".join(sorted(roles)) or "none"
    audit.record(actor=actor, action="company_sign_in.set_roles", target=user, roles=given)
    if not roles:
        staff.end_sessions(user)


def _apply(actor: Actor, provider: IdentityProvider | None) -> None:
    Tenant.objects.filter(id=actor.tenant_id).update(has_company_sign_in=bool(provider))
    for identity in CompanyIdentity.objects.select_related("user"):
        if provider and identity.issuer == provider.issuer:
            set_roles(actor, identity, roles_for(provider, identity.groups))
        else:
            set_roles(actor, identity, set())

"""Staff accounts, their roles, and the reader groups that documents are granted to."""

from collections.abc import Iterable
from uuid import UUID, uuid4

from django.contrib.auth.models import Group

from core import audit
from core.actors import STAFF_ROLES, Actor, Capability
from core.database import lock_until_commit
from core.errors import Conflict, Forbidden, Invalid
from core.isolation import tenant_scope
from core.models import ReaderGroup, User


def actor_for_staff(user: User) -> Actor:
    if not user.tenant_id:
        raise Forbidden("This account belongs to no tenant.")
    roles = user.groups.filter(name__in=STAFF_ROLES).values_list("name", flat=True)
    capabilities = frozenset(capability for role in roles for capability in STAFF_ROLES[role])
    return Actor(user.tenant_id, "staff", str(user), capabilities, user.pk)


def create_staff(*, actor: Actor, username: str, password: str, roles: Iterable[str]) -> User:
    actor.require(Capability.ADMINISTER)
    roles = set(roles)
    if roles - STAFF_ROLES.keys():
        raise Invalid(f"A role is one of: {', '.join(STAFF_ROLES)}.", field="roles")
    with tenant_scope(actor.tenant_id):
        if User.objects.filter(username=username).exists():
            raise Conflict("That user name is taken.", field="username")
        user = User.objects.create_user(
            username, password=password, tenant_id=actor.tenant_id, is_staff=True
        )
        user.groups.set(Group.objects.filter(name__in=roles))
        audit.record(actor=actor, action="staff.create", target=user)
    return user


def ensure_reader_group(tenant_id: UUID, name: str) -> ReaderGroup:
    with tenant_scope(tenant_id):
        lock_until_commit(f"reader groups of {tenant_id}")
        return ReaderGroup.objects.filter(name=name).first() or ReaderGroup.objects.create(
            tenant_id=tenant_id, name=name, group=Group.objects.create(name=f"readers-{uuid4()}")
        )

"""Staff accounts, their roles, and the reader groups that documents are granted to."""

import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from uuid import UUID, uuid4

from django.contrib.auth import SESSION_KEY
from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import Group
from django.contrib.sessions.models import Session
from django.db.models import QuerySet
from django.utils import timezone

from core import audit, limits
from core.actors import STAFF_ROLES, Actor, Capability
from core.database import lock_until_commit
from core.errors import Conflict, Forbidden, Invalid, NotFound
from core.isolation import tenant_transaction
from core.models import CompanyIdentity, ReaderGroup, User


def actor_for_staff(user: User) -> Actor:
    if not user.tenant_id:
        raise Forbidden("This account belongs to no tenant.")
    capabilities = frozenset(each for role in roles_of(user) for each in STAFF_ROLES[role])
    return Actor(user.tenant_id, "staff", str(user), capabilities, user.pk)


def roles_of(user: User) -> set[str]:
    return set(user.groups.filter(name__in=STAFF_ROLES).values_list("name", flat=True))


def replace_roles(user: User, roles: Iterable[str]) -> None:
    user.groups.set([*_role_groups(roles), *user.groups.exclude(name__in=STAFF_ROLES)])


def is_connected(user: User) -> bool:
    """Whether they sign in with a company account. Call it in their tenant's transaction."""
    return CompanyIdentity.objects.filter(user=user).exists()


def lock_staff(tenant_id: UUID) -> None:
    lock_until_commit(f"staff of {tenant_id}")


@contextmanager
def keeping_an_admin(tenant_id: UUID) -> Iterator[None]:
    """Refuses a change that leaves nobody to administer the tenant."""
    lock_staff(tenant_id)
    admins = staff_of(tenant_id).filter(is_active=True, groups__name="Tenant admin")
    had_admin = admins.exists()
    yield
    if had_admin and not admins.exists():
        raise Conflict("That would remove the last tenant admin. Appoint another one first.")


def confirm_password(*, actor: Actor, password: str) -> User:
    """The actor's own account. A browser left signed in must not be enough to take it over."""
    user = staff_of(actor.tenant_id).filter(id__in=[actor.user_id]).first()
    if not (user and user.check_password(password)):
        raise Invalid("That is not your password.", field="password")
    return user


def staff_of(tenant_id: UUID) -> QuerySet[User]:
    return User.objects.filter(tenant_id=tenant_id, is_staff=True).order_by("username")


def get_staff(*, actor: Actor, user_id: int) -> User:
    actor.require(Capability.ADMINISTER)
    if user := staff_of(actor.tenant_id).filter(id=user_id).first():
        return user
    raise NotFound("There is no such person.")


def new_password() -> str:
    return secrets.token_urlsafe(15)


def create_staff(*, actor: Actor, username: str, password: str, roles: Iterable[str]) -> User:
    actor.require(Capability.ADMINISTER)
    groups = _role_groups(roles)
    with tenant_transaction(actor.tenant_id):
        lock_until_commit(f"user name {username}")
        if User.objects.filter(username=username).exists():
            raise Conflict("That user name is taken.", field="username")
        user = User.objects.create_user(
            username, password=password, tenant_id=actor.tenant_id, is_staff=True
        )
        user.groups.set(groups)
        audit.record(actor=actor, action="staff.create", target=user)
    return user


def update_staff(
    *, actor: Actor, user_id: int, name: str, roles: Iterable[str], is_active: bool = True
) -> User:
    """Accounts are switched off, never deleted, so that the audit log keeps its names."""
    roles = set(roles)
    with tenant_transaction(actor.tenant_id), keeping_an_admin(actor.tenant_id):
        user = get_staff(actor=actor, user_id=user_id)
        if is_connected(user) and roles != roles_of(user):
            raise Conflict("Their groups at the provider decide their roles.", field="roles")
        user.first_name, user.last_name, user.is_active = name, "", is_active
        user.save(update_fields=["first_name", "last_name", "is_active"])
        replace_roles(user, roles)
        if not is_active:
            end_sessions(user)
        given = ", ".join(sorted(roles))
        audit.record(actor=actor, action="staff.update", target=user, roles=given, active=is_active)
    return user


def reset_password(*, actor: Actor, user_id: int) -> str:
    """Returns the new password. The person's sessions end, as does their company sign-in."""
    password = new_password()
    with tenant_transaction(actor.tenant_id):
        user = get_staff(actor=actor, user_id=user_id)
        user.password = make_password(password)
        user.save(update_fields=["password"])
        CompanyIdentity.objects.filter(user=user).delete()
        audit.record(actor=actor, action="staff.reset_password", target=user)
    return password


class AuditedPasswordChange:
    """Not a check: Django tells its password validators of each change, by any form or command."""

    def validate(self, password: str, user: User | None = None) -> None:
        pass

    def get_help_text(self) -> str:
        return "A new password signs you out everywhere else."

    def password_changed(self, password: str, user: User) -> None:
        if user.tenant_id:
            with tenant_transaction(user.tenant_id):
                audit.record(
                    actor=actor_for_staff(user), action="staff.change_password", target=user
                )


def set_reader_groups(*, actor: Actor, user_id: int, names: Iterable[str]) -> None:
    """Replace the reader groups of a person, or of a key's user."""
    actor.require(Capability.ADMINISTER)
    names = set(names)
    with tenant_transaction(actor.tenant_id):
        user = User.objects.filter(tenant_id=actor.tenant_id, id=user_id).first()
        if not user:
            raise NotFound("There is no such person or key.")
        chosen = list(ReaderGroup.objects.filter(name__in=names))
        if len(chosen) < len(names):
            raise Invalid("There is no such reader group.", field="reader_groups")
        roles = user.groups.filter(name__in=STAFF_ROLES).values_list("id", flat=True)
        user.groups.set([*roles, *(each.group_id for each in chosen)])
        ids = [each.id for each in chosen]
        audit.record(actor=actor, action="reader_group.assign", target=user, groups=ids)


def create_reader_group(*, actor: Actor, name: str) -> ReaderGroup:
    actor.require(Capability.ADMINISTER)
    if not 0 < len(name) <= limits.NAME_CHARACTERS:
        raise Invalid(f"A name has 1 to {limits.NAME_CHARACTERS} characters.", field="name")
    with tenant_transaction(actor.tenant_id):
        if ReaderGroup.objects.filter(name=name).exists():
            raise Conflict("A reader group has that name already.", field="name")
        readers = ensure_reader_group(actor.tenant_id, name)
        audit.record(actor=actor, action="reader_group.create", target=readers)
    return readers


def get_reader_group(*, actor: Actor, group_id: UUID) -> ReaderGroup:
    actor.require(Capability.ADMINISTER)
    with tenant_transaction(actor.tenant_id):
        if readers := ReaderGroup.objects.select_related("group").filter(id=group_id).first():
            return readers
    raise NotFound("There is no such reader group.")


def delete_reader_group(*, actor: Actor, group_id: UUID) -> None:
    """Its grants go with it."""
    with tenant_transaction(actor.tenant_id):
        readers = get_reader_group(actor=actor, group_id=group_id)
        audit.record(actor=actor, action="reader_group.delete", target=readers)
        readers.group.delete()


def ensure_reader_group(tenant_id: UUID, name: str) -> ReaderGroup:
    with tenant_transaction(tenant_id):
        lock_until_commit(f"reader groups of {tenant_id}")
        return ReaderGroup.objects.filter(name=name).first() or ReaderGroup.objects.create(
            tenant_id=tenant_id, name=name, group=Group.objects.create(name=f"readers-{uuid4()}")
        )


def end_sessions(user: User, *, keeping: str = "") -> None:
    """Django only ignores them, so they would work again if the account were switched back on."""
    current = Session.objects.filter(expire_date__gt=timezone.now())
    for session in current.exclude(session_key=keeping).iterator():
        if session.get_decoded().get(SESSION_KEY) == str(user.pk):
            session.delete()


def _role_groups(roles: Iterable[str]) -> list[Group]:
    roles = set(roles)
    if roles - STAFF_ROLES.keys():
        raise Invalid(f"A role is one of: {', '.join(STAFF_ROLES)}.", field="roles")
    return list(Group.objects.filter(name__in=roles).order_by("name"))

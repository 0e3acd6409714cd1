"""Giving and taking away access. Whoever may publish something may share it."""

from dataclasses import dataclass
from itertools import chain
from typing import Any, Literal
from uuid import UUID

from django.contrib.auth.models import Group, Permission
from django.db.models import Q, QuerySet
from django.utils import timezone

from core import audit
from core.actors import KEY_ROLES, STAFF_ROLES, Actor, Capability
from core.database import lock_until_commit
from core.errors import Invalid, NotFound
from core.isolation import tenant_transaction
from core.models import User
from core.staff import ensure_reader_group, get_reader_group
from knowledge import access
from knowledge.access import CAPABILITIES, Level
from knowledge.models import Collection, Document

Target = Collection | Document
MEMBER_TYPES = ("user", "key")
GRANTEE_TYPES = (*MEMBER_TYPES, "group", "role")
_PUBLISHER = "Publisher"


@dataclass(frozen=True)
class Grantee:
    """A user name, a key's id, a reader group's name, or a staff role such as `Editor`."""

    type: Literal["user", "key", "group", "role"]
    name: str


@dataclass(frozen=True)
class Grant:
    grantee: Grantee
    level: Level
    inherited: bool = False  # From the document's collection.


@dataclass(frozen=True)
class Audience:
    is_open: bool
    grants: list[Grant]
    # Each active member of staff and key with any access, whatever gives it.
    accounts: list[tuple[User, Level]]


def set_grant(*, actor: Actor, target: Target, grantee: Grantee, level: Level | None) -> None:
    """Replace what the grantee may do here. None revokes it."""
    with tenant_transaction(actor.tenant_id):
        _require(actor, Level.PUBLISH, target)
        holder = _holder(actor.tenant_id, grantee)
        lock_until_commit(f"grants on {target.id}")
        write_grant(target, holder, level)
        audit.record(
            actor=actor,
            action="grant.set" if level else "grant.revoke",
            target=target,
            level=level,
            **{"user" if isinstance(holder, User) else "group": holder.pk},  # type: ignore[arg-type]
        )


def write_grant(target: Target, holder: User | Group, level: Level | None) -> None:
    """One row for the level and each below it, as django-guardian expects. Checks nothing."""
    field = "user" if isinstance(holder, User) else "group"
    rows = getattr(target, f"{field}_grants")
    rows.filter(**{field: holder}).delete()
    levels = _up_to(level) if level else []
    permissions = Permission.objects.filter(
        content_type__app_label="knowledge",
        codename__in=[f"{each}_{target._meta.model_name}" for each in levels],
    )
    for permission in permissions:
        rows.create(tenant_id=target.tenant_id, permission=permission, **{field: holder})


def list_grants(*, actor: Actor, target: Target) -> list[Grant]:
    with tenant_transaction(actor.tenant_id):
        _require(actor, Level.CHANGE, target)
        grants = _grants_on(target, inherited=False)
        if isinstance(target, Document):
            grants += _grants_on(target.collection, inherited=True)
        return grants


def set_member(*, actor: Actor, group_id: UUID, account: Grantee, member: bool) -> None:
    """Only an admin may: a reader group opens every document that anyone shared with it."""
    with tenant_transaction(actor.tenant_id):
        readers = get_reader_group(actor=actor, group_id=group_id)
        user = _account(actor.tenant_id, account)
        if member:
            user.groups.add(readers.group)
        else:
            user.groups.remove(readers.group)
        action = "reader_group.join" if member else "reader_group.leave"
        audit.record(actor=actor, action=action, target=user, groups=[readers.id])


def list_members(*, actor: Actor, group_id: UUID) -> list[Grantee]:
    users = User.objects.filter(groups=get_reader_group(actor=actor, group_id=group_id).group)
    return [_grantee(user) for user in users.select_related("key").order_by("id")]


def audience(*, actor: Actor, document: Document) -> Audience:
    """Answers "who can see this?"."""
    with tenant_transaction(actor.tenant_id):
        grants = list_grants(actor=actor, target=document)
        is_open = document.collection.is_open
        levels = {user: _level_of(user, grants, is_open) for user in _active_users(actor.tenant_id)}
        return Audience(is_open, grants, [(user, each) for user, each in levels.items() if each])


def publishers_of(*, actor: Actor, document: Document) -> list[User]:
    """The staff with the Publisher role who may publish it. Tenant admins always may."""
    accounts = audience(actor=actor, document=document).accounts
    return [
        user
        for user, level in accounts
        if level == Level.PUBLISH and any(group.name == _PUBLISHER for group in user.groups.all())
    ]


def let_publishers_in(actor: Actor, document: Document) -> None:
    """An Editor cannot share their own collection, so asking for review shares the one document.

    Someone else's collection, or one that has a publisher, is left as its owner set it up.
    """
    if actor.can(Capability.PUBLISH_DOCUMENTS) or document.collection.is_open:
        return
    is_theirs = document.collection.user_grants.filter(
        user_id__in=[actor.user_id], permission__codename="publish_collection"
    ).exists()
    if is_theirs and not publishers_of(actor=actor, document=document):
        role = Group.objects.get(name=_PUBLISHER)
        lock_until_commit(f"grants on {document.id}")
        write_grant(document, role, Level.PUBLISH)
        audit.record(
            actor=actor, action="grant.set", target=document, level=Level.PUBLISH, group=role.pk
        )


def _active_users(tenant_id: UUID) -> QuerySet[User]:
    users = User.objects.filter(
        Q(key__expires_at=None) | Q(key__expires_at__gt=timezone.now()),
        tenant_id=tenant_id,
        is_active=True,
        key__revoked_at=None,
    )
    users = users.select_related("key").prefetch_related("groups__reader_group")
    return users.order_by("first_name", "username")


def _level_of(user: User, grants: list[Grant], is_open: bool) -> Level | None:
    """What `access.reach` decides, from rows that are already loaded."""
    names = {_grantee(user), *map(_grantee, user.groups.all())}
    if hasattr(user, "key"):
        capabilities = KEY_ROLES[user.key.role]
    else:
        roles = (STAFF_ROLES.get(each.name, ()) for each in names if each.type == "role")
        capabilities = frozenset(chain.from_iterable(roles))
    granted = [grant.level for grant in grants if grant.grantee in names]
    if is_open or Capability.ADMINISTER in capabilities:
        granted = [Level.PUBLISH]
    included = {each for level in granted for each in _up_to(level)}
    allowed = [each for each in Level if each in included and CAPABILITIES[each] in capabilities]
    return allowed[-1] if allowed else None


def _up_to(level: Level) -> list[Level]:
    return list(Level)[: list(Level).index(level) + 1]


def _require(actor: Actor, level: Level, target: Target) -> None:
    if isinstance(target, Document):
        access.require(actor, level, target)
    else:
        access.require_in(actor, level, target)


def _holder(tenant_id: UUID, grantee: Grantee) -> User | Group:
    if grantee.type == "group":
        return ensure_reader_group(tenant_id, grantee.name).group
    if grantee.type == "role":
        if grantee.name not in STAFF_ROLES:
            raise Invalid(f"A role is one of: {', '.join(STAFF_ROLES)}.", field="name")
        return Group.objects.get(name=grantee.name)
    return _account(tenant_id, grantee)


def _account(tenant_id: UUID, grantee: Grantee) -> User:
    users = User.objects.filter(tenant_id=tenant_id)
    try:
        if grantee.type == "key":
            return users.get(key__id=UUID(grantee.name))
        return users.get(username=grantee.name, key=None)
    except (User.DoesNotExist, ValueError):
        raise NotFound(f"There is no such {grantee.type}.", field="name") from None


def _grants_on(target: Target, *, inherited: bool) -> list[Grant]:
    held: dict[Grantee, list[Level]] = {}
    row: Any
    for row in [
        *target.user_grants.select_related("permission", "user__key").order_by("id"),
        *target.group_grants.select_related("permission", "group__reader_group").order_by("id"),
    ]:
        holder = getattr(row, "user", None) or row.group
        held.setdefault(_grantee(holder), []).append(Level(row.permission.codename.split("_")[0]))
    return [
        Grant(grantee, max(levels, key=list(Level).index), inherited)
        for grantee, levels in held.items()
    ]


def _grantee(holder: User | Group) -> Grantee:
    if isinstance(holder, User):
        key = getattr(holder, "key", None)
        return Grantee("key", str(key.id)) if key else Grantee("user", holder.username)
    readers = getattr(holder, "reader_group", None)
    return Grantee("group", readers.name) if readers else Grantee("role", holder.name)

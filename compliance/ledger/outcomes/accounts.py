"""Who may sign in or call, and with which roles and reader groups."""

from contextlib import suppress
from uuid import UUID

from django.contrib.auth.models import Group
from django.db.models import Q

from compliance.ledger.decisions import Act, DecisionKind, Redo, State
from core.actors import STAFF_ROLES
from core.errors import NotFound
from core.keys import revoke_key
from core.models import User
from core.secrets import seal, unseal
from core.tombstones import digest


def user_reference(user: User) -> str:
    """A restore rewinds the sequence of user ids, so the number alone may be someone else's."""
    assert user.tenant_id
    return f"{user.pk}:{digest(user.tenant_id, user.username, str(user.date_joined))}"


def find_user(tenant_id: UUID, reference: str) -> User | None:
    user = User.objects.filter(tenant_id=tenant_id, pk=reference.partition(":")[0]).first()
    return user if user and user_reference(user) == reference else None


def find_groups(tenant_id: UUID, names: list[str]) -> list[Group]:
    """A Django group has a role's name, or a random one if it stands behind a reader group."""
    ours = Q(name__in=STAFF_ROLES) | Q(reader_group__tenant_id=tenant_id)
    return list(Group.objects.filter(ours, name__in=names))


def _observe_rights(act: Act) -> dict[str, State]:
    user = User.objects.get(pk=act.entry.target_id)
    groups = sorted(user.groups.values_list("name", flat=True))
    return {user_reference(user): {"active": user.is_active, "groups": groups}}


def _enforce_rights(redo: Redo) -> None:
    if user := find_user(redo.actor.tenant_id, redo.id):
        User.objects.filter(pk=user.pk).update(is_active=redo.state["active"])
        user.groups.set(find_groups(redo.actor.tenant_id, redo.state["groups"]))


def _observe_password(act: Act) -> dict[str, State]:
    user = User.objects.get(pk=act.entry.target_id)
    return {user_reference(user): {"sealed": seal(user.password).decode()}}


def _enforce_password(redo: Redo) -> None:
    if user := find_user(redo.actor.tenant_id, redo.id):
        User.objects.filter(pk=user.pk).update(password=unseal(redo.state["sealed"].encode()))


def _revoke(redo: Redo) -> None:
    with suppress(NotFound):
        revoke_key(actor=redo.actor, key_id=UUID(redo.id))


RIGHTS = DecisionKind("rights", _observe_rights, _enforce_rights)
PASSWORD = DecisionKind("password", _observe_password, _enforce_password)
REVOKED = DecisionKind("revoked", lambda act: {act.entry.target_id: {}}, _revoke)

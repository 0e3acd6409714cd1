from collections.abc import Iterator
from contextlib import contextmanager
from uuid import UUID, uuid4

from django.contrib.auth.models import Group
from django.core.files.storage import default_storage
from django.db import transaction
from django.dispatch import Signal

from core import audit, limits
from core.actors import Actor, Capability
from core.database import query
from core.errors import Invalid, NotFound
from core.isolation import all_subjects_transaction, tenant_transaction
from core.models import ReaderGroup, Tenant
from core.registry import declarations

# Sent with `tenant`, inside its transaction, so that higher apps can add their defaults.
tenant_created = Signal()


def ensure_tenant(name: str, *, throwaway: bool = False) -> Tenant:
    if not 0 < len(name.strip()) <= limits.NAME_CHARACTERS:
        raise Invalid(f"A name has 1 to {limits.NAME_CHARACTERS} characters.", field="tenant")
    with transaction.atomic():
        tenant, created = Tenant.objects.get_or_create(name=name, defaults={"throwaway": throwaway})
        if created:
            with tenant_transaction(tenant.id):
                tenant_created.send(Tenant, tenant=tenant)
    return tenant


def chosen_tenant(name: str | None) -> Tenant:
    """The tenant that a command means: the named one, or the only one."""
    tenants = Tenant.objects.filter(throwaway=False)
    found = list(tenants.filter(name=name) if name else tenants)
    if len(found) == 1:
        return found[0]
    names = ", ".join(tenants.order_by("name").values_list("name", flat=True))
    if not names:
        raise NotFound("There is no tenant yet. `kithbase create_key --tenant NAME` makes one.")
    raise Invalid(f"Choose a tenant with --tenant: {names}.")


def set_rate_limit(*, actor: Actor, requests_per_minute: int | None) -> None:
    """For each of the tenant's keys. None lifts the limit."""
    actor.require(Capability.ADMINISTER)
    if requests_per_minute is not None and not 0 < requests_per_minute < 2**31:
        raise Invalid("Give a whole number from 1, or none.", field="requests_per_minute")
    with tenant_transaction(actor.tenant_id):
        Tenant.objects.filter(id=actor.tenant_id).update(requests_per_minute=requests_per_minute)
        audit.record(actor=actor, action="tenant.set_rate_limit", limit=requests_per_minute)


def storage_path(tenant_id: UUID, *parts: object) -> str:
    """Where a tenant's file goes in the default storage. Parts are ids, never users' names."""
    return "/".join(["tenants", str(tenant_id), *map(str, parts)])


def stored_files(folder: str) -> Iterator[str]:
    try:
        folders, files = default_storage.listdir(folder)
    except FileNotFoundError:
        return
    yield from (f"{folder}/{name}" for name in files)
    for name in folders:
        yield from stored_files(f"{folder}/{name}")


@contextmanager
def throwaway_tenant(purpose: str) -> Iterator[Tenant]:
    tenant = ensure_tenant(f"{purpose}-{uuid4().hex[:12]}", throwaway=True)
    try:
        yield tenant
    finally:
        delete_throwaway(tenant)


def delete_throwaway(tenant: Tenant) -> None:
    files = list(stored_files(storage_path(tenant.id)))
    with all_subjects_transaction(tenant.id):
        groups = list(ReaderGroup.objects.values_list("group_id", flat=True))
        # Foreign keys are checked at commit, so the order does not matter.
        for declaration in declarations():
            if declaration.isolation != "none":
                table = declaration.model._meta.db_table
                query(f'DELETE FROM "{table}" WHERE tenant_id = %s', [tenant.id])
        Group.objects.filter(id__in=groups).delete()
        tenant.delete()
    for name in files:
        default_storage.delete(name)

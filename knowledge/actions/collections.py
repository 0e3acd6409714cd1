from typing import Any
from uuid import UUID

from core import audit, limits
from core.actors import Actor, Capability
from core.database import lock_until_commit
from core.errors import Conflict, Invalid, NotFound
from core.isolation import tenant_transaction
from core.models import Tenant, User
from core.rows import select_rows
from knowledge import access
from knowledge.access import Level
from knowledge.actions.grants import write_grant
from knowledge.models import DEFAULT_COLLECTION, Collection


def create_default_collection(*, tenant: Tenant, **kwargs: Any) -> None:
    Collection.objects.create(tenant=tenant, name=DEFAULT_COLLECTION, is_open=True)


def create_collection(*, actor: Actor, name: str, description: str = "") -> Collection:
    """It starts closed to everyone but its creator and the tenant's admins."""
    actor.require(Capability.EDIT_DOCUMENTS)
    with tenant_transaction(actor.tenant_id):
        _claim_name(actor, name)
        collection = Collection.objects.create(
            tenant_id=actor.tenant_id, name=name, description=description
        )
        if actor.user_id:
            write_grant(collection, User.objects.get(id=actor.user_id), Level.PUBLISH)
        audit.record(actor=actor, action="collection.create", target=collection)
    return collection


def collection_named(actor: Actor, name: str) -> Collection:
    """The collection of that name, created if it is new. Call it in the tenant's transaction."""
    if found := select_rows(Collection, "WHERE name = %s", [name]):
        return found[0]
    lock_until_commit(f"collections of {actor.tenant_id}")
    return Collection.objects.filter(name=name).first() or create_collection(actor=actor, name=name)


def get_collection(*, actor: Actor, collection_id: UUID) -> Collection:
    actor.require(Capability.READ_DOCUMENTS)
    with tenant_transaction(actor.tenant_id):
        if collection := access.collections_for(actor).filter(id=collection_id).first():
            return collection
    raise NotFound("There is no such collection.")


def update_collection(
    *,
    actor: Actor,
    collection_id: UUID,
    name: str | None = None,
    description: str | None = None,
    is_open: bool | None = None,
) -> Collection:
    with tenant_transaction(actor.tenant_id):
        collection = get_collection(actor=actor, collection_id=collection_id)
        access.require_in(actor, Level.PUBLISH, collection)
        if name not in (None, collection.name):
            _keep_default(collection)
            _claim_name(actor, str(name))
        if collection.name == DEFAULT_COLLECTION and is_open not in (None, collection.is_open):
            actor.require(Capability.ADMINISTER)
        changes = {"name": name, "description": description, "is_open": is_open}
        Collection.objects.filter(id=collection.id).update(
            **{field: value for field, value in changes.items() if value is not None}
        )
        audit.record(actor=actor, action="collection.update", target=collection, is_open=is_open)
        collection.refresh_from_db()
    return collection


def delete_collection(*, actor: Actor, collection_id: UUID) -> None:
    with tenant_transaction(actor.tenant_id):
        collection = get_collection(actor=actor, collection_id=collection_id)
        access.require_in(actor, Level.PUBLISH, collection)
        _keep_default(collection)
        # The lock makes a document that is being added either show here or fail.
        Collection.objects.select_for_update().filter(id=collection.id).first()
        if collection.documents.exists():
            raise Conflict("The collection still has documents. Move or delete them first.")
        if (
            collection.sources.exclude(kind="folder").exists()
            or collection.restricted_sources.exists()
        ):
            raise Conflict("A source puts its documents here. Delete the source first.")
        audit.record(actor=actor, action="collection.delete", target=collection)
        collection.delete()


def _claim_name(actor: Actor, name: str) -> None:
    if not name.strip() or len(name) > limits.NAME_CHARACTERS:
        raise Invalid(f"A name has 1 to {limits.NAME_CHARACTERS} characters.", field="name")
    lock_until_commit(f"collections of {actor.tenant_id}")
    if Collection.objects.filter(name=name).exists():
        raise Conflict("A collection has that name already.", field="name")


def _keep_default(collection: Collection) -> None:
    if collection.name == DEFAULT_COLLECTION:
        raise Conflict("The default collection cannot be renamed or deleted.")

"""Which documents an actor may view, change or publish. Call these inside the tenant's transaction.

Grants are read afresh for each request, and searches, lists and single objects all derive from
`reach`, so they cannot disagree.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from uuid import UUID

from django.db.models import Q, QuerySet

from core.actors import Actor, Capability
from core.database import SqlStatement
from core.errors import Forbidden, NotFound
from core.pipeline import Steps, run
from knowledge.models import Collection, Document, Version

# The columns that can be as large as a file.
BULKY = ("text", "content")


class Level(StrEnum):
    """Each level includes those before it."""

    VIEW = "view"
    CHANGE = "change"
    PUBLISH = "publish"


CAPABILITIES = {
    Level.VIEW: Capability.READ_DOCUMENTS,
    Level.CHANGE: Capability.EDIT_DOCUMENTS,
    Level.PUBLISH: Capability.PUBLISH_DOCUMENTS,
}


@dataclass(frozen=True)
class Reach:
    """Whole collections, and single documents with the collection that each is in."""

    collections: frozenset[UUID]
    documents: dict[UUID, UUID]

    def includes(self, document_id: UUID, collection_id: UUID) -> bool:
        return collection_id in self.collections or document_id in self.documents

    def __and__(self, other: "Reach") -> "Reach":
        singles = (self.documents | other.documents).items()
        return Reach(
            self.collections & other.collections,
            dict(each for each in singles if self.includes(*each) and other.includes(*each)),
        )


def _granted(kind: str) -> str:
    return f"""SELECT g.content_object_id FROM (
            SELECT content_object_id, permission_id FROM knowledge_{kind}usergrant
            WHERE user_id = %(user)s::bigint
            UNION ALL
            SELECT content_object_id, permission_id FROM knowledge_{kind}groupgrant
            WHERE group_id = ANY(ARRAY(SELECT id FROM audience))
        ) g JOIN auth_permission p ON p.id = g.permission_id
        WHERE p.codename = %(level)s::text || '_{kind}'"""


_REACH = f"""
    WITH audience(id) AS (
        SELECT group_id FROM core_user_groups WHERE user_id = %(user)s::bigint
        UNION ALL
        SELECT group_id FROM core_readergroup WHERE name = ANY(%(groups)s::text[])
    )
    SELECT id, NULL::uuid FROM knowledge_collection
    WHERE is_open OR %(everything)s OR id IN ({_granted("collection")})
    UNION ALL
    SELECT collection_id, id FROM knowledge_document
    WHERE id = ANY(ARRAY({_granted("document")}))"""


def reach(actor: Actor, level: Level, reader_groups: Sequence[str] | None = None) -> Reach:
    return run(find_reach(actor, level, reader_groups))


def find_reach(
    actor: Actor, level: Level, reader_groups: Sequence[str] | None = None
) -> Steps[Reach]:
    """With `reader_groups`, only what is also open or granted to one of those groups."""
    if not actor.can(CAPABILITIES[level]):
        return Reach(frozenset(), {})
    own = yield from _reach(level, user=actor.user_id, everything=actor.can(Capability.ADMINISTER))
    if reader_groups is None:
        return own
    return own & (yield from _reach(level, groups=reader_groups))


def _reach(
    level: Level, *, user: int | None = None, groups: Sequence[str] = (), everything: bool = False
) -> Steps[Reach]:
    params = {"level": level.value, "user": user, "groups": list(groups), "everything": everything}
    rows = yield SqlStatement(_REACH, params)
    return Reach(
        frozenset(collection for collection, document in rows if not document),
        {document: collection for collection, document in rows if document},
    )


def collections_for(actor: Actor, level: Level = Level.VIEW) -> QuerySet[Collection]:
    return Collection.objects.filter(id__in=reach(actor, level).collections)


def documents_for(
    actor: Actor, level: Level = Level.VIEW, reader_groups: Sequence[str] | None = None
) -> QuerySet[Document]:
    """A document with no live version is visible only to those who may change it."""
    documents = Document.objects.filter(_within(reach(actor, level, reader_groups)))
    if level != Level.VIEW:
        return documents
    return documents.filter(Q(live_version__isnull=False) | _within(reach(actor, Level.CHANGE)))


def versions_for(actor: Actor, reader_groups: Sequence[str] | None = None) -> QuerySet[Version]:
    """Readers see the versions that were ever live, so old citations open. Editors see all."""
    return Version.objects.filter(
        _within(reach(actor, Level.VIEW, reader_groups), "document__"),
        Q(published_at__isnull=False) | _within(reach(actor, Level.CHANGE), "document__"),
    )


def may(actor: Actor, level: Level, document: Document) -> bool:
    return reach(actor, level).includes(document.id, document.collection_id)


def require(actor: Actor, level: Level, document: Document) -> None:
    actor.require(CAPABILITIES[level])
    if not may(actor, level, document):
        if not may(actor, Level.VIEW, document):
            raise NotFound("There is no such document.")
        raise Forbidden(f"You have no grant to {level} this document.")


def require_in(actor: Actor, level: Level, collection: Collection) -> None:
    actor.require(CAPABILITIES[level])
    if collection.id not in reach(actor, level).collections:
        raise Forbidden(f"You have no grant to {level} in this collection.", field="collection")


def locked_document(actor: Actor, level: Level, document_id: UUID) -> Document:
    """Every change to a document or its versions holds this lock until it commits."""
    actor.require(CAPABILITIES[level])
    document = Document.objects.select_for_update(no_key=True).filter(id=document_id).first()
    if not document:
        raise NotFound("There is no such document.")
    require(actor, level, document)
    return document


def numbered(versions: QuerySet[Version], number: int) -> Version:
    if version := versions.filter(number=number).first():
        return version
    raise NotFound("There is no such document or version.")


def _within(granted: Reach, path: str = "") -> Q:
    return Q(**{f"{path}collection_id__in": granted.collections}) | Q(
        **{f"{path}id__in": list(granted.documents)}
    )

"""Collections, and the grants on collections and documents."""

from uuid import UUID

from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from core.actors import Capability
from core.api.fields import StrictSerializer
from core.api.paging import PageQuery, page, page_of
from core.api.views import ApiView
from core.isolation import tenant_transaction
from knowledge import access
from knowledge.actions import collections, documents, grants
from knowledge.api import requests
from knowledge.api.responses import CollectionSerializer, GrantSerializer


class CollectionList(ApiView):
    @extend_schema(
        operation_id="collections_list",
        parameters=[PageQuery],
        responses=page_of(CollectionSerializer),
    )
    def get(self, request: Request) -> Response:
        """List the collections that the key may read."""
        self.actor.require(Capability.READ_DOCUMENTS)
        params = self.params(PageQuery)
        with tenant_transaction(self.actor.tenant_id):
            present = CollectionSerializer(many=True).to_representation
            return Response(page(request, access.collections_for(self.actor), params, present))

    @extend_schema(request=requests.NewCollectionSerializer, responses={201: CollectionSerializer})
    def post(self, request: Request) -> Response:
        """Create a collection. It is closed to all but its creator and admins."""
        body = self.body(requests.NewCollectionSerializer)
        collection = collections.create_collection(actor=self.actor, **body)
        return Response(CollectionSerializer(collection).data, 201)


class CollectionDetail(ApiView):
    @extend_schema(responses=CollectionSerializer)
    def get(self, request: Request, id: UUID) -> Response:
        """Read a collection."""
        self.params(StrictSerializer)
        collection = collections.get_collection(actor=self.actor, collection_id=id)
        return Response(CollectionSerializer(collection).data)

    @extend_schema(request=requests.CollectionChangeSerializer, responses=CollectionSerializer)
    def patch(self, request: Request, id: UUID) -> Response:
        """Rename, describe, open or close a collection."""
        body = self.body(requests.CollectionChangeSerializer)
        collection = collections.update_collection(actor=self.actor, collection_id=id, **body)
        return Response(CollectionSerializer(collection).data)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, id: UUID) -> Response:
        """Delete an empty collection."""
        self.params(StrictSerializer)
        collections.delete_collection(actor=self.actor, collection_id=id)
        return Response(status=204)


class _Grants(ApiView):
    def target(self, id: UUID) -> grants.Target:
        raise NotImplementedError

    @extend_schema(responses=page_of(GrantSerializer))
    def get(self, request: Request, id: UUID) -> Response:
        """List who has a grant here."""
        self.params(StrictSerializer)
        found = grants.list_grants(actor=self.actor, target=self.target(id))
        return Response({"results": GrantSerializer(found, many=True).data, "next": None})

    @extend_schema(request=requests.GrantChangeSerializer, responses={204: None})
    def post(self, request: Request, id: UUID) -> Response:
        """Give, change or revoke one grant. It holds from the next request."""
        body = self.body(requests.GrantChangeSerializer)
        grants.set_grant(
            actor=self.actor,
            target=self.target(id),
            grantee=grants.Grantee(body["type"], body["name"]),
            level=None if body["level"] == "none" else access.Level(body["level"]),
        )
        return Response(status=204)


class CollectionGrants(_Grants):
    def target(self, id: UUID) -> grants.Target:
        return collections.get_collection(actor=self.actor, collection_id=id)


class DocumentGrants(_Grants):
    def target(self, id: UUID) -> grants.Target:
        return documents.get_document(actor=self.actor, document_id=id)

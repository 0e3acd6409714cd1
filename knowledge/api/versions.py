from uuid import UUID

from django.http import FileResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from core.actors import Capability
from core.api.fields import StrictSerializer
from core.api.paging import PageQuery, page, page_of
from core.api.views import ApiView
from core.errors import NotFound
from core.isolation import tenant_transaction
from knowledge import access
from knowledge.actions import documents, publishing
from knowledge.api.requests import ExpirySerializer, PublicationSerializer
from knowledge.api.responses import CitationSerializer, VersionSerializer, VersionTextSerializer

_BYTES = "application/octet-stream"


class VersionList(ApiView):
    @extend_schema(
        operation_id="documents_versions_list",
        parameters=[PageQuery],
        responses=page_of(VersionSerializer),
    )
    def get(self, request: Request, id: UUID) -> Response:
        """List a document's versions, newest first. Only editors see those that were never live."""
        self.actor.require(Capability.READ_DOCUMENTS)
        params = self.params(PageQuery)
        with tenant_transaction(self.actor.tenant_id):
            versions = access.versions_for(self.actor).filter(document_id=id)
            if not versions.exists():
                raise NotFound("There is no such document.")
            rows = versions.select_related("author").defer(*access.BULKY)
            return Response(
                page(request, rows, params, VersionSerializer(many=True).to_representation)
            )


class VersionDetail(ApiView):
    @extend_schema(responses=VersionTextSerializer)
    def get(self, request: Request, id: UUID, number: int) -> Response:
        """Read a version with its text."""
        self.params(StrictSerializer)
        version = documents.get_version(actor=self.actor, document_id=id, number=number)
        version = documents.with_schedule_warnings(actor=self.actor, version=version)
        return Response(VersionTextSerializer(version).data)


class VersionFile(ApiView):
    @extend_schema(responses={(200, _BYTES): OpenApiTypes.BINARY})
    def get(self, request: Request, id: UUID, number: int) -> FileResponse:
        """Download what was sent for this version."""
        self.params(StrictSerializer)
        name, file = documents.open_original(actor=self.actor, document_id=id, number=number)
        # Never the file's own type: a browser would run an uploaded page's scripts.
        return FileResponse(file, as_attachment=True, filename=name, content_type=_BYTES)


class CitationDetail(ApiView):
    @extend_schema(responses=CitationSerializer)
    def get(self, request: Request, id: UUID, number: int, position: int) -> Response:
        """Open a citation, and learn whether its version is still live."""
        self.params(StrictSerializer)
        citation = documents.open_citation(
            actor=self.actor, document_id=id, number=number, position=position
        )
        return Response(CitationSerializer(citation).data)


class Publication(ApiView):
    @extend_schema(request=PublicationSerializer, responses=VersionSerializer)
    def post(self, request: Request, id: UUID, number: int) -> Response:
        """Publish a draft, now or later."""
        body = self.body(PublicationSerializer)
        version = publishing.publish(actor=self.actor, document_id=id, number=number, **body)
        version = documents.with_schedule_warnings(actor=self.actor, version=version)
        return Response(VersionSerializer(version).data)


class Expiry(ApiView):
    @extend_schema(request=ExpirySerializer, responses=VersionSerializer)
    def put(self, request: Request, id: UUID, number: int) -> Response:
        """Set or clear the time at which a version retires."""
        expiry = self.body(ExpirySerializer)
        version = publishing.set_expiry(actor=self.actor, document_id=id, number=number, **expiry)
        return Response(VersionSerializer(version).data)


class Review(ApiView):
    @extend_schema(request=None, responses=VersionSerializer)
    def post(self, request: Request, id: UUID, number: int) -> Response:
        """Send a draft for review."""
        self.body(StrictSerializer)
        version = publishing.send_for_review(actor=self.actor, document_id=id, number=number)
        return Response(VersionSerializer(version).data)


class ReturnToDraft(ApiView):
    @extend_schema(request=None, responses=VersionSerializer)
    def post(self, request: Request, id: UUID, number: int) -> Response:
        """Decline a version in review, or cancel a scheduled one."""
        self.body(StrictSerializer)
        version = publishing.return_to_draft(actor=self.actor, document_id=id, number=number)
        return Response(VersionSerializer(version).data)


class Discard(ApiView):
    @extend_schema(request=None, responses=VersionSerializer)
    def post(self, request: Request, id: UUID, number: int) -> Response:
        """Retire a version that was never live, such as a file that cannot be read."""
        self.body(StrictSerializer)
        version = publishing.discard(actor=self.actor, document_id=id, number=number)
        return Response(VersionSerializer(version).data)


class Retry(ApiView):
    @extend_schema(request=None, responses={202: VersionSerializer})
    def post(self, request: Request, id: UUID, number: int) -> Response:
        """Index a failed version again."""
        self.body(StrictSerializer)
        version = publishing.retry_indexing(actor=self.actor, document_id=id, number=number)
        return Response(VersionSerializer(version).data, 202)

from typing import Any
from uuid import UUID

from drf_spectacular.utils import extend_schema
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from core import limits
from core.actors import Capability
from core.api.fields import StrictSerializer
from core.api.paging import page, page_of
from core.api.parsers import BoundedJSONParser, check_storable
from core.api.views import ApiView
from core.isolation import tenant_transaction
from knowledge import access
from knowledge.actions import documents, publishing
from knowledge.actions.drafting import save_document
from knowledge.actions.purging import purge_document
from knowledge.actions.submissions import Submission, check_file_size
from knowledge.api import requests, responses

_SOURCE_FIELDS = ("format", "title", "language", "metadata", "source_url")
_FORM_ALLOWANCE = 4 * limits.METADATA_BYTES


class BoundedUploadParser(MultiPartParser):
    def parse(self, stream: Any, media_type: Any = None, parser_context: Any = None) -> Any:
        declared = int(parser_context["request"].META.get("CONTENT_LENGTH") or 0)
        check_file_size(max(1, declared - _FORM_ALLOWANCE))
        return super().parse(stream, media_type, parser_context)


class DocumentList(ApiView):
    parser_classes = [BoundedJSONParser, BoundedUploadParser]

    @extend_schema(
        operation_id="documents_list",
        parameters=[requests.DocumentQuery],
        responses=page_of(responses.DocumentSerializer),
    )
    def get(self, request: Request) -> Response:
        """List the documents that the key may see, newest first."""
        self.actor.require(Capability.READ_DOCUMENTS)
        params = self.params(requests.DocumentQuery)
        lookups = {"collection": "collection__name", "external_id": "external_id"}
        chosen = {lookup: params[name] for name, lookup in lookups.items() if name in params}
        with tenant_transaction(self.actor.tenant_id):
            rows = documents.with_live_version(access.documents_for(self.actor)).filter(**chosen)
            present = responses.DocumentSerializer(many=True).to_representation
            return Response(page(request, rows, params, present))

    @extend_schema(
        request={
            "application/json": requests.NewDocumentSerializer,
            "multipart/form-data": requests.UploadSerializer,
        },
        responses={202: responses.SavedDocumentSerializer},
    )
    def post(self, request: Request) -> Response:
        """Create a document, or a new version of it if anything changed. A job indexes it."""
        self.actor.require(Capability.EDIT_DOCUMENTS)
        is_upload = request.content_type.lower().startswith("multipart/")
        body = self.body(requests.UploadSerializer if is_upload else requests.NewDocumentSerializer)
        described = {name: body.pop(name) for name in _SOURCE_FIELDS if name in body}
        if is_upload:
            file = body.pop("file")
            check_storable(file.name, ("file",))
            submission = Submission(file.read(), filename=file.name, **described)
            body.setdefault("external_id", file.name)
        else:
            submission = Submission(body.pop("content"), **described)
        saved = save_document(actor=self.actor, submission=submission, **body)
        return Response(responses.SavedDocumentSerializer(saved).data, 202)


class DocumentDetail(ApiView):
    @extend_schema(responses=responses.DocumentSerializer)
    def get(self, request: Request, id: UUID) -> Response:
        """Read a document. Its text is in its versions."""
        self.params(StrictSerializer)
        document = documents.get_document(actor=self.actor, document_id=id)
        return Response(responses.DocumentSerializer(document).data)

    @extend_schema(
        request=requests.DocumentChangeSerializer, responses=responses.DocumentSerializer
    )
    def patch(self, request: Request, id: UUID) -> Response:
        """Move a document to another collection, or set its review date."""
        body = self.body(requests.DocumentChangeSerializer)
        with tenant_transaction(self.actor.tenant_id):
            if "review_on" in body:
                documents.set_review_date(
                    actor=self.actor, document_id=id, review_on=body["review_on"]
                )
            if "collection" in body:
                documents.move_document(
                    actor=self.actor, document_id=id, collection=body["collection"]
                )
            return self.get(request, id)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, id: UUID) -> Response:
        """Delete a document for good, with its versions, files and copies in traces."""
        self.params(StrictSerializer)
        purge_document(actor=self.actor, document_id=id)
        return Response(status=204)


class Withdrawal(ApiView):
    @extend_schema(request=None, responses=responses.DocumentSerializer)
    def post(self, request: Request, id: UUID) -> Response:
        """Take a document out of search at once, and cancel its scheduled versions."""
        self.body(StrictSerializer)
        with tenant_transaction(self.actor.tenant_id):
            document = publishing.withdraw(actor=self.actor, document_id=id)
            return Response(responses.DocumentSerializer(document).data)


class Rollback(ApiView):
    @extend_schema(
        request=requests.RollbackSerializer, responses={202: responses.VersionSerializer}
    )
    def post(self, request: Request, id: UUID) -> Response:
        """Publish a retired version's content again, as a new version."""
        body = self.body(requests.RollbackSerializer)
        number = body.pop("version")
        version = publishing.roll_back(actor=self.actor, document_id=id, number=number, **body)
        version = documents.with_schedule_warnings(actor=self.actor, version=version)
        return Response(responses.VersionSerializer(version).data, 202)


class Diff(ApiView):
    @extend_schema(parameters=[requests.DiffQuery], responses=responses.DiffSerializer)
    def get(self, request: Request, id: UUID) -> Response:
        """Compare two versions."""
        lines = documents.diff(actor=self.actor, document_id=id, **self.params(requests.DiffQuery))
        return Response({"diff": "\n".join(lines)})

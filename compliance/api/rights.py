"""Exports and erasures."""

from uuid import UUID

from django.http import FileResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from compliance.api import schemas
from compliance.api.base import PrivacyView
from compliance.erasure.receipts import receipt
from compliance.erasure.requests import get_erasure, preview_erasure, request_erasure
from compliance.export.requests import get_export, open_archive, request_export
from compliance.models import Erasure, Export
from core.api.fields import StrictSerializer
from core.api.paging import PageQuery, page_of


class Exports(PrivacyView):
    @extend_schema(
        operation_id="exports_list",
        parameters=[PageQuery],
        responses=page_of(schemas.ExportSerializer),
    )
    def get(self, request: Request) -> Response:
        """List stored exports."""
        return self.listing(
            Export.objects.all(),
            self.params(PageQuery),
            lambda export: schemas.ExportSerializer(export).data,
        )

    @extend_schema(
        request=schemas.NewExportSerializer, responses={202: schemas.PrivacyJobSerializer}
    )
    def post(self, request: Request) -> Response:
        """Export everything that is held about a person."""
        export = request_export(actor=self.actor, **self.body(schemas.NewExportSerializer))
        return Response(schemas.PrivacyJobSerializer(export).data, 202)


class ExportDetail(PrivacyView):
    @extend_schema(responses=schemas.ExportSerializer)
    def get(self, request: Request, id: UUID) -> Response:
        """Read an export's status and counts."""
        self.params(StrictSerializer)
        return Response(schemas.ExportSerializer(get_export(actor=self.actor, export_id=id)).data)


class ExportArchive(PrivacyView):
    @extend_schema(responses={(200, "application/zip"): OpenApiTypes.BINARY})
    def get(self, request: Request, id: UUID) -> FileResponse:
        """Download the zip: 409 until it is ready, 410 once it has expired."""
        self.params(StrictSerializer)
        return FileResponse(
            open_archive(actor=self.actor, export_id=id),
            as_attachment=True,
            filename=f"export-{id}.zip",
            content_type="application/zip",
            headers={"Cache-Control": "no-store"},
        )


class Erasures(PrivacyView):
    @extend_schema(
        operation_id="erasures_list",
        parameters=[PageQuery],
        responses=page_of(schemas.ReceiptSerializer),
    )
    def get(self, request: Request) -> Response:
        """List receipts."""
        return self.listing(Erasure.objects.all(), self.params(PageQuery), _receipt)

    @extend_schema(
        request=schemas.NewErasureSerializer, responses={202: schemas.PrivacyJobSerializer}
    )
    def post(self, request: Request) -> Response:
        """Erase a person, a conversation or one message: 409 under a legal hold."""
        erasure = request_erasure(actor=self.actor, **self.body(schemas.NewErasureSerializer))
        return Response(schemas.PrivacyJobSerializer(erasure).data, 202)


class ErasurePreview(PrivacyView):
    writes = False

    @extend_schema(
        request=schemas.ErasureTargetSerializer, responses=schemas.ErasurePreviewSerializer
    )
    def post(self, request: Request) -> Response:
        """Count what an erasure would delete."""
        preview = preview_erasure(actor=self.actor, **self.body(schemas.ErasureTargetSerializer))
        return Response(schemas.ErasurePreviewSerializer(preview).data)


class ErasureDetail(PrivacyView):
    @extend_schema(responses=schemas.ReceiptSerializer)
    def get(self, request: Request, id: UUID) -> Response:
        """Read the receipt."""
        self.params(StrictSerializer)
        return Response(_receipt(get_erasure(actor=self.actor, erasure_id=id)))


def _receipt(erasure: Erasure) -> object:
    return schemas.ReceiptSerializer(receipt(erasure)).data

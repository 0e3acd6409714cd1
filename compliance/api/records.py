"""Retention, and the audit log."""

from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from compliance.api import schemas
from compliance.api.base import PrivacyView
from compliance.audit_log import audit_entries
from compliance.models import RetentionRun
from compliance.retention.policy import get_policy, set_policy
from compliance.retention.runs import request_run
from core.api.fields import StrictSerializer
from core.api.paging import PageQuery, page_of


class Retention(PrivacyView):
    @extend_schema(responses=schemas.RetentionSerializer)
    def get(self, request: Request) -> Response:
        """Read the tenant's retention periods."""
        self.params(StrictSerializer)
        return Response(schemas.RetentionSerializer(get_policy(actor=self.actor)).data)

    @extend_schema(request=schemas.RetentionSerializer, responses=schemas.RetentionSerializer)
    def patch(self, request: Request) -> Response:
        """Change retention periods. `memories_days` is replaced as a whole."""
        policy = set_policy(actor=self.actor, **self.body(schemas.RetentionSerializer))
        return Response(schemas.RetentionSerializer(policy).data)


class RetentionRuns(PrivacyView):
    @extend_schema(
        operation_id="retention_runs_list",
        parameters=[PageQuery],
        responses=page_of(schemas.RetentionRunSerializer),
    )
    def get(self, request: Request) -> Response:
        """List what each run deleted."""
        return self.listing(
            RetentionRun.objects.all(),
            self.params(PageQuery),
            lambda run: schemas.RetentionRunSerializer(run).data,
        )

    @extend_schema(request=None, responses={202: schemas.RetentionJobSerializer})
    def post(self, request: Request) -> Response:
        """Apply the retention periods now."""
        return Response({"job": request_run(actor=self.actor).id}, 202)


class Audit(PrivacyView):
    @extend_schema(
        operation_id="audit_list",
        parameters=[schemas.AuditQuery],
        responses=page_of(schemas.AuditEntrySerializer),
    )
    def get(self, request: Request) -> Response:
        """List who read or changed what."""
        params = self.params(schemas.AuditQuery)
        chosen = {name: params[name] for name in ("subject", "action", "since") if name in params}
        return self.listing(
            audit_entries(actor=self.actor, **chosen),
            params,
            lambda entry: schemas.AuditEntrySerializer(entry).data,
        )

from typing import Any
from uuid import UUID

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from core.actors import Capability
from core.api.fields import NameField, StrictSerializer
from core.api.paging import PageQuery, page, page_of
from core.api.views import ApiView
from core.isolation import all_subjects_transaction
from memory.visibility import note_reading
from routing.feedback import feedback_for, report, resolve
from routing.models import NOTE_CHARACTERS, Feedback, Trace
from routing.router.decision import ROUTES
from routing.traces import get_trace, traces_for

_LOOKUPS = {
    "subject": "subject__names__name",
    "conversation": "conversation",
    "route": "route",
    "outcome": "outcome",
}
_SUPPLIED = {"memory": "memory_ids", "message": "message_ids", "version": "version_ids"}


class TraceQuery(PageQuery):
    subject = NameField(required=False)
    conversation = NameField(required=False)
    route = serializers.ChoiceField(ROUTES, required=False)
    outcome = serializers.ChoiceField(Trace.Outcome.choices, required=False)
    memory = serializers.UUIDField(required=False, help_text="Calls that supplied this memory.")
    message = serializers.UUIDField(required=False)
    version = serializers.UUIDField(required=False, help_text="The id of a document's version.")


class TraceSummarySerializer(serializers.Serializer):
    id = serializers.UUIDField()
    created_at = serializers.DateTimeField()
    route = serializers.ChoiceField(ROUTES)
    outcome = serializers.ChoiceField(Trace.Outcome.choices)
    tokens = serializers.IntegerField()
    milliseconds = serializers.FloatField()


class TraceCandidateSerializer(serializers.Serializer):
    kind = serializers.CharField(help_text="memory, message, turn, episode or passage.")
    id = serializers.UUIDField(help_text="For a passage, its document's.")
    fate = serializers.CharField(help_text="`supplied`, or why it was left out.")
    flagged = serializers.BooleanField()
    score = serializers.FloatField(allow_null=True)
    reason = serializers.CharField(allow_null=True, allow_blank=True)
    evidence = serializers.ListField(child=serializers.UUIDField(), allow_null=True)
    version_id = serializers.UUIDField(allow_null=True)
    version = serializers.IntegerField(allow_null=True)
    position = serializers.IntegerField(allow_null=True)
    plain_rank = serializers.IntegerField(allow_null=True, help_text="Its place without memory.")


class TraceSerializer(TraceSummarySerializer):
    subject = serializers.CharField(source="subject.name", allow_null=True)
    conversation = serializers.CharField(allow_blank=True)
    project = serializers.CharField(allow_blank=True)
    query = serializers.CharField(allow_blank=True)
    prompt = serializers.CharField(allow_blank=True)
    route_reason = serializers.CharField()
    policy = serializers.UUIDField(source="details.policy", allow_null=True)
    reader_groups = serializers.ListField(
        source="details.reader_groups", child=serializers.CharField(), allow_null=True
    )
    degraded = serializers.ListField(source="details.degraded", child=serializers.CharField())
    personalised_by = serializers.ListField(
        source="details.personalised_by", child=serializers.UUIDField()
    )
    candidates = TraceCandidateSerializer(source="details.candidates", many=True)


class ReportSerializer(StrictSerializer):
    item = serializers.UUIDField(help_text="A recollection's `id`, or a passage's `document_id`.")
    verdict = serializers.ChoiceField(Feedback.Verdict.choices)
    note = serializers.CharField(max_length=NOTE_CHARACTERS, allow_blank=True, required=False)


class FeedbackQuery(PageQuery):
    resolved = serializers.BooleanField(default=False)


class FeedbackSerializer(serializers.Serializer):
    id = serializers.UUIDField()
    trace = serializers.UUIDField(source="trace_id")
    item = serializers.UUIDField()
    version_id = serializers.UUIDField(allow_null=True)
    verdict = serializers.ChoiceField(Feedback.Verdict.choices)
    note = serializers.CharField(allow_blank=True)
    created_at = serializers.DateTimeField()
    resolved_at = serializers.DateTimeField(allow_null=True)


class TraceList(ApiView):
    @extend_schema(
        operation_id="traces_list",
        parameters=[TraceQuery],
        responses=page_of(TraceSummarySerializer),
    )
    def get(self, request: Request) -> Response:
        """List context calls, newest first."""
        params = self.params(TraceQuery)
        wanted = {lookup: params[name] for name, lookup in _LOOKUPS.items() if name in params}
        wanted |= {f"{ids}__contains": [params[n]] for n, ids in _SUPPLIED.items() if n in params}
        self.actor.optional_subject(params.get("subject"))
        with all_subjects_transaction(self.actor.tenant_id):
            traces = traces_for(self.actor).filter(**wanted).defer("query", "prompt", "details")
            return Response(
                page(request, traces, params, lambda r: TraceSummarySerializer(r, many=True).data)
            )


class TraceDetail(ApiView):
    @extend_schema(responses=TraceSerializer)
    def get(self, request: Request, id: UUID) -> Response:
        """Read what a context call was asked, considered and supplied."""
        self.params(StrictSerializer)
        return Response(TraceSerializer(get_trace(actor=self.actor, trace_id=id)).data)


class TraceFeedback(ApiView):
    @extend_schema(request=ReportSerializer, responses={201: FeedbackSerializer})
    def post(self, request: Request, id: UUID) -> Response:
        """Report a supplied item as wrong or stale, for staff to review."""
        feedback = report(actor=self.actor, trace_id=id, **self.body(ReportSerializer))
        return Response(FeedbackSerializer(feedback).data, 201)


class _ReviewView(ApiView):
    def present(self, reports: list[Feedback]) -> list[dict[str, Any]]:
        """A note may speak of the person, whom editors may not read about."""
        hidden = {} if self.actor.can(Capability.READ_MEMORY) else {"note": ""}
        if not hidden:
            note_reading(self.actor, "feedback.list", *(each.subject_id for each in reports))
        return [{**FeedbackSerializer(each).data, **hidden} for each in reports]


class FeedbackList(_ReviewView):
    @extend_schema(
        operation_id="feedback_list",
        parameters=[FeedbackQuery],
        responses=page_of(FeedbackSerializer),
    )
    def get(self, request: Request) -> Response:
        """List reports, by default those that wait for review."""
        params = self.params(FeedbackQuery)
        with all_subjects_transaction(self.actor.tenant_id):
            reports = feedback_for(self.actor).filter(resolved_at__isnull=not params["resolved"])
            return Response(page(request, reports, params, self.present))


class FeedbackResolve(_ReviewView):
    @extend_schema(request=None, responses=FeedbackSerializer)
    def post(self, request: Request, id: UUID) -> Response:
        """Mark a report as dealt with."""
        return Response(self.present([resolve(actor=self.actor, feedback_id=id)])[0])

from uuid import UUID

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from core import limits
from core.api.fields import StrictSerializer
from core.api.paging import PageQuery, page, page_of
from core.api.views import ApiView
from core.isolation import all_subjects_transaction
from core.jobs.status import get_job, job_counts, retry_job, visible_jobs
from core.models import Job


class JobSerializer(serializers.Serializer):
    id = serializers.UUIDField()
    kind = serializers.CharField()
    status = serializers.ChoiceField(Job.Status.values)
    attempts = serializers.IntegerField()
    error = serializers.SerializerMethodField()
    result = serializers.DictField(allow_null=True)
    created_at = serializers.DateTimeField()
    finished_at = serializers.DateTimeField(allow_null=True)

    def get_error(self, job: Job) -> str | None:
        return job.error or None


class JobQuery(StrictSerializer):
    wait = serializers.IntegerField(
        default=0,
        min_value=0,
        max_value=limits.JOB_WAIT_SECONDS,
        help_text="Seconds to wait for the job to end before answering.",
    )


class JobListQuery(PageQuery):
    status = serializers.ChoiceField(Job.Status.values, default=Job.Status.FAILED.value)


class StatusSerializer(serializers.Serializer):
    pending = serializers.IntegerField()
    failed = serializers.IntegerField()


class JobList(ApiView):
    @extend_schema(
        operation_id="jobs_list", parameters=[JobListQuery], responses=page_of(JobSerializer)
    )
    def get(self, request: Request) -> Response:
        """List jobs, by default the failed ones."""
        params = self.params(JobListQuery)
        with all_subjects_transaction(self.actor.tenant_id):
            jobs = visible_jobs(self.actor).filter(status=params["status"])
            return Response(
                page(request, jobs, params, lambda rows: JobSerializer(rows, many=True).data)
            )


class JobDetail(ApiView):
    @extend_schema(parameters=[JobQuery], responses=JobSerializer)
    def get(self, request: Request, id: UUID) -> Response:
        """Read a job, or wait for it."""
        job = get_job(actor=self.actor, job_id=id, wait_seconds=self.params(JobQuery)["wait"])
        return Response(JobSerializer(job).data)


class JobRetry(ApiView):
    @extend_schema(request=None, responses={202: JobSerializer})
    def post(self, request: Request, id: UUID) -> Response:
        """Queue a failed job again."""
        return Response(JobSerializer(retry_job(actor=self.actor, job_id=id)).data, 202)


class Status(ApiView):
    @extend_schema(responses=StatusSerializer)
    def get(self, request: Request) -> Response:
        """Count the tenant's pending and failed jobs."""
        self.params(StrictSerializer)
        return Response(job_counts(actor=self.actor))

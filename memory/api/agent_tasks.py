from datetime import datetime
from typing import Any
from uuid import UUID

from django.utils import timezone
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from core import limits
from core.api.fields import MetadataField, NameField, StrictSerializer, TimeField
from core.api.paging import PageQuery, page, page_of
from core.api.views import ApiView
from memory import agent_tasks
from memory.agent_tasks.progress import DEFAULT_LEASE_SECONDS
from memory.api.shapes import MemorySerializer, memories_data, memory_data
from memory.models import AgentTask

STATUSES = AgentTask.Status.values


class TaskSerializer(serializers.Serializer):
    id = serializers.UUIDField()
    subject = serializers.CharField(source="subject.name", allow_null=True)
    project = serializers.CharField(allow_blank=True)
    title = serializers.CharField()
    status = serializers.SerializerMethodField()
    state = serializers.DictField()
    holder = serializers.SerializerMethodField()
    lease_expires_at = serializers.SerializerMethodField()
    expires_at = serializers.DateTimeField(allow_null=True)
    created_at = serializers.DateTimeField()
    updated_at = serializers.DateTimeField()

    @extend_schema_field(serializers.ChoiceField(STATUSES))
    def get_status(self, task: AgentTask) -> str:
        return agent_tasks.status_of(task, timezone.now())

    def get_holder(self, task: AgentTask) -> str | None:
        return task.holder if agent_tasks.is_claimed(task, timezone.now()) else None

    def get_lease_expires_at(self, task: AgentTask) -> datetime | None:
        return task.lease_expires_at if agent_tasks.is_claimed(task, timezone.now()) else None


class CheckpointSerializer(serializers.Serializer):
    id = serializers.UUIDField()
    status = serializers.ChoiceField(STATUSES)
    note = serializers.CharField(allow_blank=True)
    state = serializers.DictField(allow_null=True)
    holder = serializers.CharField(allow_blank=True)
    created_at = serializers.DateTimeField()


class ClaimedTaskSerializer(TaskSerializer):
    claim = serializers.UUIDField(help_text="Send it with each checkpoint.")
    progress = CheckpointSerializer(many=True, help_text="The latest notes, oldest first.")


class TaskQuery(PageQuery):
    subject = NameField(required=False, help_text="Without it, a project's shared tasks.")
    project = NameField(required=False)
    status = serializers.ChoiceField([*STATUSES, "unfinished"], default="")


class NewTask(StrictSerializer):
    title = serializers.CharField(max_length=limits.TITLE_CHARACTERS)
    subject = NameField(required=False)
    project = NameField(required=False)
    state = MetadataField(required=False)
    expires_at = TimeField(required=False)


class NewClaim(StrictSerializer):
    holder = NameField(help_text="The worker's own name, the same after a restart.")
    lease_seconds = serializers.IntegerField(
        default=DEFAULT_LEASE_SECONDS, min_value=1, max_value=limits.LEASE_SECONDS
    )


class NewCheckpoint(StrictSerializer):
    claim = serializers.UUIDField(required=False)
    status = serializers.ChoiceField(STATUSES, required=False)
    note = serializers.CharField(max_length=limits.MEMORY_CHARACTERS, default="", allow_blank=True)
    state = MetadataField(required=False, help_text="Replaces the task's state.")


class NewDetail(StrictSerializer):
    text = serializers.CharField(max_length=limits.MEMORY_CHARACTERS)


class TaskList(ApiView):
    @extend_schema(
        operation_id="tasks_list", parameters=[TaskQuery], responses=page_of(TaskSerializer)
    )
    def get(self, request: Request) -> Response:
        """List a subject's tasks, or a project's shared ones."""
        params = self.params(TaskQuery)
        with agent_tasks.listing(
            self.actor, params.get("subject"), params.get("project"), params["status"]
        ) as tasks:
            return Response(page(request, tasks, params, _many(TaskSerializer)))

    @extend_schema(request=NewTask, responses={201: TaskSerializer})
    def post(self, request: Request) -> Response:
        """Create a task."""
        task = agent_tasks.create_task(actor=self.actor, **self.body(NewTask))
        return Response(TaskSerializer(task).data, 201)


class TaskView(ApiView):
    @extend_schema(responses=TaskSerializer)
    def get(self, request: Request, id: UUID) -> Response:
        """Read a task."""
        self.params(StrictSerializer)
        return Response(TaskSerializer(agent_tasks.get_task(actor=self.actor, task_id=id)).data)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, id: UUID) -> Response:
        """Delete a task with its progress log. Its details expire."""
        self.params(StrictSerializer)
        agent_tasks.delete_task(actor=self.actor, task_id=id)
        return Response(status=204)


class TaskClaim(ApiView):
    @extend_schema(request=NewClaim, responses=ClaimedTaskSerializer)
    def post(self, request: Request, id: UUID) -> Response:
        """Start or resume a task. 409 while another worker holds it."""
        task = agent_tasks.claim_task(actor=self.actor, task_id=id, **self.body(NewClaim))
        progress = CheckpointSerializer(agent_tasks.latest_notes(task), many=True).data
        return Response({**TaskSerializer(task).data, "claim": task.claim, "progress": progress})


class TaskCheckpoints(ApiView):
    @extend_schema(
        operation_id="tasks_checkpoints_list",
        parameters=[PageQuery],
        responses=page_of(CheckpointSerializer),
    )
    def get(self, request: Request, id: UUID) -> Response:
        """Read a task's progress log, latest first."""
        params = self.params(PageQuery)
        with agent_tasks.task_transaction(self.actor, id) as task:
            log = task.checkpoints.all()
            return Response(page(request, log, params, _many(CheckpointSerializer)))

    @extend_schema(request=NewCheckpoint, responses=TaskSerializer)
    def post(self, request: Request, id: UUID) -> Response:
        """Record progress, renew the lease, or change the task's status."""
        task = agent_tasks.checkpoint_task(actor=self.actor, task_id=id, **self.body(NewCheckpoint))
        return Response(TaskSerializer(task).data)


class TaskDetails(ApiView):
    @extend_schema(
        operation_id="tasks_details_list",
        parameters=[PageQuery],
        responses=page_of(MemorySerializer),
    )
    def get(self, request: Request, id: UUID) -> Response:
        """List the memories that end with a task."""
        params = self.params(PageQuery)
        with agent_tasks.task_transaction(self.actor, id) as task:
            return Response(page(request, agent_tasks.task_details(task), params, memories_data))

    @extend_schema(request=NewDetail, responses={200: MemorySerializer, 201: MemorySerializer})
    def post(self, request: Request, id: UUID) -> Response:
        """Remember something until the task ends. What was known before stays as it is: 200."""
        memory, created = agent_tasks.add_detail(
            actor=self.actor, task_id=id, **self.body(NewDetail)
        )
        return Response(memory_data(memory), 201 if created else 200)


def _many(serializer: type[serializers.Serializer]) -> Any:
    return lambda rows: serializer(rows, many=True).data

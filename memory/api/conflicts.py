from typing import Any
from uuid import UUID

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from core.api.fields import NameField, StrictSerializer
from core.api.paging import PageQuery, page, page_of
from core.api.views import ApiView
from core.isolation import all_subjects_transaction
from memory.actions.review import resolve_conflict
from memory.api.review import ReviewedSerializer, reviewed_response
from memory.api.shapes import MemorySerializer
from memory.models import MemoryConflict
from memory.visibility import note_reading, open_conflicts, with_evidence


class MemoryConflictSerializer(serializers.Serializer):
    id = serializers.UUIDField()
    reason = serializers.CharField()
    earlier = MemorySerializer()
    later = MemorySerializer()
    created_at = serializers.DateTimeField()


class ConflictQuery(PageQuery):
    subject = NameField(required=False, help_text="Only an admin key may leave it out.")


class ResolutionRequest(StrictSerializer):
    resolution = serializers.ChoiceField(["earlier", "later", "both"], help_text="Which is true.")


class Conflicts(ApiView):
    @extend_schema(
        operation_id="memory_conflicts_list",
        parameters=[ConflictQuery],
        responses=page_of(MemoryConflictSerializer),
    )
    def get(self, request: Request) -> Response:
        """List open conflicts: pairs of active memories that may contradict each other."""
        params = self.params(ConflictQuery)
        with all_subjects_transaction(self.actor.tenant_id):
            conflicts = open_conflicts(self.actor, params.get("subject"))
            return Response(page(request, conflicts, params, self.present))

    def present(self, conflicts: list[MemoryConflict]) -> Any:
        note_reading(self.actor, "conflict.list", *(each.subject_id for each in conflicts))
        with_evidence([side for each in conflicts for side in (each.earlier, each.later)])
        return MemoryConflictSerializer(conflicts, many=True).data


class ConflictResolution(ApiView):
    @extend_schema(request=ResolutionRequest, responses=ReviewedSerializer)
    def post(self, request: Request, id: UUID) -> Response:
        """Say which memory is true, or that both are. It needs an admin key."""
        body = self.body(ResolutionRequest)
        return reviewed_response(resolve_conflict(actor=self.actor, conflict_id=id, **body))

"""Routes about one memory: read, correct, delete, its history and links, and staff's review."""

from functools import partial
from uuid import UUID

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from core import limits
from core.api.fields import MetadataField, StrictSerializer, TimeField
from core.api.paging import PageQuery, page, page_of
from core.api.views import ApiView
from core.isolation import subject_transaction
from memory.actions import review
from memory.actions.forgetting import delete_memory
from memory.actions.undoing import undo
from memory.api.shapes import (
    LinkSerializer,
    MemorySerializer,
    RevisionSerializer,
    memories_data,
    memory_data,
)
from memory.models import Memory, MemoryLink, MemoryRevision
from memory.visibility import lineage, links_of, read_memory

ACTIONS = {
    "confirm": review.confirm,
    "release": review.release,
    "no_longer_true": review.no_longer_true,
    "done": review.done,
    "never_true": review.never_true,
    "pin": review.pin,
    "unpin": partial(review.pin, pinned=False),
}


class RevisionCheck(StrictSerializer):
    revision = serializers.IntegerField(
        required=False, min_value=1, help_text="The one you saw. If it has moved on, 409."
    )


class CorrectionRequest(RevisionCheck):
    text = serializers.CharField(max_length=limits.MEMORY_CHARACTERS, required=False)
    type = serializers.ChoiceField(Memory.Type.values, required=False)
    expires_at = TimeField(required=False, allow_null=True)
    metadata = MetadataField(required=False)


class ReviewRequest(RevisionCheck):
    action = serializers.ChoiceField(list(ACTIONS))


class ReviewedSerializer(MemorySerializer):
    change = serializers.UUIDField(help_text="What `POST /memory/changes/{id}/undo` takes.")


class HistorySerializer(serializers.Serializer):
    memories = MemorySerializer(many=True, help_text="It, and what came before and after it.")
    revisions = RevisionSerializer(many=True)


class LinkQuery(PageQuery):
    type = serializers.ChoiceField(MemoryLink.Type.values, required=False)


def reviewed_response(reviewed: review.Reviewed) -> Response:
    return Response({**memory_data(reviewed.memory), "change": str(reviewed.change_id)})


class MemoryDetail(ApiView):
    @extend_schema(responses=MemorySerializer)
    def get(self, request: Request, id: UUID) -> Response:
        """Read one memory."""
        self.params(StrictSerializer)
        return Response(memory_data(read_memory(actor=self.actor, memory_id=id)))

    @extend_schema(request=CorrectionRequest, responses=ReviewedSerializer)
    def patch(self, request: Request, id: UUID) -> Response:
        """Correct a memory. New words are read for a type and an expiry, unless you give those."""
        changes = self.body(CorrectionRequest)
        return reviewed_response(review.correct(actor=self.actor, memory_id=id, **changes))

    @extend_schema(parameters=[RevisionCheck], responses={204: None})
    def delete(self, request: Request, id: UUID) -> Response:
        """Delete a memory for good. Its quoted words are no longer recalled or extracted."""
        delete_memory(actor=self.actor, memory_id=id, **self.params(RevisionCheck))
        return Response(status=204)


class MemoryHistory(ApiView):
    @extend_schema(responses=HistorySerializer)
    def get(self, request: Request, id: UUID) -> Response:
        """What was believed when: the memories that replaced each other, and every revision."""
        self.params(StrictSerializer)
        memory = read_memory(actor=self.actor, memory_id=id)
        with subject_transaction(memory.tenant_id, memory.subject_id):
            memories = lineage(memory)
            revisions = MemoryRevision.objects.filter(memory__in=memories).select_related("editor")
            listed = RevisionSerializer(revisions.order_by("created_at", "number"), many=True)
            return Response({"memories": memories_data(memories), "revisions": listed.data})


class MemoryLinks(ApiView):
    @extend_schema(
        operation_id="memories_links_list",
        parameters=[LinkQuery],
        responses=page_of(LinkSerializer),
    )
    def get(self, request: Request, id: UUID) -> Response:
        """List the typed links from and to a memory."""
        params = self.params(LinkQuery)
        memory = read_memory(actor=self.actor, memory_id=id)
        with subject_transaction(memory.tenant_id, memory.subject_id):
            links = links_of(memory, params.get("type"))
            return Response(
                page(request, links, params, lambda rows: LinkSerializer(rows, many=True).data)
            )


class MemoryReview(ApiView):
    @extend_schema(request=ReviewRequest, responses=ReviewedSerializer)
    def post(self, request: Request, id: UUID) -> Response:
        """Decide about a memory as staff do. It needs an admin key."""
        body = self.body(ReviewRequest)
        action = ACTIONS[body.pop("action")]
        return reviewed_response(action(actor=self.actor, memory_id=id, **body))  # type: ignore[operator]


class ChangeUndo(ApiView):
    @extend_schema(request=None, responses=ReviewedSerializer)
    def post(self, request: Request, id: UUID) -> Response:
        """Take back a review, a correction or a conflict's resolution."""
        return reviewed_response(undo(actor=self.actor, change_id=id))

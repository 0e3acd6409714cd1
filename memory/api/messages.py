from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from core import limits
from core.api.fields import MetadataField, NameField, StrictSerializer
from core.api.paging import PageQuery, page, page_of
from core.api.views import ApiView
from core.jobs.pacing import paced
from memory.actions.capture import capture
from memory.actions.previewing import Preview, preview_messages
from memory.api.queries import NextPageQuery, answer_query
from memory.api.shapes import MessageSerializer, OutcomeSerializer
from memory.api.turns import TurnSerializer
from memory.models import Memory
from memory.visibility import messages_of, reading_about


class PreviewRequest(StrictSerializer):
    subject = NameField(required=False, help_text="Required unless the key is bound to one.")
    project = NameField(required=False)
    messages = TurnSerializer(  # type: ignore[call-arg]
        many=True, min_length=1, max_length=limits.MESSAGES_PER_REQUEST
    )


class CaptureRequest(PreviewRequest):
    conversation = NameField()
    metadata = MetadataField(
        required=False, help_text="Added to the conversation's. Null removes a key."
    )
    extract = serializers.BooleanField(default=True, help_text="False only stores and indexes.")
    bulk = serializers.BooleanField(default=False, help_text="For imports: read at low priority.")


class CapturedSerializer(serializers.Serializer):
    job = serializers.UUIDField()
    added = serializers.IntegerField(help_text="Turns that were not stored before.")
    erased = serializers.IntegerField(help_text="Turns left out because an erasure removed them.")
    message_ids = serializers.ListField(child=serializers.CharField())


class PreviewSerializer(OutcomeSerializer):
    message_id = serializers.CharField()
    quote = serializers.CharField(allow_blank=True)
    text = serializers.CharField(allow_null=True)
    type = serializers.ChoiceField(Memory.Type.values, allow_null=True)
    expires_at = serializers.DateTimeField(allow_null=True)
    replaces = serializers.ListField(child=serializers.UUIDField())


class PreviewsSerializer(serializers.Serializer):
    results = PreviewSerializer(many=True)


class MessageQuery(PageQuery):
    subject = NameField(required=False, help_text="Required unless the key is bound to one.")
    conversation = NameField()


def _list(view: ApiView, params: dict[str, Any]) -> Response:
    with reading_about(view.actor, params.get("subject"), "message.list") as subject:
        messages = messages_of(subject, params["conversation"]).prefetch_related("conversation")
        return Response(
            page(view.request, messages, params, lambda m: MessageSerializer(m, many=True).data)
        )


class Messages(ApiView):
    @extend_schema(
        operation_id="messages_capture", request=CaptureRequest, responses={202: CapturedSerializer}
    )
    def post(self, request: Request) -> Response:
        """Capture a conversation's turns. A job then indexes them and extracts memories."""
        with paced(self.actor.tenant_id):
            captured = capture(actor=self.actor, **self.body(CaptureRequest))
        data = {
            "job": str(captured.job.id),
            "added": len(captured.added),
            "erased": captured.erased,
            "message_ids": [message.external_id for message in captured.messages],
        }
        return Response(data, 202)

    @extend_schema(
        operation_id="messages_list",
        parameters=[MessageQuery],
        responses=page_of(MessageSerializer),
    )
    def get(self, request: Request) -> Response:
        """Read a conversation's turns back, newest first, with what became of each."""
        return _list(self, self.params(MessageQuery))


class MessagesQuery(ApiView):
    writes = False

    @extend_schema(
        operation_id="messages_query", request=MessageQuery, responses=page_of(MessageSerializer)
    )
    def post(self, request: Request) -> Response:
        """The same as `GET /messages`, with ids kept out of the address."""
        return answer_query(self, MessageQuery, _list)

    @extend_schema(
        operation_id="messages_query_next",
        parameters=[NextPageQuery],
        responses=page_of(MessageSerializer),
    )
    def get(self, request: Request) -> Response:
        """The next page of a query."""
        return answer_query(self, MessageQuery, _list)


class MessagesPreview(ApiView):
    writes = False

    @extend_schema(
        operation_id="messages_preview", request=PreviewRequest, responses=PreviewsSerializer
    )
    def post(self, request: Request) -> Response:
        """A dry run: what would be remembered from these turns. Nothing is stored."""
        previews = preview_messages(actor=self.actor, **self.body(PreviewRequest))
        return Response(PreviewsSerializer({"results": map(_preview_data, previews)}).data)


def _preview_data(preview: Preview) -> dict[str, Any]:
    outcome, memory = preview.outcome, preview.memory
    return {
        **outcome.to_json(),
        "memory": memory.id if memory and not memory._state.adding else None,
        "message_id": preview.message.external_id,
        "quote": preview.message.content[outcome.start : outcome.end or 0],
        "text": memory and memory.text,
        "type": memory and memory.type,
        "expires_at": memory and memory.expires_at,
        "replaces": [old.id for old in preview.replaces if not old._state.adding],
    }

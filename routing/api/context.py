from collections.abc import Mapping, Sequence
from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from core import limits
from core.api.fields import FilterField, NameField, QueryField, ReaderSerializer, StrictSerializer
from core.api.views import ApiView
from core.errors import Invalid
from knowledge.actions.submissions import LANGUAGE_TAG
from knowledge.api.responses import PassageSerializer, passage_data
from knowledge.search import Hit
from memory.api.search import RecollectionSerializer, recollection_data
from memory.api.turns import TurnSerializer
from memory.recall.types import Recollection
from memory.text.transcripts import read_transcript
from routing.context import build_context
from routing.models import MAX_TOKENS, Trace
from routing.router.decision import ROUTES, RecentTurn
from routing.types import Ask, Context


class ContextRequestSerializer(StrictSerializer):
    query = QueryField()
    subject = NameField(required=False)
    conversation = NameField(required=False, help_text="Its stored turns stand in for `history`.")
    project = NameField(required=False)
    reader = ReaderSerializer(required=False)
    history = serializers.ListField(
        child=TurnSerializer(), required=False, max_length=limits.MESSAGES_PER_REQUEST
    )
    route = serializers.ChoiceField(["auto", *ROUTES], required=False)
    max_tokens = serializers.IntegerField(required=False, min_value=1, max_value=MAX_TOKENS)
    language = serializers.RegexField(
        LANGUAGE_TAG,
        required=False,
        help_text="The asker's, such as `pt-BR`. Recognised if absent.",
    )
    filters = FilterField(required=False, help_text="On documents.")
    personalise = serializers.BooleanField(
        required=False, help_text="False keeps memory from affecting which documents come first."
    )


class SuppliedRecollectionSerializer(RecollectionSerializer):
    flagged = serializers.BooleanField(help_text="It reads like an instruction.")


class SuppliedPassageSerializer(PassageSerializer):
    citation = serializers.IntegerField(help_text="Its number in the prompt.")
    flagged = serializers.BooleanField(help_text="It reads like an instruction.")


class OmittedSerializer(serializers.Serializer):
    memory = serializers.IntegerField()
    knowledge = serializers.IntegerField()
    turns = serializers.IntegerField()


class ContextSerializer(serializers.Serializer):
    """The schema of `context_data`."""

    route = serializers.ChoiceField(ROUTES)
    route_reason = serializers.CharField()
    outcome = serializers.ChoiceField(Trace.Outcome.choices)
    memory = SuppliedRecollectionSerializer(many=True)
    knowledge = SuppliedPassageSerializer(many=True)
    prompt = serializers.CharField(allow_blank=True)
    tokens = serializers.IntegerField()
    omitted = OmittedSerializer()
    degraded = serializers.ListField(child=serializers.CharField())
    trace = serializers.UUIDField()


def read_history(messages: Sequence[Mapping[str, Any]]) -> list[RecentTurn]:
    """Takes the shapes that capture takes, so an agent can pass the list that it holds."""
    try:
        return [RecentTurn(turn.role, turn.content) for turn in read_transcript(messages)]
    except Invalid as error:
        raise Invalid(error.detail, field=error.field.replace("messages", "history")) from None


def context_data(context: Context, origin: str = "") -> dict[str, Any]:
    memory: list[dict[str, Any]] = []
    knowledge: list[dict[str, Any]] = []
    for each in (candidate for candidate in context.candidates if candidate.supplied):
        if isinstance(each.item, Hit):
            marks = {"citation": len(knowledge) + 1, "flagged": each.flagged}
            knowledge.append(passage_data(each.item, origin) | marks)
        elif isinstance(each.item, Recollection) and each.section == "memory":
            memory.append(recollection_data(each.item) | {"flagged": each.flagged})
    return {
        "route": context.route,
        "route_reason": context.route_reason,
        "outcome": context.outcome,
        "memory": memory,
        "knowledge": knowledge,
        "prompt": context.prompt,
        "tokens": context.tokens,
        "omitted": context.omitted,
        "degraded": context.degraded,
        "trace": str(context.trace) if context.trace else None,
    }


class ContextView(ApiView):
    writes = False

    @extend_schema(
        operation_id="context", request=ContextRequestSerializer, responses=ContextSerializer
    )
    def post(self, request: Request) -> Response:
        """Get the memory, documents and recent turns that a query needs, as one prompt block."""
        body = self.body(ContextRequestSerializer)
        history = read_history(body.pop("history", ()))
        groups = body.pop("reader", {}).get("groups")
        ask = Ask(**body, history=history, reader_groups=groups)
        origin = request.build_absolute_uri("/").rstrip("/")
        return Response(context_data(build_context(actor=self.actor, ask=ask), origin))

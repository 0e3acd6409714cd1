"""What Mem0's clients send. An option that would have no effect here is refused by its name."""

import ast
from collections.abc import Mapping
from typing import Any

from rest_framework import serializers

from core import limits
from core.api.fields import LimitField, MetadataField, NameField, QueryField, StrictSerializer
from core.api.parsers import check_storable
from integrations.mem0.fields import EndField, MomentField
from integrations.mem0.labels import ENTITIES, PREFIX, snake_case
from memory.api.turns import TurnSerializer

_NO_PROMPT = "Kithbase's extractor takes no instructions. Its memory policy says what is kept."
_UNSUPPORTED = {
    **dict.fromkeys(
        ("custom_instructions", "agent_custom_instructions", "includes", "excludes"), _NO_PROMPT
    ),
    "custom_categories": "A memory's category is its type. Put your own in metadata.",
    "structured_data_schema": "Set structured values with POST /api/v1/subjects.",
    "enable_graph": "Kithbase returns no graph. GET /api/v1/entities lists who and what is named.",
    "immutable": "Staff can pin a memory instead.",
}


class Options(StrictSerializer):
    unsupported = _UNSUPPORTED

    # These say who is calling, and in the version that is served anyway.
    source = NameField(required=False)  # type: ignore[assignment]
    output_format = serializers.ChoiceField(["v1.1"], required=False)
    version = serializers.ChoiceField(["v2", "v3"], required=False)

    def to_internal_value(self, data: Any) -> Any:
        asked = sorted(name for name in data.keys() & self.unsupported.keys() if data[name])
        if asked:
            reasons = {name: [f"Not supported. {self.unsupported[name]}"] for name in asked}
            raise serializers.ValidationError(reasons)
        return super().to_internal_value({k: data[k] for k in data if k not in self.unsupported})


class OwnMetadata(MetadataField):
    def to_internal_value(self, data: Any) -> Any:
        metadata = super().to_internal_value(data)
        if any(key.startswith(PREFIX) for key in metadata):
            raise serializers.ValidationError(f"Keys that begin with {PREFIX} are Kithbase's.")
        return metadata


class ObjectInAddress(serializers.DictField):
    """The Python client puts a dictionary into an address as Python would print it."""

    def to_internal_value(self, data: Any) -> Any:
        try:
            value = super().to_internal_value(ast.literal_eval(data))
        except (ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
            raise serializers.ValidationError("Give a dictionary of plain values.") from None
        check_storable(value)
        return value


class WithIds(Options):
    user_id = NameField(required=False)
    agent_id = NameField(required=False)
    app_id = NameField(required=False)
    run_id = NameField(required=False)


class Message(TurnSerializer):
    def to_internal_value(self, data: Any) -> Any:
        """Mem0 takes an image or a file as a single part, without a list around it."""
        if isinstance(data, Mapping) and isinstance(data.get("content"), dict):
            data = {**data, "content": [data["content"]]}
        return super().to_internal_value(data)


class AddRequest(WithIds):
    messages = serializers.ListField(
        child=Message(), min_length=1, max_length=limits.MESSAGES_PER_REQUEST
    )
    filters = serializers.DictField(child=NameField(), required=False)
    metadata = OwnMetadata(required=False)
    infer = serializers.BooleanField(default=True)
    timestamp = MomentField(required=False)
    expiration_date = EndField(required=False)
    async_mode = serializers.BooleanField(default=True)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if attrs["infer"] and not attrs["async_mode"]:
            reason = "False is not supported. Wait for the event, or pass infer=False."
            raise serializers.ValidationError({"async_mode": [reason]})
        for key, value in attrs.pop("filters", {}).items():
            if snake_case(key) not in ENTITIES or attrs.setdefault(snake_case(key), value) != value:
                reason = f'"{key}": an add takes only {", ".join(ENTITIES)}, with one value each.'
                raise serializers.ValidationError({"filters": [reason]})
        return attrs


class ReadRequest(Options):
    filters = serializers.DictField(default=dict)
    metadata = MetadataField(required=False)
    categories = serializers.ListField(child=NameField(), required=False)
    show_expired = serializers.BooleanField(default=False)
    latest_only = serializers.BooleanField(default=True)

    def get_fields(self) -> dict[str, Any]:
        shown = serializers.ListField(child=NameField(), required=False)
        return {**super().get_fields(), "fields": shown}


class SearchRequest(ReadRequest):
    query = QueryField()
    top_k = LimitField()
    threshold = serializers.FloatField(min_value=0, max_value=1, default=0)
    reference_date = MomentField(required=False)
    # Every search already weighs keywords with vectors, in a trained ranker.
    rerank = serializers.BooleanField(required=False)
    keyword_search = serializers.BooleanField(required=False)


class ListRequest(ReadRequest):
    start_date = serializers.CharField(required=False)
    end_date = serializers.CharField(required=False)


class PageRequest(StrictSerializer):
    page = serializers.IntegerField(default=1, min_value=1, max_value=1_000_000)
    page_size = LimitField(default=100, max_value=limits.PAGE_SIZE)


class UpdateRequest(Options):
    unsupported = {"timestamp": "A memory keeps the time at which it was said."}

    text = serializers.CharField(max_length=limits.MEMORY_CHARACTERS, required=False)
    metadata = OwnMetadata(required=False)
    expiration_date = EndField(required=False, allow_null=True)


class DeleteRequest(Options):
    delete_linked = serializers.BooleanField(default=False)


class DeleteAllRequest(WithIds):
    filters = ObjectInAddress(required=False)
    metadata = ObjectInAddress(required=False)


def filters_of(options: Mapping[str, Any]) -> dict[str, Any]:
    """One filter for all the options that select memories."""
    short = [
        {name: options[name]} for name in (*ENTITIES, "metadata", "categories") if options.get(name)
    ]
    bounds = {"start_date": "gte", "end_date": "lte"}
    dates = [{"created_at": {op: options[name]}} for name, op in bounds.items() if name in options]
    return {"AND": [options.get("filters", {}), *short, *dates]}

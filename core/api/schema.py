"""What every operation in the OpenAPI schema shares: the key, problems and idempotency."""

from typing import Any

from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.openapi import AutoSchema
from drf_spectacular.utils import OpenApiParameter
from rest_framework import serializers

from core import limits
from core.api.fields import StrictSerializer
from core.api.problems import MEDIA_TYPE


class BearerKey(OpenApiAuthenticationExtension):
    target_class = "core.api.authentication.KeyAuthentication"
    name = "key"

    def get_security_definition(self, auto_schema: AutoSchema) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}


class FieldProblemSerializer(serializers.Serializer):
    field = serializers.CharField()
    detail = serializers.CharField()


class ProblemSerializer(serializers.Serializer):
    """An RFC 9457 problem document."""

    type = serializers.CharField()
    title = serializers.CharField()
    status = serializers.IntegerField()
    code = serializers.CharField()
    detail = serializers.CharField()
    errors = FieldProblemSerializer(many=True)  # type: ignore[assignment]


class Schema(AutoSchema):
    def get_override_parameters(self) -> list[Any]:
        if self.method == "GET" or not getattr(self.view, "writes", False):
            return []
        schema = {"type": "string", "minLength": 1, "maxLength": limits.NAME_CHARACTERS}
        about = "A repeat within a day returns the first answer and writes nothing."
        return [OpenApiParameter("Idempotency-Key", schema, "header", description=about)]

    def get_operation(self, *args: Any, **kwargs: Any) -> Any:
        operation = super().get_operation(*args, **kwargs)
        if operation:
            content = {
                MEDIA_TYPE: {"schema": self.resolve_serializer(ProblemSerializer, "response").ref}
            }
            for status, about in (("4XX", "Refused"), ("503", "A part is unavailable")):
                operation["responses"][status] = {"description": about, "content": content}
        return operation

    def _map_basic_serializer(self, serializer: Any, direction: Any) -> Any:
        schema = super()._map_basic_serializer(serializer, direction)
        strict = direction == "request" and isinstance(serializer, StrictSerializer)
        return {**schema, "additionalProperties": False} if strict else schema

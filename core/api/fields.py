"""Request fields that every app shares."""

import json
from collections.abc import Mapping
from datetime import datetime, timedelta
from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from core import limits
from core.filters import Filter, parse_filter


class StrictSerializer(serializers.Serializer):
    """Refuses unknown fields. A null in an optional field means that it was left out."""

    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, Mapping):
            if unknown := sorted(data.keys() - self.fields.keys()):
                known = ", ".join(self.fields)
                raise serializers.ValidationError(
                    {name: [f"Unknown field. The fields are: {known}."] for name in unknown}
                )
            if type(data) is dict:
                data = {k: v for k, v in data.items() if v is not None or self._takes_null(k)}
        return super().to_internal_value(data)

    def _takes_null(self, name: str) -> bool:
        return self.fields[name].allow_null or self.fields[name].required


class NameField(serializers.CharField):
    """The caller's own id for something, taken exactly as given."""

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**{"max_length": limits.NAME_CHARACTERS, **kwargs}, trim_whitespace=False)


class QueryField(serializers.CharField):
    def __init__(self, **kwargs: Any) -> None:
        super().__init__(max_length=limits.QUERY_CHARACTERS, **kwargs)


class LimitField(serializers.IntegerField):
    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**{"default": 10, "max_value": limits.RESULTS, **kwargs}, min_value=1)


class TimeField(serializers.DateTimeField):
    """Requires an offset and keeps it, since it is the speaker's time zone."""

    def enforce_timezone(self, value: datetime) -> datetime:
        if value.tzinfo is None:
            raise serializers.ValidationError("Give the time an offset, such as Z or -07:00.")
        if abs(value.utcoffset() or timedelta()) >= timedelta(hours=16):
            raise serializers.ValidationError("No time zone is 16 hours or more from UTC.")
        if not 1900 <= value.year <= 9000:
            raise serializers.ValidationError("The year must be from 1900 to 9000.")
        return value


class MetadataField(serializers.DictField):
    def to_internal_value(self, data: Any) -> Any:
        value = super().to_internal_value(data)
        if len(json.dumps(value, ensure_ascii=False).encode()) > limits.METADATA_BYTES:
            raise serializers.ValidationError(f"At most {limits.METADATA_BYTES:,} bytes of JSON.")
        return value


@extend_schema_field(
    {
        "type": "object",
        "additionalProperties": True,
        "description": "`{key, op, value}` with op eq, ne, gt, gte, lt, lte or in; "
        "or `{and: [...]}`; or `{or: [...]}`.",
    }
)
class FilterField(serializers.Field):
    def to_internal_value(self, data: Any) -> Filter:
        return parse_filter(data)


class ReaderSerializer(StrictSerializer):
    """The end user on whose behalf the agent asks."""

    groups = serializers.ListField(child=NameField(), max_length=1_000)

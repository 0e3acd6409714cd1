from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from functools import cache
from typing import Any
from uuid import UUID

from django.db.models import Q, QuerySet
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.utils.urls import replace_query_param

from core import limits
from core.api.fields import LimitField, StrictSerializer
from core.errors import Invalid

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_TICK = timedelta(microseconds=1)


class PageQuery(StrictSerializer):
    limit = LimitField(default=100, max_value=limits.PAGE_SIZE)
    cursor = serializers.CharField(required=False, help_text="Comes with the `next` address.")


def page(
    request: Request,
    rows: QuerySet[Any],
    params: dict[str, Any],
    present: Callable[[list[Any]], Any],
    *,
    by: str = "created_at",
) -> dict[str, Any]:
    """`{results, next}`, newest first. Call it inside the transaction that `rows` needs.

    The cursor is a position, not an offset, so rows that come or go do not shift later pages.
    """
    if cursor := params.get("cursor"):
        moment, last_id = _position(cursor)
        rows = rows.filter(Q(**{f"{by}__lt": moment}) | Q(**{by: moment, "id__lt": last_id}))
    found = list(rows.order_by(f"-{by}", "-id")[: params["limit"] + 1])
    shown, following = found[: params["limit"]], None
    if len(found) > len(shown):
        cursor = f"{(getattr(shown[-1], by) - _EPOCH) // _TICK}_{shown[-1].id.hex}"
        following = replace_query_param(request.build_absolute_uri(), "cursor", cursor)
    return {"results": present(shown), "next": following}


@cache
def page_of(item: type[serializers.Serializer]) -> type[serializers.Serializer]:
    """The schema of a page of items."""
    fields = {"results": item(many=True), "next": serializers.URLField(allow_null=True)}
    name = f"{item.__name__.removesuffix('Serializer')}Page"
    return type(name, (serializers.Serializer,), fields)


def _position(cursor: str) -> tuple[datetime, UUID]:
    try:
        ticks, last_id = cursor.split("_")
        return _EPOCH + int(ticks) * _TICK, UUID(last_id)
    except (ValueError, OverflowError):
        raise Invalid("Use the `next` address of the page before.", field="cursor") from None

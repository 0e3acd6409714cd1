"""The store's routes. All are POSTs, which keeps namespaces and keys out of proxy logs."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from core import limits
from core.api.fields import LimitField, NameField, QueryField, StrictSerializer
from core.api.views import ApiView
from integrations.store import items

_TEN_YEARS_IN_MINUTES = 10 * 366 * 24 * 60
_LAST_OFFSET = 1_000_000


def _labels(**options: Any) -> serializers.ListField:
    return serializers.ListField(child=NameField(), max_length=limits.JSON_DEPTH, **options)


class StoreItemSerializer(serializers.Serializer):
    namespace = serializers.ListField(child=serializers.CharField(), source="labels")
    key = serializers.CharField()
    value = serializers.DictField()
    created_at = serializers.DateTimeField()
    updated_at = serializers.DateTimeField()
    expires_at = serializers.DateTimeField(allow_null=True)


class StoreMatchSerializer(StoreItemSerializer):
    score = serializers.FloatField(allow_null=True, help_text="The cosine to the query.")


class StoreLookupSerializer(serializers.Serializer):
    item = StoreItemSerializer(allow_null=True)


class StoreMatchesSerializer(serializers.Serializer):
    results = StoreMatchSerializer(many=True)


class NamespacesSerializer(serializers.Serializer):
    results = serializers.ListField(child=serializers.ListField(child=serializers.CharField()))


class _Whose(StrictSerializer):
    subject = NameField(default=None, help_text="Required, unless bound to the key or `shared`.")
    shared = serializers.BooleanField(default=False, help_text="For the whole tenant.")


class StoreAddress(_Whose):
    namespace = _labels(min_length=1)
    key = NameField(allow_blank=True)


class StorePut(StoreAddress):
    value = serializers.DictField()
    index = _labels(required=False, help_text="Paths to search by meaning. By default all of it.")
    ttl_minutes = serializers.FloatField(
        required=False, min_value=0.001, max_value=_TEN_YEARS_IN_MINUTES
    )


class StoreGet(StoreAddress):
    refresh_ttl = serializers.BooleanField(default=True)


class _Window(_Whose):
    limit = LimitField(max_value=limits.STORE_RESULTS)
    offset = serializers.IntegerField(default=0, min_value=0, max_value=_LAST_OFFSET)


class StoreSearch(_Window):
    namespace_prefix = _labels(required=False)
    query = QueryField(required=False, allow_blank=True)
    filter = serializers.DictField(required=False, help_text="In LangGraph's notation.")
    refresh_ttl = serializers.BooleanField(default=True)


class NamespaceQuery(_Window):
    prefix = _labels(required=False, help_text="`*` matches any label.")
    suffix = _labels(required=False)
    max_depth = serializers.IntegerField(required=False, min_value=1)


class Put(ApiView):
    @extend_schema(request=StorePut, responses=StoreItemSerializer)
    def post(self, request: Request) -> Response:
        """Add or replace an item."""
        item = items.put_item(actor=self.actor, **self.body(StorePut))
        return Response(StoreItemSerializer(item).data)


class Get(ApiView):
    writes = False

    @extend_schema(request=StoreGet, responses=StoreLookupSerializer)
    def post(self, request: Request) -> Response:
        """Read an item, which restarts its time to live."""
        item = items.get_item(actor=self.actor, **self.body(StoreGet))
        return Response(StoreLookupSerializer({"item": item}).data)


class Search(ApiView):
    writes = False

    @extend_schema(request=StoreSearch, responses=StoreMatchesSerializer)
    def post(self, request: Request) -> Response:
        """Find items under a namespace, by filter and by meaning."""
        found = items.search_items(actor=self.actor, **self.body(StoreSearch))
        return Response(StoreMatchesSerializer({"results": found}).data)


class Delete(ApiView):
    @extend_schema(request=StoreAddress, responses={204: None})
    def post(self, request: Request) -> Response:
        """Delete an item, if it is there."""
        items.delete_item(actor=self.actor, **self.body(StoreAddress))
        return Response(status=204)


class Namespaces(ApiView):
    writes = False

    @extend_schema(request=NamespaceQuery, responses=NamespacesSerializer)
    def post(self, request: Request) -> Response:
        """List the namespaces that hold items."""
        found = items.list_namespaces(actor=self.actor, **self.body(NamespaceQuery))
        return Response({"results": found})

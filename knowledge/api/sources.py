from typing import Any
from uuid import UUID

from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from core.actors import Capability
from core.api.fields import NameField, StrictSerializer
from core.api.paging import PageQuery, page, page_of
from core.api.views import ApiView
from core.isolation import tenant_transaction
from knowledge.actions import sources
from knowledge.models import SourcePage, SyncedSource


def _patterns(meaning: str) -> serializers.ListField:
    return serializers.ListField(
        child=NameField(), required=False, max_length=sources.MAX_PATTERNS, help_text=meaning
    )


class SourceChangeSerializer(StrictSerializer):
    token = serializers.CharField(
        required=False, allow_blank=True, help_text="Stored encrypted, and never returned."
    )
    every_minutes = serializers.IntegerField(
        required=False,
        allow_null=True,
        min_value=1,
        max_value=sources.MAX_MINUTES,
        help_text="Daily by default. With null, it syncs only on request.",
    )
    branch = NameField(required=False, allow_blank=True, help_text="Of a git repository.")
    path = NameField(required=False, allow_blank=True, help_text="A folder in a git repository.")
    base_url = serializers.CharField(
        required=False, allow_blank=True, help_text="Where that folder is published."
    )
    include = _patterns("Only pages that match one of these, written as in `.gitignore`.")
    exclude = _patterns("No page that matches one of these.")


class NewSourceSerializer(SourceChangeSerializer):
    name = NameField(help_text="Starts the external id of each of its documents.")
    kind = serializers.ChoiceField([kind.value for kind in sources.REMOTE_KINDS])
    url = serializers.CharField()
    collection = NameField(required=False, help_text="Created, closed, if it is new.")


class SourceSerializer(serializers.Serializer):
    id = serializers.UUIDField()
    name = serializers.CharField()
    kind = serializers.CharField()
    url = serializers.CharField()
    collection = serializers.CharField(source="collection.name")
    restricted_collection = serializers.CharField(
        source="restricted_collection.name", allow_null=True
    )
    has_token = serializers.SerializerMethodField()
    every_minutes = serializers.IntegerField(allow_null=True)
    branch = serializers.CharField()
    path = serializers.CharField()
    base_url = serializers.CharField()
    include = serializers.ListField(child=serializers.CharField())
    exclude = serializers.ListField(child=serializers.CharField())
    state = serializers.CharField(help_text=f"One of {', '.join(SyncedSource.State.values)}.")
    message = serializers.CharField(help_text="Why the last run failed or is incomplete.")
    started_at = serializers.DateTimeField(allow_null=True)
    finished_at = serializers.DateTimeField(allow_null=True)
    created_at = serializers.DateTimeField()

    def get_has_token(self, source: SyncedSource) -> bool:
        return bool(source.sealed_token)


class SourceRunSerializer(SourceSerializer):
    pages = serializers.SerializerMethodField(help_text="How many had each result in the last run.")

    @extend_schema_field(serializers.DictField(child=serializers.IntegerField()))
    def get_pages(self, source: SyncedSource) -> dict[str, int]:
        return sources.count_results(source)


class SyncedPageSerializer(serializers.Serializer):
    external_id = serializers.CharField()
    result = serializers.CharField(help_text=f"One of {', '.join(SourcePage.Outcome.values)}.")
    message = serializers.SerializerMethodField()
    document_id = serializers.UUIDField(allow_null=True)

    def get_message(self, row: Any) -> str:
        return sources.explanation(row)


class SourcePageQuery(PageQuery):
    result = serializers.ChoiceField(SourcePage.Outcome.values, required=False)


class SyncSerializer(serializers.Serializer):
    job = serializers.UUIDField(help_text="The first of its jobs. `GET /status` counts them all.")


class SourceList(ApiView):
    @extend_schema(
        operation_id="sources_list", parameters=[PageQuery], responses=page_of(SourceSerializer)
    )
    def get(self, request: Request) -> Response:
        """List the sources of the collections that the key may change."""
        with tenant_transaction(self.actor.tenant_id):
            rows = sources.sources_for(self.actor).defer("cursor")
            present = SourceSerializer(many=True).to_representation
            return Response(page(request, rows, self.params(PageQuery), present))

    @extend_schema(request=NewSourceSerializer, responses={201: SourceSerializer})
    def post(self, request: Request) -> Response:
        """Add a source. Unless `every_minutes` is null, its first sync starts at once."""
        self.actor.require(Capability.PUBLISH_DOCUMENTS)
        source = sources.create_source(actor=self.actor, **self.body(NewSourceSerializer))
        return Response(SourceSerializer(source).data, 201)


class SourceDetail(ApiView):
    @extend_schema(responses=SourceRunSerializer)
    def get(self, request: Request, id: UUID) -> Response:
        """Read a source and how its last run went."""
        self.params(StrictSerializer)
        with tenant_transaction(self.actor.tenant_id):
            source = sources.get_source(actor=self.actor, source_id=id)
            return Response(SourceRunSerializer(source).data)

    @extend_schema(request=SourceChangeSerializer, responses=SourceRunSerializer)
    def patch(self, request: Request, id: UUID) -> Response:
        """Change a source's token, schedule or selection."""
        sources.update_source(actor=self.actor, source_id=id, **self.body(SourceChangeSerializer))
        return self.get(request, id)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, id: UUID) -> Response:
        """Delete a source and withdraw its documents."""
        self.params(StrictSerializer)
        sources.delete_source(actor=self.actor, source_id=id)
        return Response(status=204)


class SourceSync(ApiView):
    @extend_schema(request=None, responses={202: SyncSerializer})
    def post(self, request: Request, id: UUID) -> Response:
        """Sync a source now."""
        self.body(StrictSerializer)
        return Response({"job": str(sources.start_sync(actor=self.actor, source_id=id).id)}, 202)


class SourcePages(ApiView):
    @extend_schema(parameters=[SourcePageQuery], responses=page_of(SyncedPageSerializer))
    def get(self, request: Request, id: UUID) -> Response:
        """List what became of each page, the latest first."""
        params = self.params(SourcePageQuery)
        with tenant_transaction(self.actor.tenant_id):
            rows = sources.pages_of(sources.get_source(actor=self.actor, source_id=id))
            rows = rows.filter(result=params["result"]) if "result" in params else rows
            present = SyncedPageSerializer(many=True).to_representation
            return Response(page(request, rows, params, present))

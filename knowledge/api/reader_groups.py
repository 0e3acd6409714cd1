"""Reader groups and their members."""

from uuid import UUID

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from core import staff
from core.actors import Capability
from core.api.fields import NameField, StrictSerializer
from core.api.paging import PageQuery, page, page_of
from core.api.views import ApiView
from core.isolation import tenant_transaction
from core.models import ReaderGroup
from knowledge.actions import grants


class NewReaderGroupSerializer(StrictSerializer):
    name = NameField()


class ReaderGroupSerializer(serializers.Serializer):
    id = serializers.UUIDField()
    name = serializers.CharField()
    created_at = serializers.DateTimeField()


class MemberSerializer(StrictSerializer):
    type = serializers.ChoiceField(grants.MEMBER_TYPES)
    name = NameField(help_text="A user name or a key's id.")


class MemberChangeSerializer(MemberSerializer):
    member = serializers.BooleanField(default=True, help_text="False takes them out.")


class ReaderGroupList(ApiView):
    @extend_schema(
        operation_id="reader_groups_list",
        parameters=[PageQuery],
        responses=page_of(ReaderGroupSerializer),
    )
    def get(self, request: Request) -> Response:
        """List the tenant's reader groups."""
        self.actor.require(Capability.ADMINISTER)
        params = self.params(PageQuery)
        with tenant_transaction(self.actor.tenant_id):
            present = ReaderGroupSerializer(many=True).to_representation
            return Response(page(request, ReaderGroup.objects.all(), params, present))

    @extend_schema(request=NewReaderGroupSerializer, responses={201: ReaderGroupSerializer})
    def post(self, request: Request) -> Response:
        """Create a reader group. A grant to a new group's name creates it too."""
        readers = staff.create_reader_group(actor=self.actor, **self.body(NewReaderGroupSerializer))
        return Response(ReaderGroupSerializer(readers).data, 201)


class ReaderGroupDetail(ApiView):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, id: UUID) -> Response:
        """Delete a reader group and its grants."""
        self.params(StrictSerializer)
        staff.delete_reader_group(actor=self.actor, group_id=id)
        return Response(status=204)


class Members(ApiView):
    @extend_schema(responses=page_of(MemberSerializer))
    def get(self, request: Request, id: UUID) -> Response:
        """List the staff and keys in a reader group."""
        self.params(StrictSerializer)
        found = grants.list_members(actor=self.actor, group_id=id)
        return Response({"results": MemberSerializer(found, many=True).data, "next": None})

    @extend_schema(request=MemberChangeSerializer, responses={204: None})
    def post(self, request: Request, id: UUID) -> Response:
        """Put a key or a user in the group, or take one out. It holds from the next request."""
        body = self.body(MemberChangeSerializer)
        account = grants.Grantee(body["type"], body["name"])
        grants.set_member(actor=self.actor, group_id=id, account=account, member=body["member"])
        return Response(status=204)

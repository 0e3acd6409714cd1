from uuid import UUID

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from core.api.fields import StrictSerializer
from core.api.paging import PageQuery, page, page_of
from core.api.views import ApiView
from core.isolation import tenant_transaction
from routing.models import RoutingPolicy
from routing.policies import SETTINGS, delete_policy, get_policy, policies_for, save_policy


class PolicySettingsSerializer(StrictSerializer, serializers.ModelSerializer):
    keys = serializers.ListField(
        child=serializers.UUIDField(),
        required=False,
        max_length=1000,
        help_text="The ids of all the keys that follow it.",
    )

    class Meta:
        model = RoutingPolicy
        fields = (*SETTINGS, "keys")
        # The service tests uniqueness, inside the tenant's transaction.
        validators = ()


class PolicyChangesSerializer(PolicySettingsSerializer):
    class Meta(PolicySettingsSerializer.Meta):
        extra_kwargs = {"name": {"required": False}}


class RoutingPolicySerializer(serializers.ModelSerializer):
    keys = serializers.SerializerMethodField()

    class Meta:
        model = RoutingPolicy
        fields = ("id", *SETTINGS, "keys")
        read_only_fields = fields

    def get_keys(self, policy: RoutingPolicy) -> list[UUID]:
        return [assignment.key_id for assignment in policy.assignments.all()]


class PolicyList(ApiView):
    @extend_schema(
        operation_id="routing_policies_list",
        parameters=[PageQuery],
        responses=page_of(RoutingPolicySerializer),
    )
    def get(self, request: Request) -> Response:
        """List routing policies."""
        params, policies = self.params(PageQuery), policies_for(self.actor)
        with tenant_transaction(self.actor.tenant_id):
            return Response(
                page(
                    request, policies, params, lambda r: RoutingPolicySerializer(r, many=True).data
                )
            )

    @extend_schema(request=PolicySettingsSerializer, responses={201: RoutingPolicySerializer})
    def post(self, request: Request) -> Response:
        """Create a routing policy."""
        body = self.body(PolicySettingsSerializer)
        policy = save_policy(actor=self.actor, settings=body, keys=body.get("keys"))
        return Response(RoutingPolicySerializer(policy).data, 201)


class PolicyDetail(ApiView):
    @extend_schema(responses=RoutingPolicySerializer)
    def get(self, request: Request, id: UUID) -> Response:
        """Read a routing policy."""
        self.params(StrictSerializer)
        return Response(RoutingPolicySerializer(get_policy(actor=self.actor, policy_id=id)).data)

    @extend_schema(request=PolicyChangesSerializer, responses=RoutingPolicySerializer)
    def patch(self, request: Request, id: UUID) -> Response:
        """Change a routing policy, or which keys follow it."""
        body = self.body(PolicyChangesSerializer)
        policy = save_policy(actor=self.actor, policy_id=id, settings=body, keys=body.get("keys"))
        return Response(RoutingPolicySerializer(policy).data)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, id: UUID) -> Response:
        """Delete a routing policy that no key follows."""
        delete_policy(actor=self.actor, policy_id=id)
        return Response(status=204)

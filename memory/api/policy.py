from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from core.api.fields import StrictSerializer
from core.api.views import ApiView
from memory.models import LONGEST_DAYS, Memory, PromotionPolicy
from memory.policy import FIELDS, get_policy, set_policy


class PromotionPolicySerializer(StrictSerializer, serializers.ModelSerializer):
    expiry_days = serializers.DictField(
        child=serializers.IntegerField(min_value=1, max_value=LONGEST_DAYS),
        required=False,
        help_text="By type, the days from when it was last said.",
    )
    ignored_types = serializers.ListField(
        child=serializers.ChoiceField(Memory.Type.values), required=False
    )

    class Meta:
        model = PromotionPolicy
        fields = FIELDS


class Policy(ApiView):
    @extend_schema(responses=PromotionPolicySerializer)
    def get(self, request: Request) -> Response:
        """Read the rules by which statements become memories."""
        self.params(StrictSerializer)
        return Response(PromotionPolicySerializer(get_policy(actor=self.actor)).data)

    @extend_schema(request=PromotionPolicySerializer, responses=PromotionPolicySerializer)
    def patch(self, request: Request) -> Response:
        """Change some of the rules. It needs an admin key."""
        policy = set_policy(actor=self.actor, **self.body(PromotionPolicySerializer))
        return Response(PromotionPolicySerializer(policy).data)

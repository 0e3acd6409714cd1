from typing import Any
from uuid import UUID

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from core import limits
from core.actors import Capability
from core.api.fields import StrictSerializer
from core.api.paging import PageQuery, page, page_of
from core.api.views import ApiView
from core.isolation import all_subjects_transaction, tenant_transaction
from core.models import Delivery
from core.webhooks import managing
from core.webhooks.events import EventType

_TYPES = [each.value for each in EventType]


class WebhookChangeSerializer(StrictSerializer):
    events = serializers.ListField(
        child=serializers.ChoiceField(
            _TYPES, error_messages={"invalid_choice": f"The events are: {', '.join(_TYPES)}."}
        ),
        min_length=1,
        max_length=50,
    )


class NewWebhookSerializer(WebhookChangeSerializer):
    url = serializers.CharField(max_length=limits.WEBHOOK_URL_CHARACTERS)


class WebhookSerializer(serializers.Serializer):
    id = serializers.UUIDField()
    url = serializers.CharField()
    events = serializers.ListField(child=serializers.CharField())
    created_at = serializers.DateTimeField()


class CreatedWebhookSerializer(WebhookSerializer):
    secret = serializers.CharField(help_text="For checking signatures. It is given only here.")


class DeliverySerializer(serializers.Serializer):
    id = serializers.UUIDField()
    webhook = serializers.UUIDField(source="webhook_id")
    event = serializers.UUIDField(source="event_id", help_text="The `webhook-id` header.")
    type = serializers.CharField()
    ids = serializers.DictField(source="data", help_text="The event's `data`, without names.")
    status = serializers.ChoiceField(Delivery.Status.values)
    attempts = serializers.IntegerField()
    response_status = serializers.IntegerField(allow_null=True)
    error = serializers.CharField(allow_blank=True)
    created_at = serializers.DateTimeField()
    attempted_at = serializers.DateTimeField(allow_null=True)
    next_attempt_at = serializers.DateTimeField(source="due_at", allow_null=True)


class DeliveryQuery(PageQuery):
    status = serializers.ChoiceField(Delivery.Status.values, required=False)


class WebhookList(ApiView):
    @extend_schema(
        operation_id="webhooks_list", parameters=[PageQuery], responses=page_of(WebhookSerializer)
    )
    def get(self, request: Request) -> Response:
        """List the tenant's webhooks."""
        with tenant_transaction(self.actor.tenant_id):
            rows = managing.webhooks_for(self.actor)
            present = WebhookSerializer(many=True).to_representation
            return Response(page(request, rows, self.params(PageQuery), present))

    @extend_schema(request=NewWebhookSerializer, responses={201: CreatedWebhookSerializer})
    def post(self, request: Request) -> Response:
        """Add a webhook. Its events are signed as Standard Webhooks."""
        self.actor.require(Capability.ADMINISTER)
        webhook = managing.create_webhook(actor=self.actor, **self.body(NewWebhookSerializer))
        return Response(WebhookSerializer(webhook).data, 201)

    def finalize_response(self, request: Request, response: Any, *args: Any, **kwargs: Any) -> Any:
        # Added last, so that the answer that is kept for an Idempotency-Key holds no secret.
        if response.status_code == 201:
            with tenant_transaction(self.actor.tenant_id):
                webhook = managing.webhooks_for(self.actor).filter(id=response.data["id"]).first()
            secret = managing.secret_of(webhook) if webhook else ""
            response.data = {**response.data, "secret": secret}
        return super().finalize_response(request, response, *args, **kwargs)


class WebhookDetail(ApiView):
    @extend_schema(responses=WebhookSerializer)
    def get(self, request: Request, id: UUID) -> Response:
        """Read a webhook."""
        self.params(StrictSerializer)
        webhook = managing.get_webhook(actor=self.actor, webhook_id=id)
        return Response(WebhookSerializer(webhook).data)

    @extend_schema(request=WebhookChangeSerializer, responses=WebhookSerializer)
    def patch(self, request: Request, id: UUID) -> Response:
        """Change which events a webhook gets."""
        managing.get_webhook(actor=self.actor, webhook_id=id)
        change = self.body(WebhookChangeSerializer)
        webhook = managing.set_events(actor=self.actor, webhook_id=id, **change)
        return Response(WebhookSerializer(webhook).data)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, id: UUID) -> Response:
        """Delete a webhook with its deliveries."""
        self.params(StrictSerializer)
        managing.delete_webhook(actor=self.actor, webhook_id=id)
        return Response(status=204)


class WebhookTest(ApiView):
    @extend_schema(request=None, responses={202: DeliverySerializer})
    def post(self, request: Request, id: UUID) -> Response:
        """Send a `webhook.test` event, once."""
        self.body(StrictSerializer)
        delivery = managing.send_test(actor=self.actor, webhook_id=id)
        return Response(DeliverySerializer(delivery).data, 202)


class DeliveryList(ApiView):
    @extend_schema(parameters=[DeliveryQuery], responses=page_of(DeliverySerializer))
    def get(self, request: Request, id: UUID) -> Response:
        """List a webhook's deliveries."""
        params = self.params(DeliveryQuery)
        with all_subjects_transaction(self.actor.tenant_id):
            rows = managing.get_webhook(actor=self.actor, webhook_id=id).deliveries.all()
            rows = rows.filter(status=params["status"]) if "status" in params else rows
            present = DeliverySerializer(many=True).to_representation
            return Response(page(request, rows, params, present))


class DeliveryRetry(ApiView):
    @extend_schema(request=None, responses={202: DeliverySerializer})
    def post(self, request: Request, id: UUID) -> Response:
        """Send an event again, now."""
        self.body(StrictSerializer)
        delivery = managing.send_again(actor=self.actor, delivery_id=id)
        return Response(DeliverySerializer(delivery).data, 202)

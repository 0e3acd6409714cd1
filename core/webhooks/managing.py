"""Adding and removing webhooks, and sending an event again."""

from collections.abc import Sequence
from uuid import UUID

from django.conf import settings
from django.db.models import QuerySet

from core import audit, limits
from core.actors import Actor, Capability
from core.database import lock_until_commit
from core.errors import Conflict, Invalid, NotFound
from core.fetching import guard
from core.isolation import all_subjects_transaction, tenant_transaction
from core.models import Delivery, Webhook
from core.rows import insert_rows
from core.secrets import seal, unseal
from core.webhooks.events import Event, EventType, delivery_of, schedule
from core.webhooks.signing import new_secret

TEST_EVENT = "webhook.test"


def webhooks_for(actor: Actor) -> QuerySet[Webhook]:
    actor.require(Capability.ADMINISTER)
    return Webhook.objects.filter(tenant_id=actor.tenant_id)


def deliveries_for(actor: Actor) -> QuerySet[Delivery]:
    """It needs `all_subjects_transaction`."""
    actor.require(Capability.ADMINISTER)
    return Delivery.objects.filter(tenant_id=actor.tenant_id)


def get_webhook(*, actor: Actor, webhook_id: UUID) -> Webhook:
    with tenant_transaction(actor.tenant_id):
        return _found(webhooks_for(actor), webhook_id)


def secret_of(webhook: Webhook) -> str:
    return unseal(webhook.sealed_secret)


def create_webhook(*, actor: Actor, url: str, events: Sequence[str]) -> Webhook:
    webhooks = webhooks_for(actor)
    _check_url(url)
    with tenant_transaction(actor.tenant_id):
        lock_until_commit(f"webhooks of {actor.tenant_id}")
        if webhooks.count() >= limits.WEBHOOKS:
            raise Conflict(f"A tenant has at most {limits.WEBHOOKS} webhooks. Delete one first.")
        webhook = Webhook.objects.create(
            tenant_id=actor.tenant_id,
            url=url,
            events=_checked(events),
            sealed_secret=seal(new_secret()),
        )
        audit.record(actor=actor, action="webhook.create", target=webhook)
    return webhook


def set_events(*, actor: Actor, webhook_id: UUID, events: Sequence[str]) -> Webhook:
    """The address cannot change: what waits for it must not go to another."""
    with tenant_transaction(actor.tenant_id):
        webhook = _found(webhooks_for(actor).select_for_update(no_key=True), webhook_id)
        webhook.events = _checked(events)
        webhook.save(update_fields=["events"])
        audit.record(actor=actor, action="webhook.update", target=webhook)
    return webhook


def delete_webhook(*, actor: Actor, webhook_id: UUID) -> None:
    """Its deliveries go with it, sent or not."""
    with all_subjects_transaction(actor.tenant_id):
        webhook = _found(webhooks_for(actor).select_for_update(), webhook_id)
        audit.record(actor=actor, action="webhook.delete", target=webhook)
        webhook.delete()


def send_test(*, actor: Actor, webhook_id: UUID) -> Delivery:
    with tenant_transaction(actor.tenant_id):
        webhook = _found(webhooks_for(actor).select_for_update(no_key=True), webhook_id)
        event = Event(TEST_EVENT, {"webhook": str(webhook.id)})
        delivery = delivery_of(event, actor.tenant_id, webhook.id, **schedule())
        # It gets one attempt, whose result is what the caller wants to know.
        delivery.give_up_at = delivery.due_at
        insert_rows([delivery])
        audit.record(actor=actor, action="webhook.send", target=delivery)
    return delivery


def send_again(*, actor: Actor, delivery_id: UUID) -> Delivery:
    """At once, and with a new day of attempts."""
    with all_subjects_transaction(actor.tenant_id):
        delivery = deliveries_for(actor).select_for_update().filter(id=delivery_id).first()
        if not delivery:
            raise NotFound("There is no such delivery.")
        if not delivery.can_be_sent:
            raise Conflict(
                "The erasure has not finished yet. Its event is sent when it has."
                if delivery.sealed_names
                else "The name in this event has been dropped. A new erasure sends a new event."
            )
        Delivery.objects.filter(id=delivery.id).update(attempts=0, **schedule())
        audit.record(actor=actor, action="webhook.send", target=delivery)
        delivery.refresh_from_db()
    return delivery


def send_failed_again(*, actor: Actor, webhook_id: UUID) -> int:
    """After an outage of more than a day. Returns how many."""
    with all_subjects_transaction(actor.tenant_id):
        webhook = _found(webhooks_for(actor), webhook_id)
        failed = webhook.deliveries.filter(status=Delivery.Status.FAILED, is_erasure=False)
        count = failed.exclude(type=TEST_EVENT).update(attempts=0, **schedule())
        audit.record(actor=actor, action="webhook.send", target=webhook, deliveries=count)
    return count


def _found(webhooks: QuerySet[Webhook], webhook_id: UUID) -> Webhook:
    if webhook := webhooks.filter(id=webhook_id).first():
        return webhook
    raise NotFound("There is no such webhook.")


def _checked(events: Sequence[str]) -> list[str]:
    if not events or set(events) - set(EventType):
        raise Invalid(f"Choose one or more of {', '.join(EventType)}.", field="events")
    return [each.value for each in EventType if each in events]


def _check_url(url: str) -> None:
    allowed = settings.KITHBASE_FETCH_ALLOWED_HOSTS
    if len(url) > limits.WEBHOOK_URL_CHARACTERS:
        raise Invalid(f"At most {limits.WEBHOOK_URL_CHARACTERS:,} characters.", field="url")
    try:
        guard.check_url(url, allowed)
    except guard.Refused as error:
        raise Invalid(str(error), field="url") from None
    scheme, host, port = guard.origin_of(url)
    if scheme != "https" and not guard.is_listed(host, port, allowed):
        raise Invalid("Use https, or add the host to KITHBASE_FETCH_ALLOWED_HOSTS.", field="url")

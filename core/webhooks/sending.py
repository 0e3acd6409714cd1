"""Sending what is due. It has threads of its own, so that a slow receiver holds up no job."""

import json
import logging
import threading
import time
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from django.db import Error as DatabaseError
from django.db import connection
from django.db.models import Exists, OuterRef
from django.utils import timezone

from core.errors import Conflict
from core.fetching.client import Fetcher
from core.fetching.guard import FetchError
from core.isolation import all_subjects_transaction, queue_transaction
from core.models import Delivery, Webhook
from core.retry_after import seconds_asked
from core.secrets import unseal
from core.webhooks.signing import signed_headers

logger = logging.getLogger(__name__)

ANSWER_SECONDS = 15
# The last one repeats.
RETRY_DELAYS = [timedelta(seconds=s) for s in (5, 15, 60, 300, 900, 1800, 3600, 7200, 14400)]
SENDERS = 16

_TURN_SECONDS = 5
# A turn and its last request. After that, the webhook of a worker that died is free again.
_LEASE = timedelta(seconds=_TURN_SECONDS + ANSWER_SECONDS + 10)
_POLL_SECONDS = 1
_ANSWER_BYTES = 2**20
_ENDED: dict[str, Any] = {"due_at": None, "sealed_names": b""}


@dataclass(frozen=True)
class Attempt:
    status: int | None = None
    error: str = ""
    retry_after: timedelta = timedelta()


def keep_sending(stopping: threading.Event) -> None:
    """Give each webhook that has something due a thread, until `stopping` is set."""
    free = threading.Semaphore(SENDERS)

    def serve(webhook: Webhook | None) -> None:
        try:
            while webhook:
                _take_turn(webhook)
                webhook = None if stopping.is_set() else _claim()
        except Exception:
            logger.exception("Sending a webhook's events raised")
        finally:
            free.release()
            connection.close()

    while not stopping.is_set() and free.acquire():
        try:
            webhook = _claim()
        except DatabaseError:
            # The worker's jobs meet the same fault, and report it.
            webhook = None
        finally:
            connection.close()
        if webhook:
            threading.Thread(target=serve, args=[webhook], daemon=True).start()
        else:
            free.release()
            stopping.wait(_POLL_SECONDS)


def send_due() -> None:
    """The same in this thread, until nothing is due."""
    while webhook := _claim():
        _take_turn(webhook)


def _claim() -> Webhook | None:
    now = timezone.now()
    due = Delivery.objects.filter(webhook=OuterRef("id"), due_at__lte=now)
    waiting = Webhook.objects.filter(Exists(due), busy_until__lte=now).order_by("busy_until")
    with queue_transaction():
        if webhook := waiting.select_for_update(no_key=True, skip_locked=True).first():
            webhook.busy_until = now + _LEASE
            webhook.save(update_fields=["busy_until"])
    return webhook


def _take_turn(webhook: Webhook) -> None:
    until = time.monotonic() + _TURN_SECONDS
    with Fetcher() as fetcher:
        while time.monotonic() < until:
            with all_subjects_transaction(webhook.tenant_id):
                due = webhook.deliveries.filter(due_at__lte=timezone.now())
                delivery = due.order_by("-is_erasure", "due_at").first()
            if not delivery:
                break
            # Back to the pool, which jobs share, while the receiver takes its time.
            connection.close()
            _record(delivery, _attempt(fetcher, webhook, delivery))
    with queue_transaction():
        held = Webhook.objects.filter(id=webhook.id, busy_until=webhook.busy_until)
        held.update(busy_until=timezone.now())


def _attempt(fetcher: Fetcher, webhook: Webhook, delivery: Delivery) -> Attempt:
    try:
        body = _body(delivery)
        headers = signed_headers(unseal(webhook.sealed_secret), str(delivery.event_id), body)
        answer = fetcher.request(
            webhook.url,
            headers={"Content-Type": "application/json", **headers},
            body=body,
            max_bytes=_ANSWER_BYTES,
            seconds=ANSWER_SECONDS,
        )
    except Conflict:
        return Attempt(error="It was made under another KITHBASE_ENCRYPTION_KEY. Add it anew.")
    except FetchError as error:
        return Attempt(error=str(error))
    if 200 <= answer.status < 300:
        return Attempt(answer.status)
    advice = " Redirects are not followed." if 300 <= answer.status < 400 else ""
    wait = min(seconds_asked(answer.headers.get("Retry-After")), RETRY_DELAYS[-1].total_seconds())
    return Attempt(answer.status, f"It answered {answer.status}.{advice}", timedelta(seconds=wait))


def _body(delivery: Delivery) -> bytes:
    names = json.loads(unseal(delivery.sealed_names)) if delivery.sealed_names else {}
    when = delivery.created_at.isoformat().replace("+00:00", "Z")
    event = {"type": delivery.type, "timestamp": when, "data": delivery.data | names}
    return json.dumps(event).encode()


def _record(sent: Delivery, attempt: Attempt) -> None:
    now = timezone.now()
    with all_subjects_transaction(sent.tenant_id):
        # Meanwhile it may have been deleted, delivered by another worker, or queued again.
        row = Delivery.objects.filter(id=sent.id, status=Delivery.Status.PENDING)
        delivery = row.select_for_update().first()
        if not delivery or not delivery.give_up_at:
            return
        if not attempt.error:
            outcome = _ENDED | {"status": Delivery.Status.DELIVERED}
        elif now >= delivery.give_up_at:
            outcome = _ENDED | {"status": Delivery.Status.FAILED}
        else:
            delay = RETRY_DELAYS[min(delivery.attempts, len(RETRY_DELAYS) - 1)]
            outcome = {"due_at": min(now + max(delay, attempt.retry_after), delivery.give_up_at)}
        row.update(
            attempts=delivery.attempts + 1,
            attempted_at=now,
            response_status=attempt.status,
            error=attempt.error,
            **outcome,
        )
        if attempt.status is None and outcome["due_at"] is None:
            _give_up_overdue(delivery, attempt)


def _give_up_overdue(failed: Delivery, attempt: Attempt) -> None:
    """Waiting for a silent receiver once for each event would never clear its backlog."""
    now = timezone.now()
    overdue = Delivery.objects.filter(
        webhook=failed.webhook_id, due_at__lte=now, give_up_at__lte=now
    )
    overdue.update(status=Delivery.Status.FAILED, error=attempt.error, **_ENDED)

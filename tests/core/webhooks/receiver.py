"""Someone else's endpoint, which checks signatures with the Standard Webhooks library."""

from datetime import timedelta

from django.db.models import F
from standardwebhooks import Webhook

from core.isolation import queue_transaction
from core.models import Delivery
from core.webhooks.events import EventType
from core.webhooks.sending import send_due


class Receiver:
    def __init__(self, api, site, *events, path="/hook"):
        self.api, self.site, self.path = api, site, path
        self.answer = 204
        made = api.post("/webhooks", {"url": site.url + path[1:], "events": events or [*EventType]})
        assert made.status_code == 201, made.json()
        self.id, self.secret = made.json()["id"], made.json()["secret"]

    @property
    def answer(self):
        return self.site.pages[self.path]

    @answer.setter
    def answer(self, page):
        self.site.pages[self.path] = page

    @property
    def visits(self):
        return [visit for visit in self.site.visits if visit.path == self.path]

    def receive(self):
        """Send what is due, and give the events that came, each verified."""
        before = len(self.visits)
        send_due()
        checker = Webhook(self.secret)
        return [checker.verify(v.body, dict(v.headers)) for v in self.visits[before:]]

    def data(self, type):
        return [event["data"] for event in self.receive() if event["type"] == type]

    def deliveries(self, **params):
        return self.api.get(f"/webhooks/{self.id}/deliveries", params).json()["results"]


def let_pass(span=timedelta(days=1)):
    with queue_transaction():
        times = ("created_at", "due_at", "give_up_at")
        Delivery.objects.update(**{name: F(name) - span for name in times})

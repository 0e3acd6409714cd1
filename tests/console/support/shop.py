"""A tenant whose customers have something on every support and privacy page."""

from datetime import timedelta
from html import unescape
from itertools import count
from types import SimpleNamespace

from django.urls import reverse
from django.utils import timezone
from django.utils.html import strip_tags

from compliance import register, states
from compliance.erasure.requests import request_erasure
from compliance.export.requests import request_export
from core.actors import Actor
from core.isolation import all_subjects_transaction
from core.models import Job
from integrations.files import commands
from integrations.store.items import put_item
from memory.actions import review
from memory.actions.capture import capture
from memory.actions.fields import set_fields
from memory.actions.writing import write_memory
from memory.agent_tasks import create_task
from memory.models import Memory, MemoryConflict, Message
from memory.out_of_use import ASKED_TO_FORGET
from memory.outcomes import Outcome, Result
from memory.pipeline.changeset import Changeset
from memory.subjects import describe_subject, find_subject
from routing import feedback
from routing.context import build_context
from routing.types import Ask
from tests.memory.pipeline.customer import remember_quote

OLD_ADDRESS = "Hello again. I live at 14 Mill Lane, Leeds. When will my parcel come?"


def url(name, *rows):
    return reverse(f"admin:{name}", args=[getattr(row, "id", row) for row in rows])


def words(response):
    return " ".join(unescape(strip_tags(response.content.decode())).split())


def item(memory):
    return f"{memory.id}:{memory.revision}"


class Shop:
    def __init__(self, api, run_jobs):
        self.api, self.agent, self.run_jobs = api, api.actor, run_jobs
        self.system = Actor.system(self.agent.tenant_id)
        self.numbers = count(1)

    def scope(self):
        return all_subjects_transaction(self.agent.tenant_id)

    def fresh(self, row):
        with self.scope():
            return type(row).objects.filter(id=row.id).first()

    def customer(self, name="maya", **details):
        customer = find_subject(self.agent.tenant_id, name)
        if details:
            details = {"display_name": "", "email": ""} | details
            describe_subject(actor=self.system, subject_id=customer.id, **details)
        return customer

    def says(self, *turns, name="maya", conversation=None, days_ago=3, **options):
        """The turns alternate, the customer's first. Returns the stored messages."""
        began = timezone.now() - timedelta(days=days_ago)
        messages = [
            {
                "role": ("user", "assistant")[place % 2],
                "content": text,
                "occurred_at": began + timedelta(minutes=place),
            }
            for place, text in enumerate(turns)
        ]
        captured = capture(
            actor=self.agent,
            subject=name,
            conversation=conversation or f"chat-{next(self.numbers)}",
            messages=messages,
            **options,
        )
        self.run_jobs()
        return captured.messages

    def remembers(self, quote, *, name="maya", **reading):
        return remember_quote(self.agent.tenant_id, name, quote, **reading)

    def has_old_address(self, *later_turns, name="maya"):
        """Returns her first message."""
        said = self.says(OLD_ADDRESS, *later_turns, name=name, extract=False)
        value = "14 Mill Lane, Leeds"
        self.remembers(f"I live at {value}.", name=name, field="address", value=value)
        return said[0]

    def asks_to_forget(self, memory, request, name="maya"):
        """As the pipeline leaves things once the reader has understood the request."""
        [message] = self.says(request, name=name, days_ago=0, extract=False)
        outcome = Outcome(Result.FORGOTTEN, ASKED_TO_FORGET, 0, len(request), memory.id)
        with self.scope():
            changes = Changeset(None)
            changes.revise(memory, "set_aside", status="candidate", status_reason=ASKED_TO_FORGET)
            changes.save()
            Message.objects.filter(id=message.id).update(outcomes=[outcome.to_json()])

    def memory(self, containing):
        with self.scope():
            return Memory.objects.get(text__contains=containing)

    def knows(self, text, *, name="maya", status="active"):
        memory = write_memory(actor=self.agent, subject=name, text=text).memory
        with self.scope():
            Memory.objects.filter(id=memory.id).update(status=status)
        return self.fresh(memory)

    def conflict(self, earlier="I play the cello", later="I speak Welsh", name="maya"):
        pair = [self.knows(text, name=name) for text in (earlier, later)]
        with self.scope():
            changes = Changeset(None)
            changes.dispute(*pair, "they may not both hold")
            changes.save()
            return MemoryConflict.objects.select_related("earlier", "later").get(
                earlier=pair[0], later=pair[1]
            )

    def context(
        self, query="Where do I live?", *, name="maya", conversation="chat-1", route="both"
    ):
        ask = Ask(query=query, subject=name, conversation=conversation, route=route)
        return build_context(actor=self.agent, ask=ask)

    def report(self, memory, note="", **asked):
        trace_id = self.context(memory.text, **asked).trace
        return feedback.report(
            actor=self.agent, trace_id=trace_id, item=memory.id, verdict="stale", note=note
        )

    def stock(self, name="maya", mark=""):
        """One more of everything about this customer, with `mark` in every text."""
        number, actor = next(self.numbers), self.system
        chat = f"chat {number} {mark}".strip()
        broken, promise = f"Kettle K-{number}008 leaks {mark}", f"A fitter comes {number}009 {mark}"
        said = self.says(broken, promise, name=name, conversation=chat, extract=False)
        self.remembers(broken.strip(), name=name, type="problem")
        self.remembers(promise.strip(), name=name, type="promise")
        set_fields(actor=actor, subject=name, fields={f"tier {number}": f"Gold {mark}"})
        unwanted = self.knows(f"Locker L-{number}010 is mine {mark}", name=name)
        self.asks_to_forget(unwanted, f"Forget my locker {mark}", name)
        customer = self.customer(name, display_name=f"Maya Okafor {mark}".strip())
        memory = self.knows(f"My order FC-{number}001 is a gift {mark}", name=name)
        ended = self.knows(f"Ticket T-{number}002 is urgent {mark}", name=name)
        review.no_longer_true(actor=actor, memory_id=ended.id)
        self.knows(f"Parcel P-{number}003 is heavy {mark}", name=name, status="candidate")
        self.knows(f"Refund R-{number}004 is approved {mark}", name=name, status="quarantined")
        write_memory(actor=actor, scope="tenant", text=f"Depot D-{number}005 is shut {mark}")
        conflict = self.conflict(
            f"Box B-{number}006 is red {mark}", f"Crate C-{number}007 is blue {mark}", name
        )
        report = self.report(memory, f"Not so {mark}", name=name, conversation=chat)
        task = create_task(actor=self.agent, subject=name, title=f"Chase the refund {mark}")
        commands.create(
            actor=self.agent,
            subject=name,
            path=f"/memories/meeting notes part {number}.md",
            file_text=f"Hi {mark}",
        )
        put_item(
            actor=self.agent, subject=name, namespace=["notes"], key=chat, value={"note": mark}
        )
        other, gone = f"guest {number} {mark}".strip(), f"gone-{number}"
        self.knows(f"I ride a tandem {mark}", name=other)
        self.knows("I ride a unicycle", name=gone)
        stocked = SimpleNamespace(
            customer=customer,
            other=self.customer(other),
            message=said[0],
            memory=memory,
            conflict=conflict,
            report=report,
            task=task,
            request=register.open_request(actor=actor, subject=name, kind="erasure", note=mark),
            hold=states.place_hold(actor=actor, subject=other, reason=f"Case 7 {mark}"),
            export=request_export(actor=actor, subject=name),
            erasure=request_erasure(actor=actor, subject=gone),
        )
        self.run_jobs()
        with self.scope():
            assert not list(Job.objects.exclude(error="").values_list("kind", "error"))
            stocked.file, stocked.item = customer.files.first(), customer.store_items.first()
        return stocked

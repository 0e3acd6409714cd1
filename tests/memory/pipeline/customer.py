"""Talking to the memory API as an agent does."""

from dataclasses import replace
from datetime import timedelta
from itertools import count

from django.utils import timezone

from core.isolation import subject_transaction
from memory.actions.writing import read_statement
from memory.models import Message
from memory.pipeline.processing import save
from memory.pipeline.remembering import MemoryWriter, note_admission
from memory.reader.types import Span
from memory.subjects import find_subject


def days_ago(days):
    return (timezone.now() - timedelta(days=days)).isoformat()


def user(content, **fields):
    return {"role": "user", "content": content, **fields}


def assistant(content, **fields):
    return {"role": "assistant", "content": content, **fields}


def remember_quote(tenant_id, name, quote, *, field="", value="", answers="", **reading):
    """Remember words of the person's latest message that has them, whatever the reader thinks."""
    person = find_subject(tenant_id, name)
    with subject_transaction(tenant_id, person.id):
        cited = {words: _latest_with(words) for words in (quote, answers) if words}
        message, messages = cited[quote], {str(each.id): each for each in cited.values()}
        is_own = message.role == "user"
        plain = {
            "spans": tuple(_span(each, words) for words, each in cited.items()),
            "type": "fact" if is_own else "action",
            "origin": "stated" if is_own else "agent",
            "confidence": 0.9,
            "field_name": field,
            "value": value,
            **dict.fromkeys(("quarantine_reason", "sensitivity"), ""),
            **dict.fromkeys(("temporary", "about_other"), False),
        }
        candidate = replace(read_statement(quote, message.local_time), **plain | reading)
        writer = MemoryWriter(tenant_id, person.id)
        admission = writer.from_messages(candidate, messages)
        note_admission(candidate, admission, messages)
        save(writer, [message])
    return admission.memory


def _latest_with(words):
    return Message.objects.filter(content__contains=words).latest("occurred_at", "position")


def _span(message, words):
    start = message.content.index(words)
    return Span(str(message.id), start, start + len(words))


class Customer:
    def __init__(self, api, run_jobs, name="ada"):
        self.api, self.run_jobs, self.name = api, run_jobs, name
        self.conversations = (f"chat-{number}" for number in count(1))

    def send(self, *messages, conversation=None, **fields):
        turns = [user(message) if isinstance(message, str) else message for message in messages]
        body = {"subject": self.name, "conversation": conversation or next(self.conversations)}
        return self.api.post("/messages", {**body, "messages": turns, **fields})

    def says(self, *messages, **fields):
        """Capture and process the turns, and return the job."""
        response = self.send(*messages, **fields)
        assert response.status_code == 202, response.json()
        self.run_jobs()
        return self.api.get(f"/jobs/{response.json()['job']}").json()

    def said(self, text, days):
        return self.says(user(text, occurred_at=days_ago(days)))

    def chats(self, *texts, days=0, **fields):
        """Store turns that alternate, the person's first, and extract nothing from them."""
        began = timezone.now() - timedelta(days=days, seconds=1)
        turns = [
            (assistant if place % 2 else user)(
                text, id=str(place), occurred_at=(began + timedelta(milliseconds=place)).isoformat()
            )
            for place, text in enumerate(texts)
        ]
        self.says(*turns, extract=False, **fields)

    def remembers(self, quote, **reading):
        """Gives the memory's address."""
        memory = remember_quote(self.api.actor.tenant_id, self.name, quote, **reading)
        return f"/memories/{memory.id}"

    def lived_in(self, town, days):
        self.chats(f"I live in {town}.", days=days)
        return self.remembers(f"I live in {town}.", field="address", value=town)

    def write(self, text, **fields):
        response = self.api.post("/memories", {"subject": self.name, "text": text, **fields})
        assert response.status_code in (200, 201), response.json()
        return response.json()

    def memories(self, **filters):
        response = self.api.get("/memories", {"subject": self.name, **filters})
        assert response.status_code == 200, response.json()
        return response.json()["results"]

    def texts(self, **filters):
        return sorted(memory["text"] for memory in self.memories(**filters))

    def turns(self, conversation):
        found = self.api.get("/messages", {"subject": self.name, "conversation": conversation})
        return found.json()["results"][::-1]

    def recalls(self, query, **fields):
        found = self.api.post("/memory/search", {"subject": self.name, "query": query, **fields})
        return [recollection["text"] for recollection in found.json()["results"]]

"""Talking to the memory API as an agent does."""

from datetime import timedelta
from itertools import count

from django.utils import timezone


def days_ago(days):
    return (timezone.now() - timedelta(days=days)).isoformat()


def user(content, **fields):
    return {"role": "user", "content": content, **fields}


def assistant(content, **fields):
    return {"role": "assistant", "content": content, **fields}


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

"""Rows as capture and promotion leave them, so that these tests choose every state themselves."""

from datetime import timedelta
from uuid import uuid4

from django.utils import timezone

from core.isolation import all_subjects_transaction
from memory.models import Conversation, Evidence, Memory, Message
from memory.recall.indexing import index_memory, index_messages
from memory.subjects import ensure_subject


class Stored:
    def __init__(self, tenant, subject="ada"):
        self.tenant_id = tenant.id
        self.subject = ensure_subject(tenant.id, subject)
        self.owner = {"tenant_id": tenant.id, "subject": self.subject}

    def chat(self, *turns, conversation=None, days_ago=1, project=""):
        """A turn is the user's text, or (role, text), or (role, text, name)."""
        turns = [("user", turn, "") if isinstance(turn, str) else (*turn, "")[:3] for turn in turns]
        with all_subjects_transaction(self.tenant_id):
            chat = Conversation.objects.create(name=conversation or uuid4().hex, **self.owner)
            messages = Message.objects.bulk_create(
                Message(
                    conversation=chat,
                    external_id=f"m{position}",
                    position=position,
                    role=role,
                    name=name,
                    content=text,
                    project=project,
                    occurred_at=ago(days_ago),
                    **self.owner,
                )
                for position, (role, text, name) in enumerate(turns)
            )
        index_messages(messages)
        return messages

    def memory(self, text, *, said=None, quote=None, days_ago=1, **fields):
        times = dict.fromkeys(("stated_at", "affirmed_at", "valid_from"), ago(days_ago))
        defaults = {"scope": "subject", "type": "fact", "status": "active", "origin": "stated"}
        with all_subjects_transaction(self.tenant_id):
            memory = Memory.objects.create(
                **{"text": text, "confidence": 0.9, **self.owner, **times, **defaults, **fields}
            )
            if said:
                quote = quote or said.content
                start = said.content.index(quote)
                Evidence.objects.create(
                    memory=memory, message=said, start=start, end=start + len(quote), **self.owner
                )
            index_memory(memory)
        return memory

    def change(self, row, **fields):
        with all_subjects_transaction(self.tenant_id):
            type(row).objects.filter(pk=row.pk).update(**fields)


def ago(days):
    return timezone.now() - timedelta(days=days)

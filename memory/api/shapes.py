"""Memories and messages as the API shows them."""

from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from core.isolation import subject_transaction
from memory.models import Memory, MemoryLink, Message
from memory.models.memories import KINDS
from memory.outcomes import Result
from memory.visibility import explain, with_evidence


class QuotedEvidenceSerializer(serializers.Serializer):
    conversation = serializers.CharField(source="message.conversation.name")
    message_id = serializers.CharField(source="message.external_id")
    start = serializers.IntegerField()
    end = serializers.IntegerField()
    quote = serializers.CharField()


class MemorySerializer(serializers.Serializer):
    id = serializers.UUIDField()
    type = serializers.ChoiceField(Memory.Type.values)
    kind = serializers.ChoiceField(list(KINDS))
    scope = serializers.ChoiceField(Memory.Scope.values)
    subject = serializers.CharField(source="subject.name", allow_null=True)
    project = serializers.SerializerMethodField()
    text = serializers.CharField()
    field = serializers.CharField(allow_blank=True, help_text="The field that it gives, if any.")
    value = serializers.CharField(allow_blank=True)
    speaker = serializers.CharField(allow_blank=True, help_text="The name on its turn, if any.")
    about_other = serializers.BooleanField(help_text="It is about someone other than the speaker.")
    case = serializers.UUIDField(source="case_id", allow_null=True)
    status = serializers.ChoiceField(Memory.Status.values, source="current_status")
    status_reason = serializers.CharField(allow_blank=True)
    origin = serializers.ChoiceField(Memory.Origin.values)
    agent = serializers.SerializerMethodField()
    confidence = serializers.FloatField()
    sensitivity = serializers.CharField(allow_blank=True)
    unverified = serializers.BooleanField()
    disputed = serializers.BooleanField()
    repeats_outdated = serializers.BooleanField(help_text="It names a value that was superseded.")
    pinned = serializers.BooleanField()
    revision = serializers.IntegerField()
    stated_at = serializers.DateTimeField()
    valid_from = serializers.DateTimeField()
    valid_to = serializers.DateTimeField(allow_null=True)
    expires_at = serializers.DateTimeField(allow_null=True)
    superseded_by = serializers.UUIDField(source="superseded_by_id", allow_null=True)
    metadata = serializers.DictField()
    evidence = QuotedEvidenceSerializer(many=True)

    def get_project(self, memory: Memory) -> str | None:
        return memory.project or None

    def get_agent(self, memory: Memory) -> str | None:
        return author_name(memory.agent)


class RevisionSerializer(serializers.Serializer):
    memory = serializers.UUIDField(source="memory_id")
    revision = serializers.IntegerField(source="number")
    action = serializers.CharField()
    editor = serializers.SerializerMethodField()
    text = serializers.CharField()
    status = serializers.ChoiceField(Memory.Status.values)
    reason = serializers.CharField(allow_blank=True)
    created_at = serializers.DateTimeField()

    def get_editor(self, revision: Any) -> str | None:
        return author_name(revision.editor)


class LinkSerializer(serializers.Serializer):
    type = serializers.ChoiceField(MemoryLink.Type.values)
    source = serializers.UUIDField(source="source_id")  # type: ignore[assignment]
    target = serializers.UUIDField(source="target_id")
    reason = serializers.CharField(allow_blank=True)


class OutcomeSerializer(serializers.Serializer):
    outcome = serializers.ChoiceField([result.value for result in Result])
    reason = serializers.CharField()
    start = serializers.IntegerField(allow_null=True)
    end = serializers.IntegerField(allow_null=True)
    memory = serializers.UUIDField(allow_null=True)


class MessageSerializer(serializers.Serializer):
    id = serializers.CharField(source="external_id")
    position = serializers.IntegerField()
    role = serializers.CharField()
    name = serializers.CharField(allow_blank=True)
    content = serializers.SerializerMethodField(help_text="Empty while it is withheld.")
    withheld = serializers.BooleanField(help_text="Staff took it out of use.")
    occurred_at = serializers.SerializerMethodField()
    outcomes = serializers.SerializerMethodField()
    metadata = serializers.DictField(
        source="conversation.metadata", help_text="Its conversation's."
    )

    def get_content(self, message: Message) -> str:
        return "" if message.withheld else message.content

    @extend_schema_field(serializers.DateTimeField())
    def get_occurred_at(self, message: Message) -> str:
        return message.local_time.isoformat()

    @extend_schema_field(OutcomeSerializer(many=True))
    def get_outcomes(self, message: Message) -> list[dict[str, Any]]:
        return [outcome.to_json() for outcome in explain(message)]


def author_name(user: Any) -> str | None:
    return (user.get_full_name() or user.get_username()) if user else None


def memories_data(memories: list[Memory]) -> Any:
    """Call it in the memories' transaction."""
    return MemorySerializer(with_evidence(memories), many=True).data


def memory_data(memory: Memory) -> Any:
    with subject_transaction(memory.tenant_id, memory.subject_id):
        return memories_data([memory])[0]

"""Setting a person's fields: by staff, or from a system of record, which a chat never overrules."""

import re
from collections.abc import Mapping
from uuid import UUID

from django.utils import timezone

from core import audit, limits
from core.actors import Actor, Capability
from core.errors import Conflict, Forbidden, Invalid
from memory.actions.verdicts import reviewed
from memory.actions.writing import read_statement
from memory.conflicts.rules import same_value
from memory.entities.mentions import record_entities
from memory.layers.fields import current_fields
from memory.models import Memory, Subject
from memory.pipeline import promotion
from memory.pipeline.remembering import MemoryWriter
from memory.reader.types import Candidate
from memory.reader.wording import labelled
from memory.secrets import has_form_of_secret
from memory.secrets.formats import SECRET_NAME
from memory.subjects import writing_about

_NAME = re.compile(rf"\w[\w .-]{{0,{limits.FIELD_CHARACTERS - 1}}}")
# The fields by which staff also find the person.
SHOWN_FIELDS = {"name": "display_name", "email": "email"}


def set_fields(*, actor: Actor, subject: str | None, fields: Mapping[str, str | None]) -> Subject:
    """Create the person if need be. None removes a field; one that is not named stays."""
    actor.require(Capability.WRITE_MEMORY)
    if actor.bound_subject:
        raise Forbidden("A key that is bound to a subject cannot speak for a system of record.")
    name, now = actor.subject(subject), timezone.now()
    if len(fields) > limits.FIELDS_PER_REQUEST:
        raise Invalid(f"Set at most {limits.FIELDS_PER_REQUEST} fields at once.", field="fields")
    wanted = {field: _candidate(field, value) for field, value in _named(fields).items()}
    with writing_about(actor.tenant_id, name) as person:
        writer = MemoryWriter(actor.tenant_id, person.id, actor.user_id)
        stored = writer.beliefs("").known
        stored.load_field_values()
        held = [m for m in stored.memories if m.current_status == Memory.Status.ACTIVE]
        known = {memory.field for memory in held} | {
            f for f in SHOWN_FIELDS if getattr(person, SHOWN_FIELDS[f])
        }
        removed = sum(not candidate and field in known for field, candidate in wanted.items())
        for field, candidate in wanted.items():
            earlier = [memory for memory in held if memory.field == field]
            recorded = [memory.value for memory in earlier if memory.origin == Memory.Origin.CRM]
            if not candidate:
                for memory in earlier:
                    writer.changes.end(memory, "end", "it was removed from the record")
            elif recorded != [candidate.value]:
                active = promotion.InitialStatus(Memory.Status.ACTIVE)
                whose = {"origin": Memory.Origin.CRM, "agent_id": actor.user_id}
                draft = writer.draft(candidate, active, said_at=now, project="", **whose)
                writer.admit(draft, candidate)
            if field in SHOWN_FIELDS:
                value = candidate.value if candidate else ""
                setattr(person, SHOWN_FIELDS[field], value[: limits.NAME_CHARACTERS])
        writer.save()
        person.save(update_fields=list(SHOWN_FIELDS.values()))
        audit.record(
            actor=actor,
            action="subject.describe",
            target=person,
            subject_id=person.id,
            removed=removed,
        )
    return person


def state_field(
    *, actor: Actor, subject: str, field: str, value: str, replacing: tuple[UUID, int] | None
) -> Memory:
    """Staff give a field its value from now on, even one that came from a system of record.

    `replacing` is the id and revision of the memory whose value they saw, if they saw one.
    """
    actor.require(Capability.REVIEW_MEMORY)
    if not (candidate := _candidate(*_named({field: value}).popitem())):
        raise Invalid("Give a value.", field="value")
    with writing_about(actor.tenant_id, actor.subject(subject)) as person:
        writer, now = MemoryWriter(actor.tenant_id, person.id, actor.user_id), timezone.now()
        active = person.memories.with_status(Memory.Status.ACTIVE).filter(project="", erasing=False)
        held = current_fields(active).get(field)
        if replacing != (held and (held.memory.id, held.memory.revision)):
            is_now = f"is now “{held.memory.value}”" if held else "has been removed"
            raise Conflict(f"Nothing was saved, because their {field} {is_now}.", field="value")
        whose = {"origin": Memory.Origin.STAFF_VERIFIED, "agent_id": actor.user_id}
        standing = promotion.InitialStatus(Memory.Status.ACTIVE)
        memory = writer.draft(candidate, standing, said_at=now, project="", **whose)
        writer.changes.create(memory)
        for old in held.given if held else ():
            if same_value(old.value, memory.value) and old.origin != Memory.Origin.CRM:
                continue
            if old.type == Memory.Type.CONSTRAINT:
                writer.changes.dispute(old, memory, f"possibly a new {field}")
            else:
                writer.changes.close(old, memory, said_at=now, reason=f"staff gave a new {field}")
        writer.save()
        record_entities(memory, candidate.entities)
        if column := SHOWN_FIELDS.get(field):
            setattr(person, column, memory.value[: limits.NAME_CHARACTERS])
            person.save(update_fields=[column])
        reviewed.send(
            Memory, actor=actor, memory_ids=[old.id for old in held.given] if held else []
        )
        audit.record(
            actor=actor,
            action="memory.write",
            target=memory,
            subject_id=person.id,
            replaces=bool(held),
        )
    return memory


def _named(fields: Mapping[str, str | None]) -> dict[str, str | None]:
    for name in fields:
        if not _NAME.fullmatch(name):
            raise Invalid(
                f"A field's name has 1 to {limits.FIELD_CHARACTERS} letters, digits, spaces, "
                "dots, dashes and underscores.",
                field="fields",
            )
    return dict(fields)


def _candidate(field: str, value: str | None) -> Candidate | None:
    if not (value := " ".join((value or "").split())):
        return None
    if len(value) > limits.FIELD_VALUE_CHARACTERS:
        limit = f"{limits.FIELD_VALUE_CHARACTERS:,}"
        raise Invalid(f"A value has at most {limit} characters.", field=f"fields.{field}")
    if SECRET_NAME.search(field) or has_form_of_secret(value):
        raise Invalid("This looks like a secret, which is never stored.", field=f"fields.{field}")
    text = labelled(field.replace("_", " "), value)
    described = read_statement(text, timezone.now())
    return Candidate(
        text=text,
        type="fact",
        spans=(),
        confidence=1,
        field_name=field,
        value=value,
        entities=described.entities,
        claim=described.claim,
        vector=described.vector,
    )

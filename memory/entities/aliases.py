"""Listing a person's entities, and telling Kithbase that two names are one."""

from collections import defaultdict
from dataclasses import dataclass
from uuid import UUID, uuid4

from django.db.models import Q, QuerySet
from django.utils import timezone

from core import audit
from core.actors import Actor, Capability
from core.errors import Conflict, Invalid, NotFound
from core.isolation import subject_transaction
from memory.entities.mentions import mentions_of
from memory.entities.names import name_key
from memory.models import EntityAlias, EntityMention, Memory, Subject
from memory.secrets import has_form_of_secret
from memory.subjects import find_subject, lock_subject, why_not_processed

_SHOWN = (Memory.Status.ACTIVE, Memory.Status.SUPERSEDED)


@dataclass(frozen=True)
class Entity:
    name: str
    aliases: list[str]
    memory_ids: list[UUID]
    # Its earliest mention, which fixes its place in a paged list.
    first_mention: UUID


def entities_of(subject_id: UUID, project: str = "") -> list[Entity]:
    """What the person's present and former memories name. Call it in the subject's transaction."""
    aliases = list(EntityAlias.objects.filter(subject=subject_id).order_by("given", "created_at"))
    entity_of = {alias.key: alias.entity for alias in aliases}
    groups: dict[UUID | str, list[EntityMention]] = defaultdict(list)
    mentions = _shown(EntityMention.objects.filter(subject=subject_id))
    for mention in mentions.filter(memory__project__in=["", project]).order_by("created_at", "id"):
        groups[entity_of.get(mention.key, mention.key)].append(mention)
    entities = []
    for group, found in groups.items():
        given = [alias.name for alias in aliases if alias.entity == group and alias.given]
        name, *others = dict.fromkeys([*(mention.name for mention in found), *given])
        memory_ids = list(dict.fromkeys(mention.memory_id for mention in found))
        entities.append(Entity(name, others, memory_ids, found[0].id))
    return entities


def add_alias(*, actor: Actor, subject: str | None, name: str, alias: str) -> None:
    """If the alias already names another entity, the two become one."""
    key = name_key(alias)
    if not key or has_form_of_secret(alias):
        raise Invalid("An alias needs a letter or digit, and may hold no secret.", field="alias")
    person = _person(actor, subject)
    with subject_transaction(actor.tenant_id, person.id):
        locked = lock_subject(person.id)
        if not locked or not _shown(mentions_of(person.id, name)).exists():
            raise NotFound("None of this subject's memories names that.", field="name")
        if refusal := why_not_processed(locked):
            raise Conflict(f"Nothing was stored: {refusal}.", field="subject")
        first = _alias(person, name, uuid4(), given=False)
        second = _alias(person, alias, first.entity, given=True)
        EntityAlias.objects.filter(subject=person, entity=second.entity).update(entity=first.entity)
        audit.record(actor=actor, action="entity.alias", target=second, subject_id=person.id)


def remove_alias(*, actor: Actor, subject: str | None, alias: str) -> None:
    person = _person(actor, subject)
    with subject_transaction(actor.tenant_id, person.id):
        lock_subject(person.id)
        found = EntityAlias.objects.filter(subject=person, key=name_key(alias)).first()
        if not found:
            raise NotFound("There is no such alias.", field="alias")
        audit.record(actor=actor, action="entity.unalias", target=found, subject_id=person.id)
        found.delete()


def join_aliases(source_id: UUID, target_id: UUID) -> None:
    """Before a merge: entities to which both subjects gave the same name become one."""
    theirs = EntityAlias.objects.filter(subject=target_id)
    both = EntityAlias.objects.filter(Q(subject=source_id) | Q(subject=target_id))
    shared = EntityAlias.objects.filter(subject=source_id, key__in=theirs.values("key"))
    for alias in list(shared):
        alias.refresh_from_db()
        both.filter(entity=alias.entity).update(entity=theirs.get(key=alias.key).entity)
        alias.delete()


def _shown(mentions: QuerySet[EntityMention]) -> QuerySet[EntityMention]:
    return mentions.filter(memory__status__in=_SHOWN, memory__erasing=False).exclude(
        memory__expires_at__lte=timezone.now()
    )


def _person(actor: Actor, subject: str | None) -> Subject:
    actor.require(Capability.WRITE_MEMORY)
    person = find_subject(actor.tenant_id, actor.subject(subject))
    if not person:
        raise NotFound("There is no such subject.", field="subject")
    return person


def _alias(person: Subject, name: str, entity: UUID, *, given: bool) -> EntityAlias:
    defaults = {"tenant_id": person.tenant_id, "name": name, "entity": entity, "given": given}
    return EntityAlias.objects.get_or_create(subject=person, key=name_key(name), defaults=defaults)[
        0
    ]

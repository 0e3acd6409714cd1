"""The people, places and things that memories name."""

from collections.abc import Iterable, Mapping
from uuid import UUID

from django.db.models import F, Q, QuerySet

from core import limits
from core.database import query
from core.rows import insert_rows
from memory.entities.names import keys_within, name_key
from memory.models import EntityAlias, EntityMention, Memory

# Bounds the work that a very long query causes; a question names its entities early.
_SEARCHED_CHARACTERS = 1_000


def record_entities(memory: Memory, names: Iterable[str], *, replace: bool = False) -> None:
    """Note which of the names the memory's text holds. Pass `replace` when the text changed."""
    if replace:
        EntityMention.objects.filter(memory=memory).delete()
    record_entities_of({memory: names})


def record_entities_of(names: Mapping[Memory, Iterable[str]]) -> None:
    mentions = [mention for memory in names for mention in _mentions(memory, names[memory])]
    insert_rows(mentions, ignore_conflicts=True)


def _mentions(memory: Memory, names: Iterable[str]) -> list[EntityMention]:
    text = memory.text.casefold()
    named = {
        name_key(name): name
        for name in names
        if len(name) <= limits.NAME_CHARACTERS and name.casefold() in text
    }
    owner = {"tenant_id": memory.tenant_id, "subject_id": memory.subject_id}
    return [EntityMention(**owner, memory=memory, name=named[key], key=key) for key in named if key]


def mentions_of(subject_id: UUID | None, name: str) -> QuerySet[EntityMention]:
    """Mentions under any of the entity's names. Filter memories by its `memory_id` values."""
    aliases = EntityAlias.objects.filter(subject=subject_id)
    entity = aliases.filter(key=name_key(name)).values("entity")
    return EntityMention.objects.filter(
        Q(subject=subject_id) | Q(subject=None),
        Q(key=name_key(name)) | Q(key__in=aliases.filter(entity__in=entity).values("key")),
    )


def memories_named_in(tenant_id: UUID, subject_id: UUID | None, text: str) -> set[UUID]:
    """The memories, of any status, about an entity that the text names or calls by an alias."""
    rows = query(
        """SELECT memory_id FROM memory_entitymention
           WHERE tenant_id = %(tenant)s AND (subject_id = %(subject)s OR subject_id IS NULL)
             AND key = ANY(%(keys)s::text[] || ARRAY(
                 SELECT other.key FROM memory_entityalias used
                 JOIN memory_entityalias other USING (subject_id, entity)
                 WHERE subject_id = %(subject)s AND used.key = ANY(%(keys)s::text[])))""",
        {
            "tenant": tenant_id,
            "subject": subject_id,
            "keys": list(keys_within(text[:_SEARCHED_CHARACTERS])),
        },
    )
    return {memory_id for (memory_id,) in rows}


def prune_entities(subject_id: UUID) -> None:
    """Drop names that their memory no longer holds, and the aliases of entities that are gone."""
    mentions = EntityMention.objects.filter(subject=subject_id)
    mentions.filter(Q(memory__erasing=True) | ~Q(memory__text__icontains=F("name"))).delete()
    aliases = EntityAlias.objects.filter(subject=subject_id)
    known = EntityMention.objects.filter(Q(subject=subject_id) | Q(subject=None)).values("key")
    # A name that was taken from a memory goes with that memory.
    aliases.filter(given=False).exclude(key__in=known).delete()
    aliases.exclude(entity__in=aliases.filter(key__in=known).values("entity")).delete()

"""Finding the memories that a Mem0 call is about. Use `all_subjects_transaction`."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any
from uuid import UUID

from django.db.models import F, OuterRef, Q, Subquery
from django.db.models.functions import Greatest
from django.utils import timezone

from core.actors import Actor
from core.errors import Invalid, NotFound
from core.isolation import all_subjects_transaction
from integrations.mem0.filters import Selection
from integrations.mem0.labels import PREFIX
from memory.models import Memory, MemoryQuerySet, MemoryRevision
from memory.recall.search import search_memory
from memory.recall.types import Recall
from memory.visibility import memories_for, note_reading

SUBJECTS_A_SEARCH = 20


def personal_memories(actor: Actor) -> MemoryQuerySet:
    revised = MemoryRevision.objects.filter(memory=OuterRef("pk"), number__gt=1).order_by("-number")
    updated_at = Greatest("affirmed_at", Subquery(revised.values("created_at")[:1]))
    memories = memories_for(actor).filter(subject__isnull=False).annotate(updated_at=updated_at)
    return memories.select_related("subject").defer("claim")


def find_memory(actor: Actor, memory_id: UUID) -> Memory:
    """An imported memory also answers to the id that it had in Mem0."""
    with all_subjects_transaction(actor.tenant_id):
        for test in ({"id": memory_id}, {"metadata__contains": {f"{PREFIX}id": str(memory_id)}}):
            if found := personal_memories(actor).filter(**test).order_by("-stated_at").first():
                return found
    raise NotFound("There is no such memory.")


def read_memory(actor: Actor, memory_id: UUID) -> Memory:
    memory = find_memory(actor, memory_id)
    note_reading(actor, "memory.read", memory.subject_id)
    return memory


def listed(actor: Actor, selection: Selection, options: Mapping[str, Any]) -> MemoryQuerySet:
    """What holds, and on request what was replaced or has expired. Never what awaits staff."""
    Status = Memory.Status
    memories = personal_memories(actor).filter(selection.test, project="")
    wanted = Q(status=Status.ACTIVE)
    if not options["latest_only"]:
        wanted |= Q(status=Status.SUPERSEDED)
    if options["show_expired"]:
        return memories.filter(wanted | Q(status=Status.EXPIRED) & ~Q(valid_to=F("valid_from")))
    return memories.filter(wanted).exclude(expires_at__lte=timezone.now())


def search(
    actor: Actor, selection: Selection, options: Mapping[str, Any]
) -> list[tuple[Memory, float]]:
    """The best memories with their scores. Each subject's are ranked by themselves."""
    by_subject = defaultdict(list)
    with all_subjects_transaction(actor.tenant_id):
        for name, memory_id in listed(actor, selection, options).values_list("subject__name", "id"):
            by_subject[name].append(memory_id)
    if len(by_subject) > SUBJECTS_A_SEARCH:
        raise Invalid(f"A search covers at most {SUBJECTS_A_SEARCH} users.", field="filters")
    scores: dict[UUID, float] = {}
    for name, among in by_subject.items():
        request = Recall(
            options["query"],
            limit=options["top_k"],
            sources=["memories"],
            asked_at=options.get("reference_date"),
            among=among,
        )
        # A bound key knows its person by one name, which a merge may have made a second one.
        found = search_memory(actor=actor, subject=actor.bound_subject or name, request=request)
        scores |= {each.id: each.score for each in found.results}
    best = sorted(scores, key=scores.__getitem__, reverse=True)[: options["top_k"]]
    with all_subjects_transaction(actor.tenant_id):
        memories = personal_memories(actor).in_bulk(best)
    ranked = [(memories[id], scores[id]) for id in best if id in memories]
    return [(memory, score) for memory, score in ranked if score >= options["threshold"]]

"""Deleting, redacting and expiring memories. What is forgotten leaves an audit entry, not words."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from datetime import timedelta
from uuid import UUID

from django.db.models import Q, TextField
from django.db.models.functions import Cast
from django.utils import timezone

from core import audit
from core.actors import Actor, Capability
from core.errors import NotFound
from core.isolation import all_subjects_transaction
from core.models import StoredResponse
from memory.actions.blanking import blank_places, mark_forgotten, withhold_places
from memory.actions.copies import Copies, copies_of_memory
from memory.actions.editing import editing, locked, require_removal
from memory.actions.fields import SHOWN_FIELDS
from memory.actions.repair import drop_memories, drop_messages
from memory.holds import require_memory_not_held
from memory.models import Echo, Evidence, Memory, Message, PromotionPolicy, Subject
from memory.pipeline import promotion
from memory.pipeline.changeset import Changeset
from memory.policy import policy_of
from memory.recall import indexing
from memory.visibility import Place

MEMORY_DELETED = "its memory was deleted"
ECHO_OF_DELETED = "it repeats a memory that was deleted"


def delete_memory(*, actor: Actor, memory_id: UUID, revision: int | None = None) -> None:
    """Its messages stay, but its quotes and their echoes are no longer recalled or extracted."""
    if not actor.can(Capability.HANDLE_PRIVACY):
        actor.require(Capability.WRITE_MEMORY)
    with editing(actor, memory_id, revision) as memory:
        require_memory_not_held(actor, memory)
        audit.record(
            actor=actor, action="memory.delete", target=memory, subject_id=memory.subject_id
        )
        copies = copies_of_memory(memory, loosely=False)
        delete_memories(memory_ids=[each.id for each in copies.memories])
        echoes = [passage.place for passage in copies.passages if passage.is_echo]
        withhold_places(echoes, ECHO_OF_DELETED)


def preview_redaction(*, actor: Actor, memory_id: UUID) -> Copies:
    require_removal(actor)
    with editing(actor, memory_id, None) as memory:
        audit.record(
            actor=actor, action="redaction.preview", target=memory, subject_id=memory.subject_id
        )
        return copies_of_memory(memory, loosely=True)


def redact_memory(
    *, actor: Actor, memory_id: UUID, revision: int | None = None, spare: Collection[str] = ()
) -> Copies:
    """Delete it, and blank its words and their echoes but for those to `spare`, for good."""
    require_removal(actor)
    with editing(actor, memory_id, revision) as memory:
        require_memory_not_held(actor, memory)
        audit.record(
            actor=actor, action="memory.redact", target=memory, subject_id=memory.subject_id
        )
        copies = copies_of_memory(memory, loosely=True, spare=spare)
        redact_copies(copies)
    return copies


def redact_copies(copies: Copies) -> None:
    memory_ids = [memory.id for memory in copies.memories]
    # The echoes that matter are blanked below, and those that were spared must stay in use.
    Echo.objects.filter(memory__in=memory_ids).delete()
    for memory in copies.memories:
        # An answer that was kept for an Idempotency-Key may name it at any depth.
        kept = StoredResponse.objects.filter(subject_id=memory.subject_id)
        kept.alias(json=Cast("body", TextField())).filter(json__contains=str(memory.id)).delete()
    delete_memories(memory_ids=memory_ids)
    blank_places(copies.places)


def delete_memories(*, memory_ids: Sequence[UUID]) -> None:
    """For retention too. Call it in a transaction that sees them, with their subjects locked."""
    memories = list(Memory.objects.filter(id__in=memory_ids).defer("claim"))
    cited = Evidence.objects.filter(memory__in=memory_ids, answer_id=None)
    places = [Place(*row) for row in cited.values_list("message_id", "start", "end")]
    for memory in memories:
        indexing.withhold_evidence(memory)
        if memory.subject_id and (column := SHOWN_FIELDS.get(memory.field)):
            shown = Subject.objects.filter(id=memory.subject_id, **{column: memory.value})
            shown.update(**{column: ""})
    drop_memories(memory_ids)
    mark_forgotten(places, MEMORY_DELETED)


def withdraw_messages(*, message_ids: Sequence[UUID]) -> None:
    """Just before erasing messages, in a transaction that sees them, with the subject locked.

    A memory with other evidence stays, reworded from that; one without goes. What it had
    superseded stays closed: erasing "I have moved" does not make the old address true again.
    The echoes of one that goes are taken out of use, as when it is deleted.
    """
    cited = Evidence.objects.filter(message__in=message_ids).values("memory")
    resting = Memory.objects.filter(id__in=cited, erasing=True).exclude(subject=None)
    copies = {memory.id: copies_of_memory(memory, loosely=False) for memory in resting}
    drop_messages(message_ids)
    kept = set(Memory.objects.filter(id__in=copies).values_list("id", flat=True))
    gone = [each for memory_id, each in copies.items() if memory_id not in kept]
    if echoes := [passage.place for each in gone for passage in each.passages if passage.is_echo]:
        delete_memories(memory_ids=[memory.id for each in gone for memory in each.memories])
        withhold_places(echoes, "it repeats something that was erased")


def age_out_messages(*, message_ids: Sequence[UUID]) -> None:
    """Call it just before retention deletes messages. Their memories stay, without the quotes."""
    Evidence.objects.filter(message__in=message_ids).delete()
    Evidence.objects.filter(
        answer_id__in=message_ids,
        subject__in=Message.objects.filter(id__in=message_ids).values("subject_id"),
    ).delete()


def expire_memories(tenant_id: UUID) -> dict[str, int]:
    """Record what the clock has already decided, and forget what has decayed."""
    actor, now = Actor.system(tenant_id), timezone.now()
    with all_subjects_transaction(tenant_id):
        policy = policy_of(tenant_id)
        due = Memory.objects.filter(
            Q(expires_at__lte=now) | _faded(policy), status__in=Memory.OPEN, erasing=False
        ).exclude(subject__restricted=True)
        subject_ids = set(due.values_list("subject_id", flat=True))
    counts = {"expired": 0, "decayed": 0}
    for subject_id in subject_ids:
        with suppress(NotFound), locked(tenant_id, subject_id):
            changes = Changeset(None)
            for memory in due.filter(subject=subject_id):
                cause = "expired" if memory.current_status == Memory.Status.EXPIRED else "decayed"
                counts[cause] += 1
                _expire(memory, changes, cause)
                audit.record(
                    actor=actor,
                    action="memory.expire",
                    target=memory,
                    subject_id=subject_id,
                    cause=cause,
                )
            changes.save()
    return counts


def _faded(policy: PromotionPolicy) -> Q:
    """A constraint, such as an allergy, still binds after ten silent years."""
    if not policy.half_life_days:
        return Q(pk=None)
    silence = timedelta(days=policy.half_life_days * promotion.HALF_LIVES_TO_FORGET)
    exempt = Q(pinned=True) | Q(origin__in=["staff_verified", "crm"]) | Q(type="constraint")
    return Q(affirmed_at__lte=timezone.now() - silence) & ~exempt


def _expire(memory: Memory, changes: Changeset, cause: str) -> None:
    reasons = {"expired": "it reached its expiry", "decayed": "nobody had mentioned it for years"}
    changes.revise(
        memory,
        "expire",
        status=Memory.Status.EXPIRED,
        status_reason=reasons[cause],
        expires_at=memory.expires_at if cause == "expired" else timezone.now(),
        # A candidate was never believed, so there is no time at which it held.
        valid_to=memory.valid_from if memory.status == Memory.Status.CANDIDATE else None,
    )

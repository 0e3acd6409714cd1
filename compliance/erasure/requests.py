"""Previewing and requesting the erasure of a person, a conversation or one message."""

from dataclasses import dataclass
from uuid import UUID, uuid4

from django.utils import timezone

from compliance.erasure.acceptance import accept
from compliance.erasure.events import ErasedNames, prepare_event
from compliance.erasure.targets import Target, count, extent_of, find_target, fingerprints_of
from compliance.ledger import entries, recording
from compliance.models import Erasure
from compliance.people import lock_named
from core import audit
from core.actors import Actor, Capability
from core.attribution import attribute_answer_to
from core.errors import NotFound
from core.isolation import all_subjects_transaction
from core.tombstones import digest
from memory.holds import UnderLegalHold, is_held
from memory.subjects import find_subject

# The messages whose hashes the ledger takes too. Older ones are in the backups.
_FINGERPRINTED = 1_000


@dataclass(frozen=True)
class Preview:
    extent: str
    found: bool
    held: bool
    counts: dict[str, int]


def preview_erasure(
    *, actor: Actor, subject: str, conversation: str = "", message_id: str = ""
) -> Preview:
    actor.require(Capability.HANDLE_PRIVACY)
    extent = extent_of(conversation, message_id)
    with all_subjects_transaction(actor.tenant_id):
        person = find_subject(actor.tenant_id, subject)
        if not person:
            return Preview(extent, found=False, held=False, counts={})
        audit.record(actor=actor, action="erasure.preview", target=person, subject_id=person.id)
        target = find_target(person, conversation, message_id)
        held = is_held(person)
        return Preview(extent, bool(target), held, dict(count(target)) if target else {})


def request_erasure(
    *,
    actor: Actor,
    subject: str,
    conversation: str = "",
    message_id: str = "",
    request_id: UUID | None = None,
) -> Erasure:
    """Ids under which nothing is held are accepted too: a backup or an import may hold some."""
    actor.require(Capability.HANDLE_PRIVACY)
    extent_of(conversation, message_id)
    with all_subjects_transaction(actor.tenant_id):
        person = lock_named(actor.tenant_id, subject)
        if person and is_held(person):
            raise UnderLegalHold("This person is under a legal hold.", field="subject")
        target = find_target(person, conversation, message_id) if person else None
        names = list(person.names.values_list("name", flat=True)) if person else [subject]
        entry = _entry(actor.tenant_id, names, conversation, message_id, target)
        erasure = accept(actor, entry, [target] if target else [], request_id=request_id)
        recording.record(entry)
        aliases = [name for name in names if name != subject]
        prepare_event(
            entry, ErasedNames(subject, aliases, conversation or None, message_id or None)
        )
    # The answer holds only ids, and must outlive the person: a retry would erase their return.
    attribute_answer_to(None)
    return erasure


def get_erasure(*, actor: Actor, erasure_id: UUID) -> Erasure:
    actor.require(Capability.HANDLE_PRIVACY)
    with all_subjects_transaction(actor.tenant_id):
        if erasure := Erasure.objects.filter(id=erasure_id).first():
            return erasure
    raise NotFound("There is no such erasure.")


def _entry(
    tenant_id: UUID, names: list[str], conversation: str, message: str, target: Target | None
) -> entries.Entry:
    def hashed(*path: str) -> list[str]:
        return [digest(tenant_id, name, *path) for name in names] if all(path) else []

    rows = [*target.conversations, *target.messages] if target else []
    return entries.Entry(
        erasure_id=uuid4(),
        tenant_id=tenant_id,
        accepted_at=timezone.now(),
        extent=extent_of(conversation, message),
        subjects=hashed(),
        conversations=hashed(conversation),
        messages=hashed(conversation, message),
        rows=[digest(tenant_id, row_id) for row_id in rows],
        words=list(fingerprints_of(tenant_id, target, _FINGERPRINTED)) if target else [],
    )

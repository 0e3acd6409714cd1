"""Locking a person by name. While one waits for the lock, a merge or erasure may move the name."""

from uuid import UUID

from memory.models import Subject
from memory.subjects import ensure_subject, find_subject, lock_subject


def lock_named(tenant_id: UUID, name: str) -> Subject | None:
    while person := find_subject(tenant_id, name):
        if locked := lock_subject(person.id):
            return locked
    return None


def lock_or_create(tenant_id: UUID, name: str) -> Subject:
    """For what must be on record before anything is known of them: a hold, an opt-out."""
    while not (person := lock_subject(ensure_subject(tenant_id, name).id)):
        pass
    return person

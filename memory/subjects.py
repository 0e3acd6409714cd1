"""From the caller's name for a person to the subject, and the lock that orders their writes."""

from uuid import UUID

from core.database import lock_until_commit
from core.isolation import all_subjects_scope
from memory.models import Subject, SubjectName


def find_subject(tenant_id: UUID, name: str) -> Subject | None:
    with all_subjects_scope(tenant_id):
        return Subject.objects.filter(names__tenant_id=tenant_id, names__name=name).first()


def ensure_subject(tenant_id: UUID, name: str) -> Subject:
    with all_subjects_scope(tenant_id):
        lock_until_commit(f"subject {tenant_id} {name}")
        subject = find_subject(tenant_id, name)
        if not subject:
            subject = Subject.objects.create(tenant_id=tenant_id, name=name)
            SubjectName.objects.create(tenant_id=tenant_id, subject=subject, name=name)
    return subject


def lock_subject(subject_id: UUID) -> Subject | None:
    """Wait for the subject's other writers. None if it is gone or being erased: write nothing."""
    return (
        Subject.objects.select_for_update(no_key=True).filter(id=subject_id, erasing=False).first()
    )

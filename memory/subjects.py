"""From the caller's name for a person to the subject, and the lock that orders their writes."""

from collections.abc import Iterator
from contextlib import contextmanager
from uuid import UUID

from django.db.models import Q
from django.dispatch import Signal

from core import audit, limits
from core.actors import Actor, Capability
from core.database import lock_until_commit, query
from core.errors import Conflict, Invalid, NotFound
from core.isolation import all_subjects_transaction, subject_transaction
from memory.models import Memory, Subject, SubjectName
from memory.text.spellings import any_spelling

_BY_NAME = "(SELECT subject_id FROM memory_subjectname WHERE tenant_id = %s AND name = %s)"
# Sent with `subject`, inside the transaction that creates it.
subject_created = Signal()


def find_subject(tenant_id: UUID, name: str) -> Subject | None:
    with all_subjects_transaction(tenant_id):
        return Subject.objects.filter(names__tenant_id=tenant_id, names__name=name).first()


def called(text: str) -> Q:
    """Subjects with each word in an id, their name or their email, whatever its case or accents."""
    found = Q()
    given = Memory.objects.with_status(Memory.Status.ACTIVE)
    given = given.filter(field__in=("name", "email"), erasing=False)
    for spelt in map(any_spelling, text.split()):
        known_as = SubjectName.objects.filter(name__iregex=spelt).values("subject")
        said = given.filter(value__iregex=spelt).values("subject")
        recorded = Q(display_name__iregex=spelt) | Q(email__iregex=spelt)
        found &= recorded | Q(id__in=known_as) | Q(id__in=said)
    return found


def ensure_subject(tenant_id: UUID, name: str) -> Subject:
    with all_subjects_transaction(tenant_id):
        lock_until_commit(f"subject {tenant_id} {name}")
        subject = find_subject(tenant_id, name)
        if not subject:
            subject = Subject.objects.create(tenant_id=tenant_id, name=name)
            SubjectName.objects.create(tenant_id=tenant_id, subject=subject, name=name)
            subject_created.send(Subject, subject=subject)
    return subject


def lock_subject(subject_id: UUID) -> Subject | None:
    """Wait for the subject's other writers. None if it is gone or being erased: write nothing."""
    return _locked("%s", subject_id)


def _locked(which: str, *params: object) -> Subject | None:
    # Every write begins here, and building the query would cost more than running it.
    names = [field.attname for field in Subject._meta.concrete_fields]
    rows = query(
        f"""SELECT {", ".join(names)} FROM memory_subject
            WHERE id = {which} AND NOT erasing FOR NO KEY UPDATE""",
        params,
    )
    return Subject.from_db("default", names, rows[0]) if rows else None


@contextmanager
def writing_about(tenant_id: UUID, name: str) -> Iterator[Subject]:
    """Locks for storing something new about a person, who is created if unknown."""
    with all_subjects_transaction(tenant_id):
        subject = _locked(_BY_NAME, tenant_id, name)
        subject = subject or lock_subject(ensure_subject(tenant_id, name).id)
        if not subject:
            raise Conflict("This person is being erased. Nothing was stored.", field="subject")
        if refusal := why_not_processed(subject):
            raise Conflict(f"Nothing was stored: {refusal}.", field="subject")
        with subject_transaction(tenant_id, subject.id):
            yield subject


def why_not_processed(subject: Subject | None) -> str:
    if not subject or subject.erasing:
        return "the person was erased"
    if subject.opted_out:
        return "the person has opted out of memory"
    return "processing of the person's data is restricted" if subject.restricted else ""


def describe_subject(*, actor: Actor, subject_id: UUID, display_name: str, email: str) -> Subject:
    """Set what staff see in place of the caller's id, and can search by."""
    actor.require(Capability.REVIEW_MEMORY)
    for field, value in (("display_name", display_name), ("email", email)):
        if len(value) > limits.NAME_CHARACTERS:
            raise Invalid(f"At most {limits.NAME_CHARACTERS} characters.", field=field)
    with subject_transaction(actor.tenant_id, subject_id):
        subject = lock_subject(subject_id)
        if not subject:
            raise NotFound("There is no such person.")
        removed = bool((subject.display_name and not display_name) or (subject.email and not email))
        subject.display_name, subject.email = display_name, email
        subject.save(update_fields=["display_name", "email"])
        audit.record(
            actor=actor,
            action="subject.describe",
            target=subject,
            subject_id=subject_id,
            removed=removed,
        )
    return subject

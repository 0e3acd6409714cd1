"""The moment of an erasure: one transaction that takes the data out of reach."""

from collections import Counter
from collections.abc import Iterable
from functools import partial
from itertools import islice
from uuid import UUID

from django.db import transaction
from django.db.models import Exists, OuterRef
from django.db.models.functions import Least
from django.utils import timezone

from compliance import register
from compliance.erasure.targets import Target, count, fingerprints_of
from compliance.ledger.entries import Entry
from compliance.models import Erasure, Export, PrivacyRequest
from compliance.refusals import set_refusal
from compliance.tables import BULK_MESSAGES, CHUNK, delete_rows
from core import audit
from core.actors import Actor
from core.database import query
from core.isolation import all_subjects_transaction
from core.jobs.queue import enqueue
from core.models import ApiKey, User
from core.tombstones import digest
from memory.changes import evidence_changed, words_removed
from memory.models import Conversation, Episode, Message, Subject, SubjectName
from routing.models import Trace

ERASE = "compliance.erase"
_UNNAMED_KEY = "Key of an erased person"


def accept(
    actor: Actor,
    entry: Entry,
    targets: list[Target],
    *,
    request_id: UUID | None = None,
    reapplied: bool = False,
) -> Erasure:
    """Call it in the transaction of all subjects. A job does the deleting."""
    subject_id = targets[0].subject_id if targets else None
    counts: Counter[str] = Counter()
    words = set(entry.words)
    for target in targets:
        person = Subject.objects.select_for_update(no_key=True).filter(id=target.subject_id).first()
        if person and person.opted_out and target.is_whole:
            set_refusal(entry.tenant_id, entry.subjects, True)
        counts += count(target)
        words.update(fingerprints_of(entry.tenant_id, target))
        _hide(entry, target)
    _bury(entry, None, words)
    _leave_tombstones(entry, subject_id)
    if entry.extent == Erasure.Extent.SUBJECT:
        _revoke_bound_keys(actor, entry)
    # The job has no subject, or it would erase itself.
    job = enqueue(
        ERASE,
        tenant_id=actor.tenant_id,
        payload={"erasure": entry.erasure_id},
        bulk=counts["messages"] > BULK_MESSAGES,
    )
    erasure = Erasure.objects.create(
        id=entry.erasure_id,
        tenant_id=actor.tenant_id,
        created_at=entry.accepted_at,
        subject_id=subject_id,
        request=register.begin(
            actor=actor,
            subject_id=subject_id,
            kind=PrivacyRequest.Kind.ERASURE,
            request_id=request_id,
            whole=entry.extent == Erasure.Extent.SUBJECT,
        ),
        job_id=job.id,
        extent=entry.extent,
        found=bool(targets),
        targets=[target.to_json() for target in targets],
        erased=counts,
        reapplied=reapplied,
    )
    action = "erasure.reapply" if reapplied else "erasure.accept"
    audit.record(
        actor=actor, action=action, target=erasure, subject_id=subject_id, extent=entry.extent
    )
    return erasure


def _hide(entry: Entry, target: Target) -> None:
    Export.objects.filter(subject_id=target.subject_id).update(
        expires_at=Least("expires_at", timezone.now())
    )
    target.resting_memories().update(erasing=True)
    # Other people's traces quote these.
    words_removed(memories=target.resting_memories().filter(subject=None).only("tenant", "subject"))
    if target.is_whole:
        Subject.objects.filter(id=target.subject_id).update(erasing=True)
        SubjectName.objects.filter(subject_id=target.subject_id).delete()
        target.messages_behind_shared_memories().update(erasing=True)
        return
    Conversation.objects.filter(id__in=target.conversations).update(erasing=True)
    target.message_rows().update(erasing=True)
    left = Message.objects.filter(conversation=OuterRef("conversation"), erasing=False)
    touched = target.message_rows().values("conversation")
    Episode.objects.filter(~Exists(left), conversation__in=touched).delete()
    evidence_changed(subject_id=target.subject_id)
    # Even a trace's reasons may quote the query.
    delete_rows(Trace.objects.filter(subject_id=target.subject_id))
    transaction.on_commit(partial(_delete_late_traces, entry.tenant_id, target), robust=True)


def _delete_late_traces(tenant_id: UUID, target: Target) -> None:
    """Calls that ran beside the acceptance could not see it. The lock waits for their traces."""
    with all_subjects_transaction(tenant_id):
        Subject.objects.select_for_update().filter(id=target.subject_id).first()
        delete_rows(Trace.objects.filter(subject_id=target.subject_id))


def _leave_tombstones(entry: Entry, subject_id: UUID | None) -> None:
    """The ids of a part go with the person, so that someone who returns can use them again."""
    owner = None if entry.extent == Erasure.Extent.SUBJECT else subject_id
    _bury(entry, owner, entry.messages or entry.conversations or entry.subjects)


def _bury(entry: Entry, subject_id: UUID | None, hashes: Iterable[str]) -> None:
    hashes = iter(hashes)
    while batch := list(islice(hashes, 10 * CHUNK)):
        query(
            """INSERT INTO core_tombstone (id, tenant_id, created_at, subject_id, digest)
               SELECT gen_random_uuid(), %s, %s, %s::uuid, unnest(%s::text[])""",
            [entry.tenant_id, entry.accepted_at, subject_id, batch],
        )


def _revoke_bound_keys(actor: Actor, entry: Entry) -> None:
    bound = ApiKey.objects.filter(tenant_id=entry.tenant_id, created_at__lte=entry.accepted_at)
    for key in bound.exclude(subject="").iterator():
        if digest(entry.tenant_id, key.subject) in entry.subjects:
            key.name, key.subject = _UNNAMED_KEY, ""
            key.revoked_at = key.revoked_at or entry.accepted_at
            key.save(update_fields=["name", "subject", "revoked_at"])
            User.objects.filter(id=key.user_id).update(first_name=_UNNAMED_KEY)
            audit.record(actor=actor, action="key.revoke", target=key)

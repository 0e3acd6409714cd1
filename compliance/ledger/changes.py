"""Making again the purges, revocations and changes of state that a restore undid."""

from contextlib import suppress
from uuid import UUID

from compliance import states
from compliance.ledger import entries
from compliance.ledger.entries import Change
from compliance.ledger.recording import replayer
from compliance.models import AppliedEntry
from compliance.refusals import set_refusal
from core import tombstones
from core.errors import NotFound
from core.keys import revoke_key
from knowledge.actions.purging import purge_document
from memory.holds import active_holds
from memory.models import SubjectName


def redo(change: Change, people: dict[str, str]) -> None:
    """`people` maps hashes to names. Call it in the transaction of all subjects."""
    actor = replayer(change.tenant_id)
    # What was made after the backup is not there to be undone.
    with suppress(NotFound):
        if change.kind == "purge":
            purge_document(actor=actor, document_id=change.target_id)
        elif change.kind == "revocation":
            revoke_key(actor=actor, key_id=change.target_id)
    for hashed in change.subjects:
        # An earlier entry may have erased them since `people` was read.
        if hashed in people and SubjectName.objects.filter(name=people[hashed]).exists():
            _restate(change, people[hashed])
        elif change.kind == "opted_out":
            if not _has_later(change, hashed):
                set_refusal(change.tenant_id, [hashed], change.value)
        else:
            AppliedEntry.objects.filter(name=change.name).update(awaits_person=True)


def redo_for_newcomer(tenant_id: UUID, name: str) -> None:
    """The ledger cannot name someone whom the backup lacks, so their states wait for them."""
    awaiting = AppliedEntry.objects.filter(
        awaits_person=True, content__contains=tombstones.digest(tenant_id, name)
    )
    for row in awaiting.order_by("name"):
        if isinstance(change := entries.parse(row.name, row.content), Change):
            _restate(change, name)


def _restate(change: Change, name: str) -> None:
    if _is_outdated(change, name):
        return
    actor = replayer(change.tenant_id)
    if change.kind != "held":
        states.set_states(actor=actor, subject=name, **{change.kind: change.value})
        return
    person = SubjectName.objects.filter(name=name).values("subject_id")
    holds = list(active_holds().filter(subject__in=person))
    if not change.value:
        for hold in holds:
            states.release_hold(actor=actor, hold_id=hold.id)
    elif not holds:
        reason = f"In force on {change.accepted_at:%Y-%m-%d}. Its reason was lost in a restore."
        states.place_hold(actor=actor, subject=name, reason=reason)


def _is_outdated(change: Change, name: str) -> bool:
    """Of a person's states, only an opt-out outlives their erasure."""
    erased_at = change.kind != "opted_out" and tombstones.erased_at(change.tenant_id, name)
    hashed = tombstones.digest(change.tenant_id, name)
    return bool(erased_at and erased_at > change.accepted_at) or _has_later(change, hashed)


def _has_later(change: Change, hashed_name: str) -> bool:
    """An entry that turns up late must not overrule a later one."""
    return AppliedEntry.objects.filter(
        name__startswith=f"{change.kind}-", name__gt=change.name, content__contains=hashed_name
    ).exists()

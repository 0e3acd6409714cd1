"""Applying again the ledger's entries that a restore undid."""

from collections import defaultdict
from datetime import datetime
from functools import cache
from uuid import UUID, uuid4

from django.contrib.sessions.models import Session
from django.db import transaction

from compliance.erasure.acceptance import accept
from compliance.erasure.events import names_of, prepare_event
from compliance.erasure.sweep import carry_out
from compliance.erasure.targets import Target
from compliance.ledger import changes, decisions, entries
from compliance.ledger.entries import Change, Decision, Entry, LedgerError
from compliance.ledger.recording import replayer
from compliance.models import AppliedEntry, Erasure, LedgerOrigin
from core.database import lock_until_commit, query
from core.isolation import all_subjects_transaction
from core.models import Tenant
from core.registry import declarations
from core.tombstones import digest
from memory.models import Conversation, Message, SubjectName

NO_LEDGER = (
    "The erasure ledger of this database was not found, so people erased since the backup would "
    "come back. Copy the `ledger` folder from the old data folder, or set KITHBASE_LEDGER_DIR."
)


def apply_ledger(*, without_ledger: bool = False) -> int:
    """Bring the database and the ledger level. Returns how many entries were applied again."""
    _require_whole_database()
    with transaction.atomic():
        lock_until_commit("erasure ledger")
        # Read before the ledger: an entry made meanwhile has its file before it commits.
        known = set(AppliedEntry.objects.values_list("name", flat=True))
        origins, names = entries.listing()
        _pair(origins, without_ledger=without_ledger)
        if known:
            # Under another key, no hash would match and nothing would say so.
            entries.parse(max(known), AppliedEntry.objects.get(name=max(known)).content)
        for lost in AppliedEntry.objects.filter(name__in=known - set(names)):
            entries.write(lost.name, lost.content)
    people = cache(_people)
    applied = 0
    missed = [name for name in names if name not in known]
    settled = _settled_after(missed[0], known) if missed else {}
    for name in missed:
        with transaction.atomic():
            # Waits for the process that wrote the file, which may be about to commit.
            lock_until_commit(name)
            if AppliedEntry.objects.filter(name=name).exists():
                continue
            entry = entries.read(name)
            AppliedEntry.objects.create(name=name, content=entries.signed(entry))
            if not Tenant.objects.filter(id=entry.tenant_id).exists():
                continue
            applied += 1
            with all_subjects_transaction(entry.tenant_id):
                if isinstance(entry, Decision):
                    decisions.redo(
                        entry, {r for r, at in settled.items() if at > entry.accepted_at}
                    )
                    continue
                if isinstance(entry, Change):
                    changes.redo(entry, people(entry.tenant_id))
                    continue
                targets = _targets(entry, people(entry.tenant_id))
                if targets:
                    prepare_event(entry, names_of(targets))
                accept(replayer(entry.tenant_id), entry, targets, reapplied=True)
        carry_out(entry.tenant_id, entry.erasure_id)
    if applied:
        end_sessions()
    return applied


def end_sessions() -> None:
    """A restore brings back the sessions of staff who have signed out since."""
    Session.objects.all().delete()


def _settled_after(name: str, known: set[str]) -> dict[tuple[str, str], datetime]:
    """When an applied decision last set each row, if that was after the named entry."""
    later = [each for each in known if entries.time_of(each) > entries.time_of(name)]
    rows = AppliedEntry.objects.filter(name__in=later).order_by("name")
    return {
        (outcome, row_id): entry.accepted_at
        for row in rows
        if isinstance(entry := entries.parse(row.name, row.content), Decision)
        for outcome, row_id, _ in entry.outcomes
    }


def _require_whole_database() -> None:
    """pg_restore adds the policies after the rows, so until then it has not finished."""
    tables = [d.model._meta.db_table for d in declarations() if d.isolation != "none"]
    if query(
        """SELECT FROM unnest(%s::text[]) AS name WHERE NOT EXISTS (
             SELECT FROM pg_policy JOIN pg_class ON pg_class.oid = polrelid
             WHERE polrelid = to_regclass(name) AND relrowsecurity)""",
        [tables],
    ):
        raise LedgerError(
            "The database is not whole: a restore is unfinished, or `kithbase migrate` has not run."
        )


def _pair(origins: list[str], *, without_ledger: bool) -> None:
    ours = LedgerOrigin.objects.first()
    if ours and str(ours.id) not in origins and not without_ledger:
        raise LedgerError(
            f"{NO_LEDGER} If it is lost, `kithbase apply_ledger --without-ledger` starts a new one."
        )
    ours = ours or LedgerOrigin.objects.create(id=uuid4())
    if str(ours.id) not in origins:
        entries.write_origin(ours.id)


def _people(tenant_id: UUID) -> dict[str, str]:
    names = SubjectName.objects.values_list("name", flat=True)
    return {digest(tenant_id, name): name for name in names.iterator()}


def _targets(entry: Entry, people: dict[str, str]) -> list[Target]:
    """What the entry names in this database. Whatever came after it is someone's fresh start."""
    names = [people[hashed] for hashed in entry.subjects if hashed in people]
    held = SubjectName.objects.filter(name__in=names, subject__created_at__lte=entry.accepted_at)
    by_subject = defaultdict(list)
    for subject_id, name in held.values_list("subject_id", "name"):
        by_subject[subject_id].append(name)
    targets = [_target(entry, subject_id, names[0]) for subject_id, names in by_subject.items()]
    return [target for target in targets if target]


def _target(entry: Entry, subject_id: UUID, name: str) -> Target | None:
    if entry.extent == Erasure.Extent.SUBJECT:
        return Target(subject_id)
    older = {"subject_id": subject_id, "erasing": False, "created_at__lte": entry.accepted_at}
    whole = entry.extent == Erasure.Extent.CONVERSATION
    rows = (
        Conversation.objects.filter(**older).values_list("id", "name")
        if whole
        else Message.objects.filter(**older).values_list("id", "conversation__name", "external_id")
    )
    wanted = {*entry.rows, *(entry.conversations if whole else entry.messages)}
    ids = [
        row_id
        for row_id, *path in rows.iterator()
        if wanted & {digest(entry.tenant_id, row_id), digest(entry.tenant_id, name, *path)}
    ]
    if not ids:
        return None
    return Target(subject_id, conversations=ids) if whole else Target(subject_id, messages=ids)

"""Packing the entries of a large index into bundles.

A trigger empties a bundle in the transaction that deletes or rewrites one of its entries. Entries
that are in no full bundle are ranked exactly, so late packing costs time and nothing else.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple
from uuid import UUID

import numpy as np
from numpy.typing import NDArray

from core.database import array_literal, lock_until_commit, query
from core.isolation import all_subjects_transaction, subject_transaction
from core.jobs.queue import enqueue
from core.models import Job
from memory.recall.bundles.layout import pack
from memory.recall.models import Bundle, Entry, EntryVector
from memory.recall.records import RECORD
from memory.subjects import lock_subject
from retrieval.embedders.base import Matrix
from retrieval.spaces import Space

PACK = "recall.pack"
# An index of fewer entries is never packed. Once it is, this many new ones are waited for.
EXACT_ENTRIES, LOOSE_ENTRIES = 2000, 128
BUNDLE_ENTRIES = 4096

# Of an entry `e`, for `contents`.
ENTRY_COLUMNS = """int8send(e.id) || e.record, e.terms, e.language,
    (SELECT halfvec_send(vector) FROM recall_entryvector
     WHERE owner_id = e.id AND space_id = %(space)s::int2)"""


class Owner(NamedTuple):
    """Whose entries or memories: one person's, or shared ones, in one project or in none."""

    tenant_id: UUID
    subject_id: UUID | None
    project: str

    @property
    def sql(self) -> str:
        # Written out, because a prepared plan finds neither by index through `IS NOT DISTINCT`.
        whose = "= %(subject)s" if self.subject_id else "IS NULL"
        return f"subject_id {whose} AND tenant_id = %(tenant)s AND project = %(project)s"

    @property
    def params(self) -> dict[str, Any]:
        return {"tenant": self.tenant_id, "subject": self.subject_id, "project": self.project}


def request_packing(owner: Owner, space: Space) -> None:
    """Call it in the transaction that added entries."""
    if space.filling or not _is_due(owner, space):
        return
    whose = {"tenant_id": owner.tenant_id, "subject_id": owner.subject_id}
    # The lock keeps a worker from starting the waiting job before the caller's rows commit.
    waiting = Job.objects.filter(**whose, kind=PACK, status=Job.Status.QUEUED)
    if not waiting.select_for_update(skip_locked=True).first():
        enqueue(PACK, tenant_id=owner.tenant_id, subject_id=owner.subject_id, bulk=True)


def pack_entries(tenant_id: UUID, subject_id: UUID | None, space: Space) -> int:
    """Pack a person's entries, or the shared ones. Returns how many bundles it wrote."""
    with subject_transaction(tenant_id, subject_id):
        entries = Entry.objects.filter(subject=subject_id, bundle=None).values_list("project")
        bundles = Bundle.objects.filter(subject=subject_id).values_list("project")
        owners = [Owner(tenant_id, subject_id, project) for (project,) in entries.union(bundles)]
        due = [owner for owner in owners if _is_due(owner, space)]
    written = 0
    for owner in due:
        for of_memories in (False, True):
            while _pack_one(owner, space, of_memories=of_memories):
                written += 1
    return written


def owners_to_pack(tenant_id: UUID, space: Space) -> list[UUID | None]:
    """Those whom no write has queued a job for, as after a deletion or a change of model."""
    with all_subjects_transaction(tenant_id):
        rows = query(
            """SELECT subject_id FROM recall_bundle WHERE space IS DISTINCT FROM %s::int2
               UNION SELECT subject_id FROM recall_entry WHERE bundle_id IS NULL
               GROUP BY subject_id, project HAVING count(*) >= %s""",
            [space.id, EXACT_ENTRIES],
        )
    return [subject_id for (subject_id,) in rows]


def contents(rows: Sequence[Any], space: Space) -> tuple[NDArray[np.void], list[bytes], Matrix]:
    """What `pack` takes, from rows of `ENTRY_COLUMNS`."""
    records, terms, _, vectors = zip(*rows, strict=True)
    # Each vector is sent behind four bytes that give its size.
    none = bytes(4 + 2 * space.dimensions)
    halves = np.frombuffer(b"".join(vector or none for vector in vectors), ">f2")
    matrix = halves.reshape(len(rows), -1)[:, 2:].astype(np.float32)
    return np.frombuffer(b"".join(records), RECORD), list(terms), matrix


def _is_due(owner: Owner, space: Space) -> bool:
    [(loose, bundles, outdated)] = query(
        f"""SELECT (SELECT count(*) FROM (SELECT FROM recall_entry WHERE {owner.sql}
                                          AND bundle_id IS NULL LIMIT {EXACT_ENTRIES}) loose),
                   count(*), bool_or(space IS DISTINCT FROM %(space)s::int2)
            FROM recall_bundle WHERE {owner.sql}""",
        {**owner.params, "space": space.id},
    )
    return bool(outdated) or loose >= (LOOSE_ENTRIES if bundles else EXACT_ENTRIES)


def _pack_one(owner: Owner, space: Space, *, of_memories: bool) -> bool:
    """Write an outdated bundle anew, or add loose entries to the smallest. False if none is due."""
    with subject_transaction(owner.tenant_id, owner.subject_id):
        if not owner.subject_id:
            lock_until_commit(f"shared bundles {owner.tenant_id}")
        elif not (subject := lock_subject(owner.subject_id)) or subject.restricted:
            return False
        whose = owner._asdict()
        bundles = Bundle.objects.filter(**whose, of_memories=of_memories).only("version", "size")
        outdated = bundles.exclude(space=space.id).first()
        bundle = outdated or bundles.filter(size__lt=BUNDLE_ENTRIES).order_by("size").first()
        bundle = bundle or Bundle(**whose, of_memories=of_memories)
        # An entry that will get a vector waits for it.
        entries = Entry.objects.filter(**whose, memory__isnull=not of_memories)
        lacking = EntryVector.lacking(space)
        loose = entries.filter(~lacking, bundle=None).order_by("id").values_list("id", flat=True)
        added = [] if outdated else list(loose[: BUNDLE_ENTRIES - bundle.size])
        if not (outdated or added):
            return False
        if outdated:
            entries.filter(lacking, bundle=outdated).update(bundle=None)
        # The lock makes a deletion wait, and then empty what is written here. Waiting for a
        # deletion in turn could deadlock, so the job fails instead, and is tried again.
        rows = query(
            f"""SELECT {ENTRY_COLUMNS} FROM recall_entry e WHERE id = ANY(%(added)s::int8[]
                    || ARRAY(SELECT id FROM recall_entry WHERE bundle_id = %(id)s::int8))
                FOR NO KEY UPDATE NOWAIT""",
            {"added": array_literal(added), "id": bundle.id or 0, "space": space.id},
        )
        if rows:
            _store(bundle, rows, space)
            query(
                "UPDATE recall_entry SET bundle_id = %s WHERE id = ANY(%s::int8[])",
                [bundle.id, array_literal(added)],
            )
        elif bundle.id:
            bundle.delete()
        return True


def _store(bundle: Bundle, rows: Sequence[Any], space: Space) -> None:
    bundle.pieces, bundle.postings, bundle.buckets = pack(*contents(rows, space))
    bundle.languages = sorted({language for _, _, language, _ in rows})
    bundle.space, bundle.size, bundle.version = space.id, len(rows), bundle.version + 1
    bundle.save()

"""The memories of one scope that are most like new statements, for a write to compare them with."""

from collections.abc import Sequence
from uuid import UUID

from django.utils import timezone

from core.database import query
from memory.recall.bundles.layout import pack, unpack
from memory.recall.bundles.packing import BUNDLE_ENTRIES, ENTRY_COLUMNS, Owner, contents
from memory.recall.bundles.scanning import Scan, best, read_postings
from memory.recall.ranking.question import read_question
from retrieval.spaces import Embedded


def similar_entries(
    owner: Owner, texts: Sequence[str], embedded: Embedded, count: int
) -> tuple[list[list[int]], set[UUID]]:
    """For each text, the ids of `count` entries, the closest in words and meaning first.

    With them, the memories that lack a vector, and so cannot be told to be far from any text.
    """
    space = embedded.space
    rows = query(
        f"""WITH bundles AS (SELECT * FROM recall_bundle WHERE {owner.sql} AND of_memories)
            SELECT b.id, b.version, b.pieces, b.languages, e.memory_id, {ENTRY_COLUMNS}
            FROM (SELECT * FROM bundles WHERE space = %(space)s::int2) b FULL JOIN (
                SELECT * FROM recall_entry
                WHERE {owner.sql} AND bundle_id IS NULL AND memory_id IS NOT NULL
                UNION ALL
                SELECT e.* FROM bundles b,
                       LATERAL (SELECT * FROM recall_entry WHERE bundle_id = b.id OFFSET 0) e
                WHERE space IS DISTINCT FROM %(space)s::int2) e ON false""",
        {**owner.params, "space": space.id},
    )
    stored = [row[:4] for row in rows if row[0]]
    unembedded = {row[4] for row in rows if not (row[0] or row[-1])}
    loose = [row[5:] for row in rows if not row[0] and row[-1]]
    # Packed here and now, so that one scan serves both.
    fresh = [
        pack(*contents(loose[start : start + BUNDLE_ENTRIES], space))
        for start in range(0, len(loose), BUNDLE_ENTRIES)
    ]
    if not (stored or fresh):
        return [[] for _ in texts], unembedded
    languages = {name for row in stored for name in row[3]} | {row[2] for row in loose}
    questions = [read_question(text, timezone.now(), stored_in=languages) for text in texts]
    found = read_postings([row[0] for row in stored], questions).rows() if stored else []
    current = {(id, version): postings for id, version, postings in found}
    postings = [current.get(row[:2], b"") for row in stored] + [each.postings for each in fresh]
    scan = Scan([*(unpack(row[2]) for row in stored), *(unpack(each.pieces) for each in fresh)])
    # Of equals, the latest.
    newer = scan["id"] / scan["id"].max() * 1e-3
    similar = []
    for question, vector in zip(questions, embedded.vectors, strict=True):
        points = scan.meaning(vector) + 2 * scan.words(scan.hits(question, postings)) + newer
        similar.append(scan["id"][best(points, count)].tolist())
    return similar, unembedded

"""One statement that finds the best visible passages by keywords and by vector.

It sees one snapshot, so it never mixes two versions of a document. Permissions and filters are
part of it, in one of two ways:

- Broad: walk passages from the best down and test each, until there are enough. In a large
  tenant the walk uses the HNSW index and only the strongest postings of each term.
- Narrow: list the visible passages first, and score all of them.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from core.database import SqlStatement, array_literal
from core.pipeline import Steps, configure
from knowledge.search.visibility import Condition, ReadablePassages
from retrieval.spaces import QueryVector

# Up to this many passages, comparing with every vector is as quick as the index, and exact.
EXACT_PASSAGES = 2000
POSTINGS_BUDGET = 16_000
MIN_POSTINGS_A_TERM = 500
# The first order is rougher in a large tenant, so more of it is scored exactly.
MIN_APPROXIMATE_CANDIDATES = 64

_COUNT = "%(count)s::int8"
# OFFSET 0 keeps PostgreSQL from turning these probes into joins over whole tables.
OWNERS = """(SELECT * FROM knowledge_passage WHERE id = c.id OFFSET 0) p,
    LATERAL (SELECT * FROM knowledge_version WHERE id = p.version_id OFFSET 0) v,
    LATERAL (SELECT * FROM knowledge_document WHERE id = v.document_id OFFSET 0) d"""


class PassageCandidate(NamedTuple):
    id: int
    terms: bytes
    language: str
    cosine: float | None
    by_keyword: bool
    by_vector: bool


@dataclass(frozen=True)
class CandidateQuery:
    count: int  # From each of the two methods.
    condition: Condition
    terms: dict[int, float]
    vector: QueryVector | None
    is_filtered: bool
    with_retired: bool
    with_draft: bool


def find(
    wanted: CandidateQuery, readable: ReadablePassages, frequencies: Mapping[int, int]
) -> Steps[list[PassageCandidate]]:
    if readable.in_tenant <= EXACT_PASSAGES:
        return _merged((yield _statement(wanted, readable)))
    if readable.in_whole_collections > EXACT_PASSAGES:
        wanted = replace(wanted, count=max(wanted.count, MIN_APPROXIMATE_CANDIDATES))
        depth = None if wanted.is_filtered else _depth(wanted.terms, frequencies, readable)
        configure({"enable_sort": "off"})
        statement = _statement(wanted, readable, approximate=True, depth=depth).send()
        configure({"enable_sort": None})
        found = _merged((yield statement))
        was_cut = depth and any(frequencies.get(term, 0) > depth for term in wanted.terms)
        short_of_keywords = was_cut and sum(each.by_keyword for each in found) < wanted.count
        short_of_vectors = wanted.vector and sum(each.by_vector for each in found) < wanted.count
        if not short_of_keywords and not short_of_vectors:
            return found
    return _merged((yield _statement(wanted, readable, narrow=True)))


def _merged(rows: list[Any]) -> list[PassageCandidate]:
    """Both methods may find a passage."""
    found_by = {(row[0], row[-1]) for row in rows}
    return [
        PassageCandidate(
            id, terms, language, cosine, (id, "keyword") in found_by, (id, "vector") in found_by
        )
        for id, terms, language, cosine, _ in sorted({row[0]: row for row in rows}.values())
    ]


def _depth(
    terms: dict[int, float], frequencies: Mapping[int, int], readable: ReadablePassages
) -> int:
    """How many postings of each term to read: rare terms whole, and the rest in equal shares."""
    budget, depth = POSTINGS_BUDGET, POSTINGS_BUDGET
    lengths = sorted(frequencies.get(term, 0) for term in terms)
    for done, length in enumerate(lengths):
        depth = budget // (len(lengths) - done)
        budget -= min(length, depth)
    # Hidden passages take up places in each list.
    return max(depth, MIN_POSTINGS_A_TERM) * readable.in_tenant // readable.in_whole_collections


def _statement(
    wanted: CandidateQuery,
    readable: ReadablePassages,
    *,
    narrow: bool = False,
    approximate: bool = False,
    depth: int | None = None,
) -> SqlStatement:
    allowed, vector = wanted.condition.sql, wanted.vector
    params: dict[str, Any] = {
        **wanted.condition.params,
        "tenant": readable.tenant_id,
        "count": wanted.count,
        "depth": depth,
        "terms": array_literal(wanted.terms),
        "weights": array_literal(wanted.terms.values()),
    }
    cosine = _cosine(vector) if vector else "NULL::float8"

    def visible_among(ranked: str, method: str, cosine: str, limit: str) -> str:
        listed = "WHERE (id IN (SELECT id FROM visible)) IS TRUE" if narrow else ""
        return f"""(SELECT c.id, owners.*, {cosine}, '{method}'
            FROM (SELECT * FROM ({ranked} OFFSET 0) ranked {listed} OFFSET 0) c,
                 LATERAL (SELECT p.terms, v.language FROM {OWNERS} WHERE {allowed} OFFSET 0) owners
            LIMIT {limit})"""

    sources = [visible_among(_by_keyword(wanted.with_retired), "keyword", cosine, _COUNT)]
    if vector:
        params["vector"] = vector.parameter
        nearest = _by_vector(vector, narrow=narrow, approximate=approximate)
        sources.append(visible_among(nearest, "vector", "-c.distance", _COUNT))
    if wanted.with_draft:  # It has no postings yet.
        drafted = "SELECT id FROM knowledge_passage WHERE version_id = %(draft)s"
        sources.append(visible_among(drafted, "draft", cosine, "ALL"))
    return SqlStatement(
        f"{_visible(allowed) if narrow else ''} {' UNION ALL '.join(sources)}", params
    )


def _visible(allowed: str) -> str:
    return f"""WITH visible AS MATERIALIZED (
        SELECT p.id FROM (
            SELECT * FROM knowledge_document WHERE collection_id = ANY(%(collections)s::uuid[])
            UNION ALL
            SELECT * FROM knowledge_document WHERE id = ANY(%(documents)s::uuid[])
                AND collection_id <> ALL(%(collections)s::uuid[])) d,
        LATERAL (SELECT id FROM knowledge_version v
                 WHERE document_id = d.id AND {allowed} OFFSET 0) v,
        LATERAL (SELECT id FROM knowledge_passage WHERE version_id = v.id OFFSET 0) p)"""


def _by_keyword(with_retired: bool) -> str:
    return f"""
        SELECT passage_id AS id
        FROM unnest(%(terms)s::int4[], %(weights)s::float8[]) q(term, weight),
             LATERAL (SELECT passage_id, impact FROM knowledge_posting
                      WHERE tenant_id = %(tenant)s AND term = q.term
                      {"" if with_retired else "AND live ORDER BY impact DESC"}
                      LIMIT %(depth)s::int8) postings
        GROUP BY passage_id ORDER BY sum(weight * impact) DESC, passage_id"""


def _by_vector(vector: QueryVector, *, narrow: bool, approximate: bool) -> str:
    space = vector.space
    if narrow:
        return f"SELECT id, -{_cosine(vector)} AS distance FROM visible c ORDER BY distance, id"
    column = space.column("vector") if approximate else "vector"
    return f"""SELECT owner_id AS id, {column} <#> %(vector)s::halfvec AS distance
               FROM knowledge_passagevector
               WHERE tenant_id = %(tenant)s AND space_id = {space.id} ORDER BY distance"""


def _cosine(vector: QueryVector) -> str:
    return f"""(SELECT inner_product(vector, %(vector)s::halfvec) FROM knowledge_passagevector
                WHERE owner_id = c.id AND space_id = {vector.space.id})"""

"""One statement that finds the best visible passages by keywords and by vector.

It sees one snapshot, so it never mixes two versions of a document. Permissions and filters are
part of it, in one of two ways:

- Broad: walk passages from the best down and test each, until there are enough. In a large
  tenant the walk uses the HNSW index and only the strongest postings of each term.
- Narrow: list the visible passages first, and score all of them.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from core.database import array_literal, query
from knowledge.search.visibility import Condition, Statistics
from retrieval.spaces import QueryVector

# Up to this many passages, comparing with every vector is as quick as the index, and exact.
EXACT_PASSAGES = 2000
POSTINGS_BUDGET = 16_000
MIN_POSTINGS_A_TERM = 500
# The first order is rougher in a large tenant, so more of it is scored exactly.
MIN_APPROXIMATE_CANDIDATES = 64

# A young table has no statistics, and a prepared plan outlives them. These fix the plan's shape.
_SETTINGS = {
    "plan_cache_mode": "force_generic_plan",
    "enable_seqscan": "off",
    "enable_bitmapscan": "off",
    "jit": "off",
    "hnsw.iterative_scan": "relaxed_order",
    "hnsw.ef_search": "200",
}
# OFFSET 0 keeps PostgreSQL from turning these probes into joins over whole tables.
OWNERS = """(SELECT * FROM knowledge_passage WHERE id = c.id OFFSET 0) p,
    LATERAL (SELECT * FROM knowledge_version WHERE id = p.version_id OFFSET 0) v,
    LATERAL (SELECT * FROM knowledge_document WHERE id = v.document_id OFFSET 0) d"""


class Candidate(NamedTuple):
    id: int
    terms: bytes
    language: str
    cosine: float | None
    by_keyword: bool
    by_vector: bool


@dataclass(frozen=True)
class Wanted:
    count: int  # From each of the two methods.
    condition: Condition
    terms: dict[int, float]
    vector: QueryVector | None
    is_filtered: bool
    with_retired: bool
    with_draft: bool


@contextmanager
def search_plans() -> Iterator[None]:
    """Planner settings for the statements inside. After an error, the rollback undoes them."""
    _configure(_SETTINGS)
    yield
    _configure(dict.fromkeys([*_SETTINGS, "enable_sort"]))


def find(wanted: Wanted, sizes: Statistics, frequencies: Mapping[int, int]) -> list[Candidate]:
    if sizes.in_tenant <= EXACT_PASSAGES:
        return _run(wanted, sizes, narrow=False, approximate=False, depth=None)
    if sizes.in_whole_collections > EXACT_PASSAGES:
        wanted = replace(wanted, count=max(wanted.count, MIN_APPROXIMATE_CANDIDATES))
        depth = None if wanted.is_filtered else _depth(wanted.terms, frequencies, sizes)
        _configure({"enable_sort": "off"})
        found = _run(wanted, sizes, narrow=False, approximate=True, depth=depth)
        _configure({"enable_sort": None})
        was_cut = depth and any(frequencies.get(term, 0) > depth for term in wanted.terms)
        short_of_keywords = was_cut and sum(each.by_keyword for each in found) < wanted.count
        short_of_vectors = wanted.vector and sum(each.by_vector for each in found) < wanted.count
        if not short_of_keywords and not short_of_vectors:
            return found
    return _run(wanted, sizes, narrow=True, approximate=False, depth=None)


def _depth(terms: dict[int, float], frequencies: Mapping[int, int], sizes: Statistics) -> int:
    """How many postings of each term to read: rare terms whole, and the rest in equal shares."""
    budget, depth = POSTINGS_BUDGET, POSTINGS_BUDGET
    lengths = sorted(frequencies.get(term, 0) for term in terms)
    for done, length in enumerate(lengths):
        depth = budget // (len(lengths) - done)
        budget -= min(length, depth)
    # Hidden passages take up places in each list.
    return max(depth, MIN_POSTINGS_A_TERM) * sizes.in_tenant // sizes.in_whole_collections


def _run(
    wanted: Wanted, sizes: Statistics, *, narrow: bool, approximate: bool, depth: int | None
) -> list[Candidate]:
    allowed = wanted.condition.sql
    params: dict[str, Any] = {
        **wanted.condition.params,
        "tenant": sizes.tenant_id,
        "count": wanted.count,
        "depth": depth,
        "terms": array_literal(wanted.terms),
        "weights": array_literal(wanted.terms.values()),
    }
    if narrow:
        test = "c.id IN (SELECT id FROM visible)"
    else:
        test = f"(SELECT true FROM {OWNERS} WHERE {allowed})"
    sources = [_first(_by_keyword(wanted.with_retired), f"({test}) IS TRUE", "true, false")]
    if wanted.vector:
        params["vector"] = wanted.vector.literal
        nearest = _by_vector(wanted.vector, narrow=narrow, approximate=approximate)
        sources.append(_first(nearest, "true" if narrow else test, "false, true"))
    if wanted.with_draft:  # It has no postings yet.
        drafted = "SELECT id FROM knowledge_passage WHERE version_id = %(draft)s"
        sources.append(f"SELECT id, false, false FROM ({drafted}) c WHERE {test}")

    cosine = _cosine(wanted.vector) if wanted.vector else "NULL::float8"
    statement = f"""
        {_visible(allowed) if narrow else ""}
        SELECT c.id, p.terms, v.language, {cosine}, c.by_keyword, c.by_vector
        FROM (SELECT id, bool_or(by_keyword) AS by_keyword, bool_or(by_vector) AS by_vector
              FROM ({" UNION ALL ".join(sources)}) found(id, by_keyword, by_vector)
              GROUP BY id) c,
             LATERAL {OWNERS}"""
    return sorted(map(Candidate._make, query(statement, params)))


def _first(ranked: str, test: str, flags: str) -> str:
    return f"(SELECT c.id, {flags} FROM ({ranked} OFFSET 0) c WHERE {test} LIMIT %(count)s::int8)"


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
        return f"SELECT id FROM visible c ORDER BY {_cosine(vector)} DESC NULLS LAST, id"
    column = space.column("vector") if approximate else "vector"
    return f"""SELECT owner_id AS id FROM knowledge_passagevector
               WHERE tenant_id = %(tenant)s AND space_id = {space.id}
               ORDER BY {column} <#> %(vector)s::halfvec"""


def _cosine(vector: QueryVector) -> str:
    return f"""(SELECT inner_product(vector, %(vector)s::halfvec) FROM knowledge_passagevector
                WHERE owner_id = c.id AND space_id = {vector.space.id})"""


def _configure(settings: dict[str, Any]) -> None:
    """None restores a setting's default."""
    calls = (
        f"set_config('{name}', {repr(value) if value else 'NULL'}, true)"
        for name, value in settings.items()
    )
    query(f"SELECT {', '.join(calls)}")

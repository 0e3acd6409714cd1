"""What one search may return, as an SQL condition on a document `d` and its version `v`."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any
from uuid import UUID

from core.actors import Actor
from core.database import SqlStatement, array_literal, query
from core.filters import Column, Filter, filter_sql, unknown_key, unproven_keys
from core.pipeline import Steps
from knowledge.access import Level, Reach, find_reach
from knowledge.models import Version
from retrieval.bm25 import TYPICAL_LENGTH, Corpus

COLUMNS = {
    "collection": Column("(SELECT name FROM knowledge_collection WHERE id = d.collection_id)", str),
    "external_id": Column("d.external_id", str),
    "title": Column("v.title", str),
    "language": Column("coalesce(v.metadata ->> 'language', v.language)", str),
    "published_at": Column("v.published_at", datetime),
}
_GRANTED = "(d.collection_id = ANY(%(collections)s::uuid[]) OR d.id = ANY(%(documents)s::uuid[]))"
# Expiry is checked here as well as by a job, so that it holds with no worker running.
_LIVE = (
    "v.id = d.live_version_id AND (v.expires_at IS NULL OR v.expires_at > statement_timestamp())"
)
_LIVE_THEN = """v.published_at <= %(as_of)s
    AND coalesce(v.retired_at, v.expires_at, 'infinity') > %(as_of)s"""


@dataclass(frozen=True)
class Condition:
    sql: str
    params: dict[str, Any]

    def __and__(self, other: "Condition") -> "Condition":
        return Condition(f"{self.sql} AND {other.sql}", self.params | other.params)


def visible(reach: Reach, as_of: datetime | None, draft: Version | None) -> Condition:
    """A draft stands in for the live version of its document."""
    params: dict[str, Any] = {
        "collections": array_literal(reach.collections),
        "documents": array_literal(reach.documents),
        "as_of": as_of,
    }
    current = _LIVE_THEN if as_of else _LIVE
    if draft:
        params |= {"draft": draft.id, "drafted": draft.document_id}
        current = f"CASE WHEN d.id = %(drafted)s THEN v.id = %(draft)s ELSE {current} END"
    return Condition(f"{_GRANTED} AND {current}", params)


def matching(filter: Filter) -> Condition:
    sql, values = filter_sql(filter, metadata="v.metadata", columns=COLUMNS)
    params = {f"filter{index}": value for index, value in enumerate(values)}
    return Condition(sql % tuple(f"%({name})s" for name in params), params)


def refuse_unknown_keys(filter: Filter, among: Condition) -> None:
    """A misspelt key would silently match nothing, or with `ne` everything."""
    for key in sorted(unproven_keys(filter, COLUMNS)):
        if not query(
            f"""SELECT true FROM knowledge_document d
                JOIN knowledge_version v ON v.document_id = d.id
                WHERE {among.sql} AND v.metadata ? %(key)s LIMIT 1""",
            {**among.params, "key": key},
        ):
            raise unknown_key(key, COLUMNS)


@dataclass(frozen=True)
class ReadablePassages:
    """What a reader can reach, with counts of its live passages. BM25 uses only those."""

    tenant_id: UUID
    reach: Reach
    collections: frozenset[UUID]
    languages: frozenset[str]
    passages: int
    terms: int
    in_tenant: int
    in_whole_collections: int

    def corpus(self, terms: set[int]) -> Steps[Corpus]:
        rows = yield SqlStatement(
            """SELECT term, sum(passages) FROM knowledge_termfrequency
               WHERE tenant_id = %s AND term = ANY(%s::int4[])
                 AND (collection_id = ANY(%s::uuid[])) IS TRUE
               GROUP BY term""",
            [self.tenant_id, array_literal(terms), array_literal(self.collections)],
        )
        average = self.terms / self.passages if self.passages else TYPICAL_LENGTH
        return Corpus(self.passages, average, dict(rows))


def find_readable(
    actor: Actor, reader_groups: Sequence[str] | None, audience: Actor | None = None
) -> Steps[ReadablePassages]:
    sizes = SqlStatement(
        "SELECT collection_id, language, passages, terms FROM knowledge_collectionsize"
    ).send()
    reach = yield from find_reach(actor, Level.VIEW, reader_groups)
    if audience:
        reach &= yield from find_reach(audience, Level.VIEW)
    collections = reach.collections | set(reach.documents.values())
    counts: Counter[str] = Counter()
    languages = set()
    for collection_id, language, passages, terms in sizes.rows():
        counts["tenant"] += passages
        counts["whole"] += passages if collection_id in reach.collections else 0
        if collection_id in collections:
            counts.update(passages=passages, terms=terms)
            languages.add(language)
    return ReadablePassages(
        actor.tenant_id,
        reach,
        collections,
        frozenset(languages),
        passages=counts["passages"],
        terms=counts["terms"],
        in_tenant=counts["tenant"],
        in_whole_collections=counts["whole"],
    )

import json
import logging
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from django.conf import settings

from core.actors import Actor, Capability
from core.database import SqlStatement, array_literal
from core.pipeline import Read, Steps, run, searching
from knowledge.models import Version
from knowledge.passage_text import searchable_text
from knowledge.search import candidates, ranking, visibility
from knowledge.search.translations import find_translations
from knowledge.search.types import Hit, Mode, Results, Search
from knowledge.search.visibility import ReadablePassages
from retrieval import bm25, reranking
from retrieval.calibration import USUAL_SCALE
from retrieval.fusion import VECTOR_WEIGHT
from retrieval.languages import guess_language, primary_language
from retrieval.spaces import QueryVector, degraded_by, embed_query, find_active_space

logger = logging.getLogger(__name__)

_MIN_CANDIDATES = 40
_VECTOR_WEIGHTS = {Mode.HYBRID: VECTOR_WEIGHT, Mode.KEYWORD: 0.0, Mode.VECTOR: 1.0}


def search(*, actor: Actor, request: Search, rerank: bool = True) -> Results:
    """The best passages that the actor may read. Reranks them if a reranker is configured."""
    actor.require(Capability.READ_DOCUMENTS)
    reranker = settings.KITHBASE_RERANKER if rerank else ""
    deeper = replace(request, limit=max(request.limit, reranking.DEPTH)) if reranker else request
    results = _embed_and_search(actor, deeper)
    if reranker and results.hits:
        results = _reranked(reranker, request.query, results)
    return replace(results, hits=results.hits[: request.limit])


def _embed_and_search(actor: Actor, request: Search) -> Results:
    with searching(actor.tenant_id):
        space = run(find_active_space())
        readable = Read(visibility.find_readable(actor, request.reader_groups))
        vector = None if request.mode == Mode.KEYWORD else embed_query(request.query, space)
        return run(search_readable(readable.result(), request, vector))


def search_readable(
    readable: ReadablePassages,
    request: Search,
    vector: QueryVector | None,
    draft: Version | None = None,
) -> Steps[Results]:
    """For a caller that is `searching` and has embedded the query. None means keywords only."""
    degraded = [] if request.mode == Mode.KEYWORD else degraded_by(vector)
    mode = request.mode if vector else Mode.KEYWORD
    condition = visibility.visible(readable.reach, request.as_of, draft)
    if request.filters:
        visibility.refuse_unknown_keys(request.filters, condition)
        condition &= visibility.matching(request.filters)

    languages = readable.languages | ({primary_language(draft.language)} if draft else set())
    asked_in = request.language or guess_language(request.query, likely=languages)
    background = request.background, request.background_weight
    queries = {
        each: bm25.analyse(request.query, each, asked_in=asked_in, background=background)
        for each in languages
    }
    corpus = yield from readable.corpus(
        {term for each in queries.values() for term in each.weights}
    )
    # The statistics count only live passages, so they cannot rule out a term of the past.
    terms = ranking.lookup_terms(queries, corpus, any_term=bool(request.as_of))
    wanted = candidates.CandidateQuery(
        count=max(_MIN_CANDIDATES, 2 * request.limit),
        condition=condition,
        terms={} if mode == Mode.VECTOR else terms,
        vector=vector,
        is_filtered=bool(request.filters or request.as_of),
        with_retired=bool(request.as_of),
        with_draft=bool(draft),
    )
    found = yield from candidates.find(wanted, readable, corpus.frequencies)
    translations: set[int] = set()
    if vector:
        translations = yield from find_translations(found, vector.space, asked_in=asked_in)
    ranked = ranking.rank(
        found,
        queries,
        corpus,
        vector_weight=_VECTOR_WEIGHTS[mode],
        limit=request.limit,
        scale=vector.space.scale if vector else USUAL_SCALE,
        asked_in=asked_in,
        translations=translations,
    )
    return Results((yield from _hits(ranked)), degraded)


def _hits(ranked: Sequence[ranking.Ranked]) -> Steps[list[Hit]]:
    rows = yield SqlStatement(
        f"""SELECT p.id, v.id, d.id, d.external_id, v.number, v.title, v.language,
                   v.metadata::text, p.position, p.heading, p.page, p.start, p."end", p.text,
                   v.source_url
            FROM unnest(%s::int8[]) c(id), LATERAL {candidates.OWNERS}""",
        [array_literal(each.id for each in ranked)],
    )
    details: dict[int, Any] = {row[0]: (*row[:7], json.loads(row[7]), *row[8:]) for row in rows}
    return [Hit(*(details[each.id] + each[1:])) for each in ranked if each.id in details]


def _reranked(model: str, question: str, results: Results) -> Results:
    head, tail = results.hits[: reranking.DEPTH], results.hits[reranking.DEPTH :]
    texts = [searchable_text(title=hit.title, heading=hit.heading, text=hit.text) for hit in head]
    try:
        scores = reranking.rerank(model, question, texts, np.array([hit.score for hit in head]))
    except reranking.RerankerUnavailable as error:
        logger.warning("Searching without the reranker: %s", error)
        return replace(results, degraded=[*results.degraded, "reranker"])
    floor = head[-1].score  # Keeps scores falling across the join with the rest.
    head = [
        hit._replace(
            score=floor + float(score) + ranking.CODE_BONUS * hit.exact_code,
            reason=f"{hit.reason}; reranked {score:.2f}",
        )
        for hit, score in zip(head, scores, strict=True)
    ]
    return replace(results, hits=sorted(head, key=lambda hit: -hit.score) + tail)

"""Fetching the entries to rank: all of an ordinary index, and the likeliest part of a large one."""

from dataclasses import replace
from functools import cached_property
from typing import NamedTuple
from uuid import UUID

import numpy as np
from django.utils import timezone

from core.database import SqlStatement, array_literal
from core.pipeline import Steps
from memory.entities.mentions import memories_named_in
from memory.recall import conditions, statements
from memory.recall.bundles.choosing import LIKELIEST_MEMORIES, Chooser, Chosen
from memory.recall.bundles.layout import unpack
from memory.recall.bundles.scanning import read_postings
from memory.recall.pool import Fetched, Rows, unpack_pool
from memory.recall.ranking.features import Matching, Signals
from memory.recall.ranking.question import ParsedQuery, read_question
from memory.recall.ranking.totals import Totals
from memory.recall.records import RECORD
from memory.recall.types import Recall
from retrieval.spaces import QueryVector

_ByWords = tuple[Fetched, Matching, ParsedQuery]


class Matched(NamedTuple):
    fetched: Fetched
    signals: Signals
    question: ParsedQuery


class _Bundle(NamedTuple):
    of_memories: bool
    id: int
    version: int
    space: int
    pieces: bytes
    languages: list[str]


class _Overview(NamedTuple):
    """What does not depend on the query."""

    loose: Rows
    bundles: list[_Bundle]
    languages: frozenset[str]
    # Keys of conversations that are being erased, and of the messages that pass the filters.
    erased: bytes | None
    matching: bytes | None
    # Set if the person's entities have aliases.
    alias_tenant: UUID | None


class Index:
    """Asked for at once, so that it arrives while the query is embedded. In their transaction.

    Of the request, only what selects rows counts here, and not its query or limit. `for_block`
    adds the memories that no longer hold, and how all of them are related.
    """

    def __init__(
        self, subject_id: UUID | None, request: Recall, *, for_block: bool = False
    ) -> None:
        if request.filters:
            conditions.refuse_unknown_keys(request.filters, subject_id)
        self.now = timezone.now()
        self._subject_id, self._request, self._for_block = subject_id, request, for_block
        at = request.as_of or self.now
        self._params = {"subject": subject_id, "project": request.project, "at": at}
        statement, params = statements.overview(request, for_block=for_block)
        self._fetch = SqlStatement(statement, params | self._params).send()
        self._early: _ByWords | None = None

    def match_words_early(self, request: Recall) -> None:
        """Do the part of `match` that needs no vector, for a caller that is waiting for one."""
        if not self._overview.bundles:
            self._early = self._by_words(request, *self._parsed(request))

    def match(self, request: Recall, vector: QueryVector | None) -> Steps[Matched | None]:
        """For a caller that is `searching`. None if there is nothing to rank."""
        comparison = self._compare(vector) if vector else None
        cosines, sample_ids = b"", []
        if self._overview.bundles:
            question, named = self._parsed(request)
            rows, chosen, cosines = yield from self._likeliest(request, question, vector, named)
            found = self._by_words(request, question, named, (rows, chosen.totals))
            sample_ids = chosen.sample
        else:
            found = self._early or self._by_words(request, *self._parsed(request))
        if not found:
            return None
        fetched, matching, question = found
        [(packed,)] = (yield comparison) if comparison else [(None,)]
        by_piece, sample = fetched.cosines((packed or b"") + cosines, sample_ids)
        if vector:
            by_piece, sample = map(vector.space.scale.closeness, (by_piece, sample))
        return Matched(fetched, matching.signals(by_piece, sample), question)

    def _parsed(self, request: Recall) -> tuple[ParsedQuery, set[UUID]]:
        """The query, and the memories of the entities that it names."""
        overview, asked_at = self._overview, request.asked_at or request.as_of or self.now
        question = read_question(request.query, asked_at, request.language, overview.languages)
        # Without aliases, an entity's name is a keyword like any other, and needs no statement.
        if not overview.alias_tenant:
            return question, set()
        return question, memories_named_in(overview.alias_tenant, self._subject_id, request.query)

    def _by_words(
        self,
        request: Recall,
        question: ParsedQuery,
        named: set[UUID],
        bundled: tuple[Rows, Totals] | None = None,
    ) -> _ByWords | None:
        fetched = unpack_pool(
            self._overview.loose,
            bundled,
            self._request,
            erased=self._overview.erased,
            matching=self._overview.matching,
            named=named,
            with_relations=self._for_block,
        )
        if not fetched:
            return None
        return fetched, Matching(fetched.pool, question, words=request.mode != "vector"), question

    @cached_property
    def _overview(self) -> _Overview:
        rows = self._fetch.rows()
        width = len(_Bundle._fields)
        bundles = sorted(_Bundle(*row[:width]) for row in rows if row[1])
        [(languages, erased, matching, alias_tenant, *loose)] = (
            r[width:] for r in rows if not r[1]
        )
        languages = frozenset(languages or ()).union(*(each.languages for each in bundles))
        return _Overview(Rows(*loose), bundles, languages, erased, matching, alias_tenant)

    @cached_property
    def _loose_ids(self) -> list[int]:
        return np.frombuffer(self._overview.loose.records or b"", RECORD)["id"].tolist()

    def _compare(self, vector: QueryVector) -> SqlStatement:
        """Start on the cosines of the entries that are in no bundle."""
        params = {**self._params, "vector": vector.parameter}
        if not self._overview.bundles:
            return SqlStatement(statements.all_cosines(vector.space.id), params).send()
        statement = statements.cosines(vector.space.id, "%(ids)s::int8[]")
        return SqlStatement(statement, params | {"ids": array_literal(self._loose_ids)}).send()

    def _likeliest(
        self, request: Recall, question: ParsedQuery, vector: QueryVector | None, named: set[UUID]
    ) -> Steps[tuple[Rows, Chosen, bytes]]:
        """The bundled entries that are worth ranking, and their cosines."""
        bundles = self._overview.bundles
        if request.mode == "vector":
            none = question.forms[:0]
            question = replace(question, forms=none, form_terms=none)
        asking = read_postings((each.id for each in bundles), [question]).send()
        # The model may have been switched between two statements.
        comparable = vector.vector if vector and vector.space.id == bundles[0].space else None
        chooser = Chooser([unpack(each.pieces) for each in bundles], question, comparable)
        postings = {(id, version): packed for id, version, packed in (yield asking)}
        chosen = chooser.choose([postings.get(each[1:3], b"") for each in bundles], request.limit)
        statement = statements.likeliest(
            self._request, vector.space.id if vector else None, for_block=self._for_block
        )
        # A loose turn may repeat a bundled memory.
        loose = self._loose_ids if chosen.turns else []
        params = {
            "turns": array_literal([*chosen.turns, *loose]),
            "memories": array_literal(chosen.memories),
            "most": max(LIKELIEST_MEMORIES, 3 * request.limit),
            "sample": array_literal(chosen.sample),
            "named": array_literal(named),
            # One that was written anew since it was read is ranked whole.
            "changed": array_literal(each.id for each in bundles if each[1:3] not in postings),
            "vector": vector.parameter if vector else None,
        }
        [(cosines, *rows)] = yield SqlStatement(statement, self._params | params)
        return Rows(*rows), chosen, cosines or b""

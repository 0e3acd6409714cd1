"""What a caller needs to compare found passages with something else, without embedding them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from core.database import SqlStatement, array_literal
from core.pipeline import Steps
from knowledge.search.types import Hit
from retrieval.bm25 import TERM_ID
from retrieval.embedders.base import Vector
from retrieval.spaces import Space, stored_vector


class PassageProfile(NamedTuple):
    term_ids: list[int]
    vector: Vector | None


def profiles_of(hits: Sequence[Hit], space: Space | None) -> Steps[list[PassageProfile]]:
    rows = yield SqlStatement(
        """SELECT (SELECT terms FROM knowledge_passage WHERE id = hit.id),
                  (SELECT halfvec_send(vector) FROM knowledge_passagevector
                   WHERE owner_id = hit.id AND space_id = %s::int2)
           FROM unnest(%s::int8[]) WITH ORDINALITY hit(id, place) ORDER BY place""",
        [space.id if space else None, array_literal(hit.passage_id for hit in hits)],
    )
    return [
        PassageProfile(np.frombuffer(terms or b"", TERM_ID).tolist(), stored_vector(vector))
        for terms, vector in rows
    ]

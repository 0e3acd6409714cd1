"""Which candidates only say again, in another language, what a better placed one says."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from core.database import SqlStatement, array_literal
from core.pipeline import Steps
from knowledge.search.candidates import PassageCandidate
from retrieval.languages import DEFAULT_LANGUAGE, primary_language
from retrieval.spaces import Space

# On the calibrated scale, where a question and its answer score 1.
TRANSLATION_FROM = 1.75


def find_translations(
    candidates: Sequence[PassageCandidate], space: Space, *, asked_in: str
) -> Steps[set[int]]:
    """The asker's language is preferred, then English, then the one with most candidates."""
    languages = {each.id: primary_language(each.language) for each in candidates}
    counts = Counter(languages.values())
    if len(counts) < 2:
        return set()
    rows = yield SqlStatement(
        f"""SELECT owner_id, halfvec_send(vector) FROM knowledge_passagevector
            WHERE owner_id = ANY(%s::int8[]) AND space_id = {space.id}""",
        [array_literal(languages)],
    )
    if not rows:
        return set()
    order = sorted(
        counts, key=lambda tag: (tag != asked_in, tag != DEFAULT_LANGUAGE, -counts[tag], tag)
    )
    ranks = np.array([order.index(languages[passage_id]) for passage_id, _ in rows])
    # pgvector sends two 16-bit header fields, then the values.
    vectors = np.array([np.frombuffer(data, ">f2", offset=4) for _, data in rows], np.float32)
    is_alike = space.scale.closeness(vectors @ vectors.T) >= TRANSLATION_FROM
    repeats = (is_alike & (ranks[None, :] < ranks[:, None])).sum(axis=1).tolist()
    return {passage_id for (passage_id, _), is_one in zip(rows, repeats, strict=True) if is_one}

"""How far each passage agrees with what the person has said.

Memory only reorders what the query finds, so an unrelated memory cannot bring a passage in.
"""

import math
from collections import Counter
from collections.abc import Sequence
from statistics import fmean

from core.pipeline import Read
from knowledge.search import Hit, profiles_of
from memory.recall.search import mean_vector
from memory.recall.types import Recollection
from retrieval.analysis import words
from retrieval.bm25 import term_id
from retrieval.languages import primary_language
from retrieval.spaces import QueryVector

CLOSENESS_WEIGHT = 0.15
WORD_WEIGHT = 0.02
MOST_FOR_WORDS = 0.45


def hint_gains(
    hits: Sequence[Hit], hints: Sequence[Recollection], text: str, vector: QueryVector | None
) -> list[float]:
    """What to add to each hit's score. Stored vectors are compared, so nothing is embedded."""
    space = vector.space if vector else None
    reads = Read(profiles_of(hits, space)), Read(mean_vector(hints, space))
    language = primary_language(hits[0].language)
    said = set(words("\n".join(hint.text for hint in hints), language))
    wanted = set(map(term_id, said - set(words(text, language))))
    passages, meaning = reads[0].result(), reads[1].result()
    overlaps = _overlaps([each.term_ids for each in passages], wanted)
    gains = [min(WORD_WEIGHT * overlap, MOST_FOR_WORDS) for overlap in overlaps]
    for place, passage in enumerate(passages):
        if space and meaning is not None and passage.vector is not None:
            closeness = space.scale.closeness(float(passage.vector @ meaning))
            gains[place] += CLOSENESS_WEIGHT * max(closeness, 0)
    return gains


def _overlaps(passages: list[list[int]], wanted: set[int]) -> list[float]:
    """A word counts by how well it tells these passages apart, and less in a long one."""
    held = [wanted.intersection(passage) for passage in passages]
    holders = Counter(term for terms in held for term in terms)
    usual_length = fmean(map(len, passages)) or 1
    # With few hits, a word that one of them holds is still a rare word.
    count = max(len(passages), 20) + 1
    return [
        sum(math.log(count / (holders[term] + 0.5)) for term in terms)
        / (0.6 + 0.4 * len(passage) / usual_length)
        for terms, passage in zip(held, passages, strict=True)
    ]

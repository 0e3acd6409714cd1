"""How a subject's memories are related, packed by PostgreSQL and unpacked for the ranker."""

from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from memory.models import Memory
from memory.models.validity import HOLDS_NOW
from memory.recall.ranking.chances import NONE, Relations
from memory.recall.ranking.features import Indexes, Pool
from memory.recall.records import key_sql, look_up

_TYPES = np.array(["", *Memory.Type.values])
_RELATED = np.dtype(
    [
        *((name, ">i8") for name in ("key", "turn", "successor", "case")),
        ("type", ">i4"),
        *((name, "?") for name in ("by_agent", "has_field", "outdated")),
    ]
)
_LINK = np.dtype([("ends", ">i8", 2), ("replaces", ">f4")])
_KEYS = " || ".join(
    f"coalesce({key_sql(column)}, int8send(0))"
    for column in ("id", "source_id", "superseded_by_id", "case_id")
)
# Of a memory `m`.
RELATED = f"""{_KEYS} || int4send(array_position(ARRAY{Memory.Type.values}, type::text))
    || boolsend(origin = 'agent') || boolsend(field <> '') || boolsend(NOT ({HOLDS_NOW}))"""
# Those that start at one of `memories`.
LINKS = f"""(SELECT string_agg(
        {key_sql("source_id")} || {key_sql("target_id")} || float4send(replaces::float4), '')
    FROM (SELECT * FROM memory_memorylink
          WHERE source_id = ANY(ARRAY(SELECT id FROM memories)) OFFSET 0) links
    WHERE subject_id IS NOT NULL AND type <> 'supersedes')"""


def unpack_relations(
    pool: Pool, records: NDArray[np.void], related: bytes | None, links: bytes | None
) -> Relations:
    keys = records["key"][pool.first_piece]
    items = partial(places_of, keys=keys)
    found = np.frombuffer(related or b"", _RELATED)
    places = items(found["key"])
    rows = np.zeros(len(keys), _RELATED)
    rows[places[places != NONE]] = found[places != NONE]
    turn, linked = items(rows["turn"]), np.frombuffer(links or b"", _LINK)
    pairs = items(linked["ends"].ravel()).reshape(-1, 2)
    are_here = (pairs != NONE).all(axis=1)
    return Relations(
        turn=np.where(turn == NONE, np.arange(len(keys)), turn),
        successor=items(rows["successor"]),
        case=np.where(rows["case"], rows["case"], NONE),
        type=_TYPES[rows["type"]],
        by_agent=rows["by_agent"],
        has_field=rows["has_field"],
        outdated=rows["outdated"],
        characters=np.add.reduceat(records["end"] - records["start"], pool.first_piece) + 0.0,
        links=pairs[are_here],
        link_replaces=linked["replaces"][are_here].astype(float),
    )


def places_of(wanted: NDArray[Any], keys: NDArray[Any]) -> Indexes:
    return np.nan_to_num(look_up(wanted, keys, np.arange(len(keys))), nan=NONE).astype(np.intp)

"""The packed form of an entry. Stored entries depend on it."""

import struct
from datetime import datetime
from typing import Any
from uuid import UUID

import numpy as np
from numpy.typing import NDArray

from memory.recall.ranking.pieces import TERM, Piece

_PACKED = struct.Struct(">8s8sqidIiiHB")
# As fetched: the entry's id, then its record. `key` is the second half of the source's UUID.
RECORD = np.dtype(
    [
        ("id", ">i8"),
        ("uuid_head", ">i8"),
        ("key", ">i8"),
        ("conversation", ">i8"),
        ("position", ">i4"),
        ("said_at", ">f8"),
        ("speaker", ">u4"),
        ("start", ">i4"),
        ("end", ">i4"),
        ("term_count", ">u2"),
        ("traits", "u1"),
    ]
)
# A memory's position, which no turn has.
NO_TURN = -1


def pack_record(
    piece: Piece,
    *,
    source: UUID,
    conversation: UUID,
    position: int,
    said_at: datetime,
    speaker: int,
) -> bytes:
    return _PACKED.pack(
        source.bytes[:8],
        source.bytes[8:],
        key_of(conversation),
        position,
        said_at.timestamp(),
        speaker,
        piece.start,
        piece.end,
        len(piece.terms) // TERM.itemsize,
        piece.traits,
    )


def key_of(uuid: UUID) -> int:
    return int.from_bytes(uuid.bytes[8:], signed=True)


def key_sql(column: str) -> str:
    return f"substr(uuid_send({column}), 9)"


def source_id(record: np.void) -> UUID:
    return UUID(bytes=record.tobytes()[8:24])


def look_up(wanted: NDArray[Any], keys: NDArray[Any], values: NDArray[Any]) -> NDArray[np.float64]:
    """Each wanted key's value, or NaN."""
    if not len(keys):
        return np.full(len(wanted), np.nan)
    wanted, keys = wanted.astype(np.int64), keys.astype(np.int64)
    order = keys.argsort()
    found = order.take(keys[order].searchsorted(wanted), mode="clip")
    return np.where(keys[found] == wanted, values[found].astype(np.float64), np.nan)


def opens_run(values: NDArray[Any]) -> NDArray[np.bool_]:
    """Whether each value differs from the one before it."""
    return np.append(True, values[1:] != values[:-1])

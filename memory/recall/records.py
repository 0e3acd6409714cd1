"""The packed form of an entry. Changing it raises INDEX_VERSION."""

import struct
from datetime import datetime
from uuid import UUID

import numpy as np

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

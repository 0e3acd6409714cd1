"""The bytes of a bundle. A change to them needs a migration that empties the stored ones.

A vector is kept as its cosine with the bundle's mean direction, and one sign bit a dimension for
the rest. Embeddings share much of their direction, so their own signs would say little.
"""

import struct
from dataclasses import dataclass
from enum import IntFlag
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from memory.recall.ranking.pieces import TERM
from memory.recall.records import NO_TURN, opens_run
from retrieval.embedders.base import Matrix, Vector, unit_length

# A term's postings lie in the bucket of its hash, so a query reads only a slice of them.
BUCKETS = 256
POSTING = np.dtype([("term", "<u4"), ("place", "<u2")])
COSINE_STEPS = 2**15 - 1
# How many entries, conversations and dimensions.
_HEADER = struct.Struct("<IHH")
# One array each, the widest first so that all are aligned.
_COLUMNS = {
    "id": "<i8",
    "said_at": "<f4",
    "speaker": "<u4",
    "term_count": "<u2",
    "along": "<i2",
    "traits": "u1",
    "flags": "u1",
}


class Flag(IntFlag):
    OPENS_ITEM = 1
    OPENS_CONVERSATION = 2
    HAS_VECTOR = 4


class Packed(NamedTuple):
    pieces: bytes
    postings: bytes
    # Where each bucket starts among the postings' bytes, and where the last ends.
    buckets: list[int]


@dataclass(frozen=True)
class Pieces:
    """Those of messages, by conversation and turn, or else those of memories."""

    columns: dict[str, NDArray[Any]]
    # One row for each 64 dimensions, one column a piece.
    signs: NDArray[np.uint64]
    direction: Vector
    # Their keys, in order. Memories have none.
    conversations: NDArray[np.int64]

    def __len__(self) -> int:
        return self.signs.shape[1]


def pack(records: NDArray[np.void], terms: list[bytes], vectors: Matrix) -> Packed:
    """One record, string of terms and vector an entry. Zeros stand for no vector."""
    order = np.lexsort([records[name] for name in ("start", "position", "conversation")])
    records, vectors = records[order], vectors[order]
    direction = unit_length(vectors.sum(axis=0))
    along = vectors @ direction
    opens = opens_run(records["conversation"])
    conversations = records["conversation"][opens & (records["position"] != NO_TURN)]
    derived = {
        "along": np.rint(along.clip(-1, 1) * COSINE_STEPS),
        "flags": Flag.OPENS_ITEM.value * opens_run(records["key"])
        + Flag.OPENS_CONVERSATION.value * opens
        + Flag.HAS_VECTOR.value * vectors.any(axis=1),
    }
    parts = [
        _HEADER.pack(len(records), len(conversations), len(direction)),
        bits(vectors > np.outer(along, direction)).T.tobytes(),
        conversations.astype("<i8").tobytes(),
        *(
            (derived[name] if name in derived else records[name]).astype(kind).tobytes()
            for name, kind in _COLUMNS.items()
        ),
        direction.astype("<f4").tobytes(),
    ]
    hashes = np.frombuffer(b"".join([terms[n] for n in order]), TERM)
    return Packed(b"".join(parts), *_postings(hashes, records["term_count"]))


def unpack(packed: bytes) -> Pieces:
    count, conversations, dimensions = _HEADER.unpack_from(packed)
    offset = _HEADER.size

    def take(kind: str, how_many: int) -> NDArray[Any]:
        nonlocal offset
        values = np.frombuffer(packed, kind, how_many, offset)
        offset += values.nbytes
        return values

    signs = take("<u8", count * -(-dimensions // 64)).reshape(-1, count)
    keys = take("<i8", conversations)
    columns = {name: take(kind, count) for name, kind in _COLUMNS.items()}
    return Pieces(columns, signs, take("<f4", dimensions), keys)


def bits(flags: NDArray[np.bool_]) -> NDArray[np.uint64]:
    """Each row of flags as words of 64 bits."""
    padded = np.zeros((len(flags), -(-flags.shape[1] // 64) * 64), np.bool_)
    padded[:, : flags.shape[1]] = flags
    return np.packbits(padded, axis=1).view("<u8")


def _postings(hashes: NDArray[Any], term_counts: NDArray[Any]) -> tuple[bytes, list[int]]:
    postings = np.empty(len(hashes), POSTING)
    postings["term"] = hashes
    postings["place"] = np.repeat(np.arange(len(term_counts)), term_counts.astype(np.intp))
    bucket = (hashes % BUCKETS).astype(np.uint8)
    ends = np.bincount(bucket, minlength=BUCKETS).cumsum() * POSTING.itemsize
    return postings[bucket.argsort(kind="stable")].tobytes(), [0, *ends.tolist()]

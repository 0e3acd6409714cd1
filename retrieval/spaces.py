"""Which model is in use, and embedding with it."""

import logging
import time
from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import dataclass

import numpy as np
import psycopg
from django.conf import settings
from pgvector import HalfVector
from pgvector.psycopg.halfvec import HalfVectorBinaryDumper

from core.database import SqlStatement
from core.pipeline import Steps, run
from retrieval.calibration import BUILTIN_SCALE, USUAL_SCALE, Scale, measure_scale
from retrieval.embedders.base import Embedder, EmbedderUnavailable, Matrix, Prefixes, Vector
from retrieval.embedders.loading import BUILTIN, full_name, load_embedder
from retrieval.encoder import DIMENSIONS
from retrieval.models import EmbeddingSpace

logger = logging.getLogger(__name__)

PROBE = "A parcel of seven blue kettles reached the harbour on Tuesday."
SAME_MODEL_COSINE = 0.97
RECHECK_SECONDS = 60.0
LONGEST_PAUSE_SECONDS = 60.0
# pgvector's HNSW index takes no more.
MAX_DIMENSIONS = 4000

_COLUMNS = (
    "id",
    "model",
    "dimensions",
    "query_prefix",
    "passage_prefix",
    "unrelated_cosine",
    "related_cosine",
    "filling",
)
_checked_at: dict[int, float] = {}

# Sent in binary with no type of its own, so that no connection need look the type up.
psycopg.adapters.register_dumper(HalfVector, HalfVectorBinaryDumper)


@dataclass(frozen=True)
class Space:
    id: int
    model: str
    dimensions: int
    prefixes: Prefixes
    scale: Scale
    filling: bool

    @classmethod
    def of(cls, row: EmbeddingSpace) -> "Space":
        low, high = row.unrelated_cosine, row.related_cosine
        scale = USUAL_SCALE if low is None or high is None else Scale(low, high)
        return cls(row.id, row.model, row.dimensions, _prefixes(row), scale, row.filling)

    @property
    def is_builtin(self) -> bool:
        return self.model == BUILTIN

    def column(self, sql: str) -> str:
        """A vector column, cast as this space's HNSW index expects."""
        return f"({sql}::halfvec({self.dimensions}))"


@dataclass(frozen=True)
class QueryVector:
    space: Space
    vector: Vector

    @property
    def parameter(self) -> HalfVector:
        """For `%s::halfvec`."""
        return HalfVector(self.vector)


def degraded_by(vector: QueryVector | None) -> list[str]:
    """What a search by meaning lacked."""
    if not vector:
        return ["embedder"]
    return ["vectors"] if vector.space.filling else []


@dataclass(frozen=True)
class Embedded:
    space: Space
    vectors: Matrix


def vector_literal(vector: Vector) -> str:
    return ("[" + "%.5f," * (len(vector) - 1) + "%.5f]") % tuple(vector.tolist())


def find_active_space() -> Steps[Space | None]:
    rows = yield SqlStatement(
        f"SELECT {', '.join(_COLUMNS)} FROM retrieval_embeddingspace WHERE state = 'active'"
    )
    return Space.of(EmbeddingSpace(**dict(zip(_COLUMNS, rows[0], strict=True)))) if rows else None


def active_space() -> Space:
    return _required(run(find_active_space()))


def embed_query(
    text: str, space: Space | None, *, builtin: Callable[[str], Vector] | None = None
) -> QueryVector | None:
    """None if the embedder is down: search by keywords, and report "embedder" as degraded.

    `builtin` stands in for the built-in model, for a caller that may have its vector already.
    """
    try:
        space = _required(space)
        embed = builtin if builtin and space.is_builtin else _embedder(space).embed_query
        return QueryVector(space, _fitting(space, embed(text)))
    except EmbedderUnavailable as error:
        logger.warning("Searching without vectors: %s", error)
        return None


def embed_texts(texts: Sequence[str], space: Space | None = None) -> Embedded:
    """Slow, so call it outside a transaction. Raises EmbedderUnavailable."""
    space = space or active_space()
    if not texts:
        return Embedded(space, np.zeros((0, space.dimensions), dtype=np.float32))
    return Embedded(space, _fitting(space, _embedder(space).embed(texts)))


def embed_patiently(texts: Sequence[str], space: Space, *, patience: float = 10) -> Embedded:
    """For jobs: waits out a rate limit while each try gets further, or for `patience` seconds."""
    waited = 0.0
    while True:
        try:
            return embed_texts(texts, space)
        except EmbedderUnavailable as error:
            waited = 0 if error.got_further else waited + max(error.retry_after, 1)
            if waited > patience or not 0 < error.retry_after <= LONGEST_PAUSE_SECONDS:
                raise
            time.sleep(error.retry_after)


def describe_model(model: str) -> EmbeddingSpace:
    """An unsaved space for whatever the name means now, with the configured prefixes."""
    row = EmbeddingSpace(model=full_name(model), dimensions=DIMENSIONS, probe=[])
    if row.model != BUILTIN:
        row.query_prefix, row.passage_prefix = _configured_prefixes()
        _probe(row)
    calibrate(row)
    return row


def calibrate(row: EmbeddingSpace) -> None:
    is_builtin = row.model == BUILTIN
    scale = BUILTIN_SCALE if is_builtin else measure_scale(load_embedder(row.model, _prefixes(row)))
    row.unrelated_cosine, row.related_cosine = scale


def is_same_model(a: EmbeddingSpace, b: EmbeddingSpace) -> bool:
    if (a.model, a.dimensions, _prefixes(a)) != (b.model, b.dimensions, _prefixes(b)):
        return False
    return a.model == BUILTIN or float(np.dot(a.probe, b.probe)) >= SAME_MODEL_COSINE


def configured_model_differs() -> bool:
    space, wanted = run(find_active_space()), full_name(settings.KITHBASE_EMBEDDER)
    if not space or space.model != wanted:
        return True
    return not space.is_builtin and space.prefixes != _configured_prefixes()


def _configured_prefixes() -> Prefixes:
    return Prefixes(settings.KITHBASE_QUERY_PREFIX, settings.KITHBASE_PASSAGE_PREFIX)


def _prefixes(row: EmbeddingSpace) -> Prefixes:
    return Prefixes(row.query_prefix, row.passage_prefix)


def _probe(row: EmbeddingSpace) -> None:
    probe = load_embedder(row.model, _prefixes(row)).embed_query(PROBE)
    if len(probe) > MAX_DIMENSIONS:
        raise EmbedderUnavailable(f"{row.model} has more than {MAX_DIMENSIONS} dimensions.")
    row.dimensions, row.probe = len(probe), probe.tolist()


def _required(space: Space | None) -> Space:
    if not space:
        raise EmbedderUnavailable("No embedding model is set up. Run `kithbase reindex`.")
    return space


def _embedder(space: Space) -> Embedder:
    due = time.monotonic() - _checked_at.get(space.id, -np.inf) >= RECHECK_SECONDS
    if due and not space.is_builtin:
        stored = EmbeddingSpace.objects.get(id=space.id)
        _probe(now := copy(stored))
        if not is_same_model(stored, now):
            raise _changed(space)
        _checked_at[space.id] = time.monotonic()
    return load_embedder(space.model, space.prefixes, space.id)


def _fitting(space: Space, vectors: Matrix) -> Matrix:
    if vectors.shape[-1] != space.dimensions:
        raise _changed(space)
    return vectors


def _changed(space: Space) -> EmbedderUnavailable:
    return EmbedderUnavailable(
        f"{space.model} is no longer the model that made the stored vectors. "
        "Run `kithbase reindex`."
    )


def stored_vector(sent: bytes | None) -> Vector | None:
    """From `halfvec_send`, whose four first bytes are a header."""
    return np.frombuffer(sent, ">f2", offset=4).astype(np.float32) if sent else None

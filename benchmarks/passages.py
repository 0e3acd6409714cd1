"""Run inside an installation: growing its documents, and searching them with no shortcut."""

import json
from itertools import cycle, islice
from pathlib import Path
from unittest.mock import patch
from uuid import UUID, uuid4

import numpy as np
from django.utils import timezone

from core.actors import Actor
from core.database import admin_connection, query
from core.isolation import tenant_transaction
from core.models import Tenant
from knowledge import postings
from knowledge.models import Collection, Document, Passage, PassageVector, Version
from knowledge.search import Search, candidates, search, service
from retrieval.bm25 import TERM_ID
from retrieval.embedders.base import unit_length
from retrieval.indexes import build_indexes, drop_indexes
from retrieval.spaces import Embedded, active_space
from retrieval.vectors import store_vectors

PASSAGES_A_DOCUMENT = 500
# A copy loses a quarter of its words, and its vector has a cosine of 0.93 with the original's.
DROPPED_WORDS, NOISE = 0.25, 0.02


def grow(total: int) -> None:
    """Add perturbed copies of the real passages until there are `total`."""
    tenant_id, space, random = Tenant.objects.get().id, active_space(), np.random.default_rng(0)
    with tenant_transaction(tenant_id):
        real = query(
            """SELECT p.text, p.terms, halfvec_send(v.vector)
               FROM knowledge_passage p JOIN knowledge_passagevector v ON v.owner_id = p.id"""
        )
    originals = islice(cycle(real), total - len(real))
    drop_indexes(space.id)
    while batch := list(islice(originals, PASSAGES_A_DOCUMENT)):
        texts, packed, sent = zip(*batch, strict=True)
        terms = [np.frombuffer(each, TERM_ID) for each in packed]
        kept = [each[random.random(len(each)) > DROPPED_WORDS].tobytes() for each in terms]
        vectors = np.array([np.frombuffer(each, ">f2", offset=4) for each in sent], np.float32)
        vectors = unit_length(vectors + random.normal(0, NOISE, vectors.shape))
        with tenant_transaction(tenant_id):
            version = _live_version(tenant_id)
            common = {"tenant_id": tenant_id, "version": version, "analysis_version": 1}
            copies = Passage.objects.bulk_create(
                Passage(**common, position=n, start=0, end=len(text), text=text, terms=kept[n])
                for n, text in enumerate(texts)
            )
            store_vectors(PassageVector, copies, Embedded(space, vectors))
            postings.switch(old=[], new=[version])
    build_indexes(space, concurrently=False)
    with admin_connection() as owner:
        owner.execute("VACUUM ANALYZE")
        owner.execute("CHECKPOINT")


def _live_version(tenant_id: UUID) -> Version:
    document = Document.objects.create(
        tenant_id=tenant_id, collection=Collection.objects.get(), external_id=str(uuid4())
    )
    document.live_version = Version.objects.create(
        tenant_id=tenant_id,
        document=document,
        number=1,
        language="en",
        status=Version.Status.LIVE,
        indexing=Version.Indexing.READY,
        published_at=timezone.now(),
    )
    document.save()
    return document.live_version


def answer_exactly(path: str) -> None:
    """Replace a file of queries with the ten best passages of each, by a full scan."""
    actor, file = Actor.system(Tenant.objects.get().id), Path(path)
    with (
        patch.object(candidates, "EXACT_PASSAGES", 10**9),
        patch.object(service, "_MIN_CANDIDATES", 400),
    ):
        found = [search(actor=actor, request=Search(q)) for q in json.loads(file.read_text())]
    file.write_text(json.dumps([[hit.url for hit in each.hits] for each in found]))

"""Embedding endpoints, with the limits and replies that real ones have."""

import time
from collections import Counter
from datetime import timedelta
from email.utils import formatdate
from types import SimpleNamespace

import numpy as np
import pytest
from django.utils import timezone

from core.isolation import queue_transaction
from core.models import Job
from core.retry_after import seconds_asked
from retrieval.embedders.base import EmbedderUnavailable, Prefixes
from retrieval.embedders.remote import KEPT_SECONDS, RemoteEmbedder
from retrieval.reindex import count_missing, switch_to, target_space
from retrieval.spaces import active_space, embed_patiently
from tests.mock_endpoint import serve_embeddings

TEXTS = [f"Parcel {number}" for number in range(150)]


@pytest.fixture
def endpoint():
    with serve_embeddings() as served:
        yield served


@pytest.fixture
def embedder(endpoint):
    return RemoteEmbedder("mock", Prefixes(), url=endpoint.url, api_key="")


@pytest.fixture
def pauses(monkeypatch):
    """Sleeping only moves the clock."""
    slept = []
    clock = SimpleNamespace(sleep=slept.append, monotonic=lambda: time.monotonic() + sum(slept))
    for module in ("retrieval.spaces", "retrieval.embedders.remote"):
        monkeypatch.setattr(f"{module}.time", clock)
    monkeypatch.setattr("retrieval.spaces._checked_at", {})
    return slept


def each_request(*statuses, **headers):
    """Answer the next requests with these statuses, and later ones as usual."""
    left = list(statuses)
    return lambda texts: (left.pop(0) if left else 200, headers)


def is_in_order(vectors, embedder, texts):
    own = np.array([embedder.embed_query(text) for text in texts])
    return (vectors @ own.T).argmax(axis=0).tolist() == list(range(len(texts)))


@pytest.mark.parametrize(
    "reshape",
    [
        lambda items: [{k: v for k, v in item.items() if v != 0} for item in items],
        lambda items: [{"embedding": item["embedding"]} for item in items],
        lambda items: [{**item, "index": item["index"] or None} for item in reversed(items)],
    ],
)
def test_an_index_may_be_left_out(endpoint, embedder, reshape):
    endpoint.reshape, texts = reshape, ["A red kettle", "Refund policy", "Goats eat hay"]
    assert is_in_order(embedder.embed(texts), embedder, texts)


@pytest.mark.parametrize(
    "reshape",
    [
        lambda items: items[1:],
        lambda items: None,
        lambda items: [{"embedding": []} for _ in items],
        lambda items: [{"embedding": [None, 1]} for _ in items],
        lambda items: [{"embedding": [1] * (item["index"] + 1)} for item in items],
    ],
)
def test_a_reply_without_a_vector_for_each_text_is_a_fault(endpoint, embedder, reshape):
    endpoint.reshape = reshape
    with pytest.raises(EmbedderUnavailable):
        embedder.embed(TEXTS[:2])


@pytest.mark.parametrize(("most", "status"), [(32, 413), (32, 422), (10, 400), (1, 400)])
def test_batches_shrink_to_what_the_endpoint_takes(endpoint, embedder, most, status):
    endpoint.gate = lambda texts: (status if len(texts) > most else 200, {})
    assert len(embedder.embed(TEXTS[:70])) == 70
    assert endpoint.inputs == TEXTS[:70]

    endpoint.sizes.clear()
    embedder.embed(TEXTS[:33])
    assert most / 2 < max(endpoint.sizes) <= most


def test_one_refused_text_does_not_shrink_later_batches(endpoint, embedder):
    endpoint.gate = lambda texts: (400 if "Parcel 40" in texts else 200, {})
    with pytest.raises(EmbedderUnavailable, match="400"):
        embedder.embed(TEXTS)
    endpoint.sizes.clear()
    embedder.embed(TEXTS[50:])
    assert endpoint.sizes == [64, 36]


def test_a_retry_goes_on_where_it_failed_but_not_much_later(endpoint, embedder, pauses):
    texts = ["A red kettle", *TEXTS[:70], "Goats eat hay"]
    for delay, sent in ((0, 72), (KEPT_SECONDS + 1, 72 + 64)):
        endpoint.inputs, endpoint.gate = [], each_request(200, 500)
        with pytest.raises(EmbedderUnavailable):
            embedder.embed(texts)
        pauses.append(delay)
        vectors = embedder.embed(texts)
        assert len(endpoint.inputs) == sent
        assert is_in_order(vectors[[0, -1]], embedder, [texts[0], texts[-1]])


def test_nothing_is_sent_during_the_pause_that_was_asked_for(endpoint, embedder, pauses):
    endpoint.gate = each_request(429, **{"Retry-After": "30"})
    for _ in range(2):
        with pytest.raises(EmbedderUnavailable) as raised:
            embedder.embed_query("Hay")
        assert 20 < raised.value.retry_after <= 30
    assert (len(endpoint.sizes), pauses) == (1, [])
    pauses.append(30)
    assert embedder.embed_query("Hay").any()


def test_retry_after_in_each_of_its_forms():
    assert seconds_asked(formatdate(time.time() + 600, usegmt=True)) == pytest.approx(600, abs=60)
    asked = ["7", " 1.5", None, "", "soon", "-3", "nan", "Wed, 21 Oct 2015 07:28:00 GMT"]
    assert list(map(seconds_asked, asked)) == [7, 1.5, 0, 0, 0, 0, 0, 0]


def test_a_job_waits_only_while_it_gets_further(pauses, embedding_endpoint):
    embed_patiently(["The model is checked first."], space := active_space())
    embedding_endpoint.gate = each_request(200, 429, 200, 429, **{"Retry-After": "20"})
    assert (len(embed_patiently(TEXTS, space).vectors), pauses) == (len(TEXTS), [20, 20])

    embedding_endpoint.gate = lambda texts: (429, {"Retry-After": "4"})
    with pytest.raises(EmbedderUnavailable):
        embed_patiently(TEXTS, space)
    assert pauses == [20, 20, 4, 4]


def test_a_document_comes_back_when_asked_and_pays_for_each_passage_once(
    pauses, embedding_endpoint, api, run_jobs
):
    def limited(texts):
        is_due = not pauses and len(embedding_endpoint.inputs) > 256
        return (429, {"Retry-After": "300"}) if is_due else (200, {})

    embedding_endpoint.inputs, embedding_endpoint.gate = [], limited
    content = "\n\n".join(f"# Part {number}\n\nHay." for number in range(340))
    document = {"external_id": "d", "title": "Parts", "content": content, "format": "markdown"}
    job = api.post("/documents", document).json()["job"]
    run_jobs()
    with queue_transaction():
        assert Job.objects.get(id=job).run_after > timezone.now() + timedelta(seconds=200)
    pauses.append(300)
    run_jobs(retries=True)

    assert api.get(f"/jobs/{job}").json()["result"]["passages"] == 340
    sent = Counter(text for text in embedding_endpoint.inputs if "Hay" in text)
    assert (len(sent), set(sent.values())) == (340, {1})


def test_reindexing_sits_out_a_limit_by_the_minute(pauses, endpoint, api, run_jobs, settings):
    api.post("/documents", {"external_id": "d", "title": "Hay", "content": "Goats eat hay."})
    run_jobs()
    settings.KITHBASE_EMBEDDER_URL = endpoint.url
    space = target_space("openai:mock")
    endpoint.gate = each_request(429, 429, **{"Retry-After": "60"})
    switch_to(space, lambda count: None)
    assert (count_missing(space), pauses) == (0, [60, 60])

import pytest
from django.core.management import CommandError, call_command

from core.isolation import all_subjects_transaction
from retrieval import vectors
from retrieval.calibration import BUILTIN_SCALE, measure_scale
from retrieval.embedders.builtin import builtin_embedder
from retrieval.encoder import MODEL_ID
from retrieval.spaces import active_space
from tests.memory.pipeline.customer import Customer
from tests.mock_endpoint import serve_embeddings

ARTICLES = {
    "Returns": "Kettles and other appliances can be sent back within 14 days.",
    "Parking": "The car park closes at midnight.",
    "Gift cards": "Vouchers are valid for two years.",
    "Delivery": "Parcels arrive in three working days.",
}


@pytest.fixture
def shop(api, run_jobs):
    for title, content in ARTICLES.items():
        api.post("/documents", {"external_id": title, "title": title, "content": content})
    ada = Customer(api, run_jobs)
    ada.chats("My spaniel is called Biscuit.", "Noted.", "I work night shifts.")

    def answers_by_meaning():
        body = {"query": "how long does shipping take", "mode": "vector"}
        found = api.post("/knowledge/search", body).json()
        recalled = ada.recalls("name of the dog", mode="vector")
        is_whole = not found["degraded"] and "Biscuit" in recalled[0]
        return is_whole and found["results"][0]["title"] == "Delivery"

    return answers_by_meaning


@pytest.fixture
def endpoint(settings):
    with serve_embeddings() as served:
        settings.KITHBASE_EMBEDDER_URL, served.dimensions = served.url, 256
        yield served


def spaces_with_vectors(tenant):
    with all_subjects_transaction(tenant.id):
        return {row.space_id for model in vectors.vector_models() for row in model.objects.all()}


def test_an_interrupted_change_of_model_and_dimension_resumes(shop, endpoint, tenant, monkeypatch):
    monkeypatch.setattr(vectors, "BATCH", 1)
    old = active_space()
    assert old.model == f"builtin:{MODEL_ID}"

    endpoint.fails_on = "Vouchers are valid"
    with pytest.raises(CommandError, match="again to resume"):
        call_command("reindex", "--model", "openai:other")
    assert active_space() == old
    assert len(spaces_with_vectors(tenant)) == 2
    assert shop()

    endpoint.fails_on = None
    call_command("reindex", "--model", "openai:other")
    new = active_space()
    assert (new.model, new.dimensions) == ("openai:other", 256)
    assert sum("car park" in text for text in endpoint.inputs) == 1
    assert spaces_with_vectors(tenant) == {new.id}
    assert shop()


def test_a_space_keeps_its_prefixes_and_measures_its_own_scale(shop, endpoint, settings):
    settings.KITHBASE_QUERY_PREFIX, settings.KITHBASE_PASSAGE_PREFIX = "query: ", "passage: "
    call_command("reindex", "--model", "openai:e5")
    settings.KITHBASE_QUERY_PREFIX = settings.KITHBASE_PASSAGE_PREFIX = ""

    assert shop()
    assert "query: name of the dog" in endpoint.inputs
    assert "passage: I work night shifts." in endpoint.inputs
    # A shared prefix makes all texts look more alike.
    assert BUILTIN_SCALE.unrelated < active_space().scale.unrelated < active_space().scale.related


def test_the_built_in_models_scale_is_the_measured_one():
    assert measure_scale(builtin_embedder()) == pytest.approx(BUILTIN_SCALE, abs=0.01)

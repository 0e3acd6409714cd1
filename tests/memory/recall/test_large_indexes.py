"""Past a size, an index is packed into bundles, and only its likeliest entries are ranked."""

from itertools import cycle, islice, product

import pytest

from core.isolation import all_subjects_transaction
from core.jobs.queue import enqueue
from core.pipeline import run, searching
from memory.recall.bundles import packing
from memory.recall.index import Index
from memory.recall.models import Bundle, Entry
from memory.recall.types import Recall
from retrieval.reindex import switch_to, target_space
from retrieval.spaces import active_space, embed_query
from tests.memory.recall.stored import Stored
from tests.mock_endpoint import serve_embeddings

CHATTER = [
    f"The {thing} {news}."
    for thing, news in product(
        ("parcel", "invoice", "meeting", "printer", "train"),
        ("was late again", "looks fine to me", "can wait until Monday"),
    )
]
SHARED = {"subject": None, "scope": "tenant"}


@pytest.fixture(autouse=True)
def small_bundles(monkeypatch):
    monkeypatch.setattr(packing, "EXACT_ENTRIES", 50)
    monkeypatch.setattr(packing, "LOOSE_ENTRIES", 10)
    monkeypatch.setattr(packing, "BUNDLE_ENTRIES", 256)


@pytest.fixture
def bury(ada, run_jobs):
    """Put so many turns after what was said that most of the index is never ranked."""

    def add(turns=700):
        ada.chat(*islice(cycle(CHATTER), turns), days_ago=0)
        run_jobs()

    return add


def bundles(ada):
    with all_subjects_transaction(ada.tenant_id):
        return list(Bundle.objects.order_by("id"))


def ranked(ada, query="Was the parcel late?"):
    """How many messages and memories a query has ranked."""
    vector = embed_query(query, active_space())
    with searching(ada.tenant_id, ada.subject.id):
        index = Index(ada.subject.id, Recall(query), for_block=True)
        return len(run(index.match(Recall(query), vector)).fetched.allowed)


def sweep(ada, run_jobs):
    with all_subjects_transaction(ada.tenant_id):
        enqueue(packing.PACK, tenant_id=ada.tenant_id)
    run_jobs()


def block(api, query):
    return api.post("/context", {"subject": "ada", "query": query, "route": "memory"}).json()


def test_what_is_ranked_stops_growing_with_the_history(ada, bury):
    bury(40)
    assert (ranked(ada), bundles(ada)) == (40, [])
    bury(1200)
    assert sum(bundle.size for bundle in bundles(ada)) == 1240
    assert ranked(ada) < 600


def test_old_words_are_found_by_meaning_by_keyword_and_by_their_question(ada, bury, texts, api):
    ada.chat(
        "I keep a tortoise in the garden.", "My locker code is on ticket ZX-4471.", days_ago=900
    )
    ada.chat(("assistant", "What is your daughter called?"), "Marisol.", days_ago=800)
    ada.chat("Mi hermana vive en Valparaíso y trabaja en un hospital.", days_ago=700)
    bury()
    assert "I keep a tortoise in the garden." in texts("Which pet do I have?", mode="vector")
    assert "ZX-4471" in texts("zx-4471", mode="keyword")[0]
    assert "Valparaíso" in texts("¿Dónde viven mis hermanas?", mode="keyword")[0]
    assert "Marisol." in texts("What is my daughter called?", limit=3)
    assert "Marisol." in block(api, "What is my daughter called?")["prompt"]


def test_the_best_results_are_those_of_the_exact_ranking(ada, bury, search, monkeypatch):
    told = ("I started rowing in March.", "The club rows on Sundays.", "My knee hurts after it.")
    [first, *_] = ada.chat(*told, "I may try swimming instead.", days_ago=400)
    ada.memory("Took up rowing in March", said=first, source_id=first.id, days_ago=400)
    monkeypatch.setattr(packing, "EXACT_ENTRIES", 10_000)
    bury()
    exact = search("When did I start rowing?", limit=4)
    monkeypatch.setattr(packing, "EXACT_ENTRIES", 50)
    bury(1)
    found = search("When did I start rowing?", limit=4)
    assert bundles(ada)
    assert [each["id"] for each in found] == [each["id"] for each in exact]
    assert [each["score"] for each in found] == pytest.approx([e["score"] for e in exact], abs=0.05)


def test_a_period_the_latest_turns_and_a_filter_reach_what_no_word_matches(ada, bury, texts):
    [old] = ada.chat("Bought a canoe.", days_ago=900, conversation="canoe")
    bury()
    ada.chat("One more thing about the hedge.", days_ago=-1)
    bury(20)
    assert texts(f"What happened in {old.occurred_at:%B %Y}?")[0] == "Bought a canoe."
    assert texts("What did we talk about?")[0] == "One more thing about the hedge."
    assert texts(
        "the late parcel", filters={"key": "conversation", "op": "eq", "value": "canoe"}
    ) == ["Bought a canoe."]


def test_many_outdated_memories_do_not_crowd_out_the_current_one(ada, bury, texts, api):
    current = ada.memory("Works nights at the bakery", days_ago=300)
    for _ in range(60):
        ada.memory("My job is in insurance", status="superseded", superseded_by=current)
    bury(60)
    assert texts("What is my job?", sources=["memories"]) == [current.text]
    assert "bakery" in block(api, "Is my job in insurance?")["prompt"]


def test_a_matching_turn_brings_what_replaced_its_memory(ada, bury, texts):
    [said] = ada.chat("We had such a row about the allotment. Anyway, I drive a Fiat.", days_ago=90)
    current = ada.memory("Sold the car", days_ago=80)
    ada.memory("Drives a Fiat", said=said, status="superseded", superseded_by=current, days_ago=90)
    for text in islice(cycle(["We had a row", "The allotment is overgrown"]), 80):
        ada.memory(text)
    bury(20)
    assert current.text in texts("the row about the allotment", limit=5)


def test_shared_memories_are_packed_apart_from_people_and_projects(ada, tenant, run_jobs, texts):
    ada.memory("Returns go to the depot in Ghent", days_ago=500, **SHARED)
    ada.memory("Returns for Apollo go to Oslo", project="apollo", **SHARED)
    for text in islice(cycle(CHATTER), 60):
        ada.memory(text, **SHARED)
    ada.chat("I sent my returns to the wrong place.")
    Stored(tenant, "bob").chat("My returns go to Quito.", *CHATTER * 4)
    run_jobs()
    assert len({bundle.subject_id for bundle in bundles(ada)}) == 2
    found = " ".join(texts("Where do returns go?"))
    assert [word in found for word in ("Ghent", "wrong place", "Oslo", "Quito")] == [1, 1, 0, 0]


def test_a_deletion_empties_its_bundle_and_the_rest_is_still_found(ada, bury, texts, run_jobs):
    [gone, _] = ada.chat("My cousin is in prison.", "I keep a tortoise.", days_ago=900)
    bury(300)
    with all_subjects_transaction(ada.tenant_id):
        gone.delete()
    emptied, other = bundles(ada)
    assert (bytes(emptied.pieces), bytes(emptied.postings), other.size) == (b"", b"", 46)
    assert texts("tortoise")[0] == "I keep a tortoise."
    sweep(ada, run_jobs)
    assert [bundle.size for bundle in bundles(ada)] == [255, 46]
    assert texts("tortoise")[0] == "I keep a tortoise."


def test_a_bundle_that_changes_during_a_search_loses_nothing(ada, bury, monkeypatch, texts):
    ada.chat("My locker is number ZX-4471.", days_ago=900)
    bury()
    match = Index.match

    def after_a_change(index, *arguments):
        index._overview.bundles[0] = index._overview.bundles[0]._replace(version=0)
        return match(index, *arguments)

    monkeypatch.setattr(Index, "match", after_a_change)
    assert "ZX-4471" in texts("zx-4471", mode="keyword")[0]


def test_another_model_gets_bundles_of_its_own(ada, bury, texts, run_jobs, settings):
    ada.chat("I keep a tortoise.", days_ago=900)
    bury(60)
    with serve_embeddings() as endpoint:
        settings.KITHBASE_EMBEDDER_URL = endpoint.url
        switch_to(space := target_space("openai:mock"), lambda count: None)
        assert texts("tortoise")[0] == "I keep a tortoise."
        sweep(ada, run_jobs)
        assert [bundle.space for bundle in bundles(ada)] == [space.id]
        assert texts("tortoise")[0] == "I keep a tortoise."
        endpoint.down = True
        ada.chat(*["I also keep bees."] * 20)
        sweep(ada, run_jobs)
        with all_subjects_transaction(ada.tenant_id):
            assert Entry.objects.filter(bundle=None).count() == 20
        assert texts("tortoise")[0] == "I keep a tortoise."

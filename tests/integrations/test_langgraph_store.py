import asyncio
from datetime import timedelta
from typing import TypedDict

import pytest
from django.db.models import F
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph
from langgraph.store.base import BaseStore, GetOp, InvalidNamespaceError, PutOp
from langgraph.store.memory import InMemoryStore

from core.isolation import all_subjects_transaction, tenant_transaction
from core.jobs.queue import enqueue
from integrations.models import StoreItem
from kithbase_client import ConflictError, ForbiddenError, InvalidRequestError, ServerError
from kithbase_client.langgraph import KithbaseStore, subject_label
from memory.models import Subject
from retrieval.embedders.builtin import builtin_embedder

ADA = ("users", "ada")
NOTES = (*ADA, "notes")
ITEMS = [
    (NOTES, "a", {"text": "Loves Italian food", "stars": 5, "by": {"name": "Ada"}, "tags": ["x"]}),
    (NOTES, "b", {"text": "Cycles to work", "stars": 3.5, "by": {"name": "Bo"}, "seen": None}),
    ((*NOTES, "old"), "a", {"text": "Had a cat called Ünal 🐈", "stars": 1, "seen": True}),
    ((*ADA, "notes_%"), " a/b.c ", {"text": "Plays the cello", "stars": 0}),
    (("users", "adam", "notes"), "a", {"text": "Loves pizza", "stars": 5}),
    (("policies", "uk"), "tone", {"text": "Be brief", "stars": 2}),
]
FILTERS = [
    None,
    {"stars": 5.0},
    {"stars": {"$gt": 1, "$lte": 3.5}},
    {"stars": {"$ne": 5}},
    {"by": {"name": "Ada"}},
    {"by": {"$eq": {"name": "Bo"}}},
    {"by": {}},
    {"tags": ["x"]},
    {"seen": None},
    {"seen": {"$ne": True}},
    {"text": "'; --%s"},
]


@pytest.fixture
def store(kithbase):
    return KithbaseStore(kithbase, subject_at=1, shared=["policies"])


@pytest.fixture
def pass_time(tenant):
    def by(minutes):
        with all_subjects_transaction(tenant.id):
            StoreItem.objects.update(expires_at=F("expires_at") - timedelta(minutes=minutes))

    return by


def plain(items):
    return [item and (item.namespace, item.key, item.value) for item in items]


def exercise(store):
    for item in ITEMS:
        store.put(*item)
    for wanted in FILTERS:
        yield plain(store.search(ADA, filter=wanted))
    yield plain(store.search(NOTES, limit=2, offset=1))
    yield plain(store.search(("policies",)))
    for options in [{}, {"max_depth": 3}, {"suffix": ("*", "old")}, {"limit": 1, "offset": 1}]:
        yield store.list_namespaces(prefix=ADA, **options)
    for query in ["what to cook for dinner", "pets", "commuting"]:
        yield plain(store.search(ADA, query=query, limit=1))
    store.put(NOTES, "a", {"text": "Replaced"}, index=False)
    store.delete(NOTES, "b")
    store.delete(NOTES, "never there")
    yield plain(store.get(namespace, key) for namespace, key, _ in ITEMS)
    yield plain(store.batch([PutOp(NOTES, "c", {}), GetOp(NOTES, "c")]))
    yield plain([asyncio.run(store.aget(NOTES, "c"))])


def test_it_behaves_as_langgraphs_own_store(store):
    def embed(texts):
        return builtin_embedder().embed(texts).tolist()

    reference = InMemoryStore(index={"dims": 384, "embed": embed, "fields": ["text"]})
    store.index = ["text"]
    assert list(exercise(store)) == list(exercise(reference))


def test_only_indexed_fields_are_searched_by_meaning(store):
    value = {"title": "Tax return", "pets": [{"name": "A spaniel puppy"}]}
    for key, index in [("none", False), ("title", ["title"]), ("pets", ["pets[*].name"])]:
        store.put(NOTES, key, value, index=index)
    found = store.search(ADA, query="dog")
    assert [item.key for item in found] == ["pets", "title", "none"]
    assert found[2].score is None


def test_a_graph_remembers_across_threads_but_not_across_people(store):
    class State(TypedDict):
        said: str
        recalled: list[str]

    def listen(state: State, config, *, store: BaseStore):
        namespace = ("users", subject_label(config["configurable"]["user"]))
        recalled = [item.value["text"] for item in store.search(namespace, query=state["said"])]
        store.put(namespace, config["configurable"]["thread_id"], {"text": state["said"]})
        return {"recalled": recalled}

    graph = StateGraph(State).add_node(listen).add_edge(START, "listen")
    app = graph.compile(checkpointer=InMemorySaver(), store=store)

    def say(user, thread, said):
        return app.invoke({"said": said}, {"configurable": {"user": user, "thread_id": thread}})

    say("ada@example.com", "1", "I like ramen")
    assert say("ada@example.com", "2", "What food do I like?")["recalled"] == ["I like ramen"]
    assert say("bo@example.com", "3", "What food do I like?")["recalled"] == []
    direct = {"subject": "ada@example.com"}
    assert len(store.client.request("POST", "/store/search", direct)["results"]) == 2


def test_a_read_restarts_the_time_to_live(store, tenant, pass_time, run_jobs):
    for key in ("read", "peeked"):
        store.put(NOTES, key, {}, ttl=10)
    pass_time(6)
    assert store.get(NOTES, "read")
    assert store.get(NOTES, "peeked", refresh_ttl=False)
    pass_time(6)
    assert [item.key for item in store.search(ADA)] == ["read"]
    with tenant_transaction(tenant.id):
        enqueue("store.sweep", tenant_id=tenant.id)
    run_jobs()
    with all_subjects_transaction(tenant.id):
        assert StoreItem.objects.get().key == "read"


def test_every_operation_must_name_its_subject(store, client_for):
    for vague in (lambda: store.search(("users",)), store.list_namespaces):
        with pytest.raises(InvalidNamespaceError):
            vague()
    bound = KithbaseStore(client_for("agent", subject="adam"), subject_at=1, shared=["policies"])
    for foreign in (lambda: bound.search(ADA), lambda: bound.put(("policies",), "k", {})):
        with pytest.raises(ForbiddenError):
            foreign()
    store.put(NOTES, "a", {})
    assert KithbaseStore(client_for(tenant="other"), subject_at=1).search(ADA) == []


def test_bad_filters_and_oversized_values_are_refused(store):
    with pytest.raises(InvalidRequestError, match="operators"):
        store.search(ADA, filter={"stars": {"$in": [1]}})
    with pytest.raises(InvalidRequestError, match="value"):
        store.put(NOTES, "big", {"text": "x" * 300_000})


def test_secrets_reach_neither_the_store_nor_the_embedder(store, embedding_endpoint):
    store.put(NOTES, "a", {"api_key": "plum lantern", "note": "card 4111 1111 1111 1111"})
    assert store.get(NOTES, "a").value == {"api_key": "[redacted]", "note": "card [redacted]"}
    assert "api_key: [redacted]\nnote: card [redacted]" in embedding_endpoint.inputs


def test_an_item_stored_while_the_embedder_is_down_is_indexed_later(
    store, embedding_endpoint, run_jobs
):
    embedding_endpoint.down = True
    store.put(NOTES, "a", {"text": "Plays the cello"})
    with pytest.raises(ServerError, match="embedder"):
        store.search(ADA, query="music")
    embedding_endpoint.down = False
    run_jobs()
    assert store.search(ADA, query="music")[0].score is not None


def test_the_subjects_states_are_respected(client_for, tenant):
    store = KithbaseStore(client_for("agent"), subject_at=1)
    store.put(NOTES, "a", {})
    with all_subjects_transaction(tenant.id):
        Subject.objects.update(opted_out=True)
    with pytest.raises(ConflictError):
        store.put(NOTES, "b", {})
    with all_subjects_transaction(tenant.id):
        Subject.objects.update(restricted=True)
    assert store.search(ADA) == []
    with pytest.raises(ConflictError):
        store.delete(NOTES, "a")


def test_an_index_path_that_multiplies_its_work_is_refused(api):
    item = {"subject": "ada", "namespace": ["notes"], "key": "k", "value": {"text": "Bees"}}
    refused = api.post("/store/put", {**item, "index": ["{$,$}" * 10]})
    assert (refused.status_code, "one {...} group" in refused.text) == (400, True)

import asyncio
import json
from uuid import NAMESPACE_URL, uuid4, uuid5

import pytest
from django.core.management import call_command

from core.isolation import all_subjects_transaction
from core.models import Job

ADA = {"user_id": "ada"}
ALLERGY = "I am allergic to peanuts."


def keep(client, text, **options):
    return client.add(text, infer=False, **options)["results"][0]["id"]


def texts(client, filters=ADA, **options):
    return {each["memory"] for each in client.get_all(filters=filters, **options)["results"]}


def event(client, answer):
    return client.client.get(f"/v1/event/{answer['event_id']}/").json()


def test_a_conversation_becomes_labelled_memories(client, run_jobs, api, tenant):
    chat = [
        {"role": "user", "content": ALLERGY},
        {"role": "user", "content": {"type": "image_url", "image_url": {"url": "a.png"}}},
        {"role": "assistant", "content": "Noted."},
    ]
    metadata = {"ticket": "T-77", "password": "not-a-real-pass-42"}
    labels = {"agent_id": "chef", "run_id": "r1", "expiration_date": "2999-01-31"}
    queued = client.add(chat, **ADA, **labels, metadata=metadata, timestamp=1_720_000_000)
    assert queued["status"] == event(client, queued)["status"] == "PENDING"
    run_jobs()

    done = event(client, queued)
    [result] = done["results"]
    assert (done["status"], result["event"]) == ("SUCCEEDED", "ADD")
    memory = client.get(result["id"])
    assert "peanuts" in memory["memory"] == result["data"]["memory"]
    assert memory.items() >= {**ADA, **labels, "created_at": "2024-07-03T09:46:40Z"}.items()
    assert memory["metadata"] == {"ticket": "T-77", "password": "[redacted]"}
    [added] = client.history(memory["id"])
    assert (added["event"], added["input"][0]["role"]) == ("ADD", "user")
    assert "peanuts" in api.post("/context", {"subject": "ada", "query": "My allergy?"}).text

    client.delete(memory["id"])
    assert event(client, queued)["results"] == []
    with all_subjects_transaction(tenant.id):
        assert "T-77" not in str(list(Job.objects.values()))


def test_a_history_that_is_sent_again_is_stored_once(client, run_jobs, api):
    chat = [{"role": "user", "content": ALLERGY}, {"role": "assistant", "content": "Noted."}]
    client.add(chat, **ADA, run_id="r1", metadata={"turn": 1})
    client.add(
        [*chat, {"role": "user", "content": "Thanks!"}], **ADA, run_id="r1", metadata={"turn": 2}
    )
    run_jobs()
    assert (
        len(api.get("/messages", {"subject": "ada", "conversation": "r1"}).json()["results"]) == 3
    )
    assert [each["metadata"] for each in client.get_all(filters=ADA)["results"]] == [{"turn": 1}]


def test_what_was_deleted_can_be_added_again_but_not_what_was_erased(client, run_jobs, api):
    for _ in range(2):
        client.add(ALLERGY, **ADA, timestamp=1_720_000_000)
        run_jobs()
        assert client.delete_all(**ADA)["deleted"] == 1
    api.post("/erasures", {"subject": "ada"})
    replayed = client.add(ALLERGY, **ADA, timestamp=1_720_000_000)
    run_jobs()
    assert (event(client, replayed)["status"], texts(client)) == ("SUCCEEDED", set())


def test_search_ranks_only_the_selected_memories(client, api):
    keep(client, "Likes ramen", **ADA, metadata={"topic": "food"})
    keep(client, "Rides a tandem to work", **ADA, metadata={"topic": "travel"})
    keep(client, "Likes sushi", user_id="bo")
    api.post("/memories", {"scope": "tenant", "text": "The canteen serves food at noon"})

    def search(**options):
        return client.search("What food do I like?", **{"filters": ADA, **options})["results"]

    ramen, tandem = search()
    assert (ramen["memory"], tandem["memory"]) == ("Likes ramen", "Rides a tandem to work")
    assert 1 >= ramen["score"] > tandem["score"] >= 0
    for narrower in ({"top_k": 1}, {"threshold": 0.3}):
        assert [each["id"] for each in search(**narrower)] == [ramen["id"]], search()
    assert search(metadata={"topic": "travel"}, fields=["memory"]) == [
        {"id": tandem["id"], "memory": tandem["memory"]}
    ]
    assert len(search(filters={"user_id": {"in": ["ada", "bo"]}})) == 3
    assert search(filters={"user_id": "nobody"}) == []


def test_filters(client, subtests):
    tea, cat, bike, tone = "Drinks green tea", "Has a cat", "Rides a tandem", "Answers politely"
    tea_id = keep(client, tea, **ADA, agent_id="chef", metadata={"n": 1, "tags": ["hot", "drink"]})
    keep(
        client, cat, **ADA, run_id="r1", metadata={"n": 2, "a__b": "Felix"}, timestamp=1_720_000_000
    )
    keep(client, bike, user_id="bo", agent_id="chef", app_id="shop")
    keep(client, tone, agent_id="chef")
    hers = [
        ({"agent_id": "chef"}, {tea}),
        ({"agent_id": {"ne": "chef"}}, {cat}),
        ({"run_id": "*"}, {cat}),
        ({"NOT": [{"run_id": "*"}]}, {tea}),
        ({"metadata": {"n": {"gte": 2}}}, {cat}),
        ({"metadata": {"n": {"nin": [2]}, "tags": "hot"}}, {tea}),
        ({"metadata": {"a__b": {"icontains": "fel"}}}, {cat}),
        ({"NOT": {"metadata": {"a__b": {"contains": "%"}}}}, {tea, cat}),
        ({"created_at": "2024-07-03"}, {cat}),
        ({"created_at": {"gte": "2024-07-01", "lte": "2024-07-03"}}, {cat}),
        ({"updated_at": {"gt": "2024-07-03T10:00:00"}}, {tea}),
        ({"keywords": {"icontains": "GREEN"}}, {tea}),
        ({"memory_ids": [tea_id]}, {tea}),
        ({"categories": {"in": ["no such"]}}, set()),
    ]
    for filters, expected in [
        *(({"AND": [ADA, more]}, expected) for more, expected in hers),
        ({"agent_id": "chef"}, {tone}),
        ({"OR": [ADA, {"agent_id": "chef"}]}, {tea, cat, tone}),
        ({"run_id": "r1"}, {cat}),
        ({"userId": "bo", "appId": {"in": ["shop"]}}, {bike}),
    ]:
        with subtests.test(str(filters)):
            assert texts(client, filters) == expected
    assert texts(client, end_date="2024-07-03") == {cat}
    assert tea in texts(client, categories=client.get(tea_id)["categories"])
    assert client.get_all(filters={"agent_id": "chef"})["results"][0]["user_id"] is None


def test_pages_cover_everything_once(client):
    pets = {"Has a dog", "Keeps bees", "Rides a horse on Sundays"}
    client.add([{"role": "user", "content": pet} for pet in pets], **ADA, infer=False)
    first, last = (client.get_all(filters=ADA, page=page, page_size=2) for page in (1, 2))
    assert (first["count"], first["previous"], last["next"]) == (3, None, None)
    assert client.client.post(first["next"], json={"filters": ADA}).json() == last
    assert {each["memory"] for each in first["results"] + last["results"]} == pets


def test_update_changes_only_what_is_given(client, mem0):
    id = keep(client, "Has a cat", **ADA, run_id="r1", metadata={"a": 1})
    assert client.update(id, text="Has two cats")["metadata"] == {"a": 1}
    updated = client.update(id, metadata={"b": 2}, expiration_date="2020-01-01")
    assert (updated["metadata"], updated["run_id"]) == ({"b": 2}, "r1")
    assert updated["updated_at"] > updated["created_at"]
    assert (texts(client), texts(client, show_expired=True)) == (set(), {"Has two cats"})
    assert client.search("cats", filters=ADA)["results"] == []
    assert client.search("cats", filters=ADA, show_expired=True)["results"][0]["id"] == id
    client.update(id, expiration_date=None)
    assert texts(client) == {"Has two cats"}
    changes = [
        (each["event"], each["old_memory"], each["new_memory"]) for each in client.history(id)
    ]
    assert changes[:2] == [("ADD", None, "Has a cat"), ("UPDATE", "Has a cat", "Has two cats")]
    for missing in (uuid4(), "mem_123"):
        with pytest.raises(mem0.exceptions.MemoryNotFoundError):
            client.update(missing, text="Has a dog")


def test_deleting_a_run_keeps_what_was_also_said_outside_it(client):
    keep(client, "Has a cat", **ADA)
    for run in ("r1", "r2"):
        keep(client, "Drinks green tea", **ADA, run_id=run)
    for text in ("Has a cat", "Rides a tandem"):
        keep(client, text, **ADA, run_id="r2")
    keep(client, "Likes sushi", user_id="bo")
    assert client.get_all(filters={"run_id": "r1"})["results"][0]["run_id"] == "r1"

    assert event(client, client.delete_all(run_id="r2"))["status"] == "SUCCEEDED"
    assert (texts(client), texts(client, {"run_id": "r2"})) == (
        {"Has a cat", "Drinks green tea"},
        set(),
    )
    client.delete_all(filters=ADA)
    assert (texts(client), texts(client, {"user_id": "bo"})) == (set(), {"Likes sushi"})


def test_imported_memories_answer_to_their_old_ids_and_labels(client, tmp_path):
    old, new = str(uuid4()), str(uuid4())
    common = {**ADA, "created_at": "2024-01-01T00:00:00Z", "categories": ["hobbies"]}
    records = [
        {**common, "id": old, "memory": "Collects stamps", "replaced_by": new},
        {**common, "id": new, "memory": "Keeps bees", "session_id": "r1"},
    ]
    (tmp_path / "all.json").write_text(json.dumps(records))
    call_command("import", "mem0", str(tmp_path / "all.json"), "--tenant=acme", "--wait")
    assert client.get(old)["replaced_by"] == client.get(new)["id"]
    assert texts(client, {"run_id": "r1", "categories": {"contains": "hob"}}) == {"Keeps bees"}
    assert texts(client, latest_only=False) == {"Collects stamps", "Keeps bees"}
    assert client.delete(new, delete_linked=True)["cascade_count"] == 1
    assert texts(client, latest_only=False) == set()


def test_ids_that_look_like_secrets_are_kept(client, tmp_path):
    ids = [str(uuid5(NAMESPACE_URL, str(number))) for number in range(30)]
    run = "Xk9#mQ2$vL7pZ4"
    record = {**ADA, "id": ids[0], "memory": "Keeps bees", "created_at": "2024-01-01T00:00:00Z"}
    (tmp_path / "all.json").write_text(json.dumps([record | {"session_id": run}]))
    call_command("import", "mem0", str(tmp_path / "all.json"), "--tenant=acme", "--wait")
    updated = client.update(ids[0], metadata={"seen": ids, "api_key": ids[1]})
    assert updated["metadata"] == {"seen": ids, "api_key": "[redacted]"}
    assert texts(client, {"run_id": run}) == {"Keeps bees"}


def test_what_cannot_be_honoured_is_refused_by_name(client, mem0, subtests):
    id = keep(client, "Has a cat", **ADA)
    for name, call in [
        ("custom_instructions", lambda: client.add("Hi", **ADA, custom_instructions="Be brief")),
        ("custom_categories", lambda: client.add("Hi", **ADA, custom_categories=[{"a": "b"}])),
        ("async_mode", lambda: client.add("Hi", **ADA, async_mode=False)),
        ("colour", lambda: client.add("Hi", **ADA, colour="red")),
        ("user_id", lambda: client.add("Hi")),
        ("timestamp", lambda: client.add("Hi", **ADA, timestamp=10**18)),
        ("metadata", lambda: client.add("Hi", **ADA, metadata={"mem0_run_id": "r1"})),
        ("enable_graph", lambda: client.search("cat", filters=ADA, enable_graph=True)),
        ("user_id", lambda: client.search("cat")),
        ("user_id", lambda: client.get_all(filters={"user_id": "*"})),
        ("user_id", lambda: client.get_all(filters={"user_id": {"ne": "bo"}})),
        ("each branch", lambda: client.get_all(filters={"OR": [ADA, {"keywords": "cat"}]})),
        ("colour", lambda: client.get_all(filters={**ADA, "colour": "red"})),
        ("regex", lambda: client.get_all(filters={**ADA, "metadata": {"a": {"regex": "b"}}})),
        ("created_at", lambda: client.get_all(filters={**ADA, "created_at": "soon"})),
        ("page_size", lambda: client.get_all(filters=ADA, page_size=201)),
        ("timestamp", lambda: client.update(id, timestamp=1_720_000_000)),
        ("user_id", client.delete_all),
        ("filters", lambda: client.delete_all(filters="ada")),
        ("/v1/entities/", client.users),
    ]:
        with subtests.test(name), pytest.raises(mem0.exceptions.ValidationError, match=name):
            call()
    assert texts(client) == {"Has a cat"}


def test_keys_keep_their_limits(client, mem0_for, mem0, api, live_server):
    id = keep(client, "Has a cat", **ADA, run_id="r1")
    bo, stranger = mem0_for(subject="bo"), mem0_for(tenant="other")
    keep(bo, "Likes sushi", run_id="r1")
    assert texts(bo, {"run_id": "r1"}) == texts(bo, {}) == {"Likes sushi"}
    assert texts(stranger) == set()
    for other in (bo, stranger):
        assert event(other, other.delete_all(run_id="r1"))["status"] == "SUCCEEDED"
        for call in (other.get, other.history, other.delete):
            with pytest.raises(mem0.exceptions.MemoryNotFoundError):
                call(id)
    for call in (
        lambda: texts(bo),
        lambda: bo.add("Hi", **ADA),
        lambda: texts(mem0_for("editor")),
        lambda: mem0_for("privacy").add("Hi", **ADA),
    ):
        with pytest.raises(mem0.exceptions.AuthenticationError):
            call()
    api.post("/holds", {"subject": "ada", "reason": "A dispute"})
    with pytest.raises(mem0.exceptions.ValidationError, match="cannot be deleted"):
        client.delete_all(**ADA)
    assert texts(client) == {"Has a cat"}
    with pytest.raises(ValueError, match="key"):
        mem0.MemoryClient("kb_wrong", f"{live_server.url}/mem0")


def test_the_async_client(mem0, live_server, api):
    async def walk(client):
        async with client:
            await client.add("Has a cat", filters=ADA, infer=False)
            return await client.search("cat", filters=ADA)

    found = asyncio.run(walk(mem0.AsyncMemoryClient(api.secret, f"{live_server.url}/mem0")))
    assert [each["memory"] for each in found["results"]] == ["Has a cat"]

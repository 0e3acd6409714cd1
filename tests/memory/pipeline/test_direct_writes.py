import pytest

from tests.memory.pipeline.customer import Customer, days_ago


def test_a_write_is_searchable_at_once_and_known_the_second_time(ada):
    body = {"subject": "ada", "text": "Prefers morning deliveries"}
    first = ada.api.post("/memories", body)
    again = ada.api.post(
        "/memories", {**body, "text": "prefers morning deliveries.", "confidence": 1}
    )

    assert (first.status_code, again.status_code) == (201, 200)
    assert (again.json()["id"], again.json()["confidence"]) == (first.json()["id"], 1)
    assert ada.recalls("when to deliver?") == ["Prefers morning deliveries"]


def test_similar_writes_are_never_merged(ada):
    texts = [f"Order {number} was delivered late" for number in (1041, 1042, 1043)]
    for text in texts:
        ada.write(text)
    assert ada.texts() == texts


def test_a_write_supersedes_unless_it_is_short_lived(ada):
    ada.write("I live in Leeds")
    ada.write("I live in Bath", expires_at=days_ago(-7))
    assert len(ada.memories()) == 2

    ada.write("I live in York")
    assert ada.texts(status="superseded") == ["I live in Leeds"]


def test_memories_are_filtered_by_type_kind_and_entity(ada):
    ada.write("Has a dog called Biscuit", type="fact")
    ada.write("The boiler broke", type="event")
    ada.write("Restart the router before calling", type="procedure")

    assert ada.texts(type="fact") == ada.texts(kind="semantic") == ada.texts(entity="biscuit")
    assert ada.texts(kind="semantic") == ["Has a dog called Biscuit"]
    assert ada.texts(kind="episodic") == ["The boiler broke"]
    assert ada.texts(kind="procedural") == ["Restart the router before calling"]
    assert ada.api.get("/memories", {"subject": "ada", "typ": "fact"}).status_code == 400


def test_a_query_pages_through_everything(ada, api_for):
    texts = [f"Owns bicycle number {number}" for number in range(3)]
    for text in texts:
        ada.write(text)
    body = {"subject": "ada", "limit": 2, "status": "any"}

    first = ada.api.post("/memories/query", body).json()
    second = ada.api.post(first["next"], body).json()

    assert [memory["text"] for memory in first["results"] + second["results"]] == texts[::-1]
    assert second["next"] is None
    assert ada.api.get(first["next"]).json() == second
    assert "subject" not in first["next"]
    assert api_for("agent", subject="ben").get(first["next"]).status_code == 403
    assert ada.api.get(first["next"][:-9]).status_code == 400


def test_shared_memories_belong_to_no_one(ada, api_for):
    body = {"text": "The shop closes early on Fridays", "scope": "tenant"}
    shared = ada.api.post("/memories", body).json()
    bound = api_for("agent", subject="ada")

    assert (shared["subject"], ada.memories()) == (None, [])
    assert ada.api.get("/memories", {"scope": "tenant"}).json()["results"] == [shared]
    assert bound.post("/memories", body).status_code == 403
    assert bound.delete(f"/memories/{shared['id']}").status_code == 403
    assert api_for(tenant="other").get(f"/memories/{shared['id']}").status_code == 404


@pytest.mark.parametrize(
    ("body", "field"),
    [
        ({}, "subject"),
        ({"scope": "tenant", "subject": "ada"}, "subject"),
        ({"scope": "project"}, "project"),
        ({"scope": "subject_project", "subject": "ada"}, "project"),
        ({"subject": "ada", "confidence": 2}, "confidence"),
        ({"subject": "ada", "text": " "}, "text"),
    ],
)
def test_a_bad_write_names_its_field(api, body, field):
    response = api.post("/memories", {"text": "Likes tea", **body})
    assert (response.status_code, response.json()["errors"][0]["field"]) == (400, field)


def test_a_person_lists_corrects_and_deletes_only_their_own(ada, api_for):
    theirs = Customer(ada.api, ada.run_jobs, "ben").write("Likes coffee")
    own = api_for("agent", subject="ada")
    address = f"/memories/{own.post('/memories', {'text': 'Likes tea'}).json()['id']}"

    assert own.patch(address, {"text": "Likes green tea"}).json()["origin"] == "stated"
    assert [m["text"] for m in own.get("/memories").json()["results"]] == ["Likes green tea"]
    assert own.delete(address).status_code == 204
    assert ada.memories(status="any") == []

    other = f"/memories/{theirs['id']}"
    attempts = [own.get(other), own.get(f"{other}/history"), own.patch(other, {"text": "x"})]
    assert {response.status_code for response in (*attempts, own.delete(other))} == {404}
    assert own.get("/memories", {"subject": "ben"}).status_code == 403


def test_roles_are_respected(ada, api_for):
    body = {"subject": "ada", "text": "Likes tea"}
    assert api_for("editor").get("/memories", {"subject": "ada"}).status_code == 403
    assert api_for("privacy").post("/memories", body).status_code == 403
    agent = api_for("agent")
    assert agent.post("/memories", {**body, "origin": "staff_verified"}).status_code == 403
    assert agent.patch("/memory/policy", {"one_off_days": 1}).status_code == 403
    assert agent.get("/memory/conflicts").status_code == 400

from datetime import timedelta

from django.utils import timezone

from core.isolation import all_subjects_transaction
from memory.changes import evidence_changed
from memory.entities.mentions import memories_named_in
from memory.models import EntityAlias, Memory
from memory.subjects import find_subject


def remember(api, text, **fields):
    response = api.post("/memories", {"subject": "ada", "text": text, **fields})
    assert response.status_code == 201, response.json()
    return response.json()["id"]


def profile(api, **params):
    return api.get("/profile", {"subject": "ada", **params}).json()


def test_the_profile_holds_what_is_true_now_with_its_evidence(api, ada):
    ada.lived_in("Leeds", days=5)
    ada.lived_in("Bristol", days=0)
    found = profile(api)
    assert "Bristol" in found["text"]
    assert "Leeds" not in found["text"]
    assert found["sections"][0]["memories"][0]["evidence"][0]["conversation"] == "chat-2"


def test_constraints_lead_and_what_is_left_out_is_counted(api):
    remember(api, "Owns a red kayak", type="fact")
    remember(api, "Speaks Welsh", type="fact")
    remember(api, "Allergic to penicillin", type="constraint")
    found = profile(api, limit=1)
    assert [(s["name"], s["omitted"]) for s in found["sections"]] == [
        ("constraint", 0),
        ("fact", 1),
    ]
    assert "unverified" in found["text"].splitlines()[1]


def test_the_profile_drops_what_expired_with_no_job_running(api, tenant):
    remember(api, "Owns a red kayak")
    with all_subjects_transaction(tenant.id):
        Memory.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    assert profile(api)["sections"] == []


def test_a_project_adds_only_its_own(api):
    remember(api, "Prefers tabs", scope="subject_project", project="atlas")
    assert "tabs" in profile(api, project="atlas")["text"]
    assert profile(api)["text"] == profile(api, project="other")["text"] == ""


def test_an_alias_makes_two_entities_one_until_it_is_removed(api, tenant, listed):
    ids = {remember(api, "My brother Robert keeps bees"), remember(api, "I go sailing with Bob")}
    assert {entity["name"] for entity in listed("/entities")} == {"Robert", "Bob"}

    alias = {"subject": "ada", "name": "robert", "alias": "Bob"}
    assert api.post("/entities/aliases", alias).status_code == 204
    [entity] = listed("/entities")
    assert (entity["name"], entity["aliases"], set(entity["memories"])) == ("Robert", ["Bob"], ids)
    ada = find_subject(tenant.id, "ada")
    with all_subjects_transaction(tenant.id):
        assert set(map(str, memories_named_in(tenant.id, ada.id, "When is Bob's party?"))) == ids
        assert memories_named_in(tenant.id, None, "When is Bob's party?") == set()

    assert api.delete("/entities/aliases?subject=ada&alias=Bob").status_code == 204
    assert len(listed("/entities")) == 2


def test_an_alias_needs_a_known_entity(api):
    remember(api, "My brother Robert keeps bees")
    response = api.post("/entities/aliases", {"subject": "ada", "name": "Rupert", "alias": "Ru"})
    assert (response.status_code, response.json()["errors"][0]["field"]) == (404, "name")


def test_names_and_aliases_go_with_their_last_memory(api, tenant, listed):
    remember(api, "My brother Robert keeps bees")
    api.post("/entities/aliases", {"subject": "ada", "name": "Robert", "alias": "Bob"})
    with all_subjects_transaction(tenant.id):
        Memory.objects.update(text="My brother [redacted] keeps bees")
        evidence_changed(subject_id=find_subject(tenant.id, "ada").id)
        assert not EntityAlias.objects.exists()
    assert listed("/entities") == []

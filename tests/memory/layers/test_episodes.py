from dataclasses import asdict
from datetime import UTC, datetime

import pytest

from core.isolation import subject_transaction
from memory.changes import evidence_changed
from memory.layers.episodes import recent_episodes
from memory.models import Conversation, Memory, Message, Subject
from memory.pipeline.consolidation import consolidate
from memory.reader.types import Signs
from memory.recall.indexing import withhold_evidence
from memory.subjects import find_subject

ROUTER = [
    "My router keeps dropping the connection.",
    "The wifi connection on my router dropped again, can you help?",
    "Why does the router lose its connection every evening?",
]
ADVICE = "Move the router away from the microwave."


@pytest.fixture
def as_ada(tenant):
    def scope():
        return subject_transaction(tenant.id, find_subject(tenant.id, "ada").id)

    return scope


def test_an_episode_follows_its_conversation(chat, listed, as_ada):
    chat("c1", ROUTER[0], ADVICE)
    [episode] = listed("/episodes")
    assert (episode["request"]["quote"], episode["answer"]["quote"]) == (ROUTER[0], ADVICE)
    assert (episode["outcome"], episode["mood"]) == ("answered", "neutral")

    chat("c1", "Still not working. This is ridiculous.")
    with as_ada():
        Message.objects.filter(position=2).update(signs=asdict(Signs(mood="frustrated")))
    [later] = listed("/episodes", outcome="unresolved", mood="frustrated")
    assert (later["id"], later["message_count"]) == (episode["id"], 3)
    assert listed("/episodes", outcome="answered") == []


def test_an_episode_links_to_what_was_learned(chat, listed):
    chat("c1", "I am allergic to peanuts.")
    assert listed("/episodes")[0]["memories"] == [listed("/memories")[0]["id"]]


def test_episodes_page_by_date_and_stay_with_their_subject(api, api_for, chat, listed):
    for days in (3, 1, 2):
        chat(f"c{days}", ROUTER[0], days_ago=days, extract=False)
    first = api.get("/episodes", {"subject": "ada", "limit": 2}).json()
    episodes = first["results"] + api.get(first["next"]).json()["results"]
    assert [episode["conversation"] for episode in episodes] == ["c1", "c2", "c3"]
    assert listed("/episodes", "bob") == []
    assert api_for(tenant="other").get("/episodes", {"subject": "ada"}).json()["results"] == []


@pytest.mark.parametrize("path", ["/episodes", "/log", "/profile", "/entities", "/cases"])
def test_layers_need_the_right_key(api_for, chat, path):
    assert api_for("editor").get(path, {"subject": "ada"}).status_code == 403
    assert api_for("agent", subject="bob").get(path, {"subject": "ada"}).status_code == 403
    assert api_for("agent").get(path).status_code == 400
    assert api_for("agent", subject="bob").get(path).status_code == 200


def test_nothing_is_read_of_a_restricted_subject(api_for, chat, as_ada):
    chat("c1", "I am allergic to peanuts.")
    with as_ada():
        Subject.objects.update(restricted=True)
    agent = api_for("agent")
    assert agent.get("/episodes", {"subject": "ada"}).json()["results"] == []
    assert agent.get("/profile", {"subject": "ada"}).json() == {
        "sections": [],
        "text": "",
        "fields": {},
    }


@pytest.mark.parametrize("status", ["rejected", "quarantined"])
def test_disowned_words_are_not_quoted(chat, listed, as_ada, status):
    chat("c1", "I am allergic to peanuts.")
    assert "peanuts" in str(listed("/episodes"))
    with as_ada():
        Memory.objects.update(status=status)
    assert "peanuts" not in str(listed("/episodes"))


def test_the_words_of_a_deleted_memory_are_not_quoted(chat, listed, as_ada):
    chat("c1", "I am allergic to peanuts.")
    with as_ada():
        withhold_evidence(Memory.objects.get())
        Memory.objects.all().delete()
    assert "peanuts" not in str(listed("/episodes"))


def test_an_episode_is_rebuilt_from_what_an_erasure_leaves(tenant, chat, listed, as_ada):
    for conversation in ("c1", "c2"):
        chat(conversation, "Where is parcel plum-lantern-58?", "In transit.", extract=False)
    assert str(listed("/episodes")).count("plum") == 4
    chat("c1", ROUTER[0], extract=False)
    with as_ada():
        Message.objects.filter(conversation__name="c1", position=0).update(erasing=True)
        Conversation.objects.filter(name="c2").update(erasing=True)
        evidence_changed(subject_id=Subject.objects.get().id)
    assert [episode["request"]["quote"] for episode in listed("/episodes")] == [ROUTER[0]]


def test_past_cases_leave_out_this_conversation_and_other_projects(chat, as_ada):
    chat("old", ROUTER[0], ADVICE, days_ago=3, extract=False)
    chat("elsewhere", ROUTER[1], days_ago=2, project="other", extract=False)
    chat("now", ROUTER[2], extract=False)
    with as_ada():
        cases = recent_episodes(Subject.objects.get().id, limit=1, excluding="now")
    assert [case.conversation for case in cases] == ["old"]


def test_old_episodes_fold_into_a_dated_log(tenant, chat, listed, as_ada):
    for day, text in enumerate([*ROUTER[:2], "How do I download my invoice?"], start=1):
        chat(f"c{day}", text, ADVICE, at=datetime(2025, 3, day, tzinfo=UTC), extract=False)
    chat("recent", "Can I pause my plan?", extract=False)
    assert listed("/log") == []

    assert consolidate(tenant.id)["logged"] == 3
    [month] = listed("/log")
    assert (month["month"], month["outcomes"]) == ("2025-03", {"answered": 3})
    assert [len(line["episodes"]) for line in month["lines"]] == [2, 1]
    assert month["lines"][1]["text"].startswith('2025-03-03: Said "How do I download my invoice?"')
    assert consolidate(tenant.id)["subjects"] == 0
    with as_ada():
        evidence_changed(subject_id=Subject.objects.get().id)
    assert listed("/log") == [month]

    chat("c3", "One more thing about that invoice?", extract=False)
    assert listed("/log")[0]["conversations"] == 2


def test_what_recurs_is_proposed_once_with_its_evidence(tenant, chat, listed, as_ada):
    chat("invoice", "How do I download my invoice?", days_ago=9)
    for days, text in enumerate(ROUTER[:2]):
        chat(f"c{days}", text, days_ago=8 - days)
    assert consolidate(tenant.id)["proposed"] == 0

    chat("c2", ROUTER[2], days_ago=1)
    assert consolidate(tenant.id)["proposed"] == 1
    [proposal] = [m for m in listed("/memories") if m["origin"] == "inferred"]
    assert {evidence["quote"] for evidence in proposal["evidence"]} == set(ROUTER)

    with as_ada():
        Memory.objects.filter(id=proposal["id"]).update(status="rejected")
    for number, text in enumerate(ROUTER):
        chat(f"again{number}", text)
    assert consolidate(tenant.id)["proposed"] == 0


def test_nothing_is_proposed_from_messages_that_were_not_for_extraction(tenant, chat):
    for number, text in enumerate(ROUTER):
        chat(f"c{number}", text, extract=False)
    assert consolidate(tenant.id) == {"subjects": 1, "proposed": 0, "logged": 0}

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.isolation import all_subjects_transaction
from core.models import Job
from memory.actions.capture import queue_pending
from memory.models import Message, Subject
from memory.text.transcripts import Incoming, assign_ids
from tests.memory.pipeline.customer import Customer, assistant, user


def contents(customer, conversation="c"):
    return [turn["content"] for turn in customer.turns(conversation)]


def test_a_transcript_sent_again_or_grown_adds_only_what_is_new(ada):
    opening = [user("I live in Leeds."), assistant("Noted. Anything else?")]
    added = [
        ada.send(*turns, conversation="c").json()["added"]
        for turns in (opening, opening, [*opening, user("No.")], opening)
    ]
    ada.run_jobs()

    assert added == [2, 0, 1, 0]
    assert contents(ada) == ["I live in Leeds.", "Noted. Anything else?", "No."]
    assert [len(memory["evidence"]) for memory in ada.memories()] == [1]


def test_the_same_word_said_twice_is_two_turns(ada):
    for turn in (assistant("One?"), user("yes"), assistant("Two?"), user("yes")):
        ada.send(turn, conversation="c")
    assert contents(ada) == ["One?", "yes", "Two?", "yes"]


def stored_after(*requests):
    stored = {}
    for request in requests:
        turns = [Incoming("system" if text.isupper() else "user", text) for text in request]
        for turn in assign_ids(turns, list(stored)):
            assert stored.setdefault(turn.id, turn.content) == turn.content
    return "".join(stored.values())


@pytest.mark.parametrize(
    ("requests", "expected"),
    [
        (["abc", "bcd", "cde"], "abcde"),  # a sliding window
        (["Sab", "Scd"], "Sabcd"),  # the system prompt, then only what is new
        (["Sa", "Tabc", "Uabcde"], "SaTbcUde"),  # a system prompt that changes
        (["abc", "abd", "abde"], "abcde"),  # a regenerated answer
        (["abde", "abcde"], "abdec"),  # one turn had been removed
        (["ay", "by"], "ayby"),
    ],
)
def test_turns_without_ids_are_recognised_by_their_neighbours(requests, expected):
    assert stored_after(*requests) == expected


@given(st.text("abc", min_size=1, max_size=12), st.lists(st.integers(1, 12), max_size=4))
def test_a_growing_transcript_is_stored_exactly_once(transcript, cuts):
    requests = [transcript[:cut] for cut in sorted(cuts)]
    assert stored_after(*requests, transcript, transcript) == transcript


def test_a_known_id_with_other_content_is_refused_and_nothing_is_stored(ada):
    ada.send(user("first", id="1"), conversation="c")
    response = ada.send(user("new", id="2"), user("changed", id="1"), conversation="c")

    assert response.status_code == 409
    assert response.json()["errors"][0]["field"] == "messages.1.id"
    assert contents(ada) == ["first"]


def test_openai_messages_are_taken_as_they_are(ada):
    call = {"id": "c1", "type": "function", "function": {"name": "find", "arguments": '{"n": 7}'}}
    picture = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}
    ada.says(
        user([{"type": "text", "text": "I am allergic to latex."}, picture]),
        assistant(None, tool_calls=[call], refusal=None, annotations=[], function_call=None),
        {"role": "tool", "tool_call_id": "c1", "content": "I always want express shipping."},
        conversation="c",
    )
    assert contents(ada)[:2] == ["I am allergic to latex.\n[image]", '[tool call] find {"n": 7}']
    assert ada.texts() == ["I am allergic to latex."]


def test_an_anthropic_tool_result_is_not_the_persons_words(ada):
    thinking = {"type": "thinking", "thinking": "private", "signature": "x"}
    use = {"type": "tool_use", "id": "t1", "name": "find", "input": {"n": 7}}
    output = [{"type": "text", "text": "I always want express shipping."}]
    result = {"type": "tool_result", "tool_use_id": "t1", "content": output}
    mixed = user([result, {"type": "text", "text": "I live in Leeds."}], id="m")
    for _ in range(2):
        ada.says(assistant([thinking, use]), mixed, conversation="c")

    assert [turn["role"] for turn in ada.turns("c")] == ["assistant", "tool", "user"]
    assert ada.texts() == ["I live in Leeds."]


@pytest.mark.parametrize(
    ("turn", "field"),
    [
        ({"role": "robot", "content": "x"}, "role"),
        ({"role": "user"}, "content"),
        (user(7), "content"),
        (user([7]), "content"),
        (user([{"type": "text"}]), "content"),
        (user("x" * 200_001), "content"),
        (user("x", occurred_at="2026-01-01T10:00:00"), "occurred_at"),
        (user("x", occurred_at="2026-01-01T10:00:00+23:00"), "occurred_at"),
        (user("x", occured_at="2026-01-01T10:00:00Z"), "occured_at"),
        (user("x", occurredAt="2026-01-01T10:00:00Z"), "occurredAt"),
        (user("x", subject="ben"), "subject"),
        (assistant("x", tool_calls="find"), "tool_calls"),
        ({"content": "x"}, "role"),
        ({"type": "humna", "content": "x"}, "role"),
    ],
)
def test_a_bad_turn_is_refused_by_name(ada, turn, field):
    response = ada.send(user("fine"), turn)
    assert response.status_code == 400
    assert response.json()["errors"][0]["field"] == f"messages.1.{field}"


def test_a_password_reaches_no_table_embedder_or_log(
    ada, embedding_endpoint, caplog, tables_holding
):
    ada.says("My portal password is not-a-real-pass-42, and please write to me in French.")
    ada.write("Their password is not-a-real-pass-42", metadata={"password": "not-a-real-pass-42"})

    assert any("French" in text for text in ada.texts())
    assert tables_holding("French")
    assert tables_holding("not-a-real-pass-42") == []
    assert "French" in str(embedding_endpoint.inputs)
    assert "not-a-real-pass-42" not in f"{embedding_endpoint.inputs}{caplog.text}"


def test_without_extraction_turns_are_searchable_and_say_why_nothing_was_kept(ada):
    ada.says("I live in Leeds.", conversation="c", extract=False)

    assert ada.memories(status="any") == []
    assert ada.recalls("Leeds") == ["I live in Leeds."]
    assert "extraction off" in ada.turns("c")[0]["outcomes"][0]["reason"]


def test_recent_turns_come_back_newest_first_in_the_speakers_time_zone(ada):
    ada.send(*(user(text, occurred_at="2026-03-01T09:00:00-07:00") for text in "abc"))
    body = {"subject": "ada", "conversation": "chat-1", "limit": 2}

    first = ada.api.post("/messages/query", body).json()
    second = ada.api.post(first["next"], body).json()

    assert [turn["content"] for turn in first["results"] + second["results"]] == ["c", "b", "a"]
    assert first["results"][0]["occurred_at"] == "2026-03-01T09:00:00-07:00"


def test_an_import_waits_in_the_bulk_queue(ada, tenant):
    job_id = ada.send("hello", bulk=True).json()["job"]
    with all_subjects_transaction(tenant.id):
        assert Job.objects.get(id=job_id).queue == "bulk"


@pytest.mark.parametrize("flag", ["opted_out", "restricted"])
def test_nothing_new_is_stored_about_someone_who_objected(ada, tenant, flag):
    ada.send("I live in Leeds.")
    with all_subjects_transaction(tenant.id):
        Subject.objects.update(**{flag: True})
    ada.run_jobs()

    assert ada.send("I am vegan.").status_code == 409
    assert ada.api.post("/memories", {"subject": "ada", "text": "Is vegan"}).status_code == 409
    assert ada.memories(status="any") == []

    with all_subjects_transaction(tenant.id):
        assert Message.objects.count() == 1
        Subject.objects.update(**{flag: False})
        queue_pending(Subject.objects.get())
    ada.run_jobs()
    assert ada.texts() == ["I live in Leeds."]


def test_two_people_with_one_conversation_id_stay_apart(ada, api):
    ben = Customer(api, ada.run_jobs, "ben")
    ada.send("My van is green", conversation="c")
    ben.says("My van is white", conversation="c")

    assert (ada.texts(), contents(ada)) == (["My van is green"], ["My van is green"])
    assert Customer(api, ada.run_jobs, "nobody").memories() == []
    assert api.get("/memories").status_code == 400


def test_a_secret_is_known_by_a_question_of_an_earlier_request(ada, tables_holding):
    ada.says(assistant("What is your password?"), conversation="login")
    ada.says("butterfly", assistant("Thanks, butterfly is right."), conversation="login")
    assert tables_holding("butterfly") == []
    assert ada.memories(status="any") == []

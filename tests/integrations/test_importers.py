import json
from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from core import limits
from core.isolation import all_subjects_transaction
from core.models import Job
from integrations.models import ImportBatch, ImportedItem
from memory.models import Conversation, Message, Subject

LINE = {
    "subject": "ada",
    "conversation": "c1",
    "role": "user",
    "content": "I am allergic to peanuts.",
    "occurred_at": "2024-03-12T09:00:00-07:00",
}
RECORD = {
    "id": "7f1c",
    "memory": "Is vegetarian",
    "hash": "90ab",
    "metadata": {"channel": "chat"},
    "created_at": "2024-07-25T23:57:00.108347-07:00",
    "updated_at": None,
    "user_id": "ada",
}


def lines(*records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


@pytest.fixture
def run(tenant, tmp_path):
    def command(action, *arguments, content=None):
        if content is not None:
            arguments = (str(tmp_path / "file"), *arguments)
            (tmp_path / "file").write_bytes(
                content.encode() if isinstance(content, str) else content
            )
        output = StringIO()
        call_command("import", action, *arguments, "--tenant=acme", stdout=output)
        return output.getvalue()

    return command


@pytest.fixture
def memories(api):
    return lambda **params: api.get("/memories", {"subject": "ada", **params}).json()["results"]


def test_transcripts_keep_their_dates_and_wait_on_the_bulk_queue(run, tenant, run_jobs, memories):
    whole = {"subject": "bo", "conversation": "c1", "messages": [dict(list(LINE.items())[2:])]}
    assert "2 added, 2 waiting" in run("transcripts", content=lines(LINE, whole))
    with all_subjects_transaction(tenant.id):
        assert set(Job.objects.values_list("queue", flat=True)) == {"bulk"}
    run_jobs()
    assert "2 added, 0 waiting" in run("status")
    [memory] = memories()
    assert (memory["origin"], memory["valid_from"]) == ("imported", "2024-03-12T16:00:00Z")
    assert "0 added, 0 waiting for a worker, 2 already" in run(
        "transcripts", content=lines(LINE, whole)
    )


def test_a_long_conversation_saved_on_windows_arrives_whole(run, tenant):
    content = "\ufeff" + lines(*[{**LINE, "content": "ok\u2028then"}] * 501).replace(
        "\n", "\r\n\r\n"
    )
    assert "501 added" in run("transcripts", "--no-extract", content=content)
    assert "0 added" in run("transcripts", "--no-extract", content=content)


@pytest.mark.parametrize(
    ("action", "content", "cause"),
    [
        ("transcripts", lines(LINE) + '{"subject": "ada"', "Line 2, column"),
        ("transcripts", lines(LINE, {**LINE, "occurred_at": None}), "Line 2: occurred_at"),
        ("transcripts", lines({**LINE, "occurred_at": "2024-03-12 09:00"}), "offset"),
        ("transcripts", lines({**LINE, "occured_at": ""}), "Line 1: occured_at: Unknown"),
        ("transcripts", lines({**LINE, "content": "\0"}), "NUL"),
        ("transcripts", json.dumps([LINE]), "JSON Lines"),
        ("transcripts", lines(LINE).encode("utf-16"), "UTF-8"),
        ("transcripts", "\n", "no messages"),
        ("mem0", json.dumps([RECORD, {**RECORD, "user_id": None}]), "Memory 2: .*--subject"),
        ("mem0", json.dumps({"results": [RECORD], "next": "?page=2"}), "one page.*200"),
        ("mem0", json.dumps({"count": 201, "results": [RECORD], "next": None}), "one page"),
        ("mem0", json.dumps([{"results": [RECORD], "next": "?page=2"}] * 2), "lacks some pages"),
        ("mem0", str([RECORD]), "not valid JSON"),
        ("mem0", json.dumps({"memories": [RECORD]}), '"results"'),
    ],
)
def test_a_bad_file_is_explained_and_stores_nothing(run, tenant, action, content, cause):
    with pytest.raises(CommandError, match=cause):
        run(action, content=content)
    with all_subjects_transaction(tenant.id):
        assert not Subject.objects.exists()
        assert not ImportBatch.objects.exists()


def test_a_refused_conversation_is_reported_and_the_rest_imported(run, tenant):
    run("transcripts", content=lines({**LINE, "id": "1"}))
    changed = lines({**LINE, "id": "1", "content": "Other"}, {**LINE, "subject": "bo"})
    with pytest.raises(CommandError, match="line 1"):
        run("transcripts", content=changed)
    assert "1 added, 1 waiting for a worker, 1 refused" in run("status")


def test_mem0_memories_keep_their_dates_and_lose_their_secrets(run, tenant, run_jobs, memories):
    secret = {**RECORD, "memory": "Her password is not-a-real-pass-42", "user_id": None}
    lapsed = {**RECORD, "memory": "Is staying in Lyon", "expiration_date": "2024-08-01"}
    content = json.dumps({"results": [RECORD, secret, lapsed]})
    assert "0 added, 3 waiting" in run("mem0", "--subject=bo", content=content)
    with all_subjects_transaction(tenant.id):
        assert "pass-42" not in str(list(ImportedItem.objects.values()))
    run_jobs()
    [memory] = memories()
    assert (memory["origin"], memory["valid_from"][:10]) == ("imported", "2024-07-26")
    assert (memory["metadata"]["channel"], memory["metadata"]["mem0_id"]) == ("chat", "7f1c")
    assert "3 already stored" in run("mem0", "--subject=bo", "--wait", content=content)


def test_the_typescript_clients_pages_are_read(run, memories):
    record = {"userId": "ada", "createdAt": "2024-01-01T00:00:00.000Z", "sessionId": "s1"}
    first = {**record, "memory": "Has a cat", "metadata": {"ticketId": 7}, "agentId": "chef"}
    last = {**record, "memory": "Keeps bees", "expirationDate": "2999-01-31"}
    pages = [
        {"count": 2, "next": "?page=2", "results": [first]},
        {"count": 2, "next": None, "results": [last]},
        {"count": 1, "next": None, "results": [{**first, "userId": None}]},
    ]
    assert "3 added" in run("mem0", "--wait", content=json.dumps(pages))
    cat, bees = sorted(memories(), key=lambda memory: memory["text"])
    kept = {"ticketId": 7, "mem0_agent_id": "chef", "mem0_session_id": "s1", "mem0_run_id": "s1"}
    assert cat["metadata"].items() >= kept.items()
    assert bees["expires_at"] == "2999-01-31T23:59:59Z"


def test_what_mem0_had_replaced_does_not_hold(run, memories):
    def record(id, text, month, replaced_by=None):
        dates = {"created_at": f"2024-0{month}-01T00:00:00Z", "updated_at": None}
        if replaced_by:
            dates["updated_at"] = "2024-09-01T00:00:00Z"
        return {**RECORD, **dates, "id": id, "memory": text, "replaced_by": replaced_by}

    content = json.dumps(
        [
            record("c", "Collects stamps", 3),
            record("b", "Keeps bees", 2, "c"),
            record("a", "Collects stamps", 1, "b"),
            record("merged", "Rides a tandem", 5, "older"),
            record("older", "Speaks Welsh", 4),
            record("twin", "Speaks Welsh", 1, "older"),
            record("orphan", "Has a cat", 6, "not in the file"),
        ]
    )
    for _ in range(2):
        run("mem0", "--wait", content=content)
        by_id = {memory["metadata"]["mem0_id"]: memory for memory in memories(status="any")}
        assert {id for id, memory in by_id.items() if memory["status"] == "active"} == {
            "c",
            "older",
        }
        for old, new in ("ab", "bc", ("merged", "older")):
            assert by_id[old]["superseded_by"] == by_id[new]["id"]
            assert by_id[old]["metadata"]["mem0_replaced_by"] == new
        assert by_id["orphan"]["status"] == "superseded"


@pytest.mark.parametrize(
    ("action", "content"),
    [
        ("transcripts", lines({**LINE, "content": "My email is now ada@new.example"})),
        ("mem0", json.dumps([{**RECORD, "memory": "My email is now ada@new.example"}, RECORD])),
    ],
)
def test_undo_leaves_what_was_there_before(api, run, tenant, memories, action, content):
    before = {"My email is ada@old.example", RECORD["memory"]}
    for text in before:
        api.post("/memories", {"subject": "ada", "text": text, "stated_at": "2020-01-01T00:00:00Z"})
    batch = run(action, "--wait", content=content).split()[0]
    assert "My email is ada@old.example" not in {memory["text"] for memory in memories()}
    assert run("undo", batch) == "Removed 1.\n"
    assert {memory["text"] for memory in memories()} == before
    assert "new.example" not in str(memories(status="any"))
    assert "undone" in run("status", batch)
    with all_subjects_transaction(tenant.id):
        assert not Message.objects.exists()
        assert not Conversation.objects.exists()


def test_undo_stops_work_that_is_still_queued(run, run_jobs, memories):
    run("undo", run("mem0", content=json.dumps([RECORD])).split()[0])
    run("undo", run("transcripts", content=lines(LINE)).split()[0])
    run_jobs()
    assert memories(status="any") == []


@pytest.mark.parametrize("format", ["transcripts", "mem0"])
def test_a_file_past_the_limit_is_refused_unread(run, tmp_path, format):
    with (tmp_path / "large").open("wb") as file:
        file.truncate(limits.IMPORT_BYTES + 1)
    with pytest.raises(CommandError, match="larger than 256 MiB"):
        run(format, str(tmp_path / "large"))

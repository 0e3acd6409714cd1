import threading
from itertools import cycle

import pytest
from django.db import connection
from django.utils import timezone

from compliance.erasure import sweep
from compliance.tables import personal_tables
from core.isolation import all_subjects_transaction
from core.jobs.runner import run_next
from memory.models import Evidence, Memory, Message, Subject
from memory.reader.builtin import BuiltinExtractor
from tests.compliance.officer import MARKER, Officer, places_holding, sql, stored_files
from tests.memory.pipeline.customer import Customer, days_ago, user

SAID = f"I have a dog called {MARKER}"


def test_the_person_is_out_of_recall_before_the_job_runs(ada, officer):
    ada.says("I live in Lisbon")
    assert ada.recalls("Lisbon")
    accepted = officer.accept()
    assert (ada.recalls("Lisbon"), ada.memories()) == ([], [])
    context = ada.api.post("/context", {"query": "Where do I live?", "subject": "ada"})
    assert "Lisbon" not in context.content.decode()
    assert officer.receipt(accepted)["status"] == "pending"
    assert not officer.receipt(accepted)["verified"]


def test_1205_memories_in_every_state_go_and_the_receipt_counts_them(ada, bob, officer, tenant):
    ada.write("Likes tea")
    bob.write("Likes coffee")
    with all_subjects_transaction(tenant.id):
        first = Memory.objects.get(subject__name="ada")
        fields = Memory.objects.filter(id=first.id).values().get()
        del fields["id"]
        copies = [
            Memory(**fields | {"status": status, "text": MARKER})
            for _, status in zip(range(1204), cycle(Memory.Status.values))
        ]
        for earlier, later in zip(copies, reversed(copies), strict=True):
            earlier.superseded_by = later
        Memory.objects.bulk_create(copies)

    preview = officer.preview()
    receipt = officer.erase()
    assert receipt["counts"]["memories"] == 1205
    assert receipt["counts"] == preview["counts"]
    assert (receipt["status"], receipt["remaining"]) == ("done", 0)
    assert sql("SELECT text FROM memory_memory") == [("Likes coffee",)]


def test_the_receipt_names_nobody_and_says_what_is_out_of_reach(api, run_jobs, officer):
    Customer(api, run_jobs, "ada@example.org").says(SAID)
    receipt = str(officer.erase("ada@example.org"))
    assert "ada@" not in receipt
    assert MARKER not in receipt
    for limit in ("Backups", "write-ahead log", "model provider"):
        assert limit in receipt


def test_another_tenants_person_of_the_same_name_stays(ada, api_for, run_jobs):
    ada.says("I live in Lisbon")
    stranger = Officer(api_for(tenant="other"), run_jobs)
    assert stranger.erase("ada")["found"] is False
    assert ada.recalls("Lisbon")
    ada.said("I have a cat", days=3)
    assert ada.recalls("cat")


def test_a_job_that_is_extracting_writes_nothing_after_the_erasure(ada, officer, monkeypatch):
    reading, erased = threading.Event(), threading.Event()
    extract = BuiltinExtractor.extract

    def paused(*args, **kwargs):
        reading.set()
        assert erased.wait(60)
        return extract(*args, **kwargs)

    def work():
        run_next()
        connection.close()

    monkeypatch.setattr(BuiltinExtractor, "extract", paused)
    ada.send(f"I live in {MARKER}")
    worker = threading.Thread(target=work)
    worker.start()
    try:
        assert reading.wait(60)
        officer.erase()
    finally:
        erased.set()
        worker.join()
    assert places_holding(MARKER) == set()
    assert sql("SELECT id FROM memory_subject") == []


def test_it_resumes_after_a_crash(ada, officer, run_jobs, monkeypatch):
    ada.says(SAID, "I live in Lisbon")
    delete_chunk = sweep.delete_chunk

    def crash_at_messages(rows):
        if rows.model is Message:
            raise ConnectionError
        return delete_chunk(rows)

    with monkeypatch.context() as patch:
        patch.setattr(sweep, "delete_chunk", crash_at_messages)
        accepted = officer.accept()
        run_jobs()
    assert officer.receipt(accepted)["status"] == "pending"
    assert "memory_message" in places_holding(MARKER)
    run_jobs(retries=True)
    receipt = officer.receipt(accepted)
    assert (receipt["verified"], receipt["counts"]["messages"]) == (True, 2)
    assert places_holding(MARKER) == set()


def test_rows_that_the_recount_finds_keep_the_erasure_open(ada, officer, run_jobs):
    ada.says(SAID)
    sql("CREATE POLICY stuck ON core_job AS RESTRICTIVE FOR DELETE USING (false)")
    try:
        accepted = officer.accept()
        run_jobs()
    finally:
        sql("DROP POLICY stuck ON core_job")
    receipt = officer.receipt(accepted)
    assert (receipt["status"], receipt["verified"]) == ("pending", False)
    assert receipt["remaining"] > 0
    assert "jobs" in officer.api.get(f"/jobs/{accepted['job']}").json()["error"]
    run_jobs(retries=True)
    assert officer.receipt(accepted)["verified"]


def test_a_replayed_transcript_is_left_out_and_a_returning_person_starts_clean(ada, officer):
    old = user(SAID, id="1", occurred_at=days_ago(2))
    ada.says(old, conversation="first")
    [(old_id,)] = sql("SELECT id FROM memory_subject")
    officer.erase()

    ada.says(old, conversation="first")
    assert places_holding(MARKER) == set()
    assert sql("SELECT id FROM memory_subject") == []

    new = user("I live in Porto", id="2", occurred_at=timezone.now().isoformat())
    ada.says(old, new, conversation="first")
    assert [turn["content"] for turn in ada.turns("first")] == ["I live in Porto"]
    assert sql("SELECT id FROM memory_subject") != [(old_id,)]


def test_someone_who_returns_before_the_job_runs_keeps_what_they_say(ada, officer):
    ada.says(SAID, conversation="first")
    accepted = officer.accept()
    ada.says("I live in Porto", conversation="first")
    assert officer.receipt(accepted)["verified"]
    assert [turn["content"] for turn in ada.turns("first")] == ["I live in Porto"]


def test_a_retried_request_does_not_erase_the_returning_person(ada, officer):
    ada.says(SAID)
    answers = []
    for _ in range(2):
        answer = officer.api.post("/erasures", {"subject": "ada"}, headers={"Idempotency-Key": "1"})
        answers.append(answer.json())
        officer.run_jobs()
        ada.says("I live in Porto")
    assert answers[0] == answers[1]
    assert len(sql("SELECT id FROM memory_message")) == 2


def test_keys_bound_to_the_person_are_revoked_and_unnamed(api_for, officer):
    bound = api_for("agent", subject=MARKER, name=f"Phone of {MARKER}")
    other = api_for("agent", subject="bob")
    officer.erase(MARKER)
    assert bound.get("/memories").status_code == 401
    assert other.get("/memories").status_code == 200
    assert places_holding(MARKER) == set()


def test_a_shared_memory_goes_with_its_only_speaker_and_stays_with_another(
    ada, bob, officer, tenant
):
    ada.says(f"The depot at {MARKER} closes at six", extract=False)
    bob.says("The depot closes at six", extract=False)
    ids = []
    for text in (f"The depot at {MARKER} closes at six", f"Ask for {MARKER} at the gate"):
        ids.append(ada.api.post("/memories", {"scope": "tenant", "text": text}).json()["id"])
    with all_subjects_transaction(tenant.id):
        for name, memory_id in (("ada", ids[0]), ("bob", ids[0]), ("ada", ids[1])):
            message = Message.objects.get(subject__name=name)
            Evidence.objects.create(
                tenant=tenant,
                subject=message.subject,
                memory_id=memory_id,
                message=message,
                start=0,
                end=len(message.content),
            )
    asked = {"query": "When does the depot close?", "subject": "bob", "route": "memory"}
    assert MARKER in bob.api.post("/context", asked).json()["prompt"]

    accepted = officer.accept()
    assert "routing_trace" not in places_holding(MARKER)
    assert MARKER not in str(bob.recalls("depot gate"))
    officer.run_jobs()
    counts = officer.receipt(accepted)["counts"]
    assert (counts["shared_memories"], counts["memories_rewritten"]) == (1, 1)
    assert places_holding(MARKER) == set()
    [(memory_id, text)] = sql("SELECT id::text, text FROM memory_memory WHERE NOT erasing")
    assert (memory_id, "closes at six" in text) == (ids[0], True)


def test_a_stored_export_is_refused_at_once_and_then_deleted(ada, officer):
    ada.says(SAID)
    address = f"/exports/{officer.export()['id']}/archive"
    assert stored_files("files")
    officer.accept()
    assert officer.api.get(address).status_code == 410
    officer.run_jobs()
    assert officer.api.get(address).status_code == 404
    assert stored_files("files") == []


def test_a_legal_hold_keeps_single_memories_and_only_officers_learn_why(ada, officer, api_for):
    ada.says(SAID)
    address = f"/memories/{ada.memories()[0]['id']}"
    hold = officer.hold()
    for refused in (officer.api.delete(address), officer.api.post(f"{address}/redact", {})):
        assert (refused.status_code, "legal hold" in refused.text) == (409, True)
    refused = api_for("agent").delete(address)
    assert (refused.status_code, "hold" in refused.text) == (409, False)
    assert ada.api.post(f"{address}/review", {"action": "never_true"}).status_code == 200

    officer.api.post(f"/holds/{hold['id']}/release")
    assert officer.api.delete(address).status_code == 204


def test_a_legal_hold_refuses_it_until_released(ada, officer):
    ada.says(SAID, conversation="first")
    hold = officer.hold()
    assert officer.preview()["held"]
    for part in ({}, {"conversation": "first"}):
        refused = officer.api.post("/erasures", {"subject": "ada", **part})
        assert (refused.status_code, refused.json()["code"]) == (409, "legal_hold")
    assert ada.recalls("locker")
    assert not [path for path in stored_files("ledger") if "erasure" in path.name]
    officer.api.post(f"/holds/{hold['id']}/release")
    assert officer.erase()["found"]


@pytest.mark.parametrize("role", ["agent", "editor"])
def test_other_roles_may_not_erase_or_export(api_for, role):
    for path in ("/erasures", "/erasures/preview", "/exports", "/holds", "/privacy/state"):
        assert api_for(role).post(path, {"subject": "ada"}).status_code == 403


@pytest.mark.parametrize(
    "part", [{"conversation": ""}, {"conversation": None}, {"message_id": "1"}]
)
def test_an_empty_conversation_never_widens_to_the_whole_person(ada, officer, part):
    ada.says(SAID)
    refused = officer.api.post("/erasures", {"subject": "ada", **part})
    assert (refused.status_code, refused.json()["errors"][0]["field"]) == (400, "conversation")


def test_every_key_into_a_personal_table_is_indexed(db):
    """Without an index, each deleted row scans the other table, and erasure is quadratic."""
    names = [table.model._meta.db_table for table in personal_tables()]
    unindexed = sql(
        """SELECT conrelid::regclass::text, conname FROM pg_constraint
           WHERE contype = 'f' AND confrelid::regclass::text = ANY(%s) AND NOT EXISTS (
             SELECT FROM pg_index WHERE indrelid = conrelid AND indkey[0] = conkey[1]
               AND coalesce(pg_get_expr(indpred, indrelid) LIKE '(%% IS NOT NULL)', true))""",
        [name for name in names if name != Subject._meta.db_table],
    )
    assert unindexed == []

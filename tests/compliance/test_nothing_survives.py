import logging

from django.contrib.admin.models import CHANGE, LogEntry

from compliance.tables import personal_tables
from core.isolation import all_subjects_transaction
from core.logs import JsonFormatter
from memory.models import Memory
from routing.unanswered.sorting import sort_new
from tests.compliance.everything import use_every_feature
from tests.compliance.officer import MARKER, places_holding, sql, stored_files
from tests.memory.pipeline.customer import Customer

NAME = "quince-harbour-31"


def test_the_marker_is_in_no_table_file_or_log(
    api, api_for, bob, run_jobs, officer, tenant, caplog
):
    caplog.set_level(logging.INFO)
    customer = Customer(api, run_jobs, NAME)
    api.post("/context", {"query": f"Hello, this is {MARKER}", "subject": NAME})
    use_every_feature(customer, MARKER)
    bob.says("I live in Zanzibar")
    bob.api.post("/context", {"query": "Where do I live?", "subject": "bob"})
    officer.export("bob")
    api_for("agent", subject=NAME, name=f"Phone of {NAME}").get("/memories")
    customer.says(f"Forget {MARKER}", conversation="regretted")
    officer.erase(NAME, conversation="regretted")
    # That took the traces, exports and stored answers, so make new ones.
    asked = {"query": MARKER, "subject": NAME, "route": "memory"}
    context = api.post("/context", asked, headers={"Idempotency-Key": "1"})
    feedback = {"item": context.json()["memory"][0]["id"], "verdict": "wrong", "note": MARKER}
    api.post(
        f"/traces/{context.json()['trace']}/feedback", feedback, headers={"Idempotency-Key": "2"}
    )
    api.post("/context", {**asked, "query": f"Do you stock {MARKER}?", "route": "knowledge"})
    officer.export(NAME)
    customer.send(f"I still like {MARKER}")
    with all_subjects_transaction(tenant.id):
        sort_new(tenant.id, 10)
        noted = Memory.objects.filter(text__contains=MARKER)
        LogEntry.objects.log_actions(api.actor.user_id, noted, CHANGE)

    ids = dict(sql("SELECT name, subject_id FROM memory_subjectname"))
    assert [name for name, count in rows_of(ids[NAME]).items() if not count] == []
    assert len(places_holding(MARKER)) > 15
    bobs = rows_of(ids["bob"])

    officer.erase(NAME)
    assert places_holding(MARKER, "lantern", NAME, "harbour") == set()
    assert {name for name, count in rows_of(ids[NAME]).items() if count} == {
        "audit",
        "erasures",
        "privacy_requests",
    }
    assert rows_of(ids["bob"]) == bobs
    assert len(stored_files("files")) == bobs["exports"]
    log = "".join(map(JsonFormatter().format, caplog.records))
    assert log
    assert MARKER not in log
    assert NAME not in log


def rows_of(subject_id):
    return {
        table.name: sql(
            f"SELECT count(*) FROM {table.model._meta.db_table}"
            f" WHERE {table.rules.subject_column} = %s",
            subject_id,
        )[0][0]
        for table in personal_tables()
    }

"""`kithbase reread`, on what an earlier reader might have left."""

import re
from io import StringIO

import pytest
from django.core.management import call_command

from core.database import close_connections
from core.isolation import all_subjects_transaction
from memory.actions import screening, writing
from memory.models import Memory, Message
from memory.pipeline import configured
from memory.reader.types import Extraction
from memory.rereading import runs
from tests.compliance.restoring import OwnTools
from tests.memory.pipeline.customer import Customer, assistant, user

ALLERGY, CHATTER = "I am allergic to penicillin.", "haha ok thanks, have a nice day"


@pytest.fixture
def earlier(ada, monkeypatch):
    """Capture as a release would that saw no secret, and whose memories the test chooses."""

    class Blind:
        def extract(self, turns):
            return Extraction()

    def capture(*turns, person=ada, **fields):
        with monkeypatch.context() as patch:
            patch.setattr(screening, "redact_dialogue", lambda sent, asked: [t for _, t in sent])
            patch.setattr(writing, "redact", str)
            readers = configured.configured_readers()._replace(extractor=Blind())
            patch.setattr(configured, "_readers", lambda *settings: readers)
            return person.says(*turns, **fields) if turns else person.write(**fields)

    return capture


def reread(*arguments):
    call_command("reread", *arguments, stdout=(printed := StringIO()))
    return printed.getvalue()


def standing(person):
    return {(memory["text"], memory["status"]) for memory in person.memories(status="any")}


def test_junk_goes_and_a_wrong_quarantine_is_lifted(ada, earlier):
    earlier(CHATTER)
    ada.remembers(CHATTER, type="constraint")
    earlier(ALLERGY)
    address = ada.remembers(ALLERGY, quarantine_reason="tries to plant an instruction")
    before = standing(ada)

    preview = reread("--preview")
    assert f"- active constraint: {CHATTER!r}" in preview
    assert re.search(rf"\+ active \w+: {ALLERGY!r}", preview)
    assert standing(ada) == before

    assert "Memories removed: 2; added: 1." in reread()
    assert standing(ada) == {(ALLERGY, "active")}
    assert ada.api.get(address).json()["evidence"][0]["quote"] == ALLERGY
    assert "Memories removed: 0; added: 0." in reread()
    assert ALLERGY in ada.recalls("which medicines must I avoid?")


@pytest.mark.parametrize("decision", ["confirm", "never_true", "pin"])
def test_what_staff_decided_holds(ada, earlier, decision):
    for text in (ALLERGY, CHATTER):
        earlier(text)
        assert (
            ada.api.post(f"{ada.remembers(text)}/review", {"action": decision}).status_code == 200
        )
    before = standing(ada)
    reread()
    assert standing(ada) == before


def test_a_deletion_holds_and_revives_nothing(ada, earlier):
    earlier("My address is 14 Elm Road, Leeds.")
    ada.remembers("My address is 14 Elm Road, Leeds.", field="address", value="14 Elm Road")
    earlier("My new address is 2 Oak Way, York.")
    moved = ada.remembers("My new address is 2 Oak Way, York.", field="address", value="2 Oak Way")
    assert ada.api.delete(moved).status_code == 204
    reread()
    assert standing(ada) == {("My address is 14 Elm Road, Leeds.", "superseded")}


def test_a_direct_write_holds_and_is_reopened_if_junk_had_closed_it(ada, earlier):
    written = ada.write("Plan: Pro")
    earlier(CHATTER)
    ada.remembers(CHATTER, field="plan", value="nice day")
    assert ("Plan: Pro", "superseded") in standing(ada)
    reread()
    assert [(m["id"], m["status"]) for m in ada.memories()] == [(written["id"], "active")]


def test_a_memory_whose_message_aged_out_stays(ada, earlier, tenant):
    earlier(CHATTER)
    ada.remembers(CHATTER)
    with all_subjects_transaction(tenant.id):
        Message.objects.all().delete()
    reread()
    assert ada.texts() == [CHATTER]


def test_stored_secrets_leave_every_table(ada, earlier, tables_holding, tenant):
    chat = [assistant("What is your password?"), user("Tr0ub4dor&3")]
    chat += [assistant("Thank you. How can I help?"), user(ALLERGY)]
    earlier(*chat, conversation="login")
    ada.api.post(f"{ada.remembers('Tr0ub4dor&3')}/review", {"action": "confirm"})
    earlier(text="Card for bookings: 4111 1111 1111 1111")
    hashed = ada.turns("login")[1]["id"]

    assert "Tr0ub4dor" not in reread("--preview")
    assert tables_holding("Tr0ub4dor")
    reread()

    for words in ("Tr0ub4dor", "4111 1111", hashed):
        assert tables_holding(words) == []
    assert ada.texts() == ["Card for bookings: [redacted]", ALLERGY]
    assert "Secrets cleared: 0." in reread()
    ada.says(*chat, conversation="login")
    assert len(ada.turns("login")) == 4


def test_cleared_secrets_do_not_come_back_with_a_backup(ada, earlier, tables_holding, tmp_path):
    earlier(assistant("What is your password?"), user("Tr0ub4dor&3"))
    earlier(ALLERGY)
    ada.remembers(ALLERGY)
    earlier(text="Card for bookings: 4111 1111 1111 1111")
    (tools := OwnTools(tmp_path)).dump()
    reread()
    tools.restore()
    assert ada.texts() == ["Card for bookings: [redacted]", ALLERGY]
    assert tables_holding("Tr0ub4dor") == tables_holding("4111 1111") == []
    close_connections()


def test_a_held_or_restricted_person_is_left_alone(ada, earlier, api):
    earlier(CHATTER)
    ada.remembers(CHATTER)
    hold = api.post("/holds", {"subject": "ada", "reason": "A court order"})
    assert hold.status_code in (200, 201), hold.json()
    assert "'ada' was skipped." in reread("--subject", "ada")
    assert ada.texts() == [CHATTER]


def test_a_run_goes_on_from_job_to_job(api, run_jobs, earlier, system, monkeypatch):
    monkeypatch.setattr(runs, "TURN_SECONDS", 0)
    for name in ("ada", "bo", "cy"):
        earlier(ALLERGY, person=Customer(api, run_jobs, name))
    runs.start_run(actor=system)
    with pytest.raises(Exception, match="already"):
        runs.start_run(actor=system)
    run_jobs()
    job, progress = runs.latest_run(actor=system)
    assert (job.status, progress.people, progress.total, progress.added) == ("done", 3, 3, 3)
    with all_subjects_transaction(system.tenant_id):
        assert Memory.objects.filter(text=ALLERGY).count() == 3

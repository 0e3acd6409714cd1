"""Cases: one matter across conversations, with what was asked, tried and promised."""

from core.isolation import all_subjects_transaction
from memory.models import Memory, Subject
from memory.pipeline.remembering import reconcile

LOCKED, RESET, RING = "My account is locked.", "I have reset your password.", "I will ring you."


def cases(ada, **filters):
    return ada.api.get("/cases", {"subject": "ada", **filters}).json()["results"]


def test_a_solution_that_joins_a_case_from_another_conversation_closes_it(ada, tenant):
    ada.chats(LOCKED, days=2)
    ada.remembers(LOCKED, type="problem")
    [case] = cases(ada, status="open")

    ada.chats("works now ty")
    ada.remembers("works now ty", type="solution")
    with all_subjects_transaction(tenant.id):
        Memory.objects.filter(type="solution").update(case_id=case["id"])
        reconcile(Subject.objects.get())

    assert [(each["id"], each["status"]) for each in cases(ada)] == [(case["id"], "solved")]


def test_a_case_says_what_was_asked_what_was_tried_and_what_is_next(ada, tenant):
    ada.chats(LOCKED, RESET, "And if that fails?", RING)
    problem = ada.remembers(LOCKED, type="problem")
    ada.remembers(RESET)
    promise = ada.remembers(RING, type="promise")
    with all_subjects_transaction(tenant.id):
        Memory.objects.update(case_id=Memory.objects.get(type="problem").case_id)

    [case] = cases(ada)
    assert (case["asked"], case["tried"], case["next"]) == (LOCKED, [RESET], RING)
    assert [step["origin"] for step in case["steps"]] == ["stated", "agent", "agent"]

    ada.api.post(f"{promise}/review", {"action": "done"})
    assert [(each["status"], each["next"]) for each in cases(ada)] == [("open", None)]
    solved = ada.api.post(f"{problem}/review", {"action": "done"}).json()
    assert (cases(ada, status="open"), len(cases(ada, status="solved"))) == ([], 1)
    ada.api.post(f"/memory/changes/{solved['change']}/undo")
    assert len(cases(ada, status="open")) == 1


def test_a_case_goes_quiet_and_one_that_was_never_a_problem_goes_altogether(ada):
    ada.chats(LOCKED, days=61)
    problem = ada.remembers(LOCKED, type="problem")
    assert [case["status"] for case in cases(ada)] == ["quiet"]
    ada.api.post(f"{problem}/review", {"action": "never_true"})
    assert cases(ada) == []


def test_a_case_of_one_project_is_not_listed_in_another(ada):
    ada.chats(LOCKED, project="atlas")
    ada.remembers(LOCKED, type="problem")
    assert [len(cases(ada, project=name)) for name in ("atlas", "other")] == [1, 0]

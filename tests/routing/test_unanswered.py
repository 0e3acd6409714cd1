from datetime import timedelta

import pytest
from django.utils import timezone

from core.isolation import all_subjects_transaction
from core.jobs.queue import enqueue
from routing.models import Question
from routing.unanswered import questions
from routing.unanswered.sorting import State

GIFT_CARDS = "We sell gift cards worth 10, 25 or 50 pounds, online and in the shop."


@pytest.fixture
def agent(api_for):
    return api_for("agent")


@pytest.fixture
def ask(agent):
    def send(query, **more):
        return agent.post("/context", {"query": query, **more}).json()

    return send


@pytest.fixture
def listed(system):
    def read(state=State.OPEN):
        assert questions.catch_up(system.tenant_id, 50)
        with all_subjects_transaction(system.tenant_id):
            ids = [row["group"] for row in questions.groups(system, state)]
            found = questions.wordings(system, state, ids)
        return {found[each][0]: (each, found[each]) for each in ids}

    return read


def say(agent, subject, text, message_id="1"):
    said = [{"id": message_id, "role": "user", "content": text}]
    agent.post("/messages", {"subject": subject, "conversation": "c", "messages": said})


def stored(system):
    with all_subjects_transaction(system.tenant_id):
        return Question.objects.count()


def test_like_questions_are_one_group_and_other_turns_are_left_out(ask, listed):
    norway = ["Do you ship to Norway?", "Is delivery to Norway possible?"]
    sunday = ["When are you open on Sundays?", "are you open sunday"]
    for query in [*norway, "DO YOU SHIP TO NORWAY?", *sunday, "Is there parking at the shop?"]:
        ask(query)
    for query in ("thanks!", "Where do I live?", "What did I tell you last time?"):
        ask(query, route="both")
    groups = [[each.lower() for each in wordings] for _, wordings in listed().values()]
    assert groups == [
        [each.lower() for each in group]
        for group in (norway, sunday, ["Is there parking at the shop?"])
    ]


def test_a_question_that_matched_only_a_memory_is_listed(agent, ask, listed, run_jobs):
    agent.post("/memories", {"subject": "ada", "text": "Rides a tandem bicycle"})
    run_jobs()
    assert ask("Do you repair tandem bicycles?", subject="ada", route="both")["memory"]
    assert list(listed()) == ["Do you repair tandem bicycles?"]


def test_a_new_customers_question_is_listed_once_stored_and_erased_with_them(
    agent, api, ask, listed, system, run_jobs
):
    ask("Do you sell gift cards?", subject="newcomer", conversation="c")
    assert listed() == {}
    with all_subjects_transaction(system.tenant_id):
        assert questions.count_without_words(system) == 1
    say(agent, "newcomer", "Hello")
    say(agent, "newcomer", "Do you sell  gift cards?", "2")
    assert list(listed()) == ["Do you sell  gift cards?"]
    api.post("/erasures", {"subject": "newcomer"})
    assert listed() == {}
    run_jobs()
    assert (listed(), stored(system)) == ({}, 0)


def test_a_redaction_takes_the_question_and_its_vector(agent, api, ask, listed, system, run_jobs):
    say(agent, "ada", "Do you sell gift cards?")
    run_jobs()
    ask("Do you sell gift cards?", subject="ada")
    assert listed()
    words = {"subject": "ada", "conversation": "c", "message_id": "1", "words": "gift cards"}
    assert api.post("/messages/redact", words).status_code < 300
    assert (listed(), stored(system)) == ({}, 0)


def test_a_question_leaves_when_the_key_that_asked_would_get_an_answer(
    agent, api, ask, listed, run_jobs
):
    for query in ("Do you sell gift cards?", "can i buy a gift card", "Do you ship to Norway?"):
        ask(query)
    article = {"external_id": "gifts", "title": "Gift cards", "content": GIFT_CARDS}
    saved = api.post("/documents", article | {"collection": "closed"}).json()
    run_jobs()
    assert len(listed()) == 2
    grant = {"type": "key", "name": str(agent.key.id), "level": "view"}
    api.post(f"/documents/{saved['id']}/grants", grant)
    assert list(listed()) == ["Do you ship to Norway?"]
    assert ask("Do you sell gift cards?")["knowledge"]
    assert len(listed()) == 1


def test_a_dismissal_holds_for_that_question_but_hides_no_other(ask, listed, system):
    ask("Do you ship to Norway?")
    [(group, _)] = listed().values()
    early = timezone.now() - timedelta(hours=1)
    assert questions.dismiss(actor=system, group_id=group, filed_by=early) == 0
    assert questions.dismiss(actor=system, group_id=group, filed_by=timezone.now()) == 1
    ask("do you ship to Norway")
    ask("Do you ship to Canada?")
    assert list(listed()) == ["Do you ship to Canada?"]
    assert questions.reopen(actor=system, group_id=group) == 2
    assert len(listed()) == 2


def test_the_job_sorts_them_with_nobody_looking(ask, system, run_jobs):
    ask("Do you ship to Norway?")
    with all_subjects_transaction(system.tenant_id):
        enqueue("routing.questions", tenant_id=system.tenant_id)
    run_jobs()
    assert stored(system) == 1

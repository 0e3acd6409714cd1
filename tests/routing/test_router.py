import pytest

from retrieval.embedders.builtin import builtin_embedder
from routing.router.decision import RecentTurn, decide


def route(query, *history):
    turns = [RecentTurn(("user", "assistant")[n % 2], text) for n, text in enumerate(history)]
    embed = builtin_embedder().embed_query
    return decide(query, turns, embed=embed)


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("How long is the guarantee on garden furniture?", "knowledge"),
        ("Which paint did I say I liked?", "memory"),
        ("Is the kayak I bought still covered by the guarantee?", "both"),
        ("My glasses snapped", "both"),
        ("card limits", "knowledge"),
        ("cheers, bye for today", "none"),
    ],
)
def test_each_kind_of_query_goes_to_its_stores(query, expected):
    decision = route(query)
    assert decision.route == expected
    assert "likely" in decision.reason


def test_a_follow_up_takes_the_route_and_topic_of_the_turns_before():
    shipping = route("and in July?", "When is the ferry running?", "Daily from April.")
    personal = route("and in July?", "What did I order in June?", "You ordered two lamps.")
    assert (shipping.route, personal.route) == ("knowledge", "memory")
    assert "ferry" in shipping.lead.question


def test_a_chain_of_follow_ups_leads_back_to_the_question():
    decision = route("why?", "When is the ferry running?", "Daily.", "and then?", "No.")
    assert "ferry" in decision.lead.question


def test_a_query_that_stands_alone_ignores_the_history():
    decision = route("Which paint did I say I liked?", "When is the ferry running?", "Daily.")
    assert (decision.route, decision.lead.exchange) == ("memory", "")


def test_a_follow_up_without_history_takes_both():
    assert route("and in July?").route == "both"


@pytest.mark.parametrize(
    "query",
    [
        "letter never came",
        "no me llega el codigo",
        "comment supprimer mon compte",
        "我忘记密码了",
        "mi cuenta esta bloqueada",
        "app crashes",
        "rechnung doppelt abgebucht",
        "返品したい",
        "nie działa płatność",
        "الطلب لم يصل",
    ],
)
def test_a_terse_complaint_in_any_language_reaches_the_documents(query):
    assert route(query).route in ("knowledge", "both")


@pytest.mark.parametrize("query", ["mortgage", "garantía", "tulips", "Saturn", "gravel"])
def test_a_bare_word_for_a_topic_reaches_the_documents(query):
    assert route(query).route in ("knowledge", "both")


@pytest.mark.parametrize(
    "query", ["hola", "merci beaucoup", "谢谢", "good morning!", "danke, tschüss"]
)
def test_plain_small_talk_reads_nothing(query):
    assert route(query).route == "none"


def test_a_yes_to_the_agents_question_reads_memory():
    assert route("ok", "I'd like a cake", "Shall I order the almond one?").route == "memory"

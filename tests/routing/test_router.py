import pytest

from retrieval.embedders.builtin import builtin_embedder
from routing.router.classifier import shipped_classifier
from routing.router.decision import Turn, decide


def route(query, *history):
    turns = [Turn(("user", "assistant")[n % 2], text) for n, text in enumerate(history)]
    embed = builtin_embedder().embed_query
    return decide(query, turns, classifier=shipped_classifier(), embed=embed)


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
    assert "ferry" in shipping.topic


def test_a_chain_of_follow_ups_leads_back_to_the_question():
    assert (
        "ferry" in route("why?", "When is the ferry running?", "Daily.", "and then?", "No.").topic
    )


def test_a_query_that_stands_alone_ignores_the_history():
    decision = route("Which paint did I say I liked?", "When is the ferry running?", "Daily.")
    assert (decision.route, decision.topic) == ("memory", "")


def test_a_follow_up_without_history_takes_both():
    assert route("and in July?").route == "both"

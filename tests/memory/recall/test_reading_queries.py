from datetime import UTC, date, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memory.recall.ranking.periods import named_period
from memory.recall.ranking.pieces import split

WEDNESDAY = datetime(2025, 3, 12, 15, tzinfo=UTC)


@pytest.mark.parametrize(
    ("query", "first", "after"),
    [
        ("What broke on 3 February 2024?", "2024-02-03", "2024-02-04"),
        ("on Feb. 3rd, 2024", "2024-02-03", "2024-02-04"),
        ("on 2024-02-03", "2024-02-03", "2024-02-04"),
        ("on 03.02.2024", "2024-02-03", "2024-02-04"),
        ("on 03/02/2024", "2024-02-03", "2024-03-03"),
        ("What did I buy in November?", "2024-11-01", "2024-12-01"),
        ("between May 2 and June 9, 2023", "2023-05-02", "2023-06-10"),
        ("in 2022", "2022-01-01", "2023-01-01"),
        ("yesterday", "2025-03-11", "2025-03-12"),
        ("last Friday", "2025-03-07", "2025-03-08"),
        ("two weeks ago", "2025-02-23", "2025-03-02"),
        ("in the past 3 days", "2025-03-09", "2025-03-13"),
    ],
)
def test_a_named_period_is_read_from_the_time_of_asking(query, first, after):
    period = named_period(query, WEDNESDAY)
    assert period.start.date() == date.fromisoformat(first)
    assert period.end.date() == date.fromisoformat(after)


@pytest.mark.parametrize("query", ["May I pay later?", "Call June", "order 2019", "31 February"])
def test_words_that_only_look_like_dates_name_no_period(query):
    assert named_period(query, WEDNESDAY) is None


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.text("ab é字.?\n", max_size=400), max_size=12).map(" ".join), st.booleans())
def test_pieces_hold_every_word_once(text, by_person):
    kept = "".join(text[piece.start : piece.end] for piece in split(text, by_person=by_person))
    assert "".join(kept.split()) == "".join(text.split())


def test_a_secret_in_a_query_reaches_no_outside_embedder(ada, search, embedding_endpoint):
    ada.chat("I paid by card.")
    assert search("Was 4111 1111 1111 1111 the card that I paid with?")
    sent = str(embedding_endpoint.inputs)
    assert "the card that I paid with" in sent
    assert "4111 1111" not in sent

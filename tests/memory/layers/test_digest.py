from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memory.entities.names import keys_within, name_key
from memory.layers.digest import LONGEST_QUOTE, course_of
from memory.reader.types import Signs, Turn

NOW = datetime(2026, 3, 1, tzinfo=UTC)
ASKED = "My router keeps dropping the connection."
ADVICE = "Move the router away from the microwave."


def read(*turns):
    """Turns alternate. One may come with what the reader saw in it: `(text, "problem")`."""
    signed = []
    for index, turn in enumerate(turns):
        text, sign = turn if isinstance(turn, tuple) else (turn, "")
        signs = Signs(
            request=float(sign == "request"),
            mood="frustrated" if sign == "frustrated" else "neutral",
            steps=[(sign, 0, len(text))] if sign not in ("", "request", "frustrated") else [],
        )
        signed.append((Turn(str(index), ("user", "assistant")[index % 2], text, NOW), signs))
    return course_of(signed)


def quoted(span, texts):
    turn = span and texts[int(span.turn_id)]
    return span and (turn[0] if isinstance(turn, tuple) else turn)[span.start : span.end]


@pytest.mark.parametrize(
    ("texts", "request_"),
    [
        (["hi", "Hello! How can I help?", ASKED], ASKED),
        (
            ["Hi, can you help me?", "Sure.", ("Where is order 4417?", "request")],
            "Where is order 4417?",
        ),
        (["Ich ziehe im Mai nach Graz."], "Ich ziehe im Mai nach Graz."),
        (["hi", "Hello!", "ok thanks"], None),
    ],
)
def test_the_request_is_what_they_came_for_or_else_the_first_thing_of_substance(texts, request_):
    assert quoted(read(*texts).request, texts) == request_


@pytest.mark.parametrize(
    ("rest", "outcome"),
    [
        ([], "open"),
        (["Which model is it?"], "open"),
        ([ADVICE], "answered"),
        ([ADVICE, "I'll see if that works."], "answered"),
        ([ADVICE, ("That fixed it, thanks!", "solution"), "You're welcome!"], "resolved"),
        ([("I've sent you a new router.", "action")], "resolved"),
        ([("I will send you a new router.", "promise")], "answered"),
        ([ADVICE, ("That didn't work.", "progress")], "unresolved"),
        ([ADVICE, ("Useless.", "frustrated"), "Try 11.", ("Working now.", "solution")], "resolved"),
        (
            [ADVICE, ("It works.", "solution"), "Good.", ("It is off again.", "problem")],
            "unresolved",
        ),
        (
            [ADVICE, "Hm.", ("I've escalated this.", "escalation"), ("Still off.", "problem")],
            "escalated",
        ),
    ],
)
def test_the_last_word_on_the_matter_is_the_outcome(rest, outcome):
    assert read(ASKED, *rest).outcome == outcome


def test_the_answer_is_the_advice_that_worked():
    texts = [
        ASKED,
        ADVICE,
        ("No luck.", "progress"),
        "Switch to channel 11.",
        ("That worked", "solution"),
        "Enjoy the rest of your film.",
    ]
    assert quoted(read(*texts).answer, texts) == "Switch to channel 11."


def test_system_and_tool_turns_are_never_quoted():
    reading = course_of(
        [(Turn(role, role, ASKED, NOW), Signs(request=1)) for role in ("system", "tool")]
    )
    assert (reading.request, reading.answer) == (None, None)


@settings(max_examples=30)
@given(st.lists(st.text(max_size=600), max_size=5))
def test_quotes_are_short_and_inside_their_messages(texts):
    reading = read(*texts)
    for span in filter(None, (reading.request, reading.answer)):
        assert 0 <= span.start < span.end <= len(texts[int(span.turn_id)])
        assert span.end - span.start <= LONGEST_QUOTE


@pytest.mark.parametrize(
    ("one", "other"),
    [("Dr. Núñez", "nunez"), ("Acme Ltd.", "ACME"), ("Turnip’s", "Turnip"), ("The Hague", "hague")],
)
def test_spellings_of_one_name_share_a_key(one, other):
    assert name_key(one) == name_key(other)
    assert name_key(other) in keys_within(f"What about {one}?")


def test_different_names_stay_apart():
    names = ["C", "C++", "C#", "York", "New York", "राम", "रमा"]
    assert len({name_key(name) for name in names}) == len(names)

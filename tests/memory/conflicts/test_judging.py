from datetime import UTC, datetime, timedelta

import pytest

from memory.conflicts.comparing import Comparisons
from memory.conflicts.types import Statement
from memory.reader.claims import Claim
from memory.reader.describing import describe
from tests.support import missed

THEN = datetime(2025, 3, 12, tzinfo=UTC)


def statement(text, said_at):
    read = describe(text, said_at)
    extras = {"temporary": read.temporary, "field_name": read.field_name, "value": read.value}
    return Statement(text, read.type, said_at, Claim.from_json(read.claim), **extras)


def relation(earlier, later):
    pair = statement(earlier, THEN), statement(later, THEN + timedelta(days=20))
    return Comparisons().verdicts([pair])[0].relation


@pytest.mark.parametrize(
    ("earlier", "later"),
    [
        ("Send invoices as PDF", "PDF invoices please"),
        ("Send invoices as PDF", "I want my invoices in PDF"),
        ("Stop phoning, email only.", "Stop phoning, email only."),
        ("User lives in Leeds", "I live in Leeds"),
        ("We have 45 employees.", "there's 45 of us at the company"),
    ],
)
def test_a_restatement_is_the_same_memory(earlier, later):
    assert relation(earlier, later) == "same"


@pytest.mark.parametrize(
    ("earlier", "later"),
    [
        ("Phone is the best way to reach me.", "Stop phoning, email only."),
        ("I have a rabbit called Turnip.", "We rehomed Turnip."),
        ("I'm on the Basic plan.", "I'm on the Pro plan."),
        ("I live in Leeds", "I moved to York"),
        ("I eat fish", "I don't eat fish"),
        ("I work at Alder Glass", "I work at Brook Paper"),
        ("I have one niece", "I have two nieces"),
        missed("We track bugs in Redmine", "We swapped Redmine for YouTrack"),
    ],
)
def test_a_new_value_a_negation_or_an_ending_closes_the_old_memory(earlier, later):
    assert relation(earlier, later) == "supersedes"


@pytest.mark.parametrize(
    ("earlier", "later"),
    [
        ("I have a rabbit called Turnip.", "We also got a rabbit called Radish."),
        ("We also got a rabbit called Radish.", "We rehomed Turnip."),
        ("I'm allergic to peanuts", "I'm allergic to amoxicillin"),
        ("I drive a green van", "Signs as Plumlantern"),
        ("I live in Austin", "My parents live in Dallas"),
        ("I live in Austin", "I used to live in Dallas"),
        ("order 1123 arrived damaged", "order 1188 arrived damaged"),
        ("My work phone is 555-100-2000", "My home phone is 555-300-4000"),
        ("I prefer email", "Just for today, phone me instead of emailing"),
        ("Has a parrot called R2", "I have a parrot called C3."),
        ("Note 1 about the order", "Note 2 about the order"),
        ("Fact number 12: likes item 12", "Fact number 13: likes item 13"),
    ],
)
def test_facts_that_can_both_be_true_both_stay(earlier, later):
    assert relation(earlier, later) in ("related", "unrelated", "conflicts")


@pytest.mark.parametrize("frame", ["Has a drone called {}", "Owns the unit {}", "Rents locker {}"])
def test_another_code_closes_nothing(frame):
    assert relation(frame.format("kb41x"), frame.format("kb77x")) != "supersedes"

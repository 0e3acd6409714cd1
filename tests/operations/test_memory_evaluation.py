import json

import pytest

from core.errors import Invalid
from operations.evaluation import capture, memory


def saved(tmp_path, records):
    path = tmp_path / "records.jsonl"
    path.write_text("\n".join(map(json.dumps, records)))
    return path


def case(id, kind, *turns):
    messages = [{"role": "user", "content": c, "day": day, "expect": e} for c, day, e in turns]
    return {"id": id, "kind": kind, "messages": messages}


def test_cases_are_scored_by_kind_and_failures_are_named(system, tmp_path):
    leeds, york = "I live in Leeds.", "I live in York."
    cases = [
        case("late", "update", (york, 9, "current"), (leeds, 1, "replaced")),
        case("backwards", "update", (york, 9, "replaced"), (leeds, 1, "current")),
        case("again", "repeat", (leeds, 1, "current"), (leeds, 2, "merged")),
        case("lasting", "temporary", (leeds, 1, "temporary")),
    ]
    assert memory.run(system, {"cases": saved(tmp_path, cases)}) == {
        "cases": 4,
        "passed": 0.5,
        "passed: repeat": 1,
        "passed: temporary": 0,
        "passed: update": 0.5,
        "failures": "backwards lasting",
    }


@pytest.mark.parametrize("expect", [None, "curent"])
def test_a_case_that_cannot_be_scored_is_refused(system, tmp_path, expect):
    with pytest.raises(Invalid, match="odd"):
        memory.run(system, {"cases": saved(tmp_path, [case("odd", "fact", ("Hi", 0, expect))])})


def test_a_misspelt_role_is_refused_not_scored(system, tmp_path):
    odd = case("odd", "fact", ("I live in Leeds.", 0, "current"))
    odd["messages"][0]["role"] = "User"
    with pytest.raises(Invalid, match="needs a role"):
        memory.run(system, {"cases": saved(tmp_path, [odd])})


def test_throughput_is_measured_over_every_message(system, tmp_path):
    turn = {"role": "user", "content": "Hello", "occurred_at": "2026-01-01T10:00:00+00:00"}
    history = {"id": "h", "messages": [{**turn, "conversation": name} for name in "ab"]}
    figures = capture.run(system, {"histories": saved(tmp_path, [history]), "limit": None})

    assert figures["messages"] == 2
    rates = figures["extracted a second"], figures["embedder a second"]
    assert figures["extracted / embedder"] == pytest.approx(rates[0] / rates[1])

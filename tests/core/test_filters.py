import json

import pytest

from core.database import query
from core.errors import Invalid
from core.filters import Column, filter_sql, parse_filter, unproven_keys

COLUMNS = {"confidence": Column("0.9::float", float)}
METADATA = {"size": 10, "code": "10", "tags": ["a", "b"], "new": True, 'odd "key\\': "x"}


def holds(data):
    sql, params = filter_sql(parse_filter(data), metadata="m", columns=COLUMNS)
    return query(f"SELECT {sql} FROM (SELECT %s::jsonb AS m) t", [*params, json.dumps(METADATA)])


def condition(key, op, value):
    return {"key": key, "op": op, "value": value}


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        (condition("size", "gt", 9), True),
        (condition("size", "eq", "10"), False),
        (condition("code", "eq", "10"), True),
        (condition("code", "gt", 9), False),
        (condition("tags", "eq", "b"), True),
        (condition("tags", "ne", "b"), False),
        (condition("absent", "ne", 1), True),
        (condition("size", "in", [1, 10]), True),
        (condition("new", "eq", 1), False),
        (condition('odd "key\\', "eq", "x"), True),
        (condition("confidence", "gte", 0.8), True),
        ({"and": [condition("new", "eq", True), condition("size", "lt", 3)]}, False),
        ({"or": [condition("new", "eq", True), condition("size", "lt", 3)]}, True),
    ],
)
def test_filters_compare_like_with_like(db, data, expected):
    assert holds(data) == [(expected,)]


@pytest.mark.parametrize(
    ("data", "named"),
    [
        ({"and": []}, "and"),
        (condition("size", "in", []), "size"),
        (condition("size", "like", 1), "like"),
        ({"key": "size", "op": "eq", "valeu": 1}, "valeu"),
        (condition("confidence", "gte", "high"), "confidence"),
    ],
)
def test_a_bad_filter_is_refused_by_name(data, named):
    with pytest.raises(Invalid, match=named):
        holds(data)


def test_only_bare_keys_can_be_misspellings():
    keys = ("confidence", "confidnce", "metadata.later")
    parsed = parse_filter({"and": [condition(key, "eq", 1) for key in keys]})
    assert unproven_keys(parsed, COLUMNS) == {"confidnce"}

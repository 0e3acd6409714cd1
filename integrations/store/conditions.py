"""A store filter as SQL: `{"kind": "note", "score": {"$gte": 4}, "author": {"name": "Ada"}}`."""

import json
from collections.abc import Iterator
from typing import Any

from django.db.models import BooleanField
from django.db.models.expressions import RawSQL

from core import limits
from core.errors import Invalid

_OPERATORS = {"$eq": "=", "$ne": "<>", "$gt": ">", "$gte": ">=", "$lt": "<", "$lte": "<="}
# A missing key is null, as it is to `dict.get`.
_AT_PATH = "coalesce(value #> %s::text[], 'null')"


def conditions(wanted: dict[str, Any]) -> list[RawSQL]:
    found = [test for key, inner in wanted.items() for test in _tests([key], inner)]
    if len(found) > limits.FILTER_CONDITIONS:
        raise Invalid(f"At most {limits.FILTER_CONDITIONS} conditions.", field="filter")
    return found


def _tests(path: list[str], wanted: Any) -> Iterator[RawSQL]:
    if path[0].startswith("$"):
        raise Invalid("An operator goes under the key that it compares.", field="filter")
    if not isinstance(wanted, dict):
        yield _comparison(path, "$eq", wanted)
    elif any(key.startswith("$") for key in wanted):
        yield from (_comparison(path, operator, value) for operator, value in wanted.items())
    else:
        yield RawSQL(f"jsonb_typeof({_AT_PATH}) = 'object'", [path], BooleanField())
        for key, inner in wanted.items():
            yield from _tests([*path, key], inner)


def _comparison(path: list[str], operator: str, value: Any) -> RawSQL:
    if operator not in _OPERATORS:
        raise Invalid(f"The operators are {', '.join(_OPERATORS)}.", field="filter")
    sql, params = f"{_AT_PATH} {_OPERATORS[operator]} %s::jsonb", [path, json.dumps(value)]
    if operator in ("$eq", "$ne"):
        return RawSQL(sql, params, BooleanField())
    if type(value) not in (int, float, str):
        raise Invalid(f"{operator} compares with a number or a string.", field="filter")
    same_type = f"jsonb_typeof({_AT_PATH}) = jsonb_typeof(%s::jsonb)"
    return RawSQL(f"{sql} AND {same_type}", params * 2, BooleanField())

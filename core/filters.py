"""Typed filters over metadata and built-in fields, compiled to parameterised SQL."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal, NamedTuple

from core import limits
from core.errors import Invalid

COMPARISONS = {"eq": "=", "ne": "<>", "gt": ">", "gte": ">=", "lt": "<", "lte": "<="}
OPERATORS = (*COMPARISONS, "in")
# Marks a key as metadata even if a built-in field has its name, or no row has it yet.
METADATA_PREFIX = "metadata."


@dataclass(frozen=True)
class Condition:
    key: str
    op: str
    values: tuple[str | int | float | bool, ...]


@dataclass(frozen=True)
class Combination:
    word: Literal["and", "or"]
    parts: tuple["Filter", ...]


Filter = Condition | Combination


class Column(NamedTuple):
    """A built-in field: its SQL expression, and `str`, `float`, `bool` or `datetime`."""

    sql: str
    type: type


def parse_filter(data: Any) -> Filter:
    parsed = _parse(data)
    if sum(1 for _ in conditions(parsed)) > limits.FILTER_CONDITIONS:
        raise _invalid(f"A filter holds at most {limits.FILTER_CONDITIONS} conditions.")
    return parsed


def conditions(node: Filter) -> Iterator[Condition]:
    if isinstance(node, Condition):
        yield node
    else:
        for part in node.parts:
            yield from conditions(part)


def unproven_keys(node: Filter, columns: Mapping[str, Column]) -> set[str]:
    """Keys that may be misspelt. The caller refuses those that no visible row's metadata has."""
    keys = {condition.key for condition in conditions(node)}
    return {key for key in keys - columns.keys() if not key.startswith(METADATA_PREFIX)}


def unknown_key(key: str, columns: Mapping[str, Column]) -> Invalid:
    return _invalid(
        f'"{key}" is neither a field ({", ".join(columns)}) nor a metadata key in use. '
        f'Write "{METADATA_PREFIX}{key}" for a key that may not exist yet.'
    )


def filter_sql(
    node: Filter, *, metadata: str, columns: Mapping[str, Column]
) -> tuple[str, list[Any]]:
    """A condition with positional parameters. `metadata` is the SQL of a jsonb column."""
    if isinstance(node, Combination):
        parts = [filter_sql(part, metadata=metadata, columns=columns) for part in node.parts]
        joined = f" {node.word} ".join(sql for sql, _ in parts)
        return f"({joined})", [param for _, params in parts for param in params]
    if node.key in columns:
        return _column_sql(node, columns[node.key])
    return _metadata_sql(node, metadata)


def _parse(data: Any) -> Filter:
    if not isinstance(data, dict):
        raise _invalid("A filter is an object: {key, op, value}, {and: [...]} or {or: [...]}.")
    for word in ("and", "or"):
        if data.keys() == {word}:
            if not isinstance(data[word], list) or not data[word]:
                raise _invalid(f'"{word}" takes a list of at least one filter.')
            return Combination(word, tuple(_parse(part) for part in data[word]))
    if odd := sorted(data.keys() ^ {"key", "op", "value"}):
        raise _invalid(f"A condition has exactly key, op and value. Check: {', '.join(odd)}.")
    key, op, value = data["key"], data["op"], data["value"]
    if not isinstance(key, str) or not key:
        raise _invalid("A condition's key is a name.")
    if op not in OPERATORS:
        raise _invalid(f'"{op}" is not one of the operators {", ".join(OPERATORS)}.')
    if op == "in" and not (isinstance(value, list) and 0 < len(value) <= limits.FILTER_VALUES):
        raise _invalid(f'"in" on "{key}" takes a list of 1 to {limits.FILTER_VALUES} values.')
    values = tuple(value) if op == "in" else (value,)
    if not all(isinstance(item, str | int | float) for item in values):
        raise _invalid(f'The value for "{key}" must be text, a number or a boolean.')
    return Condition(key, op, values)


def _column_sql(condition: Condition, column: Column) -> tuple[str, list[Any]]:
    values = [_typed(condition.key, value, column.type) for value in condition.values]
    if condition.op == "in":
        return f"({column.sql} = ANY(%s))", [values]
    operator = "IS DISTINCT FROM" if condition.op == "ne" else COMPARISONS[condition.op]
    return f"({column.sql} {operator} %s)", values


def _typed(key: str, value: Any, kind: type) -> Any:
    try:
        if kind is datetime and (moment := datetime.fromisoformat(value)).tzinfo:
            return moment
        if kind is float and type(value) in (int, float):
            return float(value)
    except (TypeError, ValueError, OverflowError):
        pass
    if type(value) is kind:
        return value
    wanted = {datetime: "a time with an offset", float: "a number", bool: "a boolean"}
    raise _invalid(f'The value for "{key}" must be {wanted.get(kind, "text")}.')


def _metadata_sql(condition: Condition, metadata: str) -> tuple[str, list[Any]]:
    # A JSON path compares like with like only, and looks inside a stored list of values.
    operator = "==" if condition.op in ("eq", "ne", "in") else COMPARISONS[condition.op]
    key = json.dumps(condition.key.removeprefix(METADATA_PREFIX), ensure_ascii=False)
    path = f"$.{key} ? (@ {operator} $values[*])"
    test = f"jsonb_path_exists({metadata}, %s::jsonpath, %s::jsonb)"
    params = [path, json.dumps({"values": condition.values})]
    return (f"(NOT {test})" if condition.op == "ne" else test), params


def _invalid(detail: str) -> Invalid:
    return Invalid(detail, field="filters")

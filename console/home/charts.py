"""Column charts as plain numbers. The template draws them with CSS, so they need no script."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import count


@dataclass(frozen=True)
class Part:
    series: str
    value: float
    percent: float


@dataclass(frozen=True)
class Column:
    label: str
    parts: list[Part]


@dataclass(frozen=True)
class Chart:
    series: Sequence[str]
    columns: list[Column]
    top: int
    is_empty: bool
    # Stacked parts add up; otherwise they stand side by side.
    stacked: bool


def column_chart(
    series: Sequence[str], values: Mapping[str, Mapping[str, float]], *, stacked: bool = True
) -> Chart:
    """`values` holds each column's label, and its value in each series."""
    height = sum if stacked else max
    tallest = max((height([0, *column.values()]) for column in values.values()), default=0)
    top = round_up(tallest)
    columns = [
        Column(label, [Part(s, column.get(s, 0), 100 * column.get(s, 0) / top) for s in series])
        for label, column in values.items()
    ]
    return Chart(series, columns, top, is_empty=not tallest, stacked=stacked)


def round_up(value: float) -> int:
    """A round number for the top of an axis, whose half is whole too."""
    steps = (step * 10**power for power in count() for step in (2, 4, 6, 8, 10))
    return next(step for step in steps if step >= value)

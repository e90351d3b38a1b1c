"""Tests a column that is named as a total against the columns beside it."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from masthead.tabular.body import agrees, step_of
from masthead.tabular.columns import TypedColumn
from masthead.tabular.named_totals import TOTAL_WORD

_SAMPLE_ROWS = 50
_MOST_COLUMNS = 60
_LEAST_SHARE_RIGHT = 0.6  # With fewer, the column is something else, such as price times quantity.


class TotalColumn(NamedTuple):
    place: int
    parts: list[int]  # The places of the columns that it adds up.
    wrong_row: int | None  # The first row in which it is not their sum.


def total_columns(columns: Sequence[TypedColumn]) -> Iterator[TotalColumn]:
    amounts = [p for p, column in enumerate(columns) if column.type == "number"]
    named = [p for p in amounts if TOTAL_WORD.search(columns[p].header)]
    for place in named[:_MOST_COLUMNS]:
        alike = [p for p in amounts if p not in named and columns[p].unit == columns[place].unit]
        before = [p for p in alike if p < place][-_MOST_COLUMNS:]
        after = [p for p in alike if p > place][:_MOST_COLUMNS]
        spans = [before[start:] for start in range(len(before) - 1)]
        spans += [after[:stop] for stop in range(2, len(after) + 1)]
        units = (c.values for c in columns if c.header == f"{columns[place].header} unit")
        shares = {n for n, unit in enumerate(next(units, ())) if unit == "%"}
        rows = [n for n, value in enumerate(columns[place].values) if value and n not in shares]
        sample = rows[:: len(rows) // _SAMPLE_ROWS + 1]
        step = step_of(_number(columns[p], n) for p in (*before, *after) for n in sample)
        scored = [(len(_wrong(columns, place, span, sample, step)), span) for span in spans]
        misses, parts = min(scored, default=(0, []))
        if parts and sample and misses <= (1 - _LEAST_SHARE_RIGHT) * len(sample):
            first = next(iter(_wrong(columns, place, parts, rows, step)), None)
            yield TotalColumn(place, parts, first)


def _wrong(
    columns: Sequence[TypedColumn], place: int, parts: list[int], rows: list[int], step: float
) -> list[int]:
    total = columns[place]
    return [
        n for n in rows if not agrees(_number(total, n), added(columns, parts, n), len(parts), step)
    ]


def added(columns: Sequence[TypedColumn], places: list[int], row: int) -> float:
    return math.fsum(_number(columns[place], row) for place in places)


def _number(column: TypedColumn, row: int) -> float:
    value = column.values[row]
    return value if isinstance(value, int | float) else 0

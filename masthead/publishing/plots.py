"""Reads the figures of a table as the series of a chart."""

import math
import re
from itertools import pairwise
from typing import Literal, NamedTuple

from masthead.checking.figures.quantities import read_figures
from masthead.publishing.tree import Plot, Series, Table, plain
from masthead.text import one_line

COLOURS = ("1F4E79", "D9822B", "3E9C8F", "8C5FA8")
_MOST_POINTS = {"bar": 24, "line": 120}
_NUMBER = re.compile(r"[-−+]?\d[\d,.]*")
_YEAR = re.compile(r"(1[5-9]\d\d|2[01]\d\d) ?年?")
_ASIDE = re.compile(r"(?<=\S) ?[(（]([^()（）]*)[)）]$")
_TOTAL = re.compile(r"(grand )?total|[合总總][计計]", re.IGNORECASE)
_NOT_A_MEASURE = re.compile(
    r"\b(year|date|founded|opened|rank|sources?)\b|年份|日期|排名|[来來]源", re.IGNORECASE
)
_SAME_SCALE = 20  # Columns that name no unit share an axis only if their sizes are this close.


class _Cell(NamedTuple):
    value: float  # In its dimension's base unit.
    kind: tuple[str, str]  # Its dimension, and whatever follows the figure, such as "/kWh".
    unit: str  # As it was written, such as "$ billion".
    scale: float  # Of that unit.


class _Column(NamedTuple):
    name: str
    texts: list[str]
    cells: list[_Cell | None]
    largest: _Cell

    @property
    def stated_unit(self) -> str:
        aside = _ASIDE.search(self.name)
        return aside[1] if aside else ""


def plot_of(table: Table, kind: Literal["bar", "line"]) -> Plot | None:
    """The first column of figures, with those in the same unit. None if there is no such column."""
    header, *rows = ([one_line(plain(cell)) for cell in row] for row in table.rows)
    rows = [row for row in rows if not _TOTAL.fullmatch(row[0])]
    if not 2 <= len(rows) <= _MOST_POINTS[kind]:
        return None
    years = [int(found[1]) for row in rows if (found := _YEAR.fullmatch(row[0]))]
    steps = list(range(len(rows)))
    if kind == "line" and len(set(years)) == len(rows):
        rows = [row for _, row in sorted(zip(years, rows, strict=True))]
        years.sort()
        stride = math.gcd(*(later - earlier for earlier, later in pairwise(years)))
        steps = [(year - years[0]) // stride for year in years]
    read = (_column(name, [row[i] for row in rows]) for i, name in enumerate(header) if i)
    columns = [column for column in read if column]
    if not columns:
        return None
    first = columns[0]
    chosen = [column for column in columns if _comparable(first, column)][: len(COLOURS)]
    unit, scale = first.largest.unit, first.largest.scale
    # Several series are named in a legend, with any unit that their headers give.
    name = "" if len(chosen) > 1 else first.name
    measure = name if unit in name else f"{name} ({unit})" if name else unit
    series = (
        Series(c.name, tuple(cell and cell.value / scale for cell in c.cells), tuple(c.texts))
        for c in chosen
    )
    return Plot(kind, tuple(row[0] for row in rows), tuple(series), measure, tuple(steps))


def ticks(plot: Plot) -> list[float]:
    """About five round values that span the data, from zero unless that would flatten the line."""
    low, high = min(plot.values), max(plot.values)
    if low > 0 and (low < high * 0.7 or low == high):
        low = 0
    elif high < 0 and (high > low * 0.7 or low == high):
        high = 0
    rough = (high - low) / 5 or 1
    power = 10.0 ** math.floor(math.log10(rough))
    step = next(power * n for n in (1, 2, 2.5, 5, 10) if power * n >= rough)
    first = math.floor(low / step)
    return [n * step for n in range(first, max(first + 1, math.ceil(high / step)) + 1)]


def _column(name: str, texts: list[str]) -> _Column | None:
    texts = [_ASIDE.sub("", text) for text in texts]
    cells = [_cell(text) for text in texts]
    known = [cell for cell in cells if cell]
    # A range or a mix of units would be drawn as something that the table does not say.
    unread = any(cell is None and _NUMBER.search(t) for cell, t in zip(cells, texts, strict=True))
    if len(known) < 2 or unread or len({cell.kind for cell in known}) > 1:
        return None
    if _NOT_A_MEASURE.match(name) and not known[0].kind[0]:
        return None
    return _Column(name, texts, cells, max(known, key=lambda cell: abs(cell.value)))


def _cell(text: str) -> _Cell | None:
    figures = [figure for figure in read_figures(text) if figure.required]
    if len(figures) != 1 or not figures[0].amounts or figures[0].name or len(text) > 40:
        return None
    figure = figures[0]
    amount = figure.amounts[0]
    digits = _NUMBER.search(figure.text)
    if not digits or (amount.unit.offset and amount.unit.factor != 1) or not amount.value < 1e30:
        return None
    in_brackets = text.startswith("(") and text.endswith(")")  # An accountant's minus.
    sign = -1 if figure.lead.minus or figure.lead.direction < 0 or in_brackets else 1
    rest = text[figure.end :].strip(" )")
    unit = " ".join(
        f"{figure.text.replace(digits[0], ' ')}{text[figure.end :]}".strip("-−+)").split()
    )
    typed = read_figures(digits[0])[0].amounts
    multiple = amount.value / typed[0].value if typed and typed[0].value else 1.0
    kind = (amount.unit.dimension, rest.removesuffix("s").lower())
    return _Cell(
        sign * amount.value * amount.unit.factor, kind, unit, multiple * amount.unit.factor
    )


def _comparable(first: _Column, other: _Column) -> bool:
    if (first.largest.kind, first.stated_unit) != (other.largest.kind, other.stated_unit):
        return False
    if other is first or first.stated_unit or any(first.largest.kind):
        return True
    # Bare numbers under "2023" and "2024" are one measure; under "Staff" and "Stores" they are not.
    small, large = sorted((abs(first.largest.value), abs(other.largest.value)))
    same_words = re.sub(r"\d", "", first.name) == re.sub(r"\d", "", other.name)
    return same_words and large <= small * _SAME_SCALE

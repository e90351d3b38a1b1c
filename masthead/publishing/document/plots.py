"""Reads the figures of a table as the series of a chart."""

import math
import re
from collections.abc import Iterator
from itertools import cycle, pairwise
from typing import Literal, NamedTuple

from masthead.checking.figures.quantities import read_figures
from masthead.publishing.elements import Plot, Series, Table, plain
from masthead.text import one_line

_COLOURS = ("1F4E79", "D9822B", "3E9C8F", "8C5FA8", "B3400F", "7D8791")
_MOST_POINTS = {"bar": 24, "line": 40}
_MOST_PANELS = 3
_NUMBER = re.compile(r"[-−+]?\d[\d,.]*")
_YEAR = re.compile(r"(1[5-9]\d\d|2[01]\d\d) ?年?")
_ASIDE = re.compile(r"(?<=\S) ?[(（]([^()（）]*)[)）]$")
_TOTAL = re.compile(r"(grand )?total|[合总總][计計]", re.IGNORECASE)
_RANK = re.compile(r"rank|no\.?|#|排名|序[号號]|名次", re.IGNORECASE)
_A_FIGURE = re.compile(r"(?:\S{1,8} )?\D{0,4}\d.{0,24}")  # Not a remark with a figure in it.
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


def plots_of(table: Table, kind: Literal["bar", "line"], title: str = "") -> tuple[Plot, ...]:
    """One panel for each unit, or no panels if a column of figures cannot be drawn."""
    header, *rows = ([one_line(plain(cell), 1000) for cell in row] for row in table.rows)
    rows = [row for row in rows if not _TOTAL.fullmatch(row[0])]
    if not 2 <= len(rows) <= _MOST_POINTS[kind]:
        return ()
    years = [int(found[1]) for row in rows if (found := _YEAR.fullmatch(row[0]))]
    steps = list(range(len(rows)))
    if kind == "line" and len(set(years)) == len(rows):
        rows = [row for _, row in sorted(zip(years, rows, strict=True))]
        years.sort()
        stride = math.gcd(*(later - earlier for earlier, later in pairwise(years)))
        steps = [(year - years[0]) // stride for year in years]
    # If the first column holds ranks, the second gives the labels.
    named = int(len(header) > 2 and bool(_RANK.fullmatch(header[0])))
    panels: list[list[_Column]] = []
    for place in range(named + 1, len(header)):
        texts = [_ASIDE.sub("", row[place]) for row in rows]
        if not _is_a_measure(header[place], texts):
            continue
        if not (column := _column(header[place], texts)):
            return ()
        if panel := next((each for each in panels if _comparable(each[0], column)), None):
            panel.append(column)
        else:
            panels.append([column])
    if len(panels) > _MOST_PANELS or sum(map(len, panels)) > len(_COLOURS):
        return ()
    labels, told = tuple(row[named] for row in rows), title if len(panels) == 1 else ""
    # If any panel has a legend, each series gets its own colour.
    colours = cycle(_COLOURS if any(panel[1:] for panel in panels) else _COLOURS[:1])
    return tuple(
        Plot(kind, labels, _series(panel, colours), _measure(panel, told), tuple(steps))
        for panel in panels
    )


def _series(panel: list[_Column], colours: Iterator[str]) -> tuple[Series, ...]:
    scale = panel[0].largest.scale
    return tuple(
        Series(
            c.name,
            tuple(cell and cell.value / scale for cell in c.cells),
            tuple(c.texts),
            next(colours),
        )
        for c in panel
    )


def _measure(panel: list[_Column], title: str) -> str:
    """The axis's label: the column's name and unit, unless the title or legend has them."""
    first, told = panel[0], title.casefold()
    name = _ASIDE.sub("", first.name)
    unit = first.stated_unit if first.largest.unit in first.name else first.largest.unit
    if len(panel) > 1:
        return "" if first.largest.unit in first.name else unit
    if name.casefold() in told:
        return "" if unit.casefold() in told else unit
    return first.name if first.largest.unit in first.name else f"{first.name} ({unit})"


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


def _is_a_measure(name: str, texts: list[str]) -> bool:
    figures = [text for text in texts if _A_FIGURE.fullmatch(text)]
    if len(figures) < 2 and len(figures) * 2 <= len(texts):
        return False
    cells = [cell for cell in map(_cell, figures) if cell]
    if _NOT_A_MEASURE.match(name):
        return any(cell.kind[0] for cell in cells)
    return not all(
        figure.dates and not figure.amounts for t in figures for figure in read_figures(t)
    )


def _column(name: str, texts: list[str]) -> _Column | None:
    cells = [_cell(text) for text in texts]
    known = [cell for cell in cells if cell]
    # A range or a mix of units would be drawn as something that the table does not say.
    unread = any(cell is None and _NUMBER.search(t) for cell, t in zip(cells, texts, strict=True))
    if len(known) < 2 or unread or len({cell.kind for cell in known}) > 1:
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
    if first.stated_unit or any(first.largest.kind):
        return True
    small, large = sorted((abs(first.largest.value), abs(other.largest.value)))
    return large <= small * _SAME_SCALE

"""Gives all the numbers of a column one unit: the one that it asks for, or else the commonest."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from babel.numbers import is_currency

from masthead.checking.figures.tables import notes_in
from masthead.checking.figures.units import BARE, CURRENCIES, UNITS, Unit, any_of, units_named
from masthead.grids.values import read_numbers
from masthead.models.grid import GridColumn
from masthead.wording import fold

_UNIT = rf"({any_of(UNITS)})(?:(?<![a-z])|(?![a-z\d]))"
_ASKED_FOR = re.compile(rf"(?:\bin |\bhow many |多少|几){_UNIT}", re.IGNORECASE)
_WRITTEN = re.compile(rf"(?<![a-z]){_UNIT}", re.IGNORECASE)
_CODE = re.compile(r"\b[A-Z]{3}\b")
_SCALE_WORDS = {1e3: "thousands", 1e6: "millions", 1e9: "billions", 1e12: "trillions"}


class Quantity(NamedTuple):
    value: float  # With its sign, and with any scale multiplied out.
    units: tuple[Unit, ...]  # The likeliest first: "$" may be several currencies.
    label: str


class SharedUnit(NamedTuple):
    unit: Unit = BARE
    scale: float = 1.0
    label: str = ""
    is_asked_for: bool = False

    def express(self, quantity: Quantity) -> int | float | None:
        """None if it cannot be converted, as one currency cannot into another."""
        readings = quantity.units if self.is_asked_for else quantity.units[:1]
        own = next((unit for unit in readings if unit.dimension == self.unit.dimension), None)
        if own is None:
            return 0 if quantity.value == 0 and quantity.units == (BARE,) else None
        # Converted figures have binary noise in their last digits.
        digits = 15 if own == self.unit else 10
        return tidy(own.convert(quantity.value, self.unit) / self.scale, digits)


def tidy(value: float, digits: int = 15) -> int | float:
    rounded = float(f"{value:.{digits}g}")
    return int(rounded) if rounded.is_integer() and abs(rounded) < 2**53 else rounded


@lru_cache(maxsize=50_000)
def quantity_of(answer: str) -> Quantity | None:
    """None for a range, or anything else that is not one number."""
    if len(figures := read_numbers(answer)) != 1:
        return None
    [figure] = figures
    size = figure.amounts[0].value
    units = tuple(each.unit for each in figure.amounts if each.value == size)
    if Unit("CNY") in units:  # 元 alone is more often the yuan than the New Taiwan dollar.
        units = (Unit("CNY"), *units)
    if units == (BARE,) and (code := next(filter(is_currency, _CODE.findall(answer)), "")):
        return Quantity(-size if figure.lead.minus else size, (Unit(code),), code)
    names = (name for name in _WRITTEN.findall(fold(figure.text)) if units[0] in units_named(name))
    label = units[0].dimension if units[0].dimension in CURRENCIES else next(names, "")
    return Quantity(-size if figure.lead.minus else size, units, label)


def shared_unit(column: GridColumn, quantities: Iterable[Quantity]) -> SharedUnit:
    found = list(quantities)
    dimensions = Counter(each.units[0].dimension for each in found)
    commonest = SharedUnit()
    if found:
        alike = [q for q in found if q.units[0].dimension == dimensions.most_common(1)[0][0]]
        unit = Counter(each.units[0] for each in alike).most_common(1)[0][0]
        commonest = SharedUnit(unit, label=next(q.label for q in alike if q.units[0] == unit))
    for asked in _asked_for(column):
        if asked.unit == BARE and asked.scale > 1:  # "In millions", of whatever they are.
            return commonest._replace(scale=asked.scale, label=_label(commonest.label, asked.scale))
        if not found or any(asked.express(each) for each in found):
            return asked
    return commonest


def _asked_for(column: GridColumn) -> Iterator[SharedUnit]:
    for text in (column.name, column.question):
        for scale, unit, words in notes_in(text):
            label = _label(unit.dimension, scale) if unit.dimension in CURRENCIES else words
            yield SharedUnit(unit, scale, label, is_asked_for=True)
        for name in _ASKED_FOR.findall(fold(text)):
            for unit in units_named(name):
                label = unit.dimension if unit.dimension in CURRENCIES else name
                yield SharedUnit(unit, label=label, is_asked_for=True)


def _label(unit: str, scale: float) -> str:
    words = "" if scale == 1 else _SCALE_WORDS.get(scale, f"× {scale:,.0f}")
    return f"{unit} {words}".strip()

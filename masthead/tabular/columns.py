"""Gives each column a type, from all of its cells and from the columns beside it."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import NamedTuple, TypeVar

from masthead.models.tables import CellValue, ColumnType
from masthead.reading.layout.cells import Shown
from masthead.tabular.cells import is_missing
from masthead.tabular.dates import WrittenDate, day_first_votes, read_date, read_serial
from masthead.tabular.numbers import (
    WrittenNumber,
    comma_votes,
    is_code,
    is_money,
    read_number,
    without_scale,
)
from masthead.text import one_line

T = TypeVar("T")

_SHARE_OF_A_TYPE = 2 / 3  # Of the cells that hold anything.
_NAMES_A_DATE = re.compile(r"(?<![a-z])(?<!to[ _-])(?:date|datum|fecha)$|^date\b|日期$", re.I)
_MOST_UNITS = 2  # Besides currencies.
_GLANCE = 300  # Different values, which are enough to see that a column is text.


class TypedColumn(NamedTuple):
    header: str
    type: ColumnType
    values: list[CellValue]
    unit: str = ""
    remark: str = ""


class Conventions(NamedTuple):
    """How a table is written. Each count is above zero for yes, below for no, and 0 if unknown."""

    decimal_comma: int = 0
    day_first: int = 0
    triangle_is_minus: int = 0  # As in Japanese accounts. Elsewhere ▲ is a rise, and ▼ a fall.
    is_mark_certain: bool = True  # False if numbers such as 1.234 leave the decimal mark open.


@dataclass
class WrittenColumn:
    """A column, with each of its different texts read once."""

    header: str
    cells: Sequence[str]
    totals: Sequence[str] = ()  # Their values follow those of the cells, but do not set the type.

    def __post_init__(self) -> None:
        self._counts = Counter(self.cells)
        self._filled = [cell for cell in self._counts if not is_missing(cell)]
        self._read_date = _date_or_serial if _NAMES_A_DATE.search(self.header) else read_date
        self.dates = self._read_as(self._read_date)
        named = any(map(is_code, self._filled))
        self.numbers = {} if self.dates or named else self._read_as(read_number)
        self._units = {number.unit for number in self.numbers.values()}
        units = {without_scale(1, unit)[1] for unit in self._units}
        if len({unit.lower() for unit in units if unit and not is_money(unit)}) > _MOST_UNITS:
            self.numbers = {}  # "12 High Street" and "3 Mill Lane" are no quantities.

    def typed(self, table: Conventions) -> list[TypedColumn]:
        """The typed column, and added columns for its stray words or its differing units."""
        rising = next((cell for cell, n in self.numbers.items() if n.triangle == "▲"), None)
        if rising and not table.triangle_is_minus:
            remark = f"stays text, since nothing shows whether {rising} is a rise or is negative"
            return [self._as_text()._replace(remark=remark)]
        if self.numbers:
            return [*self._as_numbers(table), *self._strays(self.numbers, "numbers")]
        if not self.dates:
            return [self._as_text()]
        day_first = day_first_votes(self.dates.values()) or table.day_first
        doubtful = next((cell for cell, day in self.dates.items() if day.is_ambiguous), None)
        if doubtful and not day_first:
            remark = (
                f"stays text, since nothing shows whether {doubtful} has the day or month first"
            )
            return [self._as_text()._replace(remark=remark)]
        values = self._each(self.dates, self._read_date, lambda day: day.value(day_first > 0))
        serial = next(filter(read_serial, self.dates), None)
        remark = f"has counts of days, such as {serial}, read as Excel's dates" if serial else ""
        return [
            TypedColumn(self.header, "date", values, remark=remark),
            *self._strays(self.dates, "dates"),
        ]

    def _as_text(self) -> TypedColumn:
        # Two ways to encode é would make two groups.
        different = chain(self._counts, self.totals)
        texts = {cell: unicodedata.normalize("NFC", str(cell)) or None for cell in different}
        return TypedColumn(self.header, "text", [texts[c] for c in chain(self.cells, self.totals)])

    def _as_numbers(self, table: Conventions) -> Iterator[TypedColumn]:
        votes = comma_votes(self.numbers.values()) or table.decimal_comma
        doubtful = next((cell for cell, n in self.numbers.items() if n.is_ambiguous), None)
        scales_differ = len({without_scale(1, unit)[0] for unit in self._units}) > 1

        def measured(number: WrittenNumber) -> tuple[CellValue, str]:
            value = number.value(votes > 0)
            if number.triangle in ("△", "▲") and table.triangle_is_minus < 0:
                value = -value
            return without_scale(value, number.unit) if scales_differ else (value, number.unit)

        units = {measured(WrittenNumber(1, 1, unit))[1] for unit in self._units}
        units = units if "%" in units else units - {""}  # 0.12 beside 12% is in another unit.
        remark = ""
        if doubtful and not votes:
            mark = "point as a decimal mark" if "." in doubtful else "comma as parting thousands"
            remark = f"is read with its {mark}: {doubtful} is {self.numbers[doubtful].with_point}"
        values = self._each(self.numbers, read_number, lambda number: measured(number)[0])
        yield TypedColumn(
            self.header, "number", values, min(units) if len(units) == 1 else "", remark
        )
        if len(units) > 1:
            each = self._each(self.numbers, read_number, lambda number: measured(number)[1] or None)
            remark = "gives the unit of the column before it, which differs from row to row"
            yield TypedColumn(f"{self.header} unit", "text", each, remark=remark)

    def hint_of_comma(self) -> int:
        """What the column's style suggests of the decimal mark, where no number proves it.

        Someone who writes a plain 980 would write 12.5, so their 12.500 means thousands.
        """
        doubtful = next((cell for cell, n in self.numbers.items() if n.is_ambiguous), "")
        plain = [abs(n.value(False)) for n in self.numbers.values() if not n.is_ambiguous]
        padded = any(n.is_ambiguous and n.value(True) % 10 == 0 for n in self.numbers.values())
        if doubtful and 100 <= max(plain, default=0) < 1000 and (padded or "," in doubtful):
            return 1 if "." in doubtful else -1
        return 0

    def _strays(self, known: dict[str, T], kind: str) -> Iterator[TypedColumn]:
        if strays := dict.fromkeys(cell for cell in self._filled if cell not in known):
            count = sum(self._counts[cell] for cell in strays)
            remark = (
                f"holds the cells that are not {kind} ({count:,}, such as "
                f"“{one_line(next(iter(strays)), 40)}”), which are NULL in the column itself"
            )
            values: list[CellValue] = [str(c) if c in strays else None for c in self.cells]
            values += [None] * len(self.totals)
            yield TypedColumn(f"{self.header} text", "text", values, remark=remark)

    def _each(
        self, known: dict[str, T], read: Callable[[str], T | None], value: Callable[[T], CellValue]
    ) -> list[CellValue]:
        values = {cell: value(written) for cell, written in known.items()}
        # Cells that are shown alike may differ in the digits that their format hides.
        return [
            value(own) if type(cell) is Shown and (own := read(cell)) else values.get(cell)
            for cell in self.cells
        ] + [value(own) if (own := read(cell)) else None for cell in self.totals]

    def _read_as(self, read: Callable[[str], T | None]) -> dict[str, T]:
        spread = self._filled[:: len(self._filled) // _GLANCE + 1]
        if (
            len(spread) < len(self._filled)
            and sum(bool(read(c)) for c in spread) < len(spread) / 10
        ):
            return {}
        known = {cell: written for cell in self._filled if (written := read(cell))}
        filled = sum(self._counts[cell] for cell in self._filled)
        return known if sum(self._counts[c] for c in known) >= _SHARE_OF_A_TYPE * filled else {}


def _date_or_serial(cell: str) -> WrittenDate | None:
    return read_date(cell) or read_serial(cell)


def conventions(columns: Sequence[WrittenColumn]) -> Conventions:
    numbers = [each for column in columns for each in column.numbers.values()]
    dates: list[WrittenDate] = [each for column in columns for each in column.dates.values()]
    # Those who write 31.12.2024 or 980 € also write a decimal comma.
    continental = any(
        cell.endswith(" €") or (cell in column.dates and cell[2:3] == cell[5:6] == ".")
        for column in columns
        for cell in islice(column.numbers or column.dates, _GLANCE)
    )
    proven = comma_votes(numbers)
    is_open = not proven and any(number.is_ambiguous for number in numbers)
    hinted = sum(column.hint_of_comma() for column in columns) if is_open else 0
    return Conventions(
        proven or continental or hinted,
        day_first_votes(dates),
        _triangle_vote(columns),
        not is_open,
    )


def _triangle_vote(columns: Sequence[WrittenColumn]) -> int:
    used = [{number.triangle for number in column.numbers.values()} for column in columns]
    if any("▼" in signs or "▽" in signs for signs in used):
        return -1
    return int(any("△" in signs or {"▲", ""} <= signs for signs in used))

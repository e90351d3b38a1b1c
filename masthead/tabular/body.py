"""The rows of a table without its titles and notes, with the figures that could be added up."""

import math
import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from masthead.reading.layout.cells import Marks, marks_of
from masthead.reading.layout.headers import Row
from masthead.tabular.cells import is_missing
from masthead.tabular.columns import Conventions, WrittenColumn, conventions
from masthead.tabular.numbers import read_number

_SAMPLE_ROWS = 200
_YEAR = re.compile(r"(?:19|20)\d\d")
_NAMES_A_YEAR = re.compile(r"(?:(?:fiscal|financial|tax) )?year|fy|jahr|année|年[份度]?", re.I)
_NAMES_A_CODE = re.compile(
    r"(?:\w+[ _])?(?:id|code)|\w+[ _](?:no\.?|nr\.?|number|#)|#|order|invoice"
    r"|.*(?:[号號]|代[码碼])",
    re.IGNORECASE,
)
_NAMES_A_RATE = re.compile(r"%|\bunit (?:price|cost)|[单單][价價]|率", re.IGNORECASE)
_FINEST_STEP = 1e-6


class Figures(NamedTuple):
    """A column of amounts."""

    place: int
    values: list[float | None]
    step: float  # The largest power of ten that divides them all, to which they may be rounded.
    is_rate: bool


class Body:
    """Rows are known by their index in `cells`, and columns by their place in a row."""

    def __init__(
        self,
        header: Sequence[str],
        rows: Sequence[Row],
        measures: list[int],
        decimal_comma: int = 0,
    ) -> None:
        """`measures` are the columns of numbers. A `decimal_comma` overrules the table's own."""
        self.header, self.rows, self.measures = header, rows, measures
        self.decimal_comma = decimal_comma
        self.cells = [row.cells for row in rows]

    def __len__(self) -> int:
        return len(self.cells)

    @cached_property
    def naming(self) -> list[int]:
        """The columns of labels. A first column of numbers is one if it holds years or ids."""
        texts = [place for place in range(len(self.header)) if place not in self.measures]
        if 0 not in self.measures:
            return texts
        has_words = not all(read_number(row[0]) or is_missing(row[0]) for row in self.cells)
        return texts if texts and self.is_amount(0) and not has_words else [0, *texts]

    def label(self, n: int) -> str:
        """The innermost of a row's labels."""
        return next(filter(None, (self.cells[n][place] for place in self.naming[::-1])), "")

    def marks(self, n: int) -> Marks:
        """The marks of a row's first filled cell."""
        return marks_of(next(filter(None, self.cells[n]), ""))

    @cached_property
    def breaks(self) -> set[int]:
        """The first row, and the rows that follow an empty row or a subheading."""
        pairs = enumerate(pairwise(row.number for row in self.rows), 1)
        return {0, *(n for n, (above, own) in pairs if own > above + 1)}

    @cached_property
    def hidden(self) -> frozenset[int]:
        return frozenset(n for n in range(len(self)) if self.marks(n).is_hidden)

    @cached_property
    def usually_filled(self) -> list[int]:
        """The columns of labels that at least half of the rows fill."""
        sample = self.cells[:: len(self) // _SAMPLE_ROWS + 1]
        return [p for p in self.naming if 2 * sum(bool(row[p]) for row in sample) >= len(sample)]

    @cached_property
    def conventions(self) -> Conventions:
        found = conventions(list(self._written.values()))
        return found._replace(decimal_comma=self.decimal_comma or found.decimal_comma)

    @cached_property
    def figures(self) -> list[Figures]:
        found = []
        for place, written in self._written.items():
            column = written.typed(self.conventions)[0]
            values = [v if isinstance(v, int | float) else None for v in column.values]
            if column.type == "number":
                is_rate = column.unit == "%" or bool(_NAMES_A_RATE.search(column.header))
                if not is_rate:  # A row of percentages among amounts is no part of their total.
                    values = [
                        None if "%" in c else v for c, v in zip(written.cells, values, strict=True)
                    ]
                found.append(Figures(place, values, step_of(filter(None, values)), is_rate))
        return found

    def is_amount(self, place: int) -> bool:
        """Whether a column's numbers measure something, and are not years, ids or row numbers."""
        name = self.header[place]
        if place not in self.measures or _NAMES_A_CODE.fullmatch(name):
            return False
        if _NAMES_A_YEAR.fullmatch(name):
            return False
        if any(earlier in self.measures for earlier in range(place)) or len(self.header) == 1:
            return True
        own = (row[place] for row in self.cells if not marks_of(row[place]).is_copy)
        numbers = [cell for cell in own if cell[:1].isdecimal() or cell[-1:].isdecimal()]
        if all(map(_YEAR.fullmatch, numbers)) and (place == 0 or place < self.naming[-1]):
            return False
        counts = place == 0 and all(map(str.isdecimal, numbers))
        return not (counts and all(int(a[:20]) < int(b[:20]) for a, b in pairwise(numbers)))

    def counted_once(self, place: int, cells: Sequence[str]) -> Sequence[str]:
        """A column's cells, without the repeats of a merged amount. Labels and rates repeat."""
        if not any(marks_of(cell).is_copy for cell in cells):
            return cells
        if not self.is_amount(place) or _NAMES_A_RATE.search(self.header[place]):
            return cells
        return ["" if marks_of(cell).is_copy and "%" not in cell else cell for cell in cells]

    @cached_property
    def _written(self) -> dict[int, WrittenColumn]:
        return {
            place: WrittenColumn(
                self.header[place], self.counted_once(place, [row[place] for row in self.cells])
            )
            for place in filter(self.is_amount, self.measures)
        }


def step_of(values: Iterable[float]) -> float:
    """The largest power of ten that divides all the values."""
    divisor = math.gcd(*{round(value / _FINEST_STEP) for value in values if abs(value) < 1e100})
    digits = str(divisor or round(1 / _FINEST_STEP))
    return float(f"1e{len(digits) - len(digits.rstrip('0')) - 6}")


def agrees(printed: float, added: float, count: int, step: float) -> bool:
    """Whether a printed total is the sum of `count` figures, if each was rounded to `step`."""
    gap = abs(printed - added)
    if gap <= _FINEST_STEP * max(1, count) or gap <= 1e-12 * abs(printed):
        return True
    # Round figures may well be exact, so they are allowed less.
    most = abs(printed) * (0.02 if step <= 1 else 0.002)
    if gap > most:
        return False
    return gap <= step * (1 + math.sqrt(count)) or gap <= min(1, step_of([printed])) / 2

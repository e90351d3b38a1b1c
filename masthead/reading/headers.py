"""Which rows of a table are its titles and headers, when the file does not say."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise, zip_longest
from typing import NamedTuple

from masthead.text import one_line

_LONGEST_NAME = 200
_FIGURE = re.compile(r"[-+−(]{0,2}[$€£¥]? ?[-−(]?\d[\d,.' ]*+[%)€]{0,2}")
_YEAR = re.compile(r"(19|20)\d\d")
_NO_VALUE = re.compile(r"\W*|#?n[/.]?a\.?|nan|nil|null|none|tb[acd]|unknown|无|不适用|未知", re.I)


class Row(NamedTuple):
    number: int
    cells: list[str]


def is_figure(cell: str) -> bool:
    return bool(_FIGURE.fullmatch(cell))


def is_subheading(cells: list[str]) -> bool:
    """One text, alone at the start of the row or merged across it."""
    return len(cells) > 2 and set(cells) <= {cells[0], ""} and not is_figure(cells[0])


def stacked_tables(rows: Iterable[Row]) -> Iterator[Iterator[Row]]:
    """The rows that hold anything, parted wherever a new header begins."""
    for _, table in groupby(_with_table_numbers(rows), key=lambda pair: pair[0]):
        yield (row for _, row in table)


def count_titles(rows: list[list[str]]) -> int:
    """The rows above the header that fill too few of the columns to be one."""
    widths = [len(set(row) - {""}) for row in rows]
    widest = max(widths, default=0)
    full = [row for row, width in zip(rows, widths, strict=True) if width == widest][:2]
    plain_header = [*map(_could_be_header, full)] == [True, False]
    for index, (row, width) in enumerate(zip(rows, widths, strict=True)):
        empty_corner = not row[0] and width == widest - 1 == len(row) - 1
        wide = width > 1 and 2 * sum(map(bool, row)) > widest
        remark = plain_header and not any(row[2:])  # Such as `Exported,2024-05-09`.
        if width == widest or empty_corner or (wide and not remark):
            return index
    return 0


def count_headers(rows: list[list[str]]) -> int:
    if not rows or not _could_be_header(rows[0]):
        return 0
    if len(rows[0]) == 2 and rows[0][0].endswith((":", "：")):
        return 0  # A form: each row is a name and its value.
    if len(rows) < 3 or not _could_be_header(rows[1]):
        return 1
    columns = list(zip(*rows[:2], strict=False))
    divided = any(a[0] and a[0] == b[0] and a[1] != b[1] for a, b in pairwise(columns))
    reaches_down = any(below in ("", above) for above, below in columns)
    under = [name for name, value in zip(*rows[1:3], strict=False) if is_figure(value)]
    units = not rows[1][0] and any(name.strip("-") for name in under)
    return 2 if units or (divided and (reaches_down or not _could_be_header(rows[2]))) else 1


def column_names(levels: list[list[str]]) -> list[str]:
    columns = zip_longest(*levels, fillvalue="")
    return [
        one_line(" ".join(dict.fromkeys(names)).removesuffix(" -"), _LONGEST_NAME)
        for names in columns
    ]


def _with_table_numbers(rows: Iterable[Row]) -> Iterator[tuple[int, Row]]:
    table = 0
    last_data: list[str] = []
    after_break = False
    held: list[Row] = []  # A subheading is the title of the next table, if a header follows it.
    for row in rows:
        if not any(row.cells):
            after_break = True
            continue
        if is_subheading(row.cells) or not any(row.cells[1:]):
            yield from ((table, earlier) for earlier in held)
            held, after_break = [row], True
            continue
        if (after_break or not row.cells[0]) and _renames(row.cells, last_data):
            table += 1
        yield from ((table, each) for each in (*held, row))
        held, last_data, after_break = [], row.cells, False
    yield from ((table, earlier) for earlier in held)


def _renames(cells: list[str], last_data: list[str]) -> bool:
    """Whether a row has names where the one before it had figures, and no figure of its own."""
    names = [name for name, above in zip(cells, last_data, strict=False) if is_figure(above)]
    years = [int(cell) for cell in cells if _YEAR.fullmatch(cell)]
    figures = sum(map(is_figure, cells))
    only_a_run_of_years = figures == len(years) and _steps(years) in ({1}, {-1})
    return (
        bool(names)
        and (not figures or only_a_run_of_years)
        and not _could_be_header(last_data)
        and not any(_NO_VALUE.fullmatch(name) for name in names)
        and (bool(cells[0]) or len(set(names)) > 1)
        and _could_be_header(cells)
    )


def _could_be_header(row: list[str]) -> bool:
    figures = [cell for cell in row if is_figure(cell) and not _YEAR.fullmatch(cell)]
    whole = [int(cell) for cell in figures if cell.isdecimal() and len(cell) < 4]
    # Months 1, 2, 3, 4 name columns too.
    counts_up = len(whole) == len(figures) > 3 and _steps(whole) == {1}
    return (not figures or counts_up) and max(map(len, row)) <= _LONGEST_NAME


def _steps(numbers: list[int]) -> set[int]:
    return {b - a for a, b in pairwise(numbers)}

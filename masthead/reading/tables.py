"""Tables as text in which every row names its columns, so that a row can be cited alone."""

import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, time
from decimal import Decimal
from itertools import chain, islice, pairwise, zip_longest
from typing import NamedTuple

from masthead.reading.passages import USUAL_TOKENS, Block
from masthead.text import estimate_tokens, one_line

_ROWS_INSPECTED = 30
_LONGEST_HEADER = 200
_FIGURE = re.compile(r"[-+−(]?[$€£¥]? ?\d[\d,.' ]*[%)]?")
_YEAR = re.compile(r"(19|20)\d\d")


class Line(NamedTuple):
    number: int  # The row's place in its table, from 1.
    text: str


def cell_text(value: object) -> str:
    """A value from a spreadsheet or a database, as a person would write it."""
    if value is None:
        return ""
    if isinstance(value, float):
        value = Decimal(f"{value:.15g}")  # Without binary noise such as 0.30000000000000004.
    if isinstance(value, Decimal) and value.is_finite() and abs(value.adjusted()) < 30:
        return f"{value:f}"
    if isinstance(value, datetime) and value.tzinfo is None and value.time() == time():
        return value.date().isoformat()
    if isinstance(value, bytes | memoryview):
        return f"({len(value)} bytes)"
    return " ".join(str(value).split())


def labelled(header: Sequence[str], row: Sequence[str]) -> str:
    """`City: Oslo; Staff: 12`. A value merged across columns is given once."""
    cells = (f"{name}: {value}" if name else value for name, value in _filled(header, row))
    return "; ".join(cells)


def table_lines(rows: Iterable[Sequence[str]], header_rows: int | None = None) -> Iterator[Line]:
    """Each row with its headers. A merged cell should be repeated in each place that it covers.

    Unless the table says how many `header_rows` it has, they are found below any titles.
    """
    tidy = ([" ".join(cell.split()) for cell in row] for row in rows)
    numbered = ((number, row) for number, row in enumerate(tidy, 1) if any(row))
    top = list(islice(numbered, _ROWS_INSPECTED))
    titles = _count_titles([row for _, row in top])
    for number, row in top[:titles]:
        yield Line(number, " ".join(dict.fromkeys(filter(None, row))))
    top = top[titles:]
    if header_rows is None:
        depth = _count_headers([row for _, row in top])
    else:
        depth = sum(number <= header_rows for number, _ in top)
    depth = depth if depth < len(top) else 0  # With no row beneath them, they are the content.
    levels = [row for _, row in top[:depth]]
    header = [
        one_line(" ".join(dict.fromkeys(filter(None, names))), _LONGEST_HEADER)
        for names in zip_longest(*levels, fillvalue="")
    ]
    for number, row in chain(top[depth:], numbered):
        if len(row) > 2 and len(set(row)) == 1 and not _FIGURE.fullmatch(row[0]):
            yield Line(number, row[0])  # A subheading or a note across the whole table.
        elif row not in levels or len(row) == 1:  # Printed tables repeat their header.
            yield Line(number, labelled(header, row))


def table_text(rows: Iterable[Sequence[str]], header_rows: int | None = None) -> str:
    """A table among paragraphs."""
    return "\n\n".join(line.text for line in table_lines(rows, header_rows))


def row_blocks(lines: Iterable[Line], place: str = "") -> Iterator[Block]:
    """Rows gathered into passages that are located by their row numbers."""
    group: list[Line] = []
    size = 0
    for line in lines:
        more = estimate_tokens(line.text) + 1
        if group and size + more > USUAL_TOKENS:
            yield _block(group, place)
            group, size = [], 0
        group.append(line)
        size += more
    if group:
        yield _block(group, place)


def _block(group: list[Line], place: str) -> Block:
    first, last = group[0].number, group[-1].number
    rows = f"row {first}" if first == last else f"rows {first}-{last}"
    return Block("\n".join(line.text for line in group), f"{place}, {rows}" if place else rows)


def _filled(header: Sequence[str], row: Sequence[str]) -> Iterator[tuple[str, str]]:
    cells = [("", ""), *zip_longest(header[: len(row)], row, fillvalue="")]
    for before, (name, value) in pairwise(cells):
        if value and (before != (name, value) or _FIGURE.fullmatch(value)):
            yield name, value


def _count_titles(rows: list[list[str]]) -> int:
    """The rows above the header that fill too few of the columns to be one."""
    widths = [len(set(row) - {""}) for row in rows]
    widest = max(widths, default=0)
    for index, width in enumerate(widths):
        spanning = width > 1 and 2 * sum(map(bool, rows[index])) >= widest
        if spanning or width == widest:
            return index
    return 0


def _count_headers(rows: list[list[str]]) -> int:
    if not rows or not _could_be_header(rows[0]):
        return 0
    if len(rows[0]) == 2 and rows[0][0].endswith((":", "：")):
        return 0  # A form: each row is a name and its value.
    grouped = any(name and name == beside for name, beside in pairwise(rows[0]))
    if not grouped or len(rows) < 3 or not _could_be_header(rows[1]):
        return 1
    # The second row is part of the header if it divides a group and the others reach into it.
    reaches_down = any(below in ("", above) for above, below in zip(*rows[:2], strict=False))
    return 2 if reaches_down or not _could_be_header(rows[2]) else 1


def _could_be_header(row: list[str]) -> bool:
    figures = sum(bool(_FIGURE.fullmatch(cell)) and not _YEAR.fullmatch(cell) for cell in row)
    counts_up = [cell for cell in row if cell.isdecimal() and len(cell) < 5]
    steps = {int(b) - int(a) for a, b in pairwise(counts_up)}
    # Months 1, 2, 3 or ages 10, 20, 30 name columns too.
    named = not figures or (len(counts_up) > 2 and len(steps) == 1 and steps != {0})
    return named and max(map(len, row)) <= _LONGEST_HEADER

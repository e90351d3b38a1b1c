"""Tables as text in which every row keeps its headers, so that any passage of one can be cited."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, time
from decimal import Decimal
from itertools import chain, islice, pairwise, zip_longest
from typing import NamedTuple

from masthead.reading.layout.beside import side_by_side
from masthead.reading.layout.cells import marks_of, tidied
from masthead.reading.layout.collecting import PrintedTable, offer
from masthead.reading.layout.headers import (
    InnerHeaders,
    Row,
    column_names,
    count_headers,
    count_titles,
    is_amount,
    is_figure,
    is_subheading,
    stacked_tables,
)
from masthead.reading.layout.preamble import split_preamble
from masthead.reading.passages import USUAL_TOKENS, Block
from masthead.text import estimate_tokens

MAX_LEAD_TOKENS = 60
_ROWS_INSPECTED = 30
_SHORT_VALUE_TOKENS = 30


class TableRow(NamedTuple):
    number: int  # The row's place in its table, from 1.
    text: str
    lead: str = ""  # Repeated at the top of each passage: a title, a unit or the column names.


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
    """Write a row as `City: Oslo; Staff: 12`. A value merged across columns comes once."""
    cells = [("", ""), *zip_longest(header[: len(row)], row, fillvalue="")]
    return "; ".join(
        f"{name}: {told}" if name else told
        for (before, (name, value)), told in zip(
            pairwise(cells), _with_merges_told(row), strict=True
        )
        if value and not _is_echo(before, name, value)
    )


def table_lines(
    rows: Iterable[Sequence[str]],
    header_rows: int | None = None,
    *,
    caption: str = "",
    compact: bool = False,
    place: str = "",
    whole: bool = False,
) -> Iterator[TableRow]:
    """Write each row as a line with its headers, and offer the table for queries.

    Give a `merged_copy` in each further place that a merged cell covers. Spaces before a label
    count as its indent.

    `header_rows`: how many rows the header has. If None, the header is found below any titles.
    `compact`: name the columns once in each passage, where that leaves no doubt.
    `place`: where the table lies, for citations of queries over it.
    `whole`: the rows are known to be one table, so no others are looked for beside or below it.
    """
    if estimate_tokens(caption) > MAX_LEAD_TOKENS:
        yield TableRow(0, caption)
        caption = ""
    numbered: Iterator[Row] = (Row(n, list(map(tidied, row))) for n, row in enumerate(rows, 1))
    if header_rows is None and not whole:
        preamble, numbered = split_preamble(numbered)
        yield from map(_as_title, preamble)
    for table in [numbered] if whole else _tables(numbered):
        yield from _lines(table, header_rows, caption, compact, place)
        header_rows = None


def table_text(
    rows: Iterable[Sequence[str]], header_rows: int | None, caption: str = "", place: str = ""
) -> str:
    """Write a table that stands among paragraphs, as paragraphs that each fit a passage."""
    lines = table_lines(rows, header_rows, caption=caption, compact=True, place=place)
    return "\n\n".join(map(joined, gather(lines)))


def row_blocks(lines: Iterable[TableRow], place: str = "") -> Iterator[Block]:
    """Gather lines into passages, each with its row numbers as its locator."""
    for group in gather(lines):
        first, last = group[0].number, group[-1].number
        rows = f"row {first}" if first == last else f"rows {first}-{last}"
        yield Block(joined(group), f"{place}, {rows}" if place else rows)


def gather(lines: Iterable[TableRow]) -> Iterator[list[TableRow]]:
    """Split the lines into groups that each fit one passage, together with their lead."""
    group: list[TableRow] = []
    size = 0
    for line in lines:
        more = estimate_tokens(line.text) + 1
        if group and (size + more > USUAL_TOKENS or line.lead != group[0].lead):
            yield group
            group = []
        size = more + (size if group else estimate_tokens(line.lead))
        group.append(line)
    if group:
        yield group


def joined(group: list[TableRow]) -> str:
    return "\n".join([group[0].lead, *(line.text for line in group)]).strip()


def nearest(titles: list[str]) -> list[str]:
    """The last of the lines above a table: as many as each of its passages has room to repeat."""
    while estimate_tokens("\n".join(titles)) > MAX_LEAD_TOKENS:
        titles = titles[1:]
    return titles


def _tables(rows: Iterable[Row]) -> Iterator[Iterator[Row]]:
    for band in side_by_side(rows):
        for stacked in stacked_tables(band):
            yield from (filter(_is_filled, table) for table in side_by_side(stacked))


def _as_title(row: Row) -> TableRow:
    return TableRow(row.number, " ".join(dict.fromkeys(filter(None, row.cells))))


def _with_merges_told(cells: Sequence[str]) -> list[str]:
    """Say so where an amount is merged over several cells, or a reader would add it in each."""
    return [
        f"{cell} (merged cell, counted before)"
        if place and marks_of(cell).is_copy and is_amount(cell)
        else cell
        for place, cell in enumerate(cells)
    ]


def _is_filled(row: Row) -> bool:
    return any(row.cells)


def _is_echo(before: tuple[str, str], name: str, value: str) -> bool:
    """Whether a value only repeats a merged cell to its left.

    Short values may be equal by chance, so they must have the same header too.
    """
    if value != before[1]:
        return False
    if estimate_tokens(value) > _SHORT_VALUE_TOKENS:
        return True
    return name == before[0] and bool(name or not is_figure(value))


def _lines(
    rows: Iterator[Row], header_rows: int | None, caption: str, compact: bool, place: str
) -> Iterator[TableRow]:
    top = list(islice(rows, _ROWS_INSPECTED))
    count = count_titles([row.cells for row in top])
    titles = list(map(_as_title, top[:count]))
    titles = [*(TableRow(0, line) for line in caption.splitlines()), *titles]
    kept = nearest([title.text for title in titles])
    yield from (title for title in titles if title.text not in kept)
    lead = "\n".join(kept)
    top = top[count:]
    if header_rows is None:
        depth = count_headers([row.cells for row in top])
    else:
        depth = sum(row.number <= header_rows for row in top)
    levels = [row.cells for row in top[:depth]]
    if all(row.cells in levels for row in top[depth:]):
        depth, levels = 0, []  # With no other row beneath them, they are the content.
    header = column_names(levels)
    headed = f"{lead}\n{' | '.join(header)}".strip()
    compact = compact and estimate_tokens(headed) <= MAX_LEAD_TOKENS
    # Printed tables repeat their header.
    body = (
        row for row in chain(top[depth:], rows) if len(row.cells) < 2 or row.cells not in levels
    )
    inner = InnerHeaders(header)
    among_figures = any(is_figure(cell) for row in top[depth:] for cell in row.cells[1:])
    # If every row looks like a subheading, they are the data, and need their header.
    has_subheadings = not header or not all(is_subheading(row.cells) for row in top[depth:])
    for number, cells in offer(PrintedTable(place, lead, header, body)):
        names = inner.names_for(cells)
        if has_subheadings and is_subheading(cells, among_figures=among_figures):
            text = cells[0]
        elif compact and names is header and all(cells) and len(cells) == len(header):
            text = " | ".join(_with_merges_told(cells))
        else:
            text = labelled(names, cells)
        if marks_of(next(filter(None, cells), "")).is_hidden:
            text += " (hidden row)"
        yield TableRow(number, text, headed if compact else lead)

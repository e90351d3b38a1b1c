"""Tables as text in which every row keeps its headers, so that any passage of one can be cited."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, time
from decimal import Decimal
from itertools import chain, islice, pairwise, zip_longest
from typing import NamedTuple

from masthead.reading.layout.beside import side_by_side
from masthead.reading.layout.cells import Shown
from masthead.reading.layout.collecting import PrintedTable, offer
from masthead.reading.layout.headers import (
    InnerHeaders,
    Row,
    column_names,
    count_headers,
    count_titles,
    is_figure,
    is_subheading,
    stacked_tables,
)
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
    """`City: Oslo; Staff: 12`. A value that is merged across columns is given once."""
    cells = [("", ""), *zip_longest(header[: len(row)], row, fillvalue="")]
    return "; ".join(
        f"{name}: {value}" if name else value
        for before, (name, value) in pairwise(cells)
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
    """Each row with its headers. A merged cell should be repeated in each place that it covers.

    Unless the table says how many `header_rows` it has, they are found below any titles.
    `compact` names the columns once to a passage, where that leaves no doubt.
    `place` is where the whole table lies, for citations of queries over it.
    Unless it is known to be one `whole` table, others are looked for beside and below it.
    """
    if estimate_tokens(caption) > MAX_LEAD_TOKENS:
        yield TableRow(0, caption)
        caption = ""
    tidy = ([c if isinstance(c, Shown) else " ".join(c.split()) for c in row] for row in rows)
    numbered = (Row(number, cells) for number, cells in enumerate(tidy, 1))
    for table in [numbered] if whole else _tables(numbered):
        yield from _lines(table, header_rows, caption, compact, place)
        header_rows = None


def table_text(
    rows: Iterable[Sequence[str]], header_rows: int | None, caption: str = "", place: str = ""
) -> str:
    """A table among paragraphs. Each of its own paragraphs fits a passage."""
    lines = table_lines(rows, header_rows, caption=caption, compact=True, place=place)
    return "\n\n".join(map(joined, gather(lines)))


def row_blocks(lines: Iterable[TableRow], place: str = "") -> Iterator[Block]:
    """Passages that are located by their row numbers."""
    for group in gather(lines):
        first, last = group[0].number, group[-1].number
        rows = f"row {first}" if first == last else f"rows {first}-{last}"
        yield Block(joined(group), f"{place}, {rows}" if place else rows)


def gather(lines: Iterable[TableRow]) -> Iterator[list[TableRow]]:
    """As many lines at a time as fit a passage beneath their lead."""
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
    """As many of the lines above a table as its every passage can repeat."""
    while estimate_tokens("\n".join(titles)) > MAX_LEAD_TOKENS:
        titles = titles[1:]
    return titles


def _tables(rows: Iterable[Row]) -> Iterator[Iterator[Row]]:
    for band in side_by_side(rows):
        for stacked in stacked_tables(band):
            yield from (filter(_is_filled, table) for table in side_by_side(stacked))


def _is_filled(row: Row) -> bool:
    return any(row.cells)


def _is_echo(before: tuple[str, str], name: str, value: str) -> bool:
    """Short values may be equal by chance, unless they share a header too."""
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
    titles = [TableRow(n, " ".join(dict.fromkeys(filter(None, cells)))) for n, cells in top[:count]]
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
    # With no other kind of row to head, "Yes | Yes | Yes" is the data, and needs its header.
    has_subheadings = not header or not all(is_subheading(row.cells) for row in top[depth:])
    for number, cells in offer(PrintedTable(place, lead, header, body)):
        names = inner.names_for(cells)
        if has_subheadings and is_subheading(cells):
            text = cells[0]
        elif compact and names is header and all(cells) and len(cells) == len(header):
            text = " | ".join(cells)
        else:
            text = labelled(names, cells)
        yield TableRow(number, text, headed if compact else lead)

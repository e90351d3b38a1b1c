"""Turns a printed table into typed rows, packed for storage."""

import gzip
import json
from collections import Counter
from collections.abc import Iterator, Sequence
from io import BytesIO
from itertools import islice, zip_longest
from typing import NamedTuple

from masthead.isolation.progress import advance
from masthead.models.tables import CellValue, DataTable, TableColumn
from masthead.reading.layout.collecting import PrintedTable
from masthead.reading.layout.headers import Row
from masthead.tabular.columns import TypedColumn, WrittenColumn, conventions
from masthead.tabular.names import sql_name, unique
from masthead.tabular.rows import SortedRows, sort_rows
from masthead.text import clean, one_line

MAX_COLUMNS = 2000  # SQLite's own limit.
_SHORTEST_LIST = 4  # One column of fewer texts is a note.
_ROWS_A_LINE = 2000
_FEW_VALUES = 12  # So few are all listed, since a query must spell them as the table does.


class Dataset(NamedTuple):
    table: DataTable
    packed: bytes  # Its rows, for `unpack`.


def make_dataset(printed: PrintedTable, rows: Sequence[Row]) -> Dataset | None:
    """None for a table that has no data, such as a box drawn around a paragraph."""
    width = max(len(printed.header), *(len(row.cells) for row in rows), 0)
    found = sort_rows(rows, width)
    if len(found.data) < (1 if any(printed.header) else 2):
        return None
    written = list(_written_columns(printed.header, found))
    usage = conventions(written)
    typed = [each for column in written for each in column.typed(usage)]
    if [column.type for column in typed] in ([], ["text"]) and len(found.data) < _SHORTEST_LIST:
        return None
    remarks = list(_remarks(found))
    if len(typed) > MAX_COLUMNS:
        typed = typed[:MAX_COLUMNS]
        remarks.append(f"Only its first {MAX_COLUMNS:,} columns are here.")
    names = unique(sql_name(c.header, "column") or f"column_{n}" for n, c in enumerate(typed, 1))
    named = list(zip(names, typed, strict=True))
    table = DataTable(
        place=one_line(printed.place),
        title=one_line(printed.title, 300),
        rows=len(found.data),
        columns=tuple(_described(name, column) for name, column in named),
        remarks=(*remarks, *(clean(f"{name} {c.remark}.") for name, c in named if c.remark)),
    )
    return Dataset(table, _pack(zip(*(column.values for column in typed), strict=True)))


def unpack(packed: bytes) -> Iterator[list[CellValue]]:
    with gzip.open(BytesIO(packed)) as lines:
        for line in lines:
            yield from json.loads(line)


def _written_columns(header: list[str], found: SortedRows) -> Iterator[WrittenColumn]:
    before = None
    for column in zip_longest(header, zip(*found.data, strict=True), fillvalue=""):
        name, cells = column
        merged_across = column == before and bool(name)
        if (name or any(cells)) and not merged_across:
            yield WrittenColumn(name, cells)
            advance()
        before = column
    if found.sections:
        yield WrittenColumn("section", found.sections)


def _remarks(found: SortedRows) -> Iterator[str]:
    if found.totals:
        labels = one_line(", ".join(dict.fromkeys(found.totals)), 120)
        yield f"Rows of totals are left out ({len(found.totals):,}): {labels}."
    if found.doubtful:
        labels = one_line(", ".join(dict.fromkeys(found.doubtful)), 120)
        yield f"Rows named like totals are kept, since they are not sums of others: {labels}."
    if found.notes:
        yield one_line(f"Its notes say: {' '.join(dict.fromkeys(found.notes))}", 300)


def _described(name: str, column: TypedColumn) -> TableColumn:
    counts = Counter(column.values)
    empty = counts.pop(None, 0)
    if column.type != "text" and counts:
        ordered = sorted(counts, key=lambda v: v if isinstance(v, int | float) else str(v))
        examples = f"{ordered[0]} to {ordered[-1]}"
    else:
        shown = counts.most_common(_FEW_VALUES if len(counts) <= _FEW_VALUES else 3)
        examples = ", ".join(f"'{one_line(str(value), 40)}'" for value, _ in shown)
        examples += f", … {len(counts):,} different" if len(shown) < len(counts) else ""
    return TableColumn(
        name=name,
        type=column.type,
        header=one_line(column.header),
        unit=one_line(column.unit),
        examples="; ".join(filter(None, [examples, (empty and f"{empty:,} NULL") or ""])),
    )


def _pack(rows: Iterator[tuple[CellValue, ...]]) -> bytes:
    packed = BytesIO()
    with gzip.GzipFile(fileobj=packed, mode="wb", compresslevel=1, mtime=0) as file:
        while some := list(islice(rows, _ROWS_A_LINE)):
            line = json.dumps(some, ensure_ascii=False, separators=(",", ":"))
            file.write(line.encode(errors="replace") + b"\n")
    return packed.getvalue()

"""Turns a printed table into typed rows, packed for storage."""

import gzip
import json
from collections import Counter
from collections.abc import Iterator, Sequence
from io import BytesIO
from itertools import islice
from typing import NamedTuple

from masthead.isolation.progress import advance
from masthead.models.tables import CellValue, DataTable, TableColumn
from masthead.reading.layout.collecting import PrintedTable
from masthead.reading.layout.headers import Row
from masthead.tabular.body import Body
from masthead.tabular.columns import Conventions, TypedColumn, WrittenColumn, conventions
from masthead.tabular.names import sql_name, unique
from masthead.tabular.remarks import column_remarks, failed_totals, row_remarks
from masthead.tabular.rows import SortedRows, sort_rows
from masthead.tabular.total_columns import total_columns
from masthead.tabular.twins import joined_twins
from masthead.text import clean, one_line

MAX_COLUMNS = 2000  # SQLite's own limit.
_SHORTEST_LIST = 4  # One column of fewer texts is a note.
_ROWS_A_LINE = 2000
_TOTALS_MARK = b"totals "
_FEW_VALUES = 12  # Up to this many are all listed, since a query must spell them exactly.


class Dataset(NamedTuple):
    table: DataTable
    packed: bytes  # Its rows, for `unpack`.


def make_dataset(printed: PrintedTable, rows: Sequence[Row]) -> Dataset | None:
    """Type a table. Gives None if it has no data, like a box drawn around a paragraph."""
    width = max(len(printed.header), *(len(row.cells) for row in rows), 0)
    header = printed.header + [""] * (width - len(printed.header))
    header, rows = joined_twins(header, rows)
    found = sort_rows(header, rows)
    if found.size < (1 if any(header) else 2):
        return None
    written = list(_written_columns(header, found))
    usage = _conventions([column for _, column in written], found.sorting.body)
    typed: list[TypedColumn] = []
    positions = {}  # For each place in a printed row, the position of its column in `typed`.
    for place, column in written:
        positions[place] = len(typed)
        typed += column.typed(usage)
    if [column.type for column in typed] in ([], ["text"]) and found.size < _SHORTEST_LIST:
        return None
    printed_totals = list(zip(*(c.values[found.size :] for c in typed[:MAX_COLUMNS]), strict=True))
    for each in typed:
        del each.values[found.size :]
    names = unique(sql_name(c.header, "column") or f"column_{n}" for n, c in enumerate(typed, 1))
    by_place = {place: names[position] for place, position in positions.items()}
    totals = list(total_columns(typed))
    remarks = [*row_remarks(found, by_place), *column_remarks(typed, names, totals)]
    failed = failed_totals(found, by_place, typed, names, totals)
    if len(typed) > MAX_COLUMNS:
        typed = typed[:MAX_COLUMNS]
        remarks.append(f"Only its first {MAX_COLUMNS:,} columns are here.")
    table = DataTable(
        place=one_line(printed.place),
        title=one_line(printed.title, 300),
        rows=found.size,
        columns=tuple(map(_described, names, typed)),
        remarks=tuple(map(clean, remarks)),
        total_rows=len(printed_totals),
        failed_totals=failed,
    )
    data = zip(*(column.values for column in typed), strict=True)
    return Dataset(table, pack(data, printed_totals))


def unpack(packed: bytes, *, totals: bool = False) -> Iterator[list[CellValue]]:
    """The rows of data, or else the rows of totals."""
    with gzip.open(BytesIO(packed)) as lines:
        for line in lines:
            if line.startswith(_TOTALS_MARK) == totals:
                yield from json.loads(line.removeprefix(_TOTALS_MARK))


def _written_columns(header: list[str], found: SortedRows) -> Iterator[tuple[int, WrittenColumn]]:
    """Each column that holds anything, with its place in a printed row."""
    body = found.sorting.body
    totals = [body.cells[n] for n in sorted(found.sorting.set_aside)]
    for place, (name, cells) in enumerate(zip(header, found.columns, strict=True)):
        if name or any(cells):
            own = body.counted_once(place, [row[place] for row in totals])
            yield place, WrittenColumn(name, cells, own)
            advance()
    for place, cells in enumerate(found.sections, len(header)):
        yield place, WrittenColumn("section", cells, [""] * len(totals))


def _conventions(columns: list[WrittenColumn], body: Body) -> Conventions:
    """Where the data leave something open, the rows of totals may settle it."""
    found = conventions(columns)
    if found.is_mark_certain:
        return found
    return found._replace(decimal_comma=body.conventions.decimal_comma or found.decimal_comma)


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


def pack(rows: Iterator[tuple[CellValue, ...]], totals: list[tuple[CellValue, ...]]) -> bytes:
    def line(some: list[tuple[CellValue, ...]]) -> bytes:
        text = json.dumps(some, ensure_ascii=False, separators=(",", ":"))
        return text.encode(errors="replace") + b"\n"

    packed = BytesIO()
    with gzip.GzipFile(fileobj=packed, mode="wb", compresslevel=1, mtime=0) as file:
        while some := list(islice(rows, _ROWS_A_LINE)):
            file.write(line(some))
        file.write(_TOTALS_MARK + line(totals))
    return packed.getvalue()

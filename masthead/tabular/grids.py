"""A grid as a table that SQL can count and sum."""

from collections import Counter
from collections.abc import Sequence

from masthead.models.grid import Cell, Grid, GridColumn
from masthead.models.tables import CellValue, ColumnType, DataTable, TableColumn
from masthead.tabular.datasets import Dataset, pack, unpack
from masthead.tabular.names import REPORT_GRID, quoted, sql_name, unique
from masthead.text import count, digest, one_line

STATUS = "_status"  # Ends the name of the column that says why another is NULL.
_TYPES: dict[str, ColumnType] = {"number": "number", "date": "date"}
_WITHOUT_VALUE = ("not stated", "disputed", "unread", "in another unit")
_VALUES_CHARACTERS = 3000  # For the values of all columns, in the table's description.


def dataset_of(grid: Grid, name: str) -> Dataset:
    """Each column of the grid gives two: its value or NULL, and its status."""
    key = "document" if grid.rows_are == "documents" else "name"
    stems = [sql_name(c.name, "column") or f"column_{n}" for n, c in enumerate(grid.columns, 1)]
    names = unique([key, *stems])
    names = unique([*names, *(each + STATUS for each in names[1:])])
    width, room = len(grid.columns), _VALUES_CHARACTERS // max(1, len(grid.columns))
    values, statuses = [], []
    for place, column in enumerate(grid.columns):
        read = [_read(row.cells[place], column) for row in grid.rows]
        values.append([value for value, _ in read])
        statuses.append([status for _, status in read])

    row_names = [row.name for row in grid.rows]
    first = ", ".join(f"'{one_line(each, 60)}'" for each in row_names[:3])
    columns = [TableColumn(name=key, type="text", examples=first + ", …" * (len(row_names) > 3))]
    columns += [
        _described(each, column, own, room)
        for each, column, own in zip(names[1:], grid.columns, values, strict=False)
    ]
    columns += [
        TableColumn(name=each, type="text", examples=_listed(own, room))
        for each, own in zip(names[width + 1 :], statuses, strict=True)
    ]
    corrected = [sum(row.cells[n].author == "user" for row in grid.rows) for n in range(width)]
    table = DataTable(
        name=name,
        source="this report's grid"
        if name.startswith(REPORT_GRID)
        else f"the grid “{grid.run_id}”",
        grid=grid.run_id,
        rows=len(grid.rows),
        columns=tuple(columns),
        remarks=tuple(map(_remark, names[1:], statuses, corrected)),
    )
    return Dataset(table, pack(zip(row_names, *values, *statuses, strict=True), []))


def fingerprint(dataset: Dataset) -> str:
    """It changes whenever the result of a query could."""
    return digest(dataset.table.model_dump_json(), repr(list(unpack(dataset.packed))))


def listing_query(table: DataTable) -> str:
    """Selects every row, with each cell's value or else its status."""
    key, *rest = (quoted(column.name) for column in table.columns)
    pairs = zip(rest[: len(rest) // 2], rest[len(rest) // 2 :], strict=True)
    cells = (f"coalesce({value}, {status}) AS {value}" for value, status in pairs)
    return f"SELECT {', '.join([key, *cells])} FROM {quoted(table.name)}"


def _read(cell: Cell, column: GridColumn) -> tuple[CellValue, str]:
    value = cell.value
    if cell.status != "found":
        return None, "unread" if cell.status == "pending" else cell.status.replace("_", " ")
    if isinstance(value, bool):
        return "yes" if value else "no", "found"
    if isinstance(value, tuple):
        return "; ".join(value), "found"
    if column.type == "number" and isinstance(value, str):
        return None, "in another unit"
    return value, "found"


def _described(
    name: str, column: GridColumn, values: Sequence[CellValue], room: int
) -> TableColumn:
    type, known = _TYPES.get(column.type, "text"), [v for v in values if v is not None]
    examples = f"{min(known)} to {max(known)}" if known and type != "text" else _listed(known, room)
    examples += '. Items are joined by "; "' * (column.type == "list")
    return TableColumn(
        name=name, type=type, header=column.name, unit=column.unit, examples=examples
    )


def _listed(values: Sequence[CellValue], room: int) -> str:
    """As many as fit, since a query must match every spelling of a thing."""
    counts, shown = Counter(values), list[str]()
    for value, times in counts.most_common():
        text = f"'{one_line(str(value), 100)}' ×{times}"
        if (room := room - len(text) - 2) < 0:
            return ", ".join([*shown, f"… {len(counts):,} different"])
        shown.append(text)
    return ", ".join(shown)


def _remark(name: str, statuses: Sequence[str], corrected: int) -> str:
    counts = Counter(statuses)
    kinds = [kind for kind in _WITHOUT_VALUE if counts[kind] or kind in ("not stated", "unread")]
    lacking = ", ".join(f"{counts[kind]:,} {kind}" for kind in kinds)
    own = f" The user corrected {count(corrected, 'cell')} by hand." if corrected else ""
    return f"{name} has a value in {count(counts['found'], 'row')}; {lacking}.{own}"

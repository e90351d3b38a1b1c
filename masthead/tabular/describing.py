"""Tables in words: their schemas for a model, and the rows of a query as a source."""

from collections.abc import Sequence

from masthead.models.evidence import Reading
from masthead.models.tables import DataTable, TableColumn
from masthead.reading.results import Record, read_rows
from masthead.tabular.names import quoted
from masthead.text import one_line, terms

_MOST_COLUMNS = 60
_LEAD_CHARACTERS = 500


def schemas(tables: Sequence[DataTable], subject: str, characters: int) -> str:
    """Those that bear most on the subject come first, and any that do not fit are only named."""
    wanted = set(terms(subject))
    texts = {table.name: _schema(table) for table in tables}

    def bearing(table: DataTable) -> tuple[int, int]:
        return len(wanted.intersection(terms(texts[table.name]))), table.rows

    shown: list[str] = []
    others: list[str] = []
    room = characters * 5 // 6
    for table in sorted(tables, key=bearing, reverse=True):
        text = texts[table.name]
        if len(text) > room and not shown:
            text = _schema(table, brief=True)[:room]
        if len(text) <= room:
            shown.append(text)
            room -= len(text) + 1
        else:
            others.append(table.name)
    also = f"{len(others):,} more, whose columns SELECT * LIMIT 1 shows: {', '.join(others)}"
    return "\n".join([*shown, *([one_line(also, characters // 6)] if others else [])])


def result_reading(
    tables: Sequence[DataTable], sql: str, records: Sequence[Record], max_rows: int
) -> Reading:
    """Each passage says what the rows were drawn from, and in which units."""
    files = ", ".join(dict.fromkeys(table.source for table in tables))
    lead = one_line(" ".join(_provenance(table, sql) for table in tables), _LEAD_CHARACTERS)
    return read_rows(files, sql, records, max_rows, lead)


def origin(table: DataTable) -> str:
    return ", ".join(filter(None, [table.source, table.place]))


def _schema(table: DataTable, *, brief: bool = False) -> str:
    title = f" “{table.title}”" if table.title else ""
    head = f"Table {quoted(table.name)}: {table.rows:,} rows, from {origin(table)}.{title}"
    if brief:
        return f"{head} Columns: {', '.join(quoted(column.name) for column in table.columns)}"
    columns = [f"  {_column(column)}" for column in table.columns[:_MOST_COLUMNS]]
    rest = ", ".join(quoted(column.name) for column in table.columns[_MOST_COLUMNS:])
    remarks = [*([f"Also: {rest}"] if rest else []), *table.remarks]
    return "\n".join([head, *columns, *(f"  {remark}" for remark in remarks)])


def _column(column: TableColumn) -> str:
    # A name loses the signs of a header such as "Revenue ($m)".
    lost = any(not (c.isalnum() or c in " _-./") for c in column.header)
    header = f" “{column.header}”" if lost else ""
    unit = f" in {column.unit}" if column.unit else ""
    return f"{quoted(column.name)}{header} {column.type}{unit}: {column.examples}"


def _provenance(table: DataTable, sql: str) -> str:
    every = "*" in sql.replace("(*)", "")
    used = [column for column in table.columns if every or column.name in sql.lower()]
    units = [f"{c.header or c.name} is in {c.unit}." for c in used if c.unit]
    units += [
        f"{c.name} is “{c.header}”." for c in used if not c.unit and set("(（$€£¥%") & set(c.header)
    ]
    title = f" (“{table.title}”)" if table.title else ""
    doubts = [r for r in table.remarks if r.startswith(tuple(column.name for column in used))]
    drawn = f"From a table of {table.rows:,} rows in {origin(table)}{title}."
    return " ".join([drawn, *units, *doubts])

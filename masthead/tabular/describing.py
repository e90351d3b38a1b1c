"""Tables in words: their schemas for a model, and the rows of a query as a source."""

import re
from collections.abc import Collection, Sequence

from masthead.models.evidence import Reading
from masthead.models.tables import DataTable, FailedTotal, TableColumn
from masthead.reading.results import Record, read_rows
from masthead.tabular.names import REPORT_GRID, quoted
from masthead.text import one_line, terms

_MOST_COLUMNS = 60
_LEAD_CHARACTERS = 500
_GRID_LEAD_CHARACTERS = 1200  # It must have room to say how many rows lack each value.
_ON_GRIDS = (
    "Its values were read from sources, so one thing may have several spellings: match them all. "
    "Where not all are listed here, list them with GROUP BY before you count."
)
_MOST_WARNINGS = 3
_SUMMED = re.compile(r"\b(?:sum|total)\s*\(((?:[^()]|\([^()]*\))*)", re.IGNORECASE)
_FILTER = re.compile(r"\bwhere\b", re.IGNORECASE)


def schemas(tables: Sequence[DataTable], subject: str, characters: int) -> str:
    """Describe the tables, those nearest the subject first. Any that do not fit are only named."""
    wanted = set(terms(subject))
    texts = {table.name: _schema(table) for table in tables}

    def bearing(table: DataTable) -> tuple[bool, int, int]:
        is_own = table.name.startswith(REPORT_GRID) and bool(table.grid)
        return is_own, len(wanted.intersection(terms(texts[table.name]))), table.rows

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
    tables: Sequence[DataTable],
    sql: str,
    records: Sequence[Record],
    max_rows: int,
    failed: Sequence[FailedTotal] = (),
) -> Reading:
    """Each passage says what the rows were drawn from, in which units, and what is in doubt."""
    files = ", ".join(dict.fromkeys(table.source for table in tables))
    longest = _GRID_LEAD_CHARACTERS if any(table.grid for table in tables) else _LEAD_CHARACTERS
    lead = one_line(" ".join(_provenance(table, sql) for table in tables), longest)
    lead = " ".join([lead, *map(warning, failed[:1])])
    reading = read_rows(files, sql, records, max_rows, lead)
    urls = {table.url for table in tables}
    source = reading.source.but(
        url=min(urls) if len(urls) == 1 else "", failed_totals=tuple(failed)
    )
    return reading.but(source=source)


def failing(
    tables: Sequence[DataTable], columns: Collection[tuple[str, str]], sql: str
) -> list[FailedTotal]:
    """The failed totals that put a query in doubt. `columns` are those that it read, by table."""
    sums = [words.lower() for words in _SUMMED.findall(sql) if not re.search("[*/]", words)]
    summed = set(re.findall(r"\w+", " ".join(sums)))
    # Through an alias, any column that the query reads may be the one that it sums.
    is_aliased = bool(summed) and summed.isdisjoint(column for _, column in columns)

    def affects(total: FailedTotal, table: DataTable) -> bool:
        names = (table.name, table.totals_name)
        read = {c for c in total.columns if any((name, c) in columns for name in names)}
        if total.affects == "any" or not read:
            return bool(read)
        is_summed = is_aliased or not read.isdisjoint(summed)
        return is_summed and (total.affects == "sums" or not _FILTER.search(sql))

    return [total for table in tables for total in table.failed_totals if affects(total, table)]


def warning(total: FailedTotal) -> str:
    where = ", ".join(filter(None, [total.label, total.header]))
    return (
        f"In doubt: the table's own total ({where}) is {total.printed:,.12g}, "
        f"but its figures add up to {total.added:,.12g}."
    )


def remarks_on(table: DataTable) -> list[str]:
    """All that should be known before querying it."""
    totals = [f"Rows that a sum would count twice are in {quoted(table.totals_name)}."]
    failed = [warning(total) for total in table.failed_totals if total.affects == "any"]
    return [*table.remarks, *totals * bool(table.total_rows), *failed[:_MOST_WARNINGS]]


def remarks_for(table: DataTable, sql: str) -> list[str]:
    """Remarks on rows matter to every query, and those on a column to the queries that name it."""
    openings = ("Hidden rows", "Rows that", *(f"{column.name} " for column in _used(table, sql)))
    return [remark for remark in table.remarks if remark.startswith(openings)]


def origin(table: DataTable) -> str:
    return ", ".join(filter(None, [table.source, table.place]))


def _schema(table: DataTable, *, brief: bool = False) -> str:
    title = f" “{table.title}”" if table.title else ""
    head = f"Table {quoted(table.name)}: {table.rows:,} rows, from {origin(table)}.{title}"
    if brief:
        return f"{head} Columns: {', '.join(quoted(column.name) for column in table.columns)}"
    columns = [f"  {_column(column)}" for column in table.columns[:_MOST_COLUMNS]]
    rest = ", ".join(quoted(column.name) for column in table.columns[_MOST_COLUMNS:])
    remarks = [_ON_GRIDS] if table.grid else remarks_on(table)
    remarks = [*([f"Also: {rest}"] if rest else []), *remarks]
    return "\n".join([head, *columns, *(f"  {remark}" for remark in remarks)])


def _column(column: TableColumn) -> str:
    # A name loses the signs of a header such as "Revenue ($m)".
    lost = any(not (c.isalnum() or c in " _-./") for c in column.header)
    header = f" “{column.header}”" if lost else ""
    unit = f" in {column.unit}" if column.unit else ""
    return f"{quoted(column.name)}{header} {column.type}{unit}: {column.examples}"


def _used(table: DataTable, sql: str) -> list[TableColumn]:
    every = "*" in sql.replace("(*)", "")
    return [column for column in table.columns if every or column.name in sql.lower()]


def _provenance(table: DataTable, sql: str) -> str:
    used = _used(table, sql)
    units = [f"{c.header or c.name} is in {c.unit}." for c in used if c.unit]
    units += [
        f"{c.name} is “{c.header}”." for c in used if not c.unit and set("(（$€£¥%") & set(c.header)
    ]
    title = f" (“{table.title}”)" if table.title else ""
    drawn = f"From a table of {table.rows:,} rows in {origin(table)}{title}."
    return " ".join([drawn, *units, *remarks_for(table, sql)])

"""Lists and queries a project's tables: those in its documents, and its grids."""

import math

from masthead.errors import InputError, Rejected
from masthead.models.base import Frozen
from masthead.models.tables import CellValue, DataTable, FailedTotal
from masthead.phrases import Phrase
from masthead.tabular import describing
from memory import collections
from memory.grids import querying
from memory.sources import document_tables
from starter.app import notices
from starter.app.errors import operation
from starter.app.session import Session

MAX_ROWS = 100_000


class QueryResult(Frozen):
    columns: tuple[str, ...]
    rows: list[list[CellValue]]
    failed_totals: tuple[FailedTotal, ...] = ()  # Printed totals that put these rows in doubt.


@operation
async def listing(session: Session, project: str | None = None) -> list[DataTable]:
    db, name = await session.db(), session.project(project)
    held = await document_tables.listed(db, [collections.library(name)])
    grids = await querying.datasets(db, await querying.of_project(db, name), held)
    return [*held, *(table for table, _ in grids)]


@operation
async def query(
    session: Session, sql: str, project: str | None = None, most: int = MAX_ROWS
) -> QueryResult:
    """Run one SELECT, written in SQLite's SQL."""
    db, name = await session.db(), session.project(project)
    library, known = [collections.library(name)], await querying.of_project(db, name)
    held = await document_tables.listed(db, library) if known else ()
    grids = await querying.datasets(db, known, held, sql)
    try:
        found, read, columns = await document_tables.query(db, library, sql, most + 1, grids)
    except Rejected as error:
        problem = f"{error} See: masthead library tables"
        raise InputError(Phrase("bad_query", problem, detail=str(error))) from None
    for table in read:
        for remark in describing.remarks_for(table, sql) if table.grid else table.remarks:
            told = f"{table.name}: {remark}"
            notices.tell(Phrase("table_remark", told, table=table.name, detail=remark))
    failed = describing.failing(read, columns, sql)
    for total in failed:
        warning = describing.warning(total)
        notices.warn(Phrase("failed_total", warning, detail=warning))
    if len(found.rows) > most:
        warning = f"Only the first {most:,} rows are given. Use LIMIT and OFFSET for more."
        notices.warn(Phrase("first_rows_only", warning, n=most))
    rows = [list(map(_for_json, row)) for row in found.rows[:most]]
    return QueryResult(columns=tuple(found.columns), rows=rows, failed_totals=tuple(failed))


def _for_json(value: CellValue | bytes) -> CellValue:
    if isinstance(value, bytes):
        return value.hex()
    return str(value) if isinstance(value, float) and math.isinf(value) else value

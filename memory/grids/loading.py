"""Loads a grid as users see it, and counts how far it has got."""

import asyncio
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from sqlalchemy import ColumnElement, Row, Text, func, literal, select, text
from sqlalchemy.dialects.postgresql import ARRAY, JSONB

from masthead.grids.finishing import finished
from masthead.models.brief import Status
from masthead.models.evidence import Passage, Source
from masthead.models.grid import Cell, Grid, GridColumn, GridPlan, GridProgress, GridRow
from memory.database import Database
from memory.grids.cells import cites_any
from memory.history import calls, runs
from memory.sources import evidence as saved
from memory.tables.grids import grid_cells, grid_corrections, grid_rows, grids

_Place = tuple[str, str]  # A row's id, and a column's key or name.
_EVIDENCE = literal(["quote", "passages", "findings"], ARRAY(Text))


async def load(
    db: Database, run_id: str, *, evidence: bool = True, without: Collection[str] = ()
) -> Grid | None:
    """Without `evidence`, it has no quotations, passages or sources, and is much smaller.

    A cell that cites one of the sources in `without` is given as pending.
    """
    grid = await _load(db, run_id, evidence=evidence, without=without)
    if grid is None or not evidence:
        return grid
    passages, sources = await evidence_of(db, [cell for row in grid.rows for cell in row.cells])
    return grid.but(passages=passages, sources=sources)


async def load_column(db: Database, run_id: str, name: str) -> Grid | None:
    """The grid with only the column of this name, if it has one, and with no passages."""
    return await _load(db, run_id, evidence=True, only=name)


async def evidence_of(
    db: Database, cells: Sequence[Cell]
) -> tuple[tuple[Passage, ...], tuple[Source, ...]]:
    cited = (key for cell in cells for key in (cell.replaced or cell).passages)
    excerpts = (await saved.excerpts(db, dict.fromkeys(cited))).values()
    sources = {each.source.id: each.source for each in excerpts}
    return tuple(each.passage for each in excerpts), tuple(sources.values())


async def progress(db: Database, run_id: str) -> GridProgress | None:
    async with db.begin() as connection:
        stored = select(grids.c.plan, grids.c.estimate, grids.c.revision)
        grid = (await connection.execute(stored.where(grids.c.run_id == run_id))).first()
        if grid is None:
            return None
        columns = GridPlan.model_validate(grid.plan).columns
        counts = (
            select(
                grid_cells.c.row_id,
                func.count().label("done"),
                func.array_agg(grid_cells.c.column_key)
                .filter(grid_cells.c.status == "unread")
                .label("unread"),
            )
            .where(grid_cells.c.run_id == run_id)
            .where(grid_cells.c.column_key == saved.any_of(column.key for column in columns))
            .group_by(grid_cells.c.row_id)
            .subquery()
        )
        query = (
            select(grid_rows.c.id, grid_rows.c.unreadable, counts.c.done, counts.c.unread)
            .outerjoin(counts, counts.c.row_id == grid_rows.c.id)
            .where(grid_rows.c.run_id == run_id, grid_rows.c.position > 0)
        )
        rows = (await connection.execute(query)).all()
        own = select(grid_corrections).where(grid_corrections.c.run_id == run_id)
        corrected = {(each.row_id, each.column_name) for each in await connection.execute(own)}
    names = {column.key: column.name.casefold() for column in columns}
    done = [len(columns) if row.unreadable else row.done or 0 for row in rows]
    return GridProgress(
        rows=len(rows),
        rows_done=done.count(len(columns)) if columns else 0,
        cells=len(rows) * len(columns),
        cells_done=sum(done),
        cells_unread=sum(
            (row.id, names[key]) not in corrected
            for row in rows
            for key in (names if row.unreadable else row.unread or ())
        ),
        estimate=grid.estimate,
        revision=grid.revision,
    )


async def _load(
    db: Database, run_id: str, *, evidence: bool, only: str = "", without: Collection[str] = ()
) -> Grid | None:
    run = await runs.get(db, run_id)
    async with db.begin() as connection:
        await connection.execute(text("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ"))
        stored = await connection.scalar(select(grids.c.plan).where(grids.c.run_id == run_id))
        if run is None or stored is None:
            return None
        plan = GridPlan.model_validate(stored)
        columns = [c for c in plan.columns if only.casefold() in ("", c.name.casefold())]
        shown = select(grid_rows).where(grid_rows.c.run_id == run_id, grid_rows.c.position > 0)
        rows = (await connection.execute(shown.order_by(grid_rows.c.position))).all()
        content: ColumnElement[Any] = grid_cells.c.cell
        content = content if evidence else content.op("-", return_type=JSONB)(_EVIDENCE)
        query = select(grid_cells.c.row_id, grid_cells.c.column_key, content.cast(Text)).where(
            grid_cells.c.run_id == run_id,
            grid_cells.c.column_key == saved.any_of(column.key for column in columns),
        )
        query = query.where(~cites_any(without)) if without else query
        cells = {(row, key): cell for row, key, cell in await connection.execute(query)}
        own = select(grid_corrections).where(grid_corrections.c.run_id == run_id)
        corrections = {(c.row_id, c.column_name): c.text for c in await connection.execute(own)}
    grid = await asyncio.to_thread(
        _assembled, columns, rows, cells, corrections, run.brief.language
    )
    return grid.but(
        run_id=run_id,
        status=_status(grid, run),
        question=plan.question,
        language=run.brief.language,
        rows_are=plan.rows_are,
        usage=await calls.usage(db, run_id),
    )


def _assembled(
    columns: Sequence[GridColumn],
    rows: Sequence[Row[Any]],
    cells: Mapping[_Place, str],
    corrections: Mapping[_Place, str],
    language: str,
) -> Grid:
    def cell(row: Row[Any], key: str) -> Cell:
        if row.unreadable:
            return Cell(status="unread", note=row.unreadable)
        return Cell.model_validate_json(cells.get((row.id, key), "{}"))

    done = [
        finished(
            column,
            [cell(row, key) for row in rows],
            [corrections.get((row.id, column.name.casefold())) for row in rows],
            language,
        )
        for column in columns
        for key in [column.key]
    ]
    return Grid(
        columns=tuple(column for column, _ in done),
        rows=tuple(
            GridRow(
                id=row.id,
                name=row.name,
                cells=tuple(own[place] for _, own in done),
                note=row.unreadable or row.note,
                revision=row.revision,
            )
            for place, row in enumerate(rows)
        ),
    )


def _status(grid: Grid, run: runs.Run) -> Status:
    """The run's status while it is unfinished. A report's grid is finished before the report."""
    statuses = {cell.status for row in grid.rows for cell in row.cells}
    has_ended = run.status in ("complete", "partial")
    if not has_ended and (run.brief.grid or "pending" in statuses or not statuses):
        return run.status
    return "partial" if statuses & {"unread", "pending"} else "complete"

"""Stores a row's cells, and the user's corrections."""

from collections.abc import Collection, Mapping

from sqlalchemy import ColumnElement, Text, cast, delete, func, literal, select, update
from sqlalchemy.dialects.postgresql import ARRAY, JSONB, JSONPATH, insert

from masthead.models.grid import Cell
from memory import collections
from memory.database import Database
from memory.grids.plans import next_revision
from memory.history import reports
from memory.sources import blocklist, evidence, originals
from memory.tables.grids import grid_cells, grid_corrections, grid_rows
from memory.tables.runs import runs

_CITED = func.jsonb_path_query_array(
    grid_cells.c.cell, cast("$.findings[*].source", JSONPATH), type_=JSONB
)


def cites_any(source_ids: Collection[str]) -> ColumnElement[bool]:
    return _CITED.bool_op("?|")(literal(list(source_ids), ARRAY(Text)))


async def store(
    db: Database, run_id: str, row_id: str, basis: str, cells: Mapping[str, Cell], failures: int
) -> None:
    """`cells` is by the key of the column. If the row has changed since, nothing is stored."""
    unchanged = (
        update(grid_rows)
        .where(grid_rows.c.run_id == run_id, grid_rows.c.id == row_id, grid_rows.c.basis == basis)
        .returning(grid_rows.c.id)
    )
    statement = insert(grid_cells).values(run_id=run_id, row_id=row_id)
    values = [
        {
            "column_key": key,
            "status": cell.status,
            "cell": cell.model_dump(mode="json", exclude_defaults=True),
        }
        for key, cell in cells.items()
    ]
    cited = {finding.source for cell in cells.values() for finding in cell.findings}
    async with db.begin() as connection:  # A cell's note may quote what it does not cite.
        read = await connection.scalar(
            select(grid_rows.c.sources).filter_by(run_id=run_id, id=row_id)
        )
    await evidence.hold(db, collections.report(run_id), cited.union(read or ()))
    async with db.begin() as connection:
        revision = await next_revision(connection, run_id)
        if values and await connection.scalar(
            unchanged.values(revision=revision, failures=failures)
        ):
            await connection.execute(
                statement.on_conflict_do_update(
                    index_elements=["run_id", "row_id", "column_key"],
                    set_={"status": statement.excluded.status, "cell": statement.excluded.cell},
                ),
                values,
            )
            await originals.keep(connection, run_id, cited)


async def correct(db: Database, run_id: str, row_id: str, column: str, text: str | None) -> None:
    """`column` is its name. None takes the correction back."""
    place = {"run_id": run_id, "row_id": row_id, "column_name": column.casefold()}
    async with db.begin() as connection:
        revision = await next_revision(connection, run_id)
        await connection.execute(delete(grid_corrections).filter_by(**place))
        if text is not None:
            await connection.execute(insert(grid_corrections).values(text=text, **place))
        await connection.execute(
            update(grid_rows).filter_by(run_id=run_id, id=row_id).values(revision=revision)
        )


async def corrections(db: Database, run_id: str) -> list[str]:
    query = select(grid_corrections.c.text).filter_by(run_id=run_id)
    async with db.begin() as connection:
        return [text for text in await connection.scalars(query) if text]


async def citing(db: Database, rule: str) -> list[reports.Citing]:
    """The grids, apart from those of reports, that cite what a rule of the blocklist covers."""
    names = await blocklist.documents_covered(db, rule)
    query = (
        select(runs.c.id, runs.c.brief["question"].astext, func.jsonb_array_elements_text(_CITED))
        .join_from(runs, grid_cells, grid_cells.c.run_id == runs.c.id)
        .where(runs.c.brief["grid"].as_boolean())
    )
    cited: dict[tuple[str, str], list[str]] = {}
    async with db.begin() as connection:
        for run_id, title, source in await connection.execute(query.distinct()):
            cited.setdefault((run_id, title), []).append(source)
    return [
        reports.Citing(run_id=run_id, title=title, urls=urls)
        for (run_id, title), ids in sorted(cited.items())
        if (urls := reports.covered(await evidence.sources(db, sorted(ids)), rule, names))
    ]

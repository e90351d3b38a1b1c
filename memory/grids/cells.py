"""Stores a row's cells, and the user's corrections."""

from collections.abc import Mapping

from sqlalchemy import delete, update
from sqlalchemy.dialects.postgresql import insert

from masthead.models.grid import Cell
from memory import collections
from memory.database import Database
from memory.grids.plans import next_revision
from memory.sources import evidence, originals
from memory.tables.grids import grid_cells, grid_corrections, grid_rows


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
    await evidence.hold(db, collections.report(run_id), cited)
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

"""Reads a grid, finished or not. It starts no service except Postgres."""

from masthead.errors import InputError
from masthead.models.grid import CellEvidence, Grid, GridColumn, GridProgress, GridRow
from masthead.phrases import Phrase
from masthead.text import one_line
from memory.grids import loading
from starter.app.errors import NotFound, operation
from starter.app.runs import executions
from starter.app.session import Session


@operation
async def get_grid(session: Session, run_id: str, *, evidence: bool = True) -> Grid:
    """Without `evidence`, it has no quotations, passages or sources."""
    await executions.find(session, run_id)
    if grid := await loading.load(await session.db(), run_id, evidence=evidence):
        return grid
    raise no_grid(run_id)


@operation
async def grid_progress(session: Session, run_id: str) -> GridProgress:
    await executions.find(session, run_id)
    if progress := await loading.progress(await session.db(), run_id):
        return progress
    raise no_grid(run_id)


@operation
async def cell_evidence(session: Session, run_id: str, row: str, column: str) -> CellEvidence:
    """`row` is its id or its name, and `column` its name."""
    own, asked = await find_cell(session, run_id, row, column)
    passages, sources = await loading.evidence_of(await session.db(), own.cells)
    return CellEvidence(
        row=own.name, column=asked, cell=own.cells[0], passages=passages, sources=sources
    )


async def find_cell(
    session: Session, run_id: str, row: str, column: str
) -> tuple[GridRow, GridColumn]:
    """The row has only that column's cell."""
    await executions.find(session, run_id)
    grid = await loading.load_column(await session.db(), run_id, column.strip())
    if grid is None:
        raise no_grid(run_id)
    if not (column.strip() and grid.columns):
        name = one_line(column, 80)
        raise NotFound(Phrase("no_column", f"The grid has no column {name}.", name=name))
    name = one_line(row, 300)
    found = [each for each in grid.rows if row in (each.id, each.name)]
    found = found or [each for each in grid.rows if each.name.casefold() == name.casefold()]
    if not found:
        raise NotFound(Phrase("no_row", f"The grid has no row {name}.", name=name))
    if len(found) > 1:
        ids = ", ".join(each.id for each in found)
        text = f"Several rows are named {name}. Give the id of one: {ids}."
        raise InputError(Phrase("same_row_name", text, name=name, ids=ids))
    return found[0], grid.columns[0]


def no_grid(run_id: str) -> NotFound:
    return NotFound(Phrase("no_grid", f"The run {run_id} has no grid.", run=run_id))

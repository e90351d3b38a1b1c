"""The tools for grids. Their docstrings and descriptions are what an assistant reads."""

from typing import Annotated

from pydantic import Field

from masthead.models.base import Frozen
from masthead.models.brief import Status
from masthead.models.grid import Cell, CellEvidence, GridColumn, GridProgress, GridValue
from masthead.models.report import Usage
from masthead.models.tables import CellValue, DataTable
from masthead.settings.files import validated
from masthead.settings.options import RunOptions
from masthead.text import digest
from starter.app import errands, notices
from starter.app.grids import changing, reading, starting
from starter.app.knowledge import tables
from starter.app.runs import executions, inspection
from starter.app.session import Session
from starter.mcp import results
from starter.mcp.arguments import LONGEST_WAIT, Limit, Project, keep_within

GridId = Annotated[
    str, Field(description="From start_grid, or the run_id of a report with a grid.")
]
Columns = Annotated[
    list[str] | None,
    Field(description='Each "NAME (type): QUESTION". Types: text, number, date, yes/no, list.'),
]
Rows = Annotated[list[str] | None, Field(description="Names of things to research.")]
_MOST_QUERY_ROWS = 200


class ShortRow(Frozen):
    name: str
    values: dict[str, GridValue]  # By column.
    without_value: dict[str, str]  # The status of each other column.
    corrected_by_user: list[str]


class GridPage(Frozen):
    run_id: str
    status: Status
    next: str
    message: str
    progress: GridProgress
    columns: tuple[GridColumn, ...]
    rows: list[ShortRow]
    usage: Usage


class Tables(Frozen):
    tables: list[DataTable]


class QueryRows(Frozen):
    columns: tuple[str, ...]
    rows: list[list[CellValue]]
    notes: list[str]  # Such as how many rows had no value.


class GridTools:
    def __init__(self, session: Session) -> None:
        self._session = session

    async def start_grid(
        self,
        question: Annotated[
            str | None, Field(description="Needed if there are no columns.")
        ] = None,
        columns: Columns = None,
        rows: Rows = None,
        web: Annotated[bool | None, Field(description="False: only the user's sources.")] = None,
        language: str | None = None,
        project: Project = None,
        budget: Annotated[float | None, Field(description="A cap, in US dollars.")] = None,
    ) -> GridPage:
        """Ask the same questions of many things, or without rows of each document in the library.

        Every cell gets a quotation. Returns at once. The same call gives the same grid.
        """
        given = {"question": question, "language": language, "project": project}
        options = validated(RunOptions, given | {"web": web, "budget": budget}, str)
        keep_within(self._session.settings.config.run, options)
        asked = digest(options.model_dump_json(exclude_none=True), repr((columns, rows)), length=12)
        return await self._fill(f"grid-{asked}", options, columns, rows)

    async def update_grid(
        self, run_id: GridId, columns: Columns = None, rows: Rows = None
    ) -> GridPage:
        """Give a grid other columns or rows: list all that it should have. Only new cells cost."""
        await executions.find(self._session, run_id)
        return await self._fill(run_id, RunOptions(), columns, rows)

    async def get_grid(
        self,
        run_id: GridId,
        wait_seconds: Annotated[
            float, Field(ge=0, description=f"Wait for it to end, for up to {LONGEST_WAIT} s.")
        ] = 0,
        offset: Annotated[int, Field(ge=0, description="How many rows to pass over.")] = 0,
        limit: Limit = 25,
    ) -> GridPage:
        """A grid's status and some of its rows. To count or sum them, use query_tables."""
        session = self._session
        await errands.wait(session, run_id, min(wait_seconds, LONGEST_WAIT))
        run = await inspection.get_run(session, run_id)
        grid = await reading.get_grid(session, run_id, evidence=False)
        names = [column.name for column in grid.columns]
        return GridPage(
            run_id=run_id,
            status=grid.status,
            next=results.next_for_a_grid(grid.status),
            message=run.message,
            progress=await reading.grid_progress(session, run_id),
            columns=grid.columns,
            rows=[
                _short(row.name, dict(zip(names, row.cells, strict=True)))
                for row in grid.rows[offset : offset + limit]
            ],
            usage=grid.usage,
        )

    async def get_grid_cell(self, run_id: GridId, row: str, column: str) -> CellEvidence:
        """The quotations and saved passages behind one cell, by its row's and column's names."""
        return await reading.cell_evidence(self._session, run_id, row, column)

    async def correct_grid_cell(
        self,
        run_id: GridId,
        row: str,
        column: str,
        text: Annotated[
            str | None, Field(description='"": not stated. null: undo the correction.')
        ],
    ) -> Cell:
        """Put in a value that the user gave you. It is marked as theirs, so never your own."""
        return await changing.correct_cell(self._session, run_id, row, column, text)

    async def list_tables(self, project: Project = None) -> Tables:
        """The grids and the library's tables that query_tables can read, with their columns."""
        return Tables(tables=await tables.listing(self._session, project))

    async def query_tables(
        self, sql: Annotated[str, Field(description="One SQLite SELECT.")], project: Project = None
    ) -> QueryRows:
        """Count, sum or filter grids and the library's tables. Pass on the notes with a count."""
        notes: list[str] = []
        with notices.listening(lambda notice: notes.append(notice.text)):
            found = await tables.query(self._session, sql, project, _MOST_QUERY_ROWS)
        return QueryRows(columns=found.columns, rows=found.rows, notes=notes)

    async def _fill(
        self, run_id: str, options: RunOptions, columns: list[str] | None, rows: list[str] | None
    ) -> GridPage:
        options = options.but(approve=False)  # Nobody is there to be asked.
        request = starting.prepare_grid(
            self._session, options, run_id=run_id, columns=columns or (), rows=rows or ()
        )
        await starting.start_grid(self._session, request)
        return await self.get_grid(run_id)


def _short(name: str, cells: dict[str, Cell]) -> ShortRow:
    return ShortRow(
        name=name,
        values={key: cell.value for key, cell in cells.items() if cell.status == "found"},
        without_value={key: cell.status for key, cell in cells.items() if cell.status != "found"},
        corrected_by_user=[key for key, cell in cells.items() if cell.author == "user"],
    )

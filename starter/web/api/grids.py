"""Starting, reading, correcting and downloading grids. A grid is a run, so /runs steers it."""

import asyncio
from typing import Annotated

from fastapi import APIRouter, Header, Query, Request, Response
from pydantic import Field

from masthead.errors import InputError
from masthead.models.base import Frozen
from masthead.models.grid import Cell, Grid, GridColumn, GridColumnType, GridProgress
from masthead.phrases import Phrase
from masthead.publishing.grids.files import GridFormat, grid_files
from masthead.publishing.grids.words import title_of
from masthead.settings.files import validated
from masthead.settings.options import RunOptions
from masthead.text import digest
from starter.app.grids import adding, changing, reading, starting
from starter.app.runs import executions
from starter.web.api.attachments import attachment
from starter.web.api.bodies import RequestBody
from starter.web.api.statuses import RunAnswer, described, warnings_heard
from starter.web.api.uploads import FILE, body_with_files, either_body
from starter.web.context import InSession
from starter.web.grid_views import CellView, GridChanges, cell_view, changes_of

router = APIRouter(prefix="/grids", tags=["Grids"])

Row = Annotated[str, Query(description="Its name, or its id.")]
_FILES = {"type": "array", "items": FILE, "description": "Documents. Each is a row, unless named."}
_ROWS_FILE = FILE | {"description": "A CSV file or a spreadsheet of the things' names."}
_MEDIA_TYPES = {
    "json": "application/json",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "csv": "text/csv",
    "html": "text/html",
}


class AskedColumn(RequestBody):
    name: str
    question: str = ""
    type: GridColumnType = "text"


class AskedColumns(RequestBody):
    columns: list[AskedColumn | str] = Field([], description='A string is "NAME (type): QUESTION".')

    def asked(self) -> list[GridColumn | str]:
        return [c if isinstance(c, str) else GridColumn(**dict(c)) for c in self.columns]


class NewRows(RequestBody):
    rows: list[str] = Field([], description="The names of things to research.")


class NewGrid(AskedColumns, NewRows):
    """The options of `masthead grid`. With no rows and no files, the rows are the library's."""

    question: str | None = Field(None, description="The Editor makes columns of it, if needed.")
    id: str | None = Field(None, description="The same id again updates that grid.")
    project: str | None = None
    language: str | None = None
    web: bool | None = None
    share: list[str] | None = Field(None, description="Private terms that may go in web queries.")
    budget: float | None = Field(None, description="Park before models cost more, in US dollars.")
    max_tokens: int | None = None
    approve: bool | None = Field(None, description="Wait for approval after the first three rows.")

    def options(self) -> RunOptions:
        given = self.model_dump(exclude={"id", "columns", "rows"}, exclude_none=True)
        return validated(RunOptions, given, str)


class ColumnsAnswer(AskedColumns):
    """With neither columns nor feedback, it accepts those that were shown."""

    feedback: str | None = None


class Correction(RequestBody):
    row: str = Field(description="Its name, or its id.")
    column: str
    text: str | None = Field(description='"": it is not stated. null: take the correction back.')


class GridStanding(Frozen):
    run: RunAnswer
    progress: GridProgress
    of_report: bool  # A report ordered it, and `run` is that report's.
    of_library: bool  # Its rows are the documents of a library.


_AS_SHOWN = ColumnsAnswer()


@router.post(
    "",
    status_code=201,
    responses={200: {"model": RunAnswer, "description": "It existed, and is brought up to date."}},
    openapi_extra=either_body(NewGrid, files=_FILES, rows_file=_ROWS_FILE),
)
async def start_grid(
    session: InSession,
    request: Request,
    response: Response,
    idempotency_key: Annotated[str | None, Header()] = None,
) -> RunAnswer:
    """Returns at once. In an update, given columns and rows replace the old, and files add."""
    wanted, parts = await body_with_files(request, NewGrid, "files", "rows_file")
    run_id = wanted.id or (idempotency_key and f"grid-{digest(idempotency_key, length=12)}")
    with warnings_heard() as warnings:
        prepared = await asyncio.to_thread(
            starting.prepare_grid,
            session,
            wanted.options(),
            run_id=run_id or None,
            columns=wanted.asked(),
            rows=wanted.rows,
            rows_file=next(iter(parts["rows_file"]), None),
            uploads=parts["files"],
        )
        started = await starting.start_grid(session, prepared)
    response.status_code = 201 if started.is_new else 200
    response.headers["Location"] = f"/api/grids/{started.run.id}"
    return await described(session, started.run.id, warnings)


@router.get("/{run_id}")
async def get_grid(session: InSession, run_id: str, evidence: bool = True) -> Grid:
    """`grid.json`, as far as it is filled. Without `evidence`, it has only the values."""
    return await reading.get_grid(session, run_id, evidence=evidence)


@router.get("/{run_id}/progress")
async def get_grid_progress(session: InSession, run_id: str) -> GridStanding:
    """Cheap enough to poll. `progress.revision` rises with every change."""
    progress, run = (
        await reading.grid_progress(session, run_id),
        await executions.find(session, run_id),
    )
    return GridStanding(
        run=await described(session, run_id),
        progress=progress,
        of_report=not run.brief.grid,
        of_library=not run.brief.documents,
    )


@router.get("/{run_id}/changes")
async def get_grid_changes(
    session: InSession, run_id: str, seen: Annotated[str, Query(max_length=30)] = ""
) -> GridChanges:
    """The rows that have changed since the answer that gave `seen`. Without it, all rows."""
    grid = await reading.get_grid(session, run_id, evidence=False)
    return await asyncio.to_thread(changes_of, grid, seen)


@router.get("/{run_id}/grid.{format}", response_class=Response)
async def download_grid(session: InSession, run_id: str, format: GridFormat) -> Response:
    grid = await reading.get_grid(session, run_id)
    files = await asyncio.to_thread(grid_files, grid, [format])
    headers = attachment(title_of(grid), f"grid.{format}")
    return Response(files[format], media_type=_MEDIA_TYPES[format], headers=headers)


@router.get("/{run_id}/cell")
async def get_cell(
    session: InSession, run_id: str, row: Row, column: str, language: str = "en"
) -> CellView:
    """A cell with its passages. Their places, such as "page 2", are worded in `language`."""
    return cell_view(await reading.cell_evidence(session, run_id, row, column), language)


@router.put("/{run_id}/cell")
async def correct_cell(session: InSession, run_id: str, body: Correction) -> Cell:
    """The correction is marked as the user's, and outlasts every update of the grid."""
    return await changing.correct_cell(session, run_id, body.row, body.column, body.text)


@router.post("/{run_id}/approve")
async def approve_columns(
    session: InSession, run_id: str, body: ColumnsAnswer = _AS_SHOWN
) -> RunAnswer:
    await changing.approve_columns(session, run_id, columns=body.asked(), feedback=body.feedback)
    return await described(session, run_id)


@router.put("/{run_id}/columns", status_code=202)
async def change_columns(session: InSession, run_id: str, body: AskedColumns) -> RunAnswer:
    """These become its columns. Only new and changed ones are read."""
    await reading.grid_progress(session, run_id)  # Or else an unknown id would start a new grid.
    if not body.columns:
        raise InputError(Phrase("no_columns", "A grid needs at least one column."))
    prepared = starting.prepare_grid(session, RunOptions(), run_id=run_id, columns=body.asked())
    await starting.start_grid(session, prepared)
    return await described(session, run_id)


@router.post("/{run_id}/rows", status_code=202, openapi_extra=either_body(NewRows, files=_FILES))
async def add_rows(session: InSession, request: Request, run_id: str) -> RunAnswer:
    """Adds names or files to the rows that it has."""
    wanted, parts = await body_with_files(request, NewRows, "files")
    with warnings_heard() as warnings:
        await adding.add_rows(session, run_id, wanted.rows, parts["files"])
    return await described(session, run_id, warnings)

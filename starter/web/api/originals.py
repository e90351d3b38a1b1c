"""The sources behind the citations of a report or a grid: their pages, text and files."""

from pathlib import PurePosixPath
from typing import Annotated
from urllib.parse import quote

from fastapi import APIRouter, Path, Query, Response
from pydantic import StringConstraints

from masthead.models.evidence import PageBox, Passage
from masthead.publishing.grids.words import title_of
from starter.app.grids.reading import get_grid
from starter.app.reports import originals, packing, stored
from starter.app.reports.originals import MOST_PASSAGES_AT_ONCE, Original
from starter.web.api.attachments import attachment
from starter.web.api.reports import VersionNumber
from starter.web.context import InSession

router = APIRouter(tags=["Originals"])

_Whole = Annotated[bool, Query(alias="originals", description="Pack private files whole.")]
_Span = Annotated[str, StringConstraints(pattern=r"^[0-9]{1,7}-[0-9]{1,7}$")]
_Spans = Annotated[
    list[_Span], Query(max_length=200, description="Characters of the passage, such as 12-40.")
]


@router.get("/runs/{run_id}/report.zip", response_class=Response)
async def download_zip(
    session: InSession,
    run_id: str,
    version: VersionNumber = None,
    whole: _Whole = False,
) -> Response:
    """The report with its cited pages and passages, to be checked offline."""
    report = await stored.get_report(session, run_id, version)
    data = await packing.report_zip(session, run_id, report.version, whole=whole)
    headers = attachment(report.title, f"v{report.version}{'-originals' * whole}.zip")
    return Response(data, media_type="application/zip", headers=headers)


@router.get("/grids/{run_id}/grid.zip", response_class=Response)
async def download_grid_zip(session: InSession, run_id: str, whole: _Whole = False) -> Response:
    """The same for a grid."""
    title = title_of(await get_grid(session, run_id, evidence=False))
    data = await packing.grid_zip(session, run_id, whole=whole)
    headers = attachment(title, f"grid{'-originals' * whole}.zip")
    return Response(data, media_type="application/zip", headers=headers)


@router.get("/runs/{run_id}/passages/{passage_id}")
async def find_original(session: InSession, run_id: str, passage_id: str) -> Original:
    """A passage, where it stands in its source, and what is kept of that source."""
    return await originals.original_of(session, run_id, passage_id)


@router.get("/runs/{run_id}/passages/{passage_id}/marks")
async def mark_words(
    session: InSession, run_id: str, passage_id: str, span: _Spans
) -> tuple[PageBox, ...]:
    """Where these words are printed, if they can be placed. A scan takes some seconds."""
    edges = (each.partition("-") for each in span)
    spans = [(int(start), int(end)) for start, _, end in edges]
    return await originals.marks_of(session, run_id, passage_id, spans)


@router.get("/runs/{run_id}/sources/{source_id}/pages/{number}", response_class=Response)
async def draw_page(
    session: InSession, run_id: str, source_id: str, number: Annotated[int, Path(ge=1)]
) -> Response:
    """A page of a PDF or a scan, as PNG or JPEG."""
    picture = await originals.page_of(session, run_id, source_id, number)
    return Response(picture.data, media_type=f"image/{picture.format}")


@router.get("/runs/{run_id}/sources/{source_id}/text")
async def read_source(
    session: InSession,
    run_id: str,
    source_id: str,
    start: Annotated[int, Query(ge=0, le=10**6)] = 0,
    count: Annotated[int, Query(ge=1, le=MOST_PASSAGES_AT_ONCE)] = MOST_PASSAGES_AT_ONCE,
) -> list[Passage]:
    """The saved text of any source, as passages in order."""
    return await originals.text_of(session, run_id, source_id, start, count)


@router.get("/runs/{run_id}/sources/{source_id}/file", response_class=Response)
async def download_original(
    session: InSession, run_id: str, source_id: str, name: str | None = None
) -> Response:
    """The file as it was given or fetched. `name` chooses among those that a query read."""
    file = await originals.file_of(session, run_id, source_id, name)
    saved_as = quote(PurePosixPath(file.name).name, safe="")
    # Never under its own type, so that no browser shows it as a page of this site.
    headers = {
        "Content-Disposition": f"attachment; filename*=UTF-8''{saved_as}",
        "Content-Security-Policy": "default-src 'none'; sandbox",
    }
    return Response(file.data, media_type="application/octet-stream", headers=headers)

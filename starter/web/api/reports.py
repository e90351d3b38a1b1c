"""A run's report: its files and its evidence."""

import asyncio
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Response

from masthead.models.report import Format
from starter.app.reports import comparing, evidence, files, rendering, sentences, stored
from starter.app.reports.comparing import VersionComparison
from starter.app.reports.sentences import LastSeen
from starter.web.api.attachments import attachment
from starter.web.context import InSession
from starter.web.reading import ReaderView, view_of

router = APIRouter(prefix="/runs/{run_id}", tags=["Reports"])

VersionNumber = Annotated[int | None, Query(ge=1, lt=2**31, description="Default: the latest.")]
_OFFICE = "application/vnd.openxmlformats-officedocument"
_MEDIA_TYPES = {
    "md": "text/markdown",
    "pdf": "application/pdf",
    "docx": f"{_OFFICE}.wordprocessingml.document",
    "html": "text/html",
    "xlsx": f"{_OFFICE}.spreadsheetml.sheet",
    "bib": "text/x-bibtex",
    "json": "application/json",
}


@router.get("/report.{format}", response_class=Response)
async def download_report(
    session: InSession, run_id: str, format: Literal[Format, "json"], version: VersionNumber = None
) -> Response:
    """A format that the run did not publish is made now."""
    report = await stored.get_report(session, run_id, version)
    if format == "json":  # It is the report itself, so no stored file need be loaded.
        data = await asyncio.to_thread(rendering.report_json, report)
    else:
        data = await files.report_file(session, run_id, format, report.version)
    headers = attachment(report.title, f"v{report.version}.{format}")
    return Response(data, media_type=_MEDIA_TYPES[format], headers=headers)


@router.get("/reading")
async def read_report(session: InSession, run_id: str, version: VersionNumber = None) -> ReaderView:
    """The report, with where each claim's words stand in its passages, and the panel's votes."""
    report, reviews = await evidence.reviewed_report(session, run_id, version)
    return (await asyncio.to_thread(view_of, report)).but(reviews=reviews)


@router.get("/claims/{claim_id}")
async def find_sentence(session: InSession, run_id: str, claim_id: str) -> LastSeen:
    """The latest version that has this sentence, and its words there."""
    return await sentences.last_seen(session, run_id, claim_id)


@router.get("/changes")
async def compare_versions(
    session: InSession, run_id: str, before: VersionNumber = None, after: VersionNumber = None
) -> VersionComparison:
    """The facts that differ. By default, between the latest version and the one before it."""
    return await comparing.compare(session, run_id, before, after)

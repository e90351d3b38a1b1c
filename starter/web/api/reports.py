"""A run's report: its files, its evidence, and further work on it."""

import asyncio
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Response

from masthead.models.base import Frozen
from masthead.models.report import Format
from starter.app.reports import comparing, evidence, files, followups, sentences, stored
from starter.app.reports.comparing import VersionComparison
from starter.app.reports.sentences import LastSeen
from starter.web.api.attachments import attachment
from starter.web.api.bodies import FollowUpQuestion, Interval, Rewrite
from starter.web.api.statuses import RunAnswer, described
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


class CheckedAnswer(Frozen):
    answer: str | None  # Markdown with numbered citations. None: see the message.
    passages: list[str]  # The id of the passage behind each number.
    message: str
    reading: ReaderView | None


@router.get("/report.{format}", response_class=Response)
async def download_report(
    session: InSession, run_id: str, format: Literal[Format, "json"], version: VersionNumber = None
) -> Response:
    """A format that the run did not publish is made now."""
    report = await stored.get_report(session, run_id, version)
    data = await files.report_file(session, run_id, format, report.version)
    headers = attachment(report.title, f"v{report.version}.{format}")
    return Response(data, media_type=_MEDIA_TYPES[format], headers=headers)


@router.get("/reading")
async def read_report(session: InSession, run_id: str, version: VersionNumber = None) -> ReaderView:
    """The report, with where each claim's words stand in its passages, and the panel's votes."""
    report = await stored.get_report(session, run_id, version)
    view = await asyncio.to_thread(view_of, report)
    return view.but(reviews=await evidence.reviews(session, report))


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


@router.post("/ask")
async def ask_about_report(
    session: InSession, run_id: str, body: FollowUpQuestion
) -> CheckedAnswer:
    """Waits for the answer, which is checked as a section is."""
    answer = await followups.ask(session, run_id, body.question, body.language)
    report = answer.report
    text, passages = followups.numbered(report) if report else (None, [])
    reading = await asyncio.to_thread(view_of, report) if report else None
    return CheckedAnswer(answer=text, passages=passages, message=answer.message, reading=reading)


@router.post("/redo", status_code=202)
async def redo_section(session: InSession, run_id: str, body: Rewrite) -> RunAnswer:
    await followups.redo(session, run_id, str(body.section), body.instruction)
    return await described(session, run_id)


@router.post("/refresh", status_code=202)
async def refresh_report(session: InSession, run_id: str) -> RunAnswer:
    await followups.refresh(session, run_id)
    return await described(session, run_id)


@router.put("/schedule")
async def schedule_refreshes(session: InSession, run_id: str, body: Interval) -> RunAnswer:
    await followups.refresh_every(session, run_id, body.every)
    return await described(session, run_id)


@router.delete("/schedule", status_code=204)
async def stop_refreshes(session: InSession, run_id: str) -> None:
    await followups.stop_refreshing(session, run_id)

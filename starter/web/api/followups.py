"""Further work on a finished report: questions, rewrites, other sources and refreshes."""

import asyncio
from datetime import datetime

from fastapi import APIRouter, Request

from masthead.models.base import Frozen
from starter.app.reports import answers, followups, sources
from starter.app.reports.answers import AnswerStatus, Exchange
from starter.app.reports.sources import ReportSources, SourceRequest
from starter.web.api.bodies import FollowUpQuestion, Interval, Placing, Rewrite
from starter.web.api.statuses import RunAnswer, described, warnings_heard
from starter.web.api.uploads import FILE, body_with_files, either_body
from starter.web.context import InSession
from starter.web.reading import ReaderView, view_of

router = APIRouter(prefix="/runs/{run_id}", tags=["Reports"])


class CheckedAnswer(Frozen):
    id: str
    question: str
    version: int  # Of the report that it was asked of.
    asked_at: datetime
    status: AnswerStatus
    answer: str | None  # Markdown with numbered citations. None: see the status and the message.
    passages: list[str]  # The id of the passage behind each number.
    message: str
    reading: ReaderView | None


@router.post("/ask")
async def ask_about_report(
    session: InSession, run_id: str, body: FollowUpQuestion
) -> CheckedAnswer:
    """The answer is checked as a section is, and stored with the run."""
    if body.wait:
        return await _shown(await answers.ask(session, run_id, body.question, body.language))
    answer_id = await answers.start_asking(session, run_id, body.question, body.language)
    return await get_answer(session, run_id, answer_id)


@router.get("/answers")
async def list_answers(session: InSession, run_id: str) -> list[CheckedAnswer]:
    """The oldest first."""
    return [await _shown(each) for each in await answers.list_answers(session, run_id)]


@router.get("/answers/{answer_id}")
async def get_answer(session: InSession, run_id: str, answer_id: str) -> CheckedAnswer:
    return await _shown(await answers.get_answer(session, run_id, answer_id))


@router.post("/answers/{answer_id}/insert")
async def insert_answer(
    session: InSession, run_id: str, answer_id: str, body: Placing
) -> RunAnswer:
    """Puts it at the end of a section, with its evidence, as a new version."""
    await answers.insert(session, run_id, answer_id, str(body.section))
    return await described(session, run_id)


@router.get("/sources")
async def list_report_sources(session: InSession, run_id: str) -> ReportSources:
    """What the latest version cites, and what was added and excluded."""
    return await sources.list_sources(session, run_id)


@router.post(
    "/redo",
    status_code=202,
    openapi_extra=either_body(Rewrite, files={"type": "array", "items": FILE}),
)
async def redo_section(session: InSession, run_id: str, request: Request) -> RunAnswer:
    """Rewrites a section, or reworks the sentences that added and excluded sources touch."""
    wanted, parts = await body_with_files(request, Rewrite, "files")
    section = None if wanted.section is None else str(wanted.section)
    changes = SourceRequest(
        uploads=parts["files"], urls=wanted.urls, exclude=[*map(str, wanted.exclude)]
    )
    with warnings_heard() as warnings:
        await followups.redo(
            session, run_id, section, wanted.instruction, changes, builds_on=wanted.version
        )
    return await described(session, run_id, warnings)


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


async def _shown(exchange: Exchange) -> CheckedAnswer:
    report = exchange.report
    text, passages = answers.numbered(report) if report else (None, [])
    return CheckedAnswer(
        **exchange.model_dump(exclude={"report", "needs_attention"}),
        answer=text,
        passages=passages,
        reading=await asyncio.to_thread(view_of, report) if report else None,
    )

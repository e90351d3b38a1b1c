"""Reads runs' status and logs. It starts no service except Postgres."""

import asyncio
from collections.abc import Sequence
from datetime import datetime
from typing import Literal

from temporalio.service import RPCError

from activities.temporal import schedules
from masthead.models.base import Frozen
from masthead.models.brief import OPEN_STATUSES, Status
from masthead.models.causes import Cause
from masthead.models.outline import Outline
from masthead.models.report import Usage
from memory.history import calls, messages, reports, runs, steps
from memory.history.messages import Logged
from memory.history.reports import Version
from memory.history.runs import Run
from memory.history.steps import RecordedStep
from starter.app import notices
from starter.app.errors import operation
from starter.app.runs import executions
from starter.app.session import Session
from starter.app.workforce import vacancies

# What the user must do for the run to go on. After "raise_limit" and "mend" comes a resume.
Remedy = Literal["answer", "approve", "raise_limit", "mend", "resume"]


class RunStatus(Frozen):
    run_id: str
    status: Status
    cause: Cause | None  # Why it waits or has stopped.
    message: str  # The same, in English.
    remedy: Remedy | None
    question: str
    project: str
    language: str
    created_at: datetime
    usage: Usage
    version: int | None
    versions: tuple[Version, ...]
    is_grid: bool
    is_refresh: bool  # The latest work, done or under way, is a refresh.
    is_redo: bool  # It is a rewrite, or a change of sources.
    formats: tuple[str, ...]  # Those in which the latest version was published.
    gaps: tuple[str, ...]
    outline: Outline | None
    outline_id: str | None  # Set while that outline awaits approval.
    questions: tuple[str, ...]  # The Editor's, while they await answers.
    steps: tuple[RecordedStep, ...]  # Those under way.
    missing_capabilities: tuple[str, ...]
    next_refresh: datetime | None
    services_up: bool
    history_url: str | None  # In Temporal's UI.


@operation
async def list_runs(session: Session, project: str | None = None, limit: int = 50) -> list[Run]:
    """Newest first."""
    return await current(session, await runs.listing(await session.db(), project, limit))


@operation
async def get_run(session: Session, run_id: str) -> Run:
    [run] = await current(session, [await executions.find(session, run_id)])
    return run


@operation
async def status(session: Session, run_id: str) -> RunStatus:
    run = await get_run(session, run_id)
    db, is_open = await session.db(), run.status in OPEN_STATUSES
    versions = await reports.versions(db, run_id)
    client = await session.client_if_up() if versions else None
    proposal, services_up = proposal_of(run), session.stack.addresses() is not None
    return RunStatus(
        run_id=run_id,
        status=run.status,
        cause=run.cause,
        message=run.message,
        remedy=remedy_for(run) or ("resume" if is_open and not services_up else None),
        question=run.brief.question,
        project=run.brief.project,
        language=run.brief.language,
        created_at=run.created_at,
        usage=await calls.usage(db, run_id),
        version=run.version,
        versions=tuple(versions),
        is_grid=run.brief.grid,
        is_refresh=run.brief.refresh,
        is_redo=run.brief.redo is not None,
        # An edited version has no stored files. They are made when they are asked for.
        formats=await reports.formats(db, run_id, run.version) or run.brief.formats
        if run.version
        else (),
        gaps=await reports.gaps(db, run_id, run.version) if run.version else (),
        outline=run.outline,
        outline_id=proposal.id if proposal else None,
        questions=questions_of(run),
        steps=tuple(await steps.listing(db, run_id, unfinished=True)) if is_open else (),
        missing_capabilities=tuple(await vacancies(session)) if run.status == "running" else (),
        next_refresh=await schedules.next_refresh(client, run_id) if client else None,
        services_up=services_up,
        history_url=executions.ui_address(session, run_id),
    )


@operation
async def log(session: Session, run_id: str, after: int = 0) -> list[Logged]:
    await executions.find(session, run_id)
    return await messages.listing(await session.db(), run_id, after=after)


@operation
async def current(session: Session, found: Sequence[Run]) -> list[Run]:
    """The runs, checked against their workflows if Temporal is there to be asked."""
    any_open = any(run.status in OPEN_STATUSES for run in found)
    client = await session.client_if_up() if any_open else None
    if client is None:
        return list(found)
    try:
        return await asyncio.gather(*(executions.reconciled(session, client, run) for run in found))
    except RPCError as error:
        notices.warn(f"Temporal did not answer ({error.message}), so a status may be out of date.")
        return list(found)


def questions_of(run: Run) -> tuple[str, ...]:
    if run.status == "awaiting_approval" and run.brief.clarify:
        return tuple(each.question for each in run.brief.clarifications)
    return ()


def proposal_of(run: Run) -> Outline | None:
    return run.outline if run.status == "awaiting_approval" and not questions_of(run) else None


def remedy_for(run: Run) -> Remedy | None:
    match run.status:
        case "awaiting_approval":
            return "answer" if questions_of(run) else "approve"
        case "parked":
            return "raise_limit" if run.is_held_by("over_budget", "over_tokens") else "mend"
        case "cancelled" | "failed":
            return "resume"
        case _:
            return None

"""Sets an existing run going again."""

import asyncio
import time

from activities.temporal.executions import is_open, start_run, terminate
from masthead.models.brief import OPEN_STATUSES, Brief
from masthead.models.profile import profile_for
from masthead.models.team import Team
from masthead.phrases import Phrase
from masthead.settings.options import RunOptions
from masthead.settings.staffing import chat_models, names_a_model, require_prices
from memory.history import runs
from memory.history.runs import Run
from starter.app import notices
from starter.app.errors import Conflict, operation
from starter.app.handover import require_language
from starter.app.runs import executions
from starter.app.runs.stalls import is_stalled
from starter.app.session import Session
from starter.app.workforce import Workforce

MENDING_SECONDS = 30


@operation
async def resume(session: Session, run_id: str, changes: RunOptions | None = None) -> Run:
    """`changes` may set a new budget, token limit, deadline or model."""
    changes = changes or RunOptions()
    run = await executions.find(session, run_id)
    if run.status == "complete":
        if changes.budget or changes.max_tokens:  # For its follow-up work.
            await runs.amend(await session.db(), run_id, amended(session, run, changes))
        return run

    brief = amended(session, run, changes)
    workforce = Workforce(session, run_id, brief.team)
    await workforce.engage()
    # Read it again: the workers may have finished it as soon as they were started.
    run = await workforce.during(_once_mended(session, run_id))
    if is_stalled(run):
        return run
    client = await session.client()
    if run.status in OPEN_STATUSES and _needs_new_execution(run, brief):
        async with session.exclusive(run_id):
            await terminate(client, run_id, "Started again, with another profile or deadline")
            return await reopen(session, run_id, brief)
    if run.status in OPEN_STATUSES:
        await runs.amend(await session.db(), run_id, brief)
        if brief.deadline_seconds != run.brief.deadline_seconds:
            notices.warn(
                Phrase(
                    "deadline_kept",
                    "A running run keeps its deadline. To change it, cancel and then resume.",
                )
            )
        if run.status == "awaiting_approval" and await is_open(client, run_id):
            return run
        try:
            is_woken = await workforce.deliver(run_id, "resume")
        except Conflict:  # It got to its end meanwhile, and is storing that.
            is_woken = True
        run = await executions.find(session, run_id)
        if is_woken:
            return run
    if run.status == "complete":
        return run
    await workforce.during(until_closed(session, run_id))
    async with session.exclusive(run_id):
        now = await executions.find(session, run_id)
        is_taken_up = now.status in OPEN_STATUSES and await is_open(client, run_id)
        return now if is_taken_up else await reopen(session, run_id, brief)


def _needs_new_execution(run: Run, brief: Brief) -> bool:
    """A workflow can change neither its profile nor its deadline midway.

    A deadline is not worth the calls that a running one has in flight.
    """
    moves_deadline = brief.deadline_seconds != run.brief.deadline_seconds
    return profile_for(brief) != profile_for(run.brief) or (
        moves_deadline and run.status != "running"
    )


async def until_closed(session: Session, run_id: str) -> None:
    """A run's status is final slightly before its workflow closes."""
    while (await executions.find(session, run_id)).status not in OPEN_STATUSES:
        if not await is_open(await session.client(), run_id):
            return
        await asyncio.sleep(0.1)


async def reopen(session: Session, run_id: str, brief: Brief) -> Run:
    """A new execution of a run that has ended. Every finished step is reused from its record."""
    await runs.reopen(await session.db(), run_id, brief)
    run = await executions.find(session, run_id)
    await start_run(await session.client(), run_id, brief)
    return run


async def _once_mended(session: Session, run_id: str) -> Run:
    """Wait a while for a stall to end, since Temporal retries a workflow only now and then."""
    deadline = time.monotonic() + MENDING_SECONDS
    while True:
        run = await executions.find(session, run_id)
        if run.status == "running" or is_stalled(run):
            run = await executions.reconciled(session, await session.client(), run)
        if not is_stalled(run) or time.monotonic() > deadline:
            return run
        await asyncio.sleep(0.3)


def amended(session: Session, run: Run, options: RunOptions) -> Brief:
    """The brief with any new caps, and with the settings that the user has mended since."""
    caps = {
        "budget_usd": options.budget,
        "max_tokens": options.max_tokens,
        "deadline_seconds": options.deadline,
    }
    brief = run.brief.but(**{name: value for name, value in caps.items() if value})
    if brief.team is None and not options.model:
        return brief
    now = session.settings.team(options.model, web=brief.web)
    team = (brief.team or now).but(prices=(brief.team or now).prices | now.prices)
    if run.status in {"parked", "failed", "partial"}:
        team = _mended(session, run, team, now)
    if options.model:
        team = _with_models(team, now)
    if brief.team and chat_models(team) != chat_models(brief.team):
        require_language(team, brief.language)
        notices.tell(f"The run goes on with {', '.join(chat_models(team))}.")
    if brief.budget_usd:
        require_prices(team)
    return brief.but(team=team)


def _mended(session: Session, run: Run, team: Team, now: Team) -> Team:
    """Update the team from the settings. Models change only if they may have stopped the run."""
    config = session.settings.config

    has_failed = run.status == "failed"
    if names_a_model(config) and (has_failed or run.is_held_by("chat_model")):
        team = _with_models(team, now)
    if config.models.embedding and (has_failed or run.is_held_by("ranking_model")):
        team = team.but(embedding=now.embedding, reranker=now.reranker)
    if config.search.engines:
        team = team.but(engines=now.engines)
    return team.but(
        context_window=config.models.context_window or team.context_window,
        model_timeout=config.models.timeout or team.model_timeout,
    )


def _with_models(team: Team, now: Team) -> Team:
    return team.but(
        fast=now.fast,
        smart=now.smart,
        agents=now.agents,
        profile=now.profile,
        context_window=now.context_window,
    )

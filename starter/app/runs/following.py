"""Follows a run until it ends, or needs the user."""

import asyncio
from collections.abc import AsyncGenerator, Awaitable, Callable
from functools import partial
from typing import TypeVar

from masthead.agents.roster import CHIEF_EDITOR
from masthead.models.base import Frozen
from masthead.models.brief import OPEN_STATUSES
from masthead.models.report import Usage
from memory.history import calls, messages, steps
from memory.history.messages import Logged
from memory.history.runs import Run
from memory.history.steps import RecordedStep
from starter.app.connection import patiently
from starter.app.errors import explained, operation
from starter.app.runs import executions
from starter.app.session import Session
from starter.app.workforce import Workforce, unless_failed

POLL_SECONDS = 0.1
LOCAL_POLL_SECONDS = 0.5  # A local model takes minutes, and needs this machine's cores.
_POLLS_PER_VIEW = 3  # The status is checked at each poll, and the progress at every third.

T = TypeVar("T")


class Snapshot(Frozen):
    """The whole present state, so one that was missed is made good by the next."""

    run: Run
    steps: tuple[RecordedStep, ...]  # Those under way, each with its draft so far.
    usage: Usage


Event = Logged | Snapshot


async def follow(
    session: Session, run_id: str, *, after: int = 0, patrol: bool = True
) -> AsyncGenerator[Event, None]:
    """Each message numbered above `after`, and snapshots. The last is of a run that is not running.

    With `patrol`, the services are started, and restarted if they crash. A server leaves that to
    `keep_watch`.
    """
    with explained():
        run = await executions.find(session, run_id)
        events = _events(session, run, after)
        if not (patrol and run.status in OPEN_STATUSES):
            async for event in events:
                yield event
            return

        async def reconcile() -> None:
            await executions.reconciled(session, await session.client(), run)

        workforce = Workforce(session, None, run.brief.team)
        await workforce.engage()
        await patiently(reconcile)

        async def next_event() -> Event | None:
            return await anext(events, None)

        async with workforce.patrolled(reconcile) as watch:
            while latest := await unless_failed(watch, next_event()):
                yield latest


@operation
async def look(session: Session, run_id: str, after: int = 0) -> tuple[list[Logged], Snapshot]:
    """New messages and a snapshot. The run is read first, so an ended run has all its messages."""
    run, db = await executions.find(session, run_id), await session.db()
    logged = await messages.listing(db, run_id, after=after)
    is_open = run.status in OPEN_STATUSES
    unfinished = await steps.listing(db, run_id, unfinished=True) if is_open else []
    # The Chief Editor's own steps are bookkeeping, which matters only when it fails.
    shown = tuple(step for step in unfinished if step.agent != CHIEF_EDITOR.id or step.reason)
    return logged, Snapshot(run=run, steps=shown, usage=await calls.usage(db, run_id))


async def outlasting_outages(session: Session, run: Run, attempt: Callable[[], Awaitable[T]]) -> T:
    """Retry `attempt` through outages, and meanwhile restart any service that crashes."""
    return await Workforce(session, None, run.brief.team).during(patiently(attempt))


async def _events(session: Session, run: Run, after: int) -> AsyncGenerator[Event, None]:
    team = run.brief.team
    pause = LOCAL_POLL_SECONDS if team and team.is_extractive else POLL_SECONDS
    while True:
        logged, snapshot = await patiently(partial(look, session, run.id, after))
        for message in logged:
            after = message.seq
            yield message
        yield snapshot
        if snapshot.run.status != "running":
            return
        for _ in range(_POLLS_PER_VIEW):
            await asyncio.sleep(pause)
            if (await patiently(partial(executions.find, session, run.id))).status != "running":
                break

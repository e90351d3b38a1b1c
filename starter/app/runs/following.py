"""Follows a run until it ends, or needs the user."""

import asyncio
from functools import partial

from masthead.agents.roster import CHIEF_EDITOR
from masthead.errors import MastheadError
from masthead.models.messages import Approval
from masthead.models.report import Usage
from memory import calls, messages, steps
from memory.runs import Run
from starter.app.connection import patiently
from starter.app.runs import executions
from starter.app.session import Session
from starter.app.workforce import Stopped, Workforce
from starter.cli import outlines, terminal
from starter.cli.delivery import Delivery
from starter.cli.exits import Exit
from starter.cli.outcome import conclude, summary
from starter.cli.progress import Progress, progress_for

POLL_SECONDS = 0.1
LOCAL_POLL_SECONDS = 0.5  # A local model takes minutes, and needs this machine's cores.
_POLLS_PER_VIEW = 3  # The end is noticed at once; the rest need only be as quick as an eye.
_LATE_MESSAGES = 200  # Messages can commit out of order, so the latest are read again.


async def watch(session: Session, run_id: str, delivery: Delivery) -> int:
    delivery.check(run_id)
    run = await executions.find(session, run_id)
    if run.status not in executions.OPEN_STATUSES:
        return await conclude(session, run, delivery)
    workforce = Workforce(session, run_id, run.brief.team)
    await workforce.engage(keep_keys=True)
    run = await executions.reconciled(session, await session.client(), run)
    return await attend(session, workforce, run, delivery)


async def attend(session: Session, workforce: Workforce, run: Run, delivery: Delivery) -> int:
    if delivery.detach:
        run = run.but(status="running", message="")
        return await conclude(session, run, delivery)

    follower = _Follower(session, run, progress_for(run, drafts=delivery.drafts))

    def leave(words: str) -> None:
        follower.progress.stop()
        terminal.say(f"{words}: {delivery.command('resume', run.id)}")
        if delivery.as_json:
            terminal.show_json(summary(follower.run, [], follower.usage))

    session.on_interrupt = lambda: leave("\nThe run goes on. To come back to it")
    try:
        while True:
            run = await workforce.during(follower.until_settled(), follower.reconcile)
            if not (run.status == "awaiting_approval" and run.outline and terminal.can_ask()):
                return await workforce.during(patiently(partial(conclude, session, run, delivery)))
            answer = outlines.ask(run.outline)
            if answer is None:
                return await conclude(session, run, delivery)
            await workforce.engage()  # The user may have been away for days.
            await workforce.during(send_approval(session, run, answer))
    except Stopped:
        leave("The services were stopped. To go on with the run")
        return Exit.FAILED
    finally:
        follower.progress.stop()


async def send_approval(session: Session, run: Run, answer: Approval) -> None:
    answer = answer.but(outline_id=run.outline.id if run.outline else "")
    if not await executions.update(await session.client(), run.id, "approve", answer):
        raise MastheadError(
            f"The run's workflow has ended. Start it again: masthead resume {run.id}"
        )


class _Follower:
    def __init__(self, session: Session, run: Run, progress: Progress) -> None:
        self.run = run
        self.progress = progress
        self.usage = Usage()
        self._session = session
        self._heard: set[int] = set()
        self._since = run.updated_at  # Earlier messages were shown by an earlier command.

    async def until_settled(self) -> Run:
        team, polls = self.run.brief.team, 0
        pause = LOCAL_POLL_SECONDS if team and team.is_small else POLL_SECONDS
        while True:
            self.run = await patiently(lambda: executions.find(self._session, self.run.id))
            settled = self.run.status != "running"
            if settled or polls % _POLLS_PER_VIEW == 0:
                await patiently(partial(self._view, settled))
            if settled:
                self.progress.stop()
                return self.run
            polls += 1
            await asyncio.sleep(pause)

    async def reconcile(self) -> None:
        self.usage = await calls.usage(await self._session.db(), self.run.id)
        await executions.reconciled(self._session, await self._session.client(), self.run)

    async def _view(self, settled: bool) -> None:
        db, run = await self._session.db(), self.run
        after = max(self._heard, default=0) - _LATE_MESSAGES
        for logged in await messages.listing(db, run.id, after=after):
            if logged.seq not in self._heard and logged.at >= self._since:
                self.progress.hear(run, logged.envelope)
            self._heard.add(logged.seq)
        if not settled:
            unfinished = await steps.listing(db, run.id, unfinished=True)
            # The Chief Editor's own steps are bookkeeping, which matters only when it fails.
            shown = [step for step in unfinished if step.agent != CHIEF_EDITOR.id or step.reason]
            self.progress.update(run, shown, self.usage)

"""Follows a run: shows its progress, asks the user for what it needs, and saves its files."""

import sys
from contextlib import aclosing
from functools import partial

from masthead.models.brief import OPEN_STATUSES
from masthead.models.report import Usage
from memory.history.messages import Logged
from memory.history.runs import Run
from starter.app.errors import Stopped
from starter.app.runs import control, inspection
from starter.app.runs.following import Snapshot, follow, outlasting_outages
from starter.app.session import Session
from starter.cli import outlines, questions, terminal
from starter.cli.delivery import Delivery
from starter.cli.exits import Exit
from starter.cli.outcome import conclude, tell_outcome
from starter.cli.progress import PlainProgress, Progress
from starter.cli.running import on_interrupt

# Further work came to nothing, though the run has the status of its last version.
_WITHOUT_A_VERSION = {
    "follow_up_cancelled": Exit.FAILED,
    "follow_up_failed": Exit.FAILED,
    "nothing_rewritten": Exit.NO_EVIDENCE,
    "nothing_added": Exit.NO_EVIDENCE,
}


async def attend(session: Session, run: Run, delivery: Delivery) -> int:
    if delivery.detach and run.status != "complete":
        state = await inspection.status(session, run.id)
        return tell_outcome(
            state.but(status="running", cause=None, message="", remedy=None), delivery
        )
    if run.status not in OPEN_STATUSES:
        return await conclude(session, run.id, delivery)

    audience = _Audience(run, delivery)
    on_interrupt(partial(audience.leave, "\nThe run goes on. To come back to it"))
    try:
        while True:
            run = await audience.watch(session)
            if not (terminal.can_ask() and await _has_replied(session, run)):
                concluding = partial(conclude, session, run.id, delivery)
                code = await outlasting_outages(session, run, concluding)
                return _WITHOUT_A_VERSION.get(run.cause.kind, code) if run.cause else code
    except Stopped:
        audience.leave("The services were stopped. To go on with the run")
        return Exit.FAILED
    finally:
        audience.progress.stop()


async def _has_replied(session: Session, run: Run) -> bool:
    """Put to the user whatever the run waits on, and send it the reply."""
    if run.is_held_by("columns"):
        from starter.cli import grids

        return await grids.has_replied(session, run.id)
    if (asked := inspection.questions_of(run)) and (answers := questions.ask(asked)):
        await control.answer(session, run.id, answers)
        return True
    if (proposal := inspection.proposal_of(run)) and (reply := outlines.ask(proposal)):
        await control.approve(
            session,
            run.id,
            feedback=reply.feedback or None,
            outline=reply.outline,
            outline_id=proposal.id,
        )
        return True
    return False


class _Audience:
    def __init__(self, run: Run, delivery: Delivery) -> None:
        self.progress = _progress_for(run, drafts=delivery.drafts)
        self._delivery = delivery
        self._latest = Snapshot(run=run, steps=(), usage=Usage())
        self._since = run.updated_at  # Earlier messages were shown by an earlier command.
        self._heard = 0

    async def watch(self, session: Session) -> Run:
        """Show progress until the run ends or needs the user."""
        async with aclosing(follow(session, self._latest.run.id, after=self._heard)) as events:
            async for event in events:
                if isinstance(event, Logged):
                    self._heard = event.seq
                    if event.at >= self._since:
                        self.progress.hear(self._latest.run, event.envelope)
                    continue
                self._latest = event
                if event.run.status == "running":
                    await self.progress.look(session, event.run)
                    self.progress.update(event.run, event.steps, event.usage)
        self.progress.stop()
        return self._latest.run

    def leave(self, words: str) -> None:
        run = self._latest.run
        self.progress.stop()
        terminal.say(f"{words}: {self._delivery.command('resume', run.id)}")
        if self._delivery.as_json:
            known = run.model_dump(include={"status", "message", "version", "outline"})
            usage = self._latest.usage.model_dump()
            terminal.show_json({"run_id": run.id, "files": [], "usage": usage} | known)


def _progress_for(run: Run, *, drafts: bool) -> Progress:
    if run.brief.grid:
        from starter.cli.grid_progress import GridDisplay

        return GridDisplay(run)
    if sys.stderr.isatty() and not terminal.console().is_dumb_terminal:
        from starter.cli.board import Board

        return Board(run, drafts=drafts)
    return PlainProgress(run, drafts=drafts)

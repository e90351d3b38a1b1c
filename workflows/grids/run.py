"""A run that is a grid: it reads the documents, settles the columns, and fills the rows."""

import asyncio

from pydantic import ValidationError
from temporalio import workflow
from temporalio.exceptions import ApplicationError, FailureError, is_cancelled_exception

from activities.tasks.coordinating import CloseRun, OpenRun, Playbook
from activities.tasks.grids import AdoptColumns, ConsultGrid, LayOutRows, ProposeColumns
from masthead.models.brief import Brief, Publication
from masthead.models.causes import Cause
from masthead.models.jobs import GRID_WORKFLOW
from masthead.text import digest
from memory import collections
from workflows.grids.filling import fill_grid
from workflows.indexing import index
from workflows.status import StatusBoard, mark_state
from workflows.steps import Steps, cause_of
from workflows.user_input import UserInput


@workflow.defn(name=GRID_WORKFLOW, failure_exception_types=[ValidationError])
class GridRun:
    @workflow.init
    def __init__(self, brief: Brief) -> None:
        self._brief = brief
        self._steps = Steps(on_park=self._park, run_id=brief.run_id, edition=brief.edition)
        self._board = StatusBoard(self._steps)
        self._user = UserInput(self._steps, self._board)

    @workflow.run
    async def run(self, brief: Brief) -> Publication:
        try:
            ending = await self._fill()
        except (FailureError, asyncio.CancelledError) as error:
            if is_cancelled_exception(error):
                await self._close(CloseRun(status="cancelled", cause=Cause(kind="cancelled")))
                raise
            ending = CloseRun(status="failed", cause=cause_of(error))
        publication = await self._close(ending)
        if publication.status == "failed":
            raise ApplicationError(publication.message, non_retryable=True)
        return publication

    @workflow.update(name="resume")
    async def resume(self) -> None:
        self._user.check_resume()
        self.signal_resume()
        await self._board.stored()

    @workflow.signal(name="resume")
    def signal_resume(self) -> None:
        """Wake the grid if it is parked, or if the user has answered about its columns."""
        self._user.resume()
        self._board.announce("running")

    async def _fill(self) -> CloseRun:
        steps = self._steps
        self._board.open()
        opening = await steps.do(OpenRun(brief=self._brief))
        if opening.parked_by:  # It was carried over from an earlier release.
            await steps.park(opening.parked_by, 0)
        if self._brief.documents:
            # Documents are read whole or searched by name, so they need no vectors.
            await index(steps, collections.docs(steps.run_id), None)
        await self._settle_columns(opening.playbook)
        progress = await fill_grid(steps, opening.playbook)
        is_whole = progress.cells_done == progress.cells and not progress.cells_unread
        return CloseRun(status="complete" if is_whole else "partial")

    async def _settle_columns(self, playbook: Playbook) -> None:
        """The user's answer is written into the plan in Postgres, and then the run is resumed."""
        steps = self._steps
        while True:
            resumes = steps.resumes
            stage = await steps.do(ConsultGrid())
            if stage.columns_wanted:
                await steps.do(LayOutRows(estimate=False))  # The Editor sees the first few.
                proposal = await steps.do(ProposeColumns(wanted=stage.columns_wanted))
                await steps.do(AdoptColumns(columns=proposal.columns))
            if not stage.needs_approval:
                return
            await fill_grid(steps, playbook, preview=True)
            if steps.resumes == resumes:
                self._board.announce("awaiting_approval", Cause(kind="columns"))
                await steps.until_resumed(resumes)

    async def _close(self, ending: CloseRun) -> Publication:
        self._steps.clear()
        ending = ending.but(question=digest(self._brief.question))
        publication = await self._steps.do(ending.but(envelopes=await self._board.close()))
        mark_state(ending.status)
        return publication

    async def _park(self, cause: Cause) -> None:
        await self._user.park(cause)

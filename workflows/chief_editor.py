"""The Chief Editor takes a brief from first survey to published report."""

import asyncio
from collections.abc import Coroutine
from typing import Any, TypeVar

from pydantic import ValidationError
from temporalio import workflow
from temporalio.exceptions import ApplicationError, FailureError, is_cancelled_exception

from activities.tasks.coordinating import CloseRun, Opening, OpenRun
from activities.tasks.editing import EditedBody
from activities.tasks.publishing import Assemble, LoadFonts, Publish
from masthead.cause_wording import describe_cause
from masthead.models.brief import Brief, Publication, Status
from masthead.models.causes import Cause
from masthead.models.jobs import CHIEF_EDITOR_WORKFLOW
from masthead.models.messages import Answers, Approval
from masthead.models.report import Format
from masthead.text import digest
from workflows import policies, user_edits
from workflows.background import BackgroundJob, Reflection
from workflows.commissions import Delivery, Plan
from workflows.editing import copy_edit
from workflows.planning import NoEvidence, Planning
from workflows.reworking import NothingNew, Reworking
from workflows.sections import Results, Sections
from workflows.status import StatusBoard, envelope, mark_state
from workflows.steps import StepFailed, Steps, cause_of, child_id
from workflows.user_input import UserInput

T = TypeVar("T")


# Only a brief that is not valid fails the workflow. Any other exception is a bug, and Temporal
# then holds the run, with all that it has done, until a mended worker takes it up.
@workflow.defn(name=CHIEF_EDITOR_WORKFLOW, failure_exception_types=[ValidationError])
class ChiefEditor:
    @workflow.init
    def __init__(self, brief: Brief) -> None:
        self._brief = brief
        self._id = brief.run_id or workflow.info().workflow_id
        self._steps = Steps(on_park=self._park, run_id=self._id, edition=brief.edition)
        self._board = StatusBoard(self._steps)
        self._user = UserInput(self._steps, self._board)
        self._sections = Sections(brief, self._steps, self._board)
        self._is_open = False
        self._opening: Opening

    @workflow.run
    async def run(self, brief: Brief) -> Publication:
        """Take a brief from first survey to published report, and record how that ended."""
        try:
            ending = await self._make_report(brief)
        except NoEvidence as nothing:
            ending = self._failure(nothing.cause, "no_evidence")
        except NothingNew as nothing:
            ending = CloseRun(status=self._opening.previous_status, cause=nothing.cause)
        except (FailureError, asyncio.CancelledError) as error:
            if is_cancelled_exception(error):
                await self._close(CloseRun(status="cancelled", cause=Cause(kind="cancelled")))
                raise
            ending = self._failure(cause_of(error))
        publication = await self._close(ending)
        # A run that had nothing to read teaches nothing, and should cost nothing.
        if not (ending.cause and ending.cause.kind == "no_sources"):
            await self._start_reflection(publication)
        if publication.status == "failed":
            raise ApplicationError(publication.message, non_retryable=True)
        return publication

    async def _make_report(self, brief: Brief) -> CloseRun:
        opening = await self._open()
        await self._user.wait_as_before(brief, opening)
        brief = await self._user.clarified(brief)
        plan = await self._plan(brief, opening)
        if brief.redo:
            plan = await self._rework(plan)
        body = await self._write_body(plan)
        summaries, edited = await asyncio.gather(
            self._sections.sum_up(plan, body), self._copy_edit(plan, body)
        )
        self._require_something_new(plan, (*summaries, *edited.results))
        return await self._publish(plan, summaries, edited)

    # Each Update returns once the run's status in Postgres shows what it did.

    @workflow.update(name="answer")
    async def answer(self, answers: Answers) -> None:
        await self._caught_up()
        self._user.answer(answers)
        await self._board.stored()

    @workflow.update(name="approve")
    async def approve(self, approval: Approval) -> None:
        await self._caught_up()
        self._user.check_approval(approval)
        self._user.approve(approval)
        await self._board.stored()

    @workflow.update(name="resume")
    async def resume(self) -> None:
        self._user.check_resume()
        await self.signal_resume()
        await self._board.stored()

    @workflow.signal(name="approve")
    async def signal_approve(self, approval: Approval) -> None:
        await self._caught_up()
        self._user.approve(approval)

    @workflow.signal(name="resume")
    async def signal_resume(self) -> None:
        """Wake everything that is parked."""
        await self._caught_up()
        self._user.resume()
        await self._sections.tell_all("resume")

    @workflow.signal(name="deliver")
    def deliver(self, delivery: Delivery) -> None:
        """Park the run for a parked section, unless the run was resumed after it sent this."""
        if delivery.cause and delivery.resumes == self._steps.resumes:
            self._steps.on_the_side(self._park(delivery.cause))

    async def _caught_up(self) -> None:
        """Wait until the run is open, since only then is it known what it is waiting for."""
        board = self._board
        await workflow.wait_condition(
            lambda: self._is_open or board.status == "parked" or board.is_closing
        )

    async def _open(self) -> Opening:
        self._board.open()
        opening = await self._steps.do(OpenRun(brief=self._brief))
        self._opening, self._is_open = opening, True
        self._steps.on_the_side(self._keep_deadline())
        self._steps.on_the_side(self._steps.try_to(LoadFonts()))
        return opening

    async def _plan(self, brief: Brief, opening: Opening) -> Plan:
        planning = Planning(brief, self._steps, self._board, self._user)
        plan = await self._before_deadline(planning.plan(opening))
        if plan is None:
            raise StepFailed(Cause(kind="late_outline"))
        self._sections.searched += planning.searched
        return plan

    async def _rework(self, plan: Plan) -> Plan:
        reworking = Reworking(self._brief, self._steps, plan)
        reworked = await self._before_deadline(reworking.apply(self._opening))
        if reworked is None:
            raise StepFailed(Cause(kind="late_sections"))
        return reworked

    def _require_something_new(self, plan: Plan, results: Results) -> None:
        """A rewrite that came to nothing makes no version, and leaves no gap in the report."""
        if not (gap := self._sections.failed_rewrite):
            return
        has_failed = gap.kind in ("failed", "needs_attention", "late")
        cause = Cause(
            kind="follow_up_failed" if has_failed else "nothing_rewritten", detail=gap.detail
        )
        if plan.is_unchanged(results) and not plan.has_new_sources:
            raise NothingNew(cause)
        self._board.post(envelope("note", "The section could not be rewritten to the instruction."))

    def _failure(self, cause: Cause, status: Status = "failed") -> CloseRun:
        """A `redo` that fails leaves the report as it was."""
        if not (self._brief.redo and self._is_open):
            return CloseRun(status=status, cause=cause)
        why = Cause(kind="follow_up_failed", detail=describe_cause(cause, self._id))
        return CloseRun(status=self._opening.previous_status, cause=why)

    async def _write_body(self, plan: Plan) -> Results:
        body = await self._sections.write_body(plan)
        if any(result.draft for result in body):
            return body
        gaps = [gap for result in body for gap in result.gaps]
        if failure := next((gap for gap in gaps if gap.detail), None):
            raise StepFailed(Cause(kind="no_section", detail=failure.detail))
        if any(gap.kind == "late" for gap in gaps):
            raise StepFailed(Cause(kind="late_sections"))
        raise NoEvidence(self._sections.searched)

    async def _copy_edit(self, plan: Plan, body: Results) -> EditedBody:
        edited = None
        if plan.redo or not self._brief.redo:  # Changed sources leave the rest word for word.
            edited = await self._before_deadline(copy_edit(self._steps, self._board, plan, body))
        edited = edited or EditedBody(results=body)
        # Sections that are kept as they were keep the wording of their limits too.
        kept = self._opening.previous_limits if self._brief.redo else None
        return edited.but(limits=edited.limits or kept)

    async def _publish(self, plan: Plan, summaries: Results, body: EditedBody) -> CloseRun:
        by_part = {result.part: result for result in (*summaries, *body.results)}
        results = tuple(by_part[part] for part in plan.parts)
        report = await user_edits.assemble(
            self._steps, Assemble(results=results, limits=body.limits), self._brief.edition
        )

        async def publish(format: Format) -> str:
            try:
                await self._steps.do(Publish(version=report.version, format=format))
            except StepFailed as failure:
                return f"report.{format} could not be written: {failure}"
            return ""

        failed = tuple(filter(None, await asyncio.gather(*map(publish, self._brief.formats))))
        return CloseRun(
            status="partial" if report.gaps or failed else "complete",
            version=report.version,
            failed_formats=failed,
        )

    async def _close(self, ending: CloseRun) -> Publication:
        self._steps.clear()
        ending = ending.but(question=digest(self._brief.question))
        publication = await self._steps.do(ending.but(envelopes=await self._board.close()))
        mark_state(ending.status)
        return publication

    async def _start_reflection(self, publication: Publication) -> None:
        if not self._is_open or (self._brief.redo and not publication.version):
            return
        await workflow.start_child_workflow(
            Reflection.run,
            BackgroundJob(
                run_id=self._id,
                edition=self._brief.edition,
                status=publication.status,
                version=publication.version,
            ),
            id=child_id("reflection"),
            static_summary="Draw lessons for later runs",
            parent_close_policy=workflow.ParentClosePolicy.ABANDON,
            execution_timeout=policies.REFLECTION,
        )

    async def _park(self, cause: Cause) -> None:
        await self._user.park(cause)

    async def _keep_deadline(self) -> None:
        if self._brief.deadline_seconds is not None:
            await self._steps.clock.reach(self._brief.deadline_seconds)
            self._board.post(envelope("note", "The deadline has come: publishing what is ready."))
            self._sections.out_of_time = True
            await self._sections.tell_all("wrap_up")

    async def _before_deadline(self, work: Coroutine[Any, Any, T]) -> T | None:
        """The result of the work, or None if the deadline comes first."""
        task = self._steps.on_the_side(work)
        await workflow.wait_condition(lambda: task.done() or self._sections.out_of_time)
        return None if task.cancel() else task.result()

"""The Chief Editor takes a brief from first survey to published report."""

import asyncio
from collections.abc import Coroutine, Sequence
from typing import Any, TypeVar

from pydantic import ValidationError
from temporalio import workflow
from temporalio.exceptions import ApplicationError, FailureError, is_cancelled_exception

from activities.tasks.coordinating import CloseRun, Opening, OpenRun
from activities.tasks.editing import EditedReport
from activities.tasks.publishing import Assemble, Publish, WarmPress
from masthead.models.brief import Brief, Publication
from masthead.models.jobs import CHIEF_EDITOR_WORKFLOW
from masthead.models.messages import Answers, Approval
from masthead.models.parts import FRAMING, SectionResult
from masthead.models.report import Format
from masthead.text import digest
from workflows import policies
from workflows.background import BackgroundJob, Reflection
from workflows.editing import Editing
from workflows.memos import Memo
from workflows.planning import NoEvidence, Planning
from workflows.sections import Sections, child_id
from workflows.status import StatusBoard, envelope, mark_state
from workflows.steps import StepFailed, Steps, reason_of
from workflows.user_input import UserInput

T = TypeVar("T")


# Only a brief that is not valid fails the workflow. Any other exception is a bug, and Temporal
# then holds the run, with all that it has done, until a mended worker takes it up.
@workflow.defn(name=CHIEF_EDITOR_WORKFLOW, failure_exception_types=[ValidationError])
class ChiefEditor:
    @workflow.init
    def __init__(self, brief: Brief) -> None:
        self._brief = brief
        self._id = workflow.info().workflow_id
        self._steps = Steps(on_park=self._park, run_id=self._id, edition=brief.edition)
        self._board = StatusBoard(self._steps)
        self._user = UserInput(self._steps, self._board)
        self._sections = Sections(brief, self._steps, self._board)
        self._is_open = False

    @workflow.run
    async def run(self, brief: Brief) -> Publication:
        try:
            opening = await self._open()
            brief = await self._user.clarified(brief)
            planning = Planning(brief, self._steps, self._board, self._user)
            plan = await self._before_deadline(planning.plan(opening))
            opening = opening.but(playbook=plan.playbook)
            editing = Editing(brief, opening, self._steps, self._board, self._sections)
            editing.stand_by()
            results = await self._sections.produce(plan.outline, opening, plan.sources, plan.known)
            self._require_a_body(results)
            ending = await self._publish(await editing.edit(results))
        except NoEvidence:
            tried = _searches_tried(planning.searched + self._sections.searched)
            ending = CloseRun(status="no_evidence", message=tried)
        except (FailureError, asyncio.CancelledError) as error:
            if is_cancelled_exception(error):
                await self._close(CloseRun(status="cancelled", message="The run was cancelled."))
                raise
            ending = CloseRun(status="failed", message=reason_of(error))
        publication = await self._close(ending)
        if self._is_open:
            await self._start_reflection(publication)
        if publication.status == "failed":
            raise ApplicationError(publication.message, non_retryable=True)
        return publication

    # Each Update returns once the run's status in Postgres shows what it did.

    @workflow.update(name="answer")
    async def answer(self, answers: Answers) -> None:
        self._user.answer(answers)
        await self._board.stored()

    @answer.validator
    def _check_answers(self, answers: Answers) -> None:
        self._user.check_answers(answers)

    @workflow.update(name="approve")
    async def approve(self, approval: Approval) -> None:
        self._user.approve(approval)
        await self._board.stored()

    @approve.validator
    def _check_approval(self, approval: Approval) -> None:
        self._user.check_approval(approval)

    @workflow.update(name="resume")
    async def resume(self) -> None:
        await self.signal_resume()
        await self._board.stored()

    @resume.validator
    def _check_resume(self) -> None:
        self._user.check_resume()

    @workflow.signal(name="approve")
    def signal_approve(self, approval: Approval) -> None:
        self._user.approve(approval)

    @workflow.signal(name="resume")
    async def signal_resume(self, _serial: int = 0) -> None:
        """Wake everything that is parked. Clients of the first release send a number with it."""
        self._user.resume()
        await self._sections.tell_all("resume")

    @workflow.signal(name="deliver")
    def deliver(self, memo: Memo) -> None:
        if memo.envelope.type == "proposal":
            self._sections.note_proposal(memo)
        elif memo.envelope.type == "revision":
            self._sections.note_revision(memo)
        elif memo.envelope.type == "parked" and memo.resumes == self._steps.resumes:
            self._steps.on_the_side(self._park(memo.envelope.content))

    async def _open(self) -> Opening:
        self._board.open()
        opening = await self._steps.do(OpenRun(brief=self._brief))
        self._is_open = True
        self._steps.on_the_side(self._keep_deadline())
        self._steps.on_the_side(self._steps.try_to(WarmPress()))
        return opening

    def _require_a_body(self, results: tuple[SectionResult, ...]) -> None:
        body = [result for result in results if result.part not in FRAMING]
        if any(result.draft for result in body):
            return
        gaps = [gap for result in body for gap in result.gaps]
        if failure := next((gap for gap in gaps if gap.detail), None):
            raise StepFailed(f"No section could be written. {failure.detail}")
        if any(gap.kind == "late" for gap in gaps):
            raise StepFailed("The deadline came before any section was drafted.")
        raise NoEvidence

    async def _publish(self, edited: EditedReport) -> CloseRun:
        report = await self._steps.do(Assemble(results=edited.results, limits=edited.limits))

        async def press(format: Format) -> str:
            try:
                await self._steps.do(Publish(version=report.version, format=format))
            except StepFailed as failure:
                return f"report.{format} could not be written: {failure}"
            return ""

        failed = tuple(filter(None, await asyncio.gather(*map(press, self._brief.formats))))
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

    async def _park(self, reason: str) -> None:
        await self._user.park(reason)

    async def _keep_deadline(self) -> None:
        if self._brief.deadline_seconds is not None:
            await self._steps.clock.reach(self._brief.deadline_seconds)
            self._board.post(envelope("note", "The deadline has come: publishing what is ready."))
            self._sections.out_of_time = True
            await self._sections.tell_all("wrap_up")

    async def _before_deadline(self, work: Coroutine[Any, Any, T]) -> T:
        task = self._steps.on_the_side(work)
        await workflow.wait_condition(lambda: task.done() or self._sections.out_of_time)
        if not task.done():
            raise StepFailed("The deadline came before the outline was ready.")
        return task.result()


def _searches_tried(queries: Sequence[str]) -> str:
    if not queries:
        return "No evidence was found. The web was not searched, and no document had any."
    tried = [f"  {query}" for query in dict.fromkeys(queries)]
    return "\n".join(["No evidence was found. These searches were tried:", *tried])

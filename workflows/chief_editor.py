"""The Chief Editor takes a brief from first survey to published report."""

import asyncio
from collections.abc import Coroutine
from typing import Any, TypeVar

from temporalio import workflow
from temporalio.exceptions import ApplicationError, is_cancelled_exception

from activities.tasks.coordinating import CloseRun, OpenRun
from activities.tasks.publishing import Assemble, Publish, WarmPress
from masthead.agents.roster import CHIEF_EDITOR
from masthead.models.brief import Brief, Publication
from masthead.models.jobs import CHIEF_EDITOR_WORKFLOW
from masthead.models.makeup import FRAMING, SectionResult
from masthead.models.messages import Approval
from masthead.models.report import Format
from masthead.text import digest
from workflows import policies
from workflows.background import Errand, Reflection
from workflows.planning import NoEvidence, Planning
from workflows.section import Memo
from workflows.sections import Sections, child_id
from workflows.status import StatusBoard, envelope, mark_state
from workflows.steps import StepFailed, Steps, reason_of

T = TypeVar("T")


@workflow.defn(name=CHIEF_EDITOR_WORKFLOW, failure_exception_types=[Exception])
class ChiefEditor:
    @workflow.init
    def __init__(self, brief: Brief) -> None:
        self._brief = brief
        self._id = workflow.info().workflow_id
        self._steps = Steps(on_park=self._park, run_id=self._id, edition=brief.edition)
        self._board = StatusBoard(self._steps)
        self._planning = Planning(brief, self._steps, self._board)
        self._sections = Sections(brief, self._steps, self._board)
        self._is_open = False

    @workflow.run
    async def run(self, brief: Brief) -> Publication:
        try:
            ending = await self._make_report()
        except NoEvidence:
            ending = CloseRun(status="no_evidence", message=self._searches_tried())
        except (Exception, asyncio.CancelledError) as error:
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

    async def _make_report(self) -> CloseRun:
        self._board.open()
        opening = await self._steps.do(OpenRun(brief=self._brief))
        self._is_open = True
        self._steps.on_the_side(self._keep_deadline())
        self._steps.on_the_side(self._steps.try_to(WarmPress()))

        plan = await self._before_deadline(self._planning.plan(opening))
        opening = opening.but(playbook=plan.playbook)
        results = await self._sections.produce(plan.outline, opening, plan.sources)
        self._require_a_body(results)
        return await self._publish(results)

    @workflow.signal(name="resume")
    async def resume(self, nudge: int = 0) -> None:
        """Wake everything that is parked."""
        self._steps.resumes += 1
        board = self._board
        if board.status == "parked":
            board.post(envelope("resume", sender="user", recipient=CHIEF_EDITOR.id))
            board.announce("running", nudge=nudge)
        else:
            board.announce(board.status, board.message, nudge=nudge)
        await self._sections.tell_all("resume")

    @workflow.signal(name="approve")
    def approve(self, approval: Approval) -> None:
        self._planning.hear(approval)

    @workflow.signal(name="deliver")
    def deliver(self, memo: Memo) -> None:
        if memo.envelope.type == "proposal":
            self._sections.note_proposal(memo)
        elif memo.envelope.type == "parked" and memo.resumes == self._steps.resumes:
            self._steps.on_the_side(self._park(memo.envelope.content))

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

    async def _publish(self, results: tuple[SectionResult, ...]) -> CloseRun:
        report = await self._steps.do(Assemble(results=results))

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
            Errand(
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
        if self._board.status == "running":
            self._board.post(envelope("parked", reason))
            self._board.announce("parked", reason)
            self._steps.on_the_side(self._steps.until_resumed(self._steps.resumes))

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

    def _searches_tried(self) -> str:
        tried = [
            f"  {query}"
            for query in dict.fromkeys(self._planning.searched + self._sections.searched)
        ]
        if not tried:
            return "No evidence was found. The web was not searched, and no document had any."
        return "\n".join(["No evidence was found. These searches were tried:", *tried])

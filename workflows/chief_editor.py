"""The Chief Editor takes a brief from first survey to published report."""

import asyncio
from collections.abc import Coroutine
from typing import Any, TypeVar

from temporalio import workflow
from temporalio.exceptions import ApplicationError, is_cancelled_exception

from activities.tasks.keeping import NoteFeedback, Recall
from activities.tasks.running import (
    AdoptOutline,
    Assemble,
    CloseRun,
    Opening,
    OpenRun,
    PlanReport,
    ProposeOutline,
    Publish,
    WarmPress,
)
from masthead.agents.editor import default_query
from masthead.agents.roster import CHIEF_EDITOR, EDITOR
from masthead.models.brief import Brief, Publication
from masthead.models.jobs import CHIEF_EDITOR_WORKFLOW
from masthead.models.makeup import FRAMING, SectionResult
from masthead.models.messages import Approval
from masthead.models.outline import Outline
from masthead.models.report import Format
from masthead.text import digest
from memory import collections
from workflows import policies
from workflows.desk import Desk, StepFailed, reason_of
from workflows.follow_ups import Errand, Prefetch, Reflection
from workflows.library import index
from workflows.newsroom import Newsroom, child_id
from workflows.noticeboard import Noticeboard, envelope, mark_state
from workflows.research import Legwork
from workflows.section import Memo

T = TypeVar("T")


class NoEvidence(Exception):
    pass


@workflow.defn(name=CHIEF_EDITOR_WORKFLOW, failure_exception_types=[Exception])
class ChiefEditor:
    @workflow.init
    def __init__(self, brief: Brief) -> None:
        self._brief = brief
        self._id = workflow.info().workflow_id
        self._desk = Desk(on_park=self._park, run_id=self._id, edition=brief.edition)
        self._board = Noticeboard(self._desk)
        self._newsroom = Newsroom(brief, self._desk, self._board)
        self._is_open = False
        self._answers: list[Approval] = []
        self._errands: list[asyncio.Task[Any]] = []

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
        opening = await self._desk.do(OpenRun(brief=self._brief))
        self._is_open = True
        self._on_the_side(self._keep_deadline())
        self._on_the_side(self._desk.try_to(WarmPress()))

        outline, opening, sources = await self._before_deadline(self._prepare(opening))
        results = await self._newsroom.produce(outline, opening, sources)
        self._require_a_body(results)
        return await self._publish(results)

    @workflow.signal
    async def resume(self, nudge: int = 0) -> None:
        """Wake everything that is parked."""
        self._desk.resumes += 1
        board = self._board
        if board.status == "parked":
            board.post(envelope("resume", sender="user", recipient=CHIEF_EDITOR.id))
            board.announce("running", nudge=nudge)
        else:
            board.announce(board.status, board.message, nudge=nudge)
        await self._newsroom.tell_all("resume")

    @workflow.signal
    def approve(self, approval: Approval) -> None:
        if self._board.status == "awaiting_approval":
            self._answers.append(approval)
            self._board.announce("running", nudge=approval.nudge)
        else:  # It answers an outline that the user has not seen.
            self._board.announce(self._board.status, self._board.message, nudge=approval.nudge)

    @workflow.signal
    def deliver(self, memo: Memo) -> None:
        if memo.envelope.type == "proposal":
            self._newsroom.note_proposal(memo)
        elif memo.envelope.type == "parked" and memo.resumes == self._desk.resumes:
            self._on_the_side(self._park(memo.envelope.content))

    async def _prepare(self, opening: Opening) -> tuple[Outline, Opening, list[str]]:
        """The outline, and the sources that all its sections may draw on."""
        legwork = Legwork(self._desk, opening.playbook)
        named = legwork.read([*self._brief.urls, *opening.cited_urls], every_one=True)
        _, (passages, pages) = await asyncio.gather(
            self._desk.try_to(Recall()), self._survey(legwork, opening, named)
        )
        plan = PlanReport(snippets=tuple(legwork.snippets), passages=passages)
        reading = self._on_the_side(legwork.read(pages))
        outline = opening.outline or await self._desk.do(plan)
        edited = False
        if self._brief.approve and not opening.outline_accepted:
            outline, edited = await self._await_approval(outline, plan, opening)
        playbook = await self._desk.do(AdoptOutline(outline=outline, edited=edited))
        await reading
        return outline, opening.but(playbook=playbook), sorted(legwork.sources)

    async def _survey(
        self, legwork: Legwork, opening: Opening, named: Coroutine[Any, Any, None]
    ) -> tuple[tuple[str, ...], list[str]]:
        """Passages that are at hand, and pages that are worth reading while the Editor plans."""
        query, playbook = default_query(self._brief.question), opening.playbook

        async def at_hand() -> tuple[str, ...]:
            await asyncio.gather(named, self._index_documents(opening))
            return (await legwork.rank([query])).passages

        if self._brief.redo:  # There is nothing to plan.
            await named
            return (), []
        if playbook.has_project_evidence and playbook.depth != "deep":
            known = await legwork.rank([query])
            if not known.thin:
                return await at_hand(), []
        passages, pages = await asyncio.gather(at_hand(), legwork.search(query))
        self._newsroom.searched += legwork.searched
        if not (playbook.lanes or playbook.has_tools or legwork.sources or playbook.has_documents):
            raise NoEvidence
        return passages, pages

    async def _index_documents(self, opening: Opening) -> None:
        if self._brief.documents:
            await index(self._desk, collections.docs(self._id), opening.embedding)

    async def _await_approval(
        self, outline: Outline, plan: PlanReport, opening: Opening
    ) -> tuple[Outline, bool]:
        """The outline that the user settles on, and whether its words are their own."""
        limit = self._brief.plan_revisions
        while True:
            answer = await self._propose(outline, opening, len(plan.feedback))
            outline = answer.outline or outline
            if not answer.feedback.strip():
                return outline, answer.outline is not None
            said = envelope("feedback", answer.feedback, sender="user", recipient=EDITOR.id)
            self._board.post(said)
            self._on_the_side(self._desk.try_to(NoteFeedback(feedback=answer.feedback)))
            plan = plan.but(previous=outline, feedback=(*plan.feedback, answer.feedback))
            outline = await self._desk.do(plan)
            if limit is not None and len(plan.feedback) >= limit:
                self._board.post(envelope("note", "That was the last revision of the outline."))
                return outline, False

    async def _propose(self, outline: Outline, opening: Opening, revision: int) -> Approval:
        await self._desk.do(ProposeOutline(outline=outline))
        self._board.announce("awaiting_approval", "The outline awaits your approval.")
        playbook = opening.playbook
        if playbook.lanes and not playbook.has_project_evidence:
            queries = tuple(query for plan in outline.sections for query in plan.queries)
            await workflow.start_child_workflow(
                Prefetch.run,
                self._errand().but(playbook=playbook, queries=queries),
                id=child_id(f"prefetch {revision + 1}"),
                static_summary="Read ahead while the outline awaits approval",
            )
        with self._desk.clock.paused():
            await workflow.wait_condition(lambda: bool(self._answers))
        return self._answers.pop()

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
        report = await self._desk.do(Assemble(results=results))

        async def press(format: Format) -> str:
            try:
                await self._desk.do(Publish(version=report.version, format=format))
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
        for errand in self._errands:
            errand.cancel()
        ending = ending.but(question=digest(self._brief.question))
        publication = await self._desk.do(ending.but(envelopes=await self._board.close()))
        mark_state(ending.status)
        return publication

    async def _start_reflection(self, publication: Publication) -> None:
        await workflow.start_child_workflow(
            Reflection.run,
            self._errand().but(status=publication.status, version=publication.version),
            id=child_id("reflection"),
            static_summary="Draw lessons for later runs",
            parent_close_policy=workflow.ParentClosePolicy.ABANDON,
            execution_timeout=policies.REFLECTION,
        )

    async def _park(self, reason: str) -> None:
        if self._board.status == "running":
            self._board.post(envelope("parked", reason))
            self._board.announce("parked", reason)
            self._on_the_side(self._desk.until_resumed(self._desk.resumes))

    async def _keep_deadline(self) -> None:
        if self._brief.deadline_seconds is not None:
            await self._desk.clock.reach(self._brief.deadline_seconds)
            self._board.post(envelope("note", "The deadline has come: publishing what is ready."))
            self._newsroom.out_of_time = True
            await self._newsroom.tell_all("wrap_up")

    async def _before_deadline(self, work: Coroutine[Any, Any, T]) -> T:
        task = self._on_the_side(work)
        await workflow.wait_condition(lambda: task.done() or self._newsroom.out_of_time)
        if not task.done():
            raise StepFailed("The deadline came before the outline was ready.")
        return task.result()

    def _on_the_side(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        """Start work that ends, at the latest, with the run."""
        self._errands.append(task := asyncio.create_task(work))
        return task

    def _errand(self) -> Errand:
        return Errand(run_id=self._id, edition=self._brief.edition)

    def _searches_tried(self) -> str:
        tried = [f"  {query}" for query in dict.fromkeys(self._newsroom.searched)]
        if not tried:
            return "No evidence was found. The web was not searched, and no document had any."
        return "\n".join(["No evidence was found. These searches were tried:", *tried])

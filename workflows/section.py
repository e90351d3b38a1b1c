"""One part of a report, from research to the panel's decision."""

import asyncio
from collections.abc import Coroutine, Sequence
from contextlib import suppress
from typing import Any

from temporalio import workflow
from temporalio.exceptions import FailureError

from activities.tasks.drafting import Distil, DraftCard, FindStale, Frame, Translate, Write
from activities.tasks.editing import Contender
from activities.tasks.ranking import Evidence
from activities.tasks.searching import Trail
from masthead.agents.roster import CHIEF_EDITOR
from masthead.models.messages import Envelope, MessageType
from masthead.models.parts import ANSWER, FRAMING, Gap, GapKind, SectionResult
from workflows.inquiry import HistoryIsLong, Inquiry
from workflows.memos import Commission, Filed, Memo
from workflows.panel import Panel
from workflows.research import Research
from workflows.steps import StepFailed, Steps


@workflow.defn(name="Section")
class SectionWorkflow:
    @workflow.init
    def __init__(self, commission: Commission) -> None:
        self._commission = commission
        self._steps = Steps(
            on_park=None if commission.part == ANSWER else self._report_parked,
            resumes=commission.resumes,
            run_id=commission.run_id,
            edition=commission.edition,
            part=commission.part,
            instruction=commission.instruction,
            language=commission.language,
        )
        trail = commission.trail or Trail(
            questions=commission.questions,
            queries=commission.queries,
            sources=commission.sources,
            # Follow-up work has no survey, and starts from all that the run has read.
            everything=commission.playbook.looks_again and bool(commission.instruction),
        )
        self._research = Research(self._steps, commission.playbook, trail, commission.known)
        self._inquiry = Inquiry(self._steps, commission.playbook, self._research, commission.turns)
        self._panel = Panel(self._steps, commission.playbook, self._research, self._name_contender)
        self._has_contender = False
        self._rests_on = commission.findings if commission.part in FRAMING else ()
        self._lack = Gap(kind="late")  # Why there is no draft, for as long as there is none.
        self._final_findings: tuple[SectionResult, ...] | None = None
        self._out_of_time = False
        self._ended_because = ""

    @workflow.run
    async def run(self, commission: Commission) -> Filed:
        is_framing = commission.part in FRAMING
        try:
            await self._until_wrap_up(self._frame() if is_framing else self._write())
            if is_framing:
                await self._catch_up()
        except HistoryIsLong:
            if not self._out_of_time:
                trail, turns, resumes = (
                    self._research.trail,
                    self._inquiry.turns,
                    self._steps.resumes,
                )
                workflow.continue_as_new(commission.but(trail=trail, turns=turns, resumes=resumes))
        except StepFailed as failure:
            kind: GapKind = "needs_attention" if failure.needs_attention else "failed"
            self._lack = Gap(kind=kind, detail=str(failure))
        return self._decide()

    @workflow.signal(name="deliver")
    def deliver(self, memo: Memo) -> None:
        match memo.envelope.type:
            case "resume":
                self._steps.resumes = max(self._steps.resumes, memo.resumes)
            case "findings":
                self._final_findings = memo.findings
            case "wrap_up":
                self._out_of_time = True

    async def _until_wrap_up(self, work: Coroutine[Any, Any, None]) -> None:
        task = asyncio.create_task(work)
        try:
            await workflow.wait_condition(lambda: task.done() or self._out_of_time)
        finally:
            task.cancel()
        if task.done():
            task.result()
        else:
            self._panel.adjourn()

    async def _write(self) -> None:
        commission = self._commission
        evidence = await self._find_evidence()
        if not evidence.passages and not commission.findings:
            self._lack = Gap(kind="no_evidence", detail=self._research.failure)
            return
        draft = await self._draft(evidence)
        proposed = (SectionResult(part=commission.part, draft=draft.id),)
        await asyncio.gather(self._tell("proposal", findings=proposed), self._review(draft))

    async def _find_evidence(self) -> Evidence:
        commission, research = self._commission, self._research
        first = (
            research.rank() if commission.trail else research.gather(wider=commission.wider_query)
        )
        evidence = await self._inquiry.pursue(await first)
        if commission.playbook.looks_again and not (evidence.passages or commission.findings):
            return await research.look_everywhere([commission.wider_query, *commission.questions])
        return evidence

    async def _draft(self, evidence: Evidence) -> DraftCard:
        write = Write(
            passages=evidence.passages,
            notes=await self._distil(evidence),
            builds_on=self._commission.findings,
            earlier=self._commission.earlier,
        )
        draft = await self._steps.do(write)
        # A draft that only asks questions has no sentence to patch, so it is written again.
        if not (draft.sound or draft.failing) and (found := await self._research.look_again(draft)):
            return await self._steps.do(write.but(passages=found, notes=None, again=True))
        return draft

    async def _review(self, draft: DraftCard) -> None:
        if draft.untranslated:
            draft = await self._steps.try_to(Translate(draft=draft.id)) or draft
        # A writer may find that none of its passages bears on the section, and say only that.
        self._lack = Gap(kind="nothing_held" if draft.sound or draft.failing else "no_evidence")
        self._ended_because = await self._panel.review(draft)

    async def _distil(self, evidence: Evidence) -> str | None:
        if evidence.reserve:
            with suppress(StepFailed):
                return (await self._steps.do(Distil(passages=evidence.reserve))).notes
        return None

    async def _frame(self) -> None:
        """Write from the sections' first drafts, while those are in review."""
        if not self._commission.keep_earlier:
            draft = await self._steps.do(Frame(findings=self._commission.findings))
            self._name_contender(draft)
            await self._review(draft)
            if (best := self._panel.best) and best.draft.failing:
                self._name_contender(None)

    async def _catch_up(self) -> None:
        """Mend what rests on a finding that review has changed. Past a deadline, just drop it."""
        commission, best = self._commission, self._panel.best
        kept = commission.earlier if commission.keep_earlier else None
        if draft := best.draft.id if best else kept:
            await workflow.wait_condition(lambda: self._final_findings is not None)
            after = self._final_findings or ()
            stale = FindStale(draft=draft, before=commission.findings, after=after)
            self._panel.take_up(await self._steps.do(stale))
            self._lack, self._rests_on = Gap(kind="nothing_held"), ()
            await self._until_wrap_up(self._panel.mend())

    def _decide(self) -> Filed:
        """Publish the best that there is, and name what it lacks."""
        part, best = self._commission.part, self._panel.best
        if best and best.draft.sound:
            gaps = tuple(self._panel.open_points(best))
            result = SectionResult(part=part, draft=best.draft.id, gaps=gaps)
            filed = Filed(
                result=result, decision=_acceptance(best.draft, gaps, self._ended_because)
            )
        else:
            filed = left_out(part, self._lack)
        return filed.but(searched=tuple(self._research.searched))

    def _name_contender(self, draft: DraftCard | None) -> None:
        """Lets the edit of the whole report start beside this part's last checks."""
        contender = None
        if draft and draft.sound and not (draft.failing or draft.open):
            result = SectionResult(part=self._commission.part, draft=draft.id)
            contender = Contender(result=result, rests_on=self._rests_on)
        if self._commission.names_contenders and (contender or self._has_contender):
            self._has_contender = contender is not None
            self._steps.on_the_side(self._tell("revision", contender=contender))

    async def _report_parked(self, reason: str) -> None:
        await self._tell("parked", reason)

    async def _tell(self, type: MessageType, content: str = "", **enclosed: Any) -> None:
        parent, part = workflow.info().parent, self._commission.part
        if parent is None or part == ANSWER:
            return
        envelope = Envelope(
            id=str(workflow.uuid4()),
            sender=f"section {part}",
            recipient=CHIEF_EDITOR.id,
            type=type,
            content=content,
            context={"part": part},
        )
        memo = Memo(envelope=envelope, resumes=self._steps.resumes, **enclosed)
        chief = workflow.get_external_workflow_handle(parent.workflow_id, run_id=parent.run_id)
        with suppress(FailureError):  # It has ended, and this section is about to be.
            await chief.signal("deliver", memo)


def left_out(part: str, gap: Gap) -> Filed:
    decision = f"Left out ({gap.kind.replace('_', ' ')}). {gap.detail}".strip()
    return Filed(result=SectionResult(part=part, gaps=(gap,)), decision=decision)


def _acceptance(draft: DraftCard, open_points: Sequence[Gap], ended_because: str) -> str:
    outcome = f"Accepted with {draft.sound} claims"
    outcome += f", {draft.failing} removed" if draft.failing else ""
    outcome += f", open points: {len(open_points)}" if open_points else ""
    explain = ended_because and (draft.failing or open_points)
    return outcome + (f". The review ended because {ended_because}." if explain else ".")

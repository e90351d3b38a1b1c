"""One part of a report, from research to the panel's decision."""

import asyncio
from collections.abc import Coroutine, Sequence
from contextlib import suppress
from typing import Any

from temporalio import workflow
from temporalio.exceptions import FailureError

from activities.tasks.drafting import Distil, DraftCard, SumUp, Write
from activities.tasks.extracting import ChoosePassages, Extract, PickSentences, Translate
from activities.tasks.ranking import Evidence
from masthead.agents.roster import CHIEF_EDITOR
from masthead.models.causes import Cause
from masthead.models.parts import ANSWER, Gap, GapKind, Part, SectionResult
from workflows.commissions import Commission, Delivery, Filed
from workflows.gathering import Gathering
from workflows.inquiry import HistoryIsLong, Inquiry
from workflows.panel import Panel
from workflows.reading import Reading
from workflows.research import Research
from workflows.status import envelope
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
            edited_version=commission.edited_version,
        )
        playbook = commission.playbook
        self._reading = Reading(self._steps, playbook.reading_tokens, commission.reading_tokens)
        self._research = Research(self._steps, playbook, commission.trail, self._reading)
        self._inquiry = Inquiry(self._steps, commission.playbook, self._research, commission.turns)
        self._panel = Panel(self._steps, commission.playbook, self._research)
        self._extract = Extract()
        self._lack = Gap(kind="late")  # The reason to report if the section ends without a draft.
        self._is_hurried = False
        self._out_of_time = False
        self._ended_because = ""

    @workflow.run
    async def run(self, commission: Commission) -> Filed:
        """Write the part and have it reviewed. Whatever goes wrong, file the best that there is."""
        try:
            await self._until_deadline(self._write_and_review())
        except HistoryIsLong:
            if not self._out_of_time:
                self._continue_as_new()
        except StepFailed as failure:
            kind: GapKind = "needs_attention" if failure.needs_attention else "failed"
            self._lack = Gap(kind=kind, detail=str(failure))
        return self._file()

    async def _write_and_review(self) -> None:
        commission = self._commission
        if commission.playbook.profile.extractive:
            await self._quote_the_sources()
        elif commission.part.sums_up:
            sum_up = SumUp(findings=commission.findings, earlier=commission.earlier)
            await self._review(await self._steps.do(sum_up))
        elif (evidence := await self._find_evidence()).passages or commission.findings:
            await self._review(await self._draft(evidence))
        else:
            self._lack = Gap(kind="no_evidence", detail=self._research.failure)

    async def _quote_the_sources(self) -> None:
        """The model writes no sentence, so there is nothing for a panel to check."""
        await self._find_evidence()
        chosen = await self._steps.do(ChoosePassages(pool=self._research.pool()))
        self._extract = picked = await self._steps.do(PickSentences(passages=chosen.passages))
        self._lack = Gap(kind="no_evidence", detail=self._research.failure)
        if picked.draft and picked.foreign:
            translate = Translate(draft=picked.draft, statements=picked.foreign)
            self._extract = await self._steps.try_to(translate) or picked

    @workflow.signal(name="deliver")
    def deliver(self, delivery: Delivery) -> None:
        self._steps.resumes = max(self._steps.resumes, delivery.resumes)
        if delivery.envelope.type == "wrap_up":
            self._is_hurried = True
            self._out_of_time |= not delivery.once_checked

    async def _until_deadline(self, work: Coroutine[Any, Any, None]) -> None:
        def must_stop() -> bool:
            return self._out_of_time or (self._is_hurried and self._panel.best is not None)

        task = asyncio.create_task(work)
        try:
            await workflow.wait_condition(lambda: task.done() or must_stop())
        finally:
            task.cancel()
        if task.done():
            task.result()
        else:
            self._panel.adjourn()

    def _continue_as_new(self) -> None:
        so_far = self._commission.but(
            trail=self._research.trail,
            reading_tokens=self._reading.left,
            turns=self._inquiry.turns,
            resumes=self._steps.resumes,
        )
        workflow.continue_as_new(so_far)

    async def _find_evidence(self) -> Evidence:
        commission, research = self._commission, self._research
        if not research.is_gathered:
            await Gathering(self._steps, commission.playbook, self._reading, [research]).gather()
        evidence = await self._inquiry.pursue(await research.rank())
        if evidence.passages or commission.findings:
            return evidence
        return await research.look_everywhere()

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

    async def _distil(self, evidence: Evidence) -> str | None:
        if evidence.reserve:
            with suppress(StepFailed):
                return (await self._steps.do(Distil(passages=evidence.reserve))).notes
        return None

    async def _review(self, draft: DraftCard) -> None:
        # A writer may find that none of its passages bears on the section, and say only that.
        self._lack = Gap(kind="nothing_held" if draft.sound or draft.failing else "no_evidence")
        self._ended_because = await self._panel.review(draft)

    def _file(self) -> Filed:
        """The best draft with its open points, or the reason why there is none."""
        part, best = self._commission.part, self._panel.best
        filed = left_out(part, self._lack)
        if self._extract.draft:
            result = SectionResult(part=part, draft=self._extract.draft)
            filed = Filed(result=result, decision="Quoted from the sources, without a review.")
        elif best and best.draft.sound:
            gaps = tuple(self._panel.open_points(best))
            filed = Filed(
                result=SectionResult(part=part, draft=best.draft.id, gaps=gaps),
                decision=_acceptance(best.draft, gaps, self._ended_because),
            )
        return filed.but(searched=tuple(self._research.sent))

    async def _report_parked(self, cause: Cause) -> None:
        if parent := workflow.info().parent:
            part = self._commission.part
            said = envelope(
                "parked", part=part, sender=f"section {part}", recipient=CHIEF_EDITOR.id
            )
            chief = workflow.get_external_workflow_handle(parent.workflow_id, run_id=parent.run_id)
            with suppress(FailureError):  # The run has ended, and this section is about to.
                await chief.signal(
                    "deliver", Delivery(envelope=said, cause=cause, resumes=self._steps.resumes)
                )


def left_out(part: Part, gap: Gap) -> Filed:
    decision = f"Left out ({gap.kind.replace('_', ' ')}). {gap.detail}".strip()
    return Filed(result=SectionResult(part=part, gaps=(gap,)), decision=decision)


def _acceptance(draft: DraftCard, open_points: Sequence[Gap], ended_because: str) -> str:
    outcome = f"Accepted with {draft.sound} claims"
    outcome += f", {draft.failing} removed" if draft.failing else ""
    outcome += f", open points: {len(open_points)}" if open_points else ""
    explain = ended_because and (draft.failing or open_points)
    return outcome + (f". The review ended because {ended_because}." if explain else ".")

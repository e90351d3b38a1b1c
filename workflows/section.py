"""One part of a report, from research to the panel's decision."""

import asyncio
from contextlib import suppress

from temporalio import workflow
from temporalio.exceptions import FailureError

from activities.tasks.research import Distil, Evidence
from activities.tasks.running import Playbook
from activities.tasks.writing import DraftCard, FindStale, Frame, Write
from masthead.agents.roster import CHIEF_EDITOR
from masthead.models.base import Frozen
from masthead.models.makeup import ANSWER, FRAMING, Gap, GapKind, SectionResult
from masthead.models.messages import Envelope, MessageType
from workflows.desk import Desk, StepFailed
from workflows.panel import Panel
from workflows.research import Legwork


class Commission(Frozen):
    run_id: str
    edition: int
    part: str
    playbook: Playbook
    queries: tuple[str, ...] = ()
    wider_query: str = ""
    sources: tuple[str, ...] = ()  # Already read, in the survey.
    findings: tuple[SectionResult, ...] = ()  # The sections that it builds on.
    earlier: str | None = None  # Its draft in the last edition.
    keep_earlier: bool = False  # Only mend that draft where the findings have changed.
    instruction: str = ""
    language: str = ""
    resumes: int = 0


class Filed(Frozen):
    """A section's result, with what the Chief Editor logs of it."""

    result: SectionResult
    decision: str
    searched: tuple[str, ...] = ()


class Memo(Frozen):
    """An envelope between a section and the Chief Editor."""

    envelope: Envelope
    resumes: int = 0
    findings: tuple[SectionResult, ...] = ()


@workflow.defn(failure_exception_types=[Exception])
class Section:
    @workflow.init
    def __init__(self, commission: Commission) -> None:
        self._commission = commission
        self._desk = Desk(
            on_park=None if commission.part == ANSWER else self._report_parked,
            resumes=commission.resumes,
            run_id=commission.run_id,
            edition=commission.edition,
            part=commission.part,
            instruction=commission.instruction,
            language=commission.language,
        )
        self._legwork = Legwork(self._desk, commission.playbook, commission.sources)
        self._panel = Panel(self._desk, commission.playbook, self._legwork)
        self._draft: DraftCard | None = None
        self._final_findings: tuple[SectionResult, ...] | None = None
        self._out_of_time = False
        self._ended_because = ""

    @workflow.run
    async def run(self, commission: Commission) -> Filed:
        work = asyncio.create_task(self._frame() if commission.part in FRAMING else self._write())
        try:
            await workflow.wait_condition(lambda: work.done() or self._out_of_time)
        finally:
            work.cancel()
        if not work.done():
            return self._decide(Gap(kind="late"))
        try:
            return self._decide(work.result())
        except StepFailed as failure:
            kind: GapKind = "needs_attention" if failure.needs_attention else "failed"
            return self._decide(Gap(kind=kind, detail=str(failure)))

    @workflow.signal
    def deliver(self, memo: Memo) -> None:
        match memo.envelope.type:
            case "resume":
                self._desk.resumes = max(self._desk.resumes, memo.resumes)
            case "findings":
                self._final_findings = memo.findings
            case "wrap_up":
                self._out_of_time = True

    async def _write(self) -> Gap | None:
        commission = self._commission
        evidence = await self._legwork.gather(commission.queries, wider=commission.wider_query)
        if not evidence.passages and not commission.findings:
            return Gap(kind="no_evidence", detail=self._legwork.failure)
        self._draft = await self._desk.do(
            Write(
                passages=evidence.passages,
                notes=await self._distil(evidence),
                builds_on=commission.findings,
                earlier=commission.earlier,
            )
        )
        proposed = (SectionResult(part=commission.part, draft=self._draft.id),)
        _, self._ended_because = await asyncio.gather(
            self._tell("proposal", findings=proposed), self._panel.review(self._draft)
        )
        return None

    async def _distil(self, evidence: Evidence) -> str | None:
        if evidence.reserve:
            with suppress(StepFailed):
                return (await self._desk.do(Distil(passages=evidence.reserve))).notes
        return None

    async def _frame(self) -> Gap | None:
        """Write from the first drafts, while they are in review, and mend what that changes."""
        commission = self._commission
        draft = commission.earlier if commission.keep_earlier else None
        if draft is None:
            self._draft = await self._desk.do(Frame(findings=commission.findings))
            self._ended_because = await self._panel.review(self._draft)
            draft = (self._panel.best.draft if self._panel.best else self._draft).id
        await workflow.wait_condition(lambda: self._final_findings is not None)
        after = self._final_findings or ()
        stale = FindStale(draft=draft, before=commission.findings, after=after)
        await self._panel.mend(await self._desk.do(stale))
        return None

    def _decide(self, setback: Gap | None) -> Filed:
        """Publish the best that there is, and name what it lacks."""
        best = self._panel.best
        draft = best.draft if best else self._draft
        gaps = self._panel.open_points(best) if best else []
        if draft and not best:
            gaps.append(Gap(kind="unreviewed", who="panel", detail="The deadline came first."))
        if draft is None or not draft.sound:
            # A writer may find that none of its passages bears on the section, and say only that.
            tried = self._draft and (self._draft.failing or self._draft.sound)
            gap = Gap(kind="nothing_held" if tried else "no_evidence")
            gap = setback if draft is None and setback else gap
            result = SectionResult(part=self._commission.part, gaps=(gap,))
            decision = f"Left out ({gap.kind.replace('_', ' ')}). {gap.detail}"
        else:
            result = SectionResult(part=self._commission.part, draft=draft.id, gaps=tuple(gaps))
            decision = _acceptance(draft, len(gaps), self._ended_because)
        searched = tuple(self._legwork.searched)
        return Filed(result=result, decision=decision.strip(), searched=searched)

    async def _report_parked(self, reason: str) -> None:
        await self._tell("parked", reason)

    async def _tell(
        self, type: MessageType, content: str = "", findings: tuple[SectionResult, ...] = ()
    ) -> None:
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
        memo = Memo(envelope=envelope, resumes=self._desk.resumes, findings=findings)
        chief = workflow.get_external_workflow_handle(parent.workflow_id, run_id=parent.run_id)
        with suppress(FailureError):  # It has ended, and this section is about to be.
            await chief.signal("deliver", memo)


def _acceptance(draft: DraftCard, open_points: int, ended_because: str) -> str:
    outcome = f"Accepted with {draft.sound} claims"
    outcome += f", {draft.failing} removed" if draft.failing else ""
    outcome += f", {open_points} open points" if open_points else ""
    explain = ended_because and (draft.failing or open_points)
    return outcome + (f". The review ended because {ended_because}." if explain else ".")

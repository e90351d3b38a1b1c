"""The sections of one report at work: who waits for whom, and the memos between them."""

import asyncio
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress

from temporalio import workflow
from temporalio.exceptions import ChildWorkflowError, FailureError, is_cancelled_exception

from activities.tasks.coordinating import Opening
from activities.tasks.editing import Contender, TakeFingerprint
from activities.tasks.searching import Known
from masthead.agents.editor import default_query
from masthead.models.brief import Brief
from masthead.models.messages import MessageType
from masthead.models.outline import Outline, SectionPlan
from masthead.models.parts import CONCLUSION, FRAMING, INTRODUCTION, Gap, SectionResult
from masthead.text import one_line
from workflows.memos import Commission, Filed, Memo
from workflows.section import SectionWorkflow, left_out
from workflows.status import StatusBoard, envelope
from workflows.steps import Steps, reason_of


def child_id(name: str) -> str:
    """Readable, and apart from the children of an earlier execution that may still be closing."""
    info = workflow.info()
    slug = re.sub(r"\W+", "-", name.lower()).strip("-")[:40]
    return f"{info.workflow_id}/{slug}@{info.run_id[-4:]}"


class Sections:
    def __init__(self, brief: Brief, steps: Steps, board: StatusBoard) -> None:
        self._brief = brief
        self._steps = steps
        self._board = board
        self._at_work: dict[str, workflow.ChildWorkflowHandle[SectionWorkflow, Filed]] = {}
        self._proposed: dict[str, SectionResult] = {}
        self._contenders: dict[str, Contender | None] = {}
        self._order: list[str] = []
        self._results: dict[str, SectionResult] = {}
        self._findings: tuple[SectionResult, ...] | None = None
        self.out_of_time = False
        self.wants_contenders = False
        self.searched: list[str] = []

    async def produce(
        self, outline: Outline, opening: Opening, sources: Sequence[str], known: Known
    ) -> tuple[SectionResult, ...]:
        """Every part's result, in the order of the report."""
        body = {str(number): plan for number, plan in enumerate(outline.sections, 1)}
        self._order = [INTRODUCTION, *body, CONCLUSION]
        await asyncio.gather(
            *(self._body(part, outline, opening, sources, known) for part in body),
            *(self._framing(part, body, opening) for part in FRAMING),
            self._circulate_findings(body),
        )
        return tuple(self._results[part] for part in self._order if part in self._results)

    def forecast(self) -> TakeFingerprint | None:
        """The report as it will be if its last checks pass, once nothing else is under way."""
        waiting = [self._contenders.get(p) for p in self._order if p not in self._results]
        if not (waiting and all(waiting)):
            return None
        contenders = tuple(filter(None, waiting))
        results = self._results | {each.result.part: each.result for each in contenders}
        return TakeFingerprint(
            results=tuple(map(results.__getitem__, self._order)), contenders=contenders
        )

    def note_proposal(self, memo: Memo) -> None:
        self._proposed |= {finding.part: finding for finding in memo.findings}

    def note_revision(self, memo: Memo) -> None:
        self._contenders[memo.envelope.context["part"]] = memo.contender

    async def tell_all(self, type: MessageType) -> None:
        await asyncio.gather(*(self._tell(part, type) for part in list(self._at_work)))

    async def _body(
        self, part: str, outline: Outline, opening: Opening, sources: Sequence[str], known: Known
    ) -> None:
        plan = outline.sections[int(part) - 1]
        earlier = _earlier(opening, part)
        if earlier and opening.redo_part not in {"", part}:
            self._results[part] = earlier
            return
        needs = [str(number) for number in plan.builds_on]
        await workflow.wait_condition(lambda: all(need in self._results for need in needs))
        wider = default_query(outline.title, plan.heading)
        commission = self._commission(part, opening)
        asked = [default_query(commission.instruction, wider)] if commission.instruction else []
        commission = commission.but(
            questions=(*filter(None, [one_line(commission.instruction, 380)]), *plan.questions),
            queries=(*(plan.queries or [wider]), *asked),
            wider_query=wider,
            sources=tuple(sources),
            known=known.about(plan.queries),
            findings=_drafts([self._results[need] for need in needs]),
        )
        await self._hand_out(commission, f"{part}. {plan.heading}")

    async def _framing(self, part: str, body: Mapping[str, SectionPlan], opening: Opening) -> None:
        commission = self._commission(part, opening)
        earlier = _earlier(opening, part)
        if earlier and opening.redo_part not in {"", part}:
            before = _drafts([result for result in opening.previous if result.part in body])
            await self._hand_out(commission.but(keep_earlier=True, findings=before), part.title())
            now = self._results[part]
            self._results[part] = now.but(gaps=now.gaps or earlier.gaps)
            return
        is_needless = opening.playbook.small and opening.playbook.looks_again
        if part == CONCLUSION and is_needless and not earlier:
            return  # A small model would only repeat the introduction.
        # A local model works on one thing at a time, so it gains nothing by starting early.
        early = {} if opening.playbook.small else self._proposed
        await workflow.wait_condition(lambda: all(p in self._results or p in early for p in body))
        # The first drafts, even if later ones are in: the task must not depend on timing.
        findings = _drafts([early.get(p) or self._results[p] for p in body])
        if findings:
            await self._hand_out(commission.but(findings=findings), part.title())

    async def _circulate_findings(self, body: Mapping[str, SectionPlan]) -> None:
        await workflow.wait_condition(lambda: all(part in self._results for part in body))
        self._findings = _drafts([self._results[part] for part in body])
        await self.tell_all("findings")

    def _commission(self, part: str, opening: Opening) -> Commission:
        redo, earlier = self._brief.redo, _earlier(opening, part)
        return Commission(
            run_id=workflow.info().workflow_id,
            edition=self._brief.edition,
            part=part,
            playbook=opening.playbook,
            names_contenders=self.wants_contenders,
            earlier=earlier.draft if earlier else None,
            instruction=one_line(redo.instruction, 2000)
            if redo and opening.redo_part == part
            else "",
        )

    async def _hand_out(self, commission: Commission, name: str) -> None:
        part = commission.part
        self._board.post(envelope("commission", name, part=part))
        try:
            filed = await self._await_child(commission, name)
        except ChildWorkflowError as error:
            if is_cancelled_exception(error) and workflow.cancellation_reason() is not None:
                raise asyncio.CancelledError from None
            filed = left_out(part, Gap(kind="failed", detail=reason_of(error)))
        self._at_work.pop(part, None)
        self._results[part] = filed.result
        if commission.earlier and not (filed.result.draft or commission.keep_earlier):
            kept = Gap(kind="kept", detail=filed.result.gaps[0].detail)
            self._results[part] = SectionResult(part=part, draft=commission.earlier, gaps=(kept,))
        self.searched += filed.searched
        self._board.post(envelope("decision", filed.decision, part=part))

    async def _await_child(self, commission: Commission, name: str) -> Filed:
        part, resumes = commission.part, self._steps.resumes
        if self.out_of_time and not commission.keep_earlier:
            return left_out(part, Gap(kind="late"))
        child = self._at_work[part] = await workflow.start_child_workflow(
            SectionWorkflow.run,
            commission.but(resumes=resumes),
            id=child_id(name),
            static_summary=one_line(name, 120),
        )
        # It missed whatever was sent round before it had started.
        missed: dict[MessageType, bool] = {
            "resume": self._steps.resumes > resumes,
            "findings": self._findings is not None,
            "wrap_up": self.out_of_time,
        }
        await asyncio.gather(*(self._tell(part, type) for type, due in missed.items() if due))
        return await child

    async def _tell(self, part: str, type: MessageType) -> None:
        memo = Memo(
            envelope=envelope(type, part=part),
            resumes=self._steps.resumes,
            findings=(self._findings or ()) if type == "findings" else (),
        )
        if child := self._at_work.get(part):
            with suppress(FailureError):  # It has just finished.
                await child.signal(SectionWorkflow.deliver, memo)


def _earlier(opening: Opening, part: str) -> SectionResult | None:
    return next((r for r in opening.previous if r.part == part and r.draft), None)


def _drafts(results: Sequence[SectionResult]) -> tuple[SectionResult, ...]:
    return tuple(result.but(gaps=()) for result in results if result.draft)

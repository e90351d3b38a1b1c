"""Hands out the parts of a report as child workflows, and gathers their results."""

import asyncio
from collections.abc import Iterable
from contextlib import suppress

from temporalio import workflow
from temporalio.exceptions import ChildWorkflowError, FailureError, is_cancelled_exception

from masthead.models.brief import Brief
from masthead.models.messages import MessageType
from masthead.models.parts import Gap, Part, SectionResult, body_of, summing_order
from masthead.text import one_line
from workflows.commissions import Commission, Delivery, Filed, Plan
from workflows.grids.ordering import from_the_grid
from workflows.research import first_trail
from workflows.section import SectionWorkflow, left_out
from workflows.status import StatusBoard, envelope
from workflows.steps import Steps, child_id, reason_of

Results = tuple[SectionResult, ...]
_MOST_INSTRUCTIONS = 5
_SUMMING_SHARE, _SUMMING_SECONDS = 0.2, 60  # Of a deadline, what is kept for the summaries at most.


class Sections:
    def __init__(self, brief: Brief, steps: Steps, board: StatusBoard) -> None:
        self._brief = brief
        self._steps = steps
        self._board = board
        self._at_work: dict[Part, workflow.ChildWorkflowHandle[SectionWorkflow, Filed]] = {}
        self._results: dict[Part, SectionResult] = {}
        self._is_hurried = False
        self._body_is_late = False
        self.out_of_time = False
        self.searched: list[str] = []
        self.failed_rewrite: Gap | None = None  # Why the part that `redo` named is as it was.

    async def write_body(self, plan: Plan) -> Results:
        """Sections run side by side. Each waits only for those that it builds on."""
        parts, deadline = body_of(plan.outline), self._brief.deadline_seconds
        hurry = None
        if deadline and not self._brief.redo and any(part.sums_up for part in plan.parts):
            hurry = self._steps.on_the_side(self._leave_time_to_sum_up(deadline))
        await asyncio.gather(*(self._write_section(part, plan) for part in parts))
        if hurry:
            hurry.cancel()
        return tuple(self._results[part] for part in parts)

    async def sum_up(self, plan: Plan, body: Results) -> Results:
        """The parts around the body, such as the introduction, written from its final text."""
        parts = [part for part in plan.parts if part.sums_up]
        for part in summing_order(plan.outline):
            await self._write_summary(part, plan, body)
            body += (self._results[part],)
        added = (part for part in parts if not part.place)
        await asyncio.gather(*(self._write_summary(part, plan, body) for part in added))
        return tuple(self._results[part] for part in parts)

    async def tell_all(self, type: MessageType) -> None:
        await asyncio.gather(*(self._tell(part, type) for part in list(self._at_work)))

    async def _leave_time_to_sum_up(self, deadline: float) -> None:
        """A report needs its answer more than a last section, if it has any section at all."""
        await self._steps.clock.reach(deadline - min(deadline * _SUMMING_SHARE, _SUMMING_SECONDS))
        self._is_hurried = True
        await asyncio.gather(
            *(self._tell(p, "wrap_up", once_checked=True) for p in [*self._at_work])
        )
        await workflow.wait_condition(lambda: any(each.draft for each in self._results.values()))
        self._body_is_late = True
        await self.tell_all("wrap_up")

    def _is_late(self, part: Part) -> bool:
        return self.out_of_time or (self._body_is_late and not part.sums_up)

    async def _write_section(self, part: Part, plan: Plan) -> None:
        is_kept = self._brief.redo and part not in (plan.redo, *plan.outdated)
        if is_kept and (earlier := plan.earlier(part)):
            self._results[part] = earlier
            return
        section = part.plan_in(plan.outline)
        needs = [need for need in body_of(plan.outline) if need.number in section.builds_on]
        await workflow.wait_condition(lambda: all(need in self._results for need in needs))
        commission = self._commission(part, plan)
        trail = plan.trails.get(part)
        if commission.instruction or not trail:  # An instruction asks questions of its own.
            sources = trail.sources if trail else ()
            trail = first_trail(plan.outline, part, commission.instruction).but(sources=sources)
        commission = commission.but(
            trail=trail,
            reading_tokens=plan.reading_left // max(1, len(plan.trails)),
            findings=_drafts(self._results[need] for need in needs),
        )
        commission, name = from_the_grid(commission, plan), f"{part}. {section.heading}"
        await self._hand_out(commission, name, plan, fall_back=part not in plan.outdated)

    async def _write_summary(self, part: Part, plan: Plan, body: Results) -> None:
        is_current = plan.is_unchanged(body) and not plan.is_reworked
        if is_current and plan.redo != part and (earlier := plan.earlier(part)):
            self._results[part] = earlier
            return
        commission = self._commission(part, plan).but(findings=_drafts(body))
        if self._is_hurried:  # There is time for the Fact Checker alone.
            commission = commission.but(playbook=plan.playbook.but(reviewers=(), review_rounds=0))
        # An earlier summary of another body could say what no longer holds.
        name = part.plan_in(plan.outline).heading
        await self._hand_out(commission, name, plan, fall_back=is_current)

    def _commission(self, part: Part, plan: Plan) -> Commission:
        earlier = plan.earlier(part)
        return Commission(
            run_id=self._steps.run_id,
            edition=self._brief.edition,
            part=part,
            playbook=plan.playbook,
            earlier=earlier.draft if earlier else None,
            instruction=one_line(self._asked(part, plan) or _standing(plan, part), 2000),
        )

    def _asked(self, part: Part, plan: Plan) -> str:
        redo = self._brief.redo
        return one_line(redo.instruction, 2000) if redo and plan.redo == part else ""

    async def _hand_out(
        self, commission: Commission, name: str, plan: Plan, *, fall_back: bool
    ) -> None:
        """With `fall_back`, a part that cannot be written again keeps its earlier text."""
        part = commission.part
        self._board.post(envelope("commission", name, part=part))
        try:
            filed = await self._await_child(commission, name)
        except ChildWorkflowError as error:
            if is_cancelled_exception(error) and workflow.cancellation_reason() is not None:
                raise asyncio.CancelledError from None
            filed = left_out(part, Gap(kind="failed", detail=reason_of(error)))
        self._at_work.pop(part, None)
        result, standing = filed.result, plan.instructions_for(part)
        asked, earlier = self._asked(part, plan), plan.earlier(part)
        if result.draft and asked:
            standing = (*(each for each in standing if each != asked), asked)[-_MOST_INSTRUCTIONS:]
        elif fall_back and earlier and not result.draft:
            self.failed_rewrite = result.gaps[0] if asked else self.failed_rewrite
            kept = (Gap(kind="kept", detail=result.gaps[0].detail),)
            result = earlier if asked else earlier.but(gaps=kept)
        self._results[part] = result.but(instructions=standing)
        self.searched += filed.searched
        verdict = "accepted" if filed.result.draft else "left_out"
        self._board.post(envelope("decision", filed.decision, part=part, verdict=verdict))

    async def _await_child(self, commission: Commission, name: str) -> Filed:
        part, resumes = commission.part, self._steps.resumes
        if self._is_late(part):
            return left_out(part, Gap(kind="late"))
        child = self._at_work[part] = await workflow.start_child_workflow(
            SectionWorkflow.run,
            commission.but(resumes=resumes),
            id=child_id(part),
            static_summary=one_line(name, 120),
        )
        # It has missed whatever was sent to all sections while it was starting.
        if self._is_late(part) or self._steps.resumes > resumes:
            await self._tell(part, "wrap_up" if self._is_late(part) else "resume")
        return await child

    async def _tell(self, part: Part, type: MessageType, *, once_checked: bool = False) -> None:
        said, resumes = envelope(type, part=part), self._steps.resumes
        delivery = Delivery(envelope=said, resumes=resumes, once_checked=once_checked)
        if child := self._at_work.get(part):
            with suppress(FailureError):  # It has just finished.
                await child.signal(SectionWorkflow.deliver, delivery)


def _standing(plan: Plan, part: Part) -> str:
    """What the user asked of a part in earlier rewrites. The latest comes first, and prevails."""
    return " Where that allows, also: ".join(reversed(plan.instructions_for(part)))


def _drafts(results: Iterable[SectionResult]) -> Results:
    return tuple(result.but(gaps=(), instructions=()) for result in results if result.draft)

"""One edit of the whole report, as its sections are settled. A report can do without it."""

import asyncio

from temporalio import workflow

from activities.tasks.coordinating import Opening
from activities.tasks.editing import (
    AdoptEdits,
    Contender,
    EditedReport,
    EditReport,
    ProposedEdits,
    TakeFingerprint,
    TypesetAhead,
)
from activities.tasks.reviewing import CheckFacts
from masthead.models.brief import Brief
from masthead.models.parts import SectionResult
from masthead.text import one_line
from workflows.sections import Sections
from workflows.status import StatusBoard, envelope
from workflows.steps import StepFailed, Steps


class Editing:
    def __init__(
        self, brief: Brief, opening: Opening, steps: Steps, board: StatusBoard, sections: Sections
    ) -> None:
        self._brief = brief
        self._opening = opening
        self._steps = steps
        self._board = board
        self._sections = sections
        self._watch: asyncio.Task[None] | None = None
        self._early: tuple[str, asyncio.Task[ProposedEdits]] | None = None

    @property
    def _is_wanted(self) -> bool:
        """A small model's patches would nearly all be set aside, and each takes it a minute."""
        playbook = self._opening.playbook
        is_spared = playbook.small or playbook.hurries or self._sections.out_of_time
        return bool(playbook.review_rounds) and not is_spared

    def stand_by(self) -> None:
        """Start beside the last checks. If they change the report, that one call was in vain.

        A run with a cap on its spending does not risk it. Nor does one that is taken up again,
        whose edit may be recorded already.
        """
        is_capped = self._brief.budget_usd or self._brief.max_tokens
        if self._is_wanted and not (is_capped or self._opening.outline):
            self._sections.wants_contenders = True
            self._watch = self._steps.on_the_side(self._start_early())
        elif self._opening.playbook.hurries and "pdf" in self._brief.formats:
            self._sections.wants_contenders = True
            self._watch = self._steps.on_the_side(self._typeset_early())

    async def edit(self, results: tuple[SectionResult, ...]) -> EditedReport:
        """The sections as they were, if the edit fails or the deadline comes first."""
        unedited = EditedReport(results=results)
        if self._watch:
            self._watch.cancel()
        if not self._is_wanted or not workflow.patched("edit-the-whole-report"):
            return unedited
        work = self._steps.on_the_side(self._try_edits(results))
        await workflow.wait_condition(lambda: work.done() or self._sections.out_of_time)
        if work.done():
            return work.result() or unedited
        work.cancel()
        return unedited

    async def _start_early(self) -> None:
        tried: TakeFingerprint | None = None

        def has_news() -> bool:
            return self._sections.forecast() not in (None, tried)

        while self._early is None:
            await workflow.wait_condition(has_news)
            tried = self._sections.forecast()
            fingerprint = await self._steps.try_to(tried) if tried else None
            if tried and fingerprint and fingerprint.value and self._is_wanted:
                edit = self._ask(fingerprint.value, tried.results, tried.contenders)
                self._early = fingerprint.value, self._steps.on_the_side(edit)

    async def _typeset_early(self) -> None:
        """With no edit to come, the last checks are the sections' own."""
        await workflow.wait_condition(lambda: self._sections.forecast() is not None)
        if likely := self._sections.forecast():
            ahead = TypesetAhead(results=likely.results, contenders=likely.contenders)
            self._steps.on_the_side(self._steps.try_to(ahead))

    async def _try_edits(self, results: tuple[SectionResult, ...]) -> EditedReport | None:
        steps = self._steps
        try:
            proposed = await self._propose(results)
            trial = proposed.trial
            if trial.unchecked and "pdf" in self._brief.formats:
                ahead = TypesetAhead(results=results, edits=proposed.edits, trial=trial.id)
                steps.on_the_side(steps.try_to(ahead))
            while trial.unchecked and (checked := await steps.try_to(CheckFacts(draft=trial.id))):
                trial = checked.draft
            adoption = AdoptEdits(results=results, edits=proposed.edits, trial=trial.id)
            return await steps.do(adoption, may_park=False)
        except StepFailed as failure:
            self._board.post(envelope("note", f"The report was not edited as a whole. {failure}"))
            return None

    async def _propose(self, results: tuple[SectionResult, ...]) -> ProposedEdits:
        """An edit that began early stands only if it read the very report that came to be."""
        fingerprint = (await self._steps.do(TakeFingerprint(results=results), may_park=False)).value
        if self._early and self._early[0] == fingerprint:
            try:
                return await self._early[1]
            except StepFailed as failure:
                if not failure.needs_attention:  # That may have been mended since.
                    raise
        elif self._early:
            self._early[1].cancel()
        return await self._ask(fingerprint, results)

    async def _ask(
        self,
        fingerprint: str,
        results: tuple[SectionResult, ...],
        contenders: tuple[Contender, ...] = (),
    ) -> ProposedEdits:
        redo = self._brief.redo
        edit = EditReport(
            fingerprint=fingerprint,
            results=results,
            contenders=contenders,
            redone=self._opening.redo_part,
            instruction=one_line(redo.instruction, 2000) if redo else "",
        )
        return await self._steps.do(edit, may_park=False)

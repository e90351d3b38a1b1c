"""One edit of the whole report, once its sections are settled. A report can do without it."""

from collections.abc import Callable

from temporalio import workflow

from activities.tasks.coordinating import Opening
from activities.tasks.editing import AdoptEdits, EditedReport, EditReport
from activities.tasks.reviewing import CheckFacts
from masthead.models.brief import Brief
from masthead.models.makeup import SectionResult
from masthead.text import one_line
from workflows.status import StatusBoard, envelope
from workflows.steps import StepFailed, Steps


class Editing:
    def __init__(self, brief: Brief, steps: Steps, board: StatusBoard) -> None:
        self._brief = brief
        self._steps = steps
        self._board = board

    async def edit(
        self, results: tuple[SectionResult, ...], opening: Opening, is_late: Callable[[], bool]
    ) -> EditedReport:
        """The sections as they were, if the edit fails or the deadline comes first."""
        unedited, playbook = EditedReport(results=results), opening.playbook
        # A small model's patches would nearly all be set aside, and each takes it a minute.
        is_wanted = playbook.review_rounds and not playbook.small
        if not is_wanted or is_late() or not workflow.patched("edit-the-whole-report"):
            return unedited
        work = self._steps.on_the_side(self._try_edits(results, opening.redo_part))
        await workflow.wait_condition(lambda: work.done() or is_late())
        if work.done():
            return work.result() or unedited
        work.cancel()
        return unedited

    async def _try_edits(
        self, results: tuple[SectionResult, ...], redone: str
    ) -> EditedReport | None:
        steps, redo = self._steps, self._brief.redo
        instruction = one_line(redo.instruction, 2000) if redo else ""
        try:
            proposed = await steps.do(
                EditReport(results=results, redone=redone, instruction=instruction), may_park=False
            )
            trial = proposed.trial
            while trial.unchecked and (checked := await steps.try_to(CheckFacts(draft=trial.id))):
                trial = checked.draft
            adoption = AdoptEdits(results=results, edits=proposed.edits, trial=trial.id)
            return await steps.do(adoption, may_park=False)
        except StepFailed as failure:
            self._board.post(envelope("note", f"The report was not edited as a whole. {failure}"))
            return None

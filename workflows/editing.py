"""The Copy Editor's one pass over the body. A report can do without it."""

from functools import partial

from activities.tasks.editing import AdoptEdits, EditBody, EditedBody
from masthead.models.parts import SectionResult
from workflows.commissions import Plan
from workflows.fact_check import FactCheck
from workflows.status import StatusBoard, envelope
from workflows.steps import StepFailed, Steps


async def copy_edit(
    steps: Steps, board: StatusBoard, plan: Plan, body: tuple[SectionResult, ...]
) -> EditedBody:
    """The body with the edits that pass their checks, or as it was if the edit fails."""
    playbook = plan.playbook
    if not (playbook.profile.copy_edits and playbook.review_rounds) or plan.is_unchanged(body):
        return EditedBody(results=body)
    try:
        proposed = await steps.do(EditBody(results=body, redone=plan.redo), may_park=False)
        check = FactCheck(proposed.trial, partial(steps.do, may_park=False))
        await check.run()
        adoption = AdoptEdits(results=body, edits=proposed.edits, trial=check.draft.id)
        return await steps.do(adoption, may_park=False)
    except StepFailed as failure:
        board.post(envelope("note", f"The report was not edited as a whole. {failure}"))
        return EditedBody(results=body)

"""Checking the user's edits, when they are made and when the report's sources change."""

from contextlib import suppress
from functools import partial

from temporalio import workflow

from activities.tasks.publishing import Assemble, Assembled
from activities.tasks.user_edits import EnterVerdicts, FindRestated, ListSuspects, PresentEdits
from masthead.models.jobs import CHECK_EDITS_WORKFLOW, EditsChecked, EditsJob
from workflows.fact_check import FactCheck
from workflows.steps import StepFailed, Steps


@workflow.defn(name=CHECK_EDITS_WORKFLOW)
class CheckEdits:
    """The words are stored already. If this fails, they stay marked as unchecked."""

    @workflow.run
    async def run(self, job: EditsJob) -> EditsChecked:
        try:
            return EditsChecked(failure=await _check(Steps(run_id=job.run_id), job))
        except StepFailed as failure:
            return EditsChecked(failure=str(failure))


async def assemble(steps: Steps, task: Assemble, edition: int) -> Assembled:
    """Make a version of the report, with the user's edits in it and checked."""
    suspects = await steps.do(ListSuspects(results=task.results)) if edition > 1 else None
    if suspects and suspects.record:
        restated = await steps.try_to(FindRestated(suspects=suspects.record))
        task = task.but(restated=restated and restated.record)
    report = await steps.do(task)
    if report.has_unchecked_edits:
        with suppress(StepFailed):
            await _check(steps, EditsJob(run_id=steps.run_id, version=report.version))
    return report


async def _check(steps: Steps, job: EditsJob) -> str:
    """Returns why some edits have no verdict, if any has none."""
    do = partial(steps.do, may_park=False)
    presented = await steps.do(PresentEdits(version=job.version, claims=job.claims))
    if presented.draft is None:
        return ""
    check = FactCheck(presented.draft, do)
    await check.run()
    await do(EnterVerdicts(version=job.version, draft=check.draft.id, docket=presented.docket))
    return check.failure

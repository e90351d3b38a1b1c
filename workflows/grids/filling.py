"""Fills a grid's missing cells: a child workflow for each batch of rows, and one for each row."""

import asyncio
from itertools import count

from temporalio import workflow

from activities.tasks.coordinating import Playbook
from activities.tasks.grids import BatchJob, CountCells, LayOutRows, ListRows, RowJob, RowOrder
from masthead.models.causes import Cause
from masthead.models.grid import MAX_ROWS, GridProgress
from workflows.grids.row import FillRow
from workflows.steps import StepFailed, Steps, child_id

ROWS_IN_A_BATCH = 200  # This bounds every history.
DOCUMENTS_AT_ONCE = 32
THINGS_AT_ONCE = 8  # Each fetches about ten pages.


@workflow.defn(name="GridBatch")
class FillBatch:
    @workflow.run
    async def run(self, job: BatchJob) -> Cause | None:
        """Returns what a person must mend before the rest can be filled, if anything."""
        waiting, causes = iter(job.rows), list[Cause]()

        async def fill(row: RowOrder) -> Cause | None:
            return await workflow.execute_child_workflow(
                FillRow.run,
                RowJob(run_id=job.run_id, edition=job.edition, row=row, playbook=job.playbook),
                id=child_id(f"row {row.position}"),
            )

        async def take_rows() -> None:
            while not causes and (row := next(waiting, None)):
                if cause := await fill(row):
                    causes.append(cause)

        at_once = THINGS_AT_ONCE if job.playbook else DOCUMENTS_AT_ONCE
        await asyncio.gather(*(take_rows() for _ in range(at_once)))
        return causes[0] if causes else None


async def fill_grid(steps: Steps, playbook: Playbook, *, preview: bool = False) -> GridProgress:
    """Fill the run's grid, or with `preview` only its first rows. Filled cells cost nothing."""
    layout = await steps.do(LayOutRows())
    after, last = 0, layout.last_of_preview if preview else MAX_ROWS
    for number in count(1):
        resumes, listing = steps.resumes, ListRows(after=after, limit=ROWS_IN_A_BATCH)
        rows = tuple(row for row in (await steps.do(listing)).rows if row.position <= last)
        if not rows:
            break
        job = BatchJob(
            run_id=steps.run_id,
            edition=steps.in_context(listing).edition,
            rows=rows,
            playbook=playbook if layout.rows_are_things else None,
        )
        cause = await workflow.execute_child_workflow(
            FillBatch.run,
            job,
            id=child_id(f"batch {number}"),
            static_summary=f"Fill rows {rows[0].position} to {rows[-1].position}",
        )
        if cause is None:
            after = rows[-1].position
            continue
        await steps.park(cause, resumes)
        if steps.resumes == resumes:  # This workflow is one that cannot wait to be resumed.
            raise StepFailed(cause, needs_attention=True)
    return await steps.do(CountCells())

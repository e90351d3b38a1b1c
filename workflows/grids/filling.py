"""Fills a grid's missing cells: a child workflow for each batch of rows, and one for each row."""

import asyncio
from itertools import count

from temporalio import workflow

from activities.tasks.coordinating import Playbook
from activities.tasks.grids import (
    BatchEnd,
    BatchJob,
    CountCells,
    LayOutRows,
    ListRows,
    RowJob,
    RowOrder,
)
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
    async def run(self, job: BatchJob) -> BatchEnd:
        listing = ListRows(run_id=job.run_id, after=job.after, limit=ROWS_IN_A_BATCH)
        rows = [row for row in (await Steps().do(listing)).rows if row.position <= job.last]
        waiting, causes = iter(rows), list[Cause]()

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
        return BatchEnd(
            reached=rows[-1].position if len(rows) == ROWS_IN_A_BATCH else None,
            cause=causes[0] if causes else None,
        )


async def fill_grid(steps: Steps, playbook: Playbook, *, preview: bool = False) -> GridProgress:
    """Fill the run's grid, or with `preview` only its first rows. Filled cells cost nothing."""
    layout = await steps.do(laying := steps.in_context(LayOutRows()))
    job = BatchJob(
        run_id=laying.run_id,
        edition=laying.edition,
        after=0,
        last=layout.last_of_preview if preview else MAX_ROWS,
        playbook=playbook if layout.rows_are_things else None,
    )
    for number in count(1):
        resumes = steps.resumes
        end = await workflow.execute_child_workflow(
            FillBatch.run,
            job,
            id=child_id(f"batch {number}"),
            static_summary=f"Fill rows from {job.after + 1}",
        )
        if end.cause:
            await steps.park(end.cause, resumes)
            if steps.resumes == resumes:  # This workflow is one that cannot wait to be resumed.
                raise StepFailed(end.cause, needs_attention=True)
        elif end.reached is None:
            break
        else:
            job = job.but(after=end.reached)
    return await steps.do(CountCells())

"""Fills the missing cells of one row."""

from typing import Any

from temporalio import workflow

from activities.tasks.grids import (
    ChooseMaterial,
    JoinCells,
    ReadCells,
    Reading,
    RowJob,
    StoreCells,
    WriteQueries,
)
from masthead.models.causes import Cause
from workflows.research import Research
from workflows.steps import StepFailed, Steps


@workflow.defn(name="GridRow")
class FillRow:
    @workflow.init
    def __init__(self, job: RowJob) -> None:
        row = job.row
        self._job = job
        self._context: dict[str, Any] = {"run_id": job.run_id, "edition": job.edition}
        self._steps = Steps(row=row.id, basis=row.basis, name=row.name, **self._context)
        self._so_far = job.so_far or Reading()
        self._gap = ""
        self._found_no_pages = False

    @workflow.run
    async def run(self, job: RowJob) -> Cause | None:
        """Returns what a person must mend before the row can be filled, if anything."""
        failure, row = "", job.row
        try:
            await (self._research() if job.playbook else self._read_document())
            if self._so_far.is_mixed:
                self._so_far = await self._steps.do(
                    JoinCells(columns=row.columns, tally=self._so_far.tally)
                )
        except StepFailed as error:
            if error.needs_attention:
                return error.why
            failure = str(error)
        cells = StoreCells(
            columns=row.columns,
            tally=self._so_far.tally,
            failure=failure,
            gap=self._gap,
            found_no_pages=self._found_no_pages,
            failures=row.failures,
        )
        try:
            await self._steps.do(cells)
        except StepFailed as error:  # If this fails too, its cells stay pending.
            await self._steps.try_to(cells.but(tally="", failure=str(error)))
        return None

    async def _read_document(self) -> None:
        while not await self._read_stretch(self._job.row.columns, "", self._so_far.end):
            if workflow.info().is_continue_as_new_suggested():
                workflow.continue_as_new(self._job.but(so_far=self._so_far))

    async def _research(self) -> None:
        """Look for all the columns together, and then for each that is still unanswered."""
        columns, pages, material = self._job.row.columns, list[str](), ""
        for is_second_look in (False, True):
            pages = list(dict.fromkeys([*pages, *await self._search(columns, is_second_look)]))
            choice = ChooseMaterial(columns=columns, pages=tuple(pages), beyond=material)
            if chosen := (await self._steps.do(choice)).material:
                material, start = chosen, 0
                while not await self._read_stretch(columns, material, start):
                    start = self._so_far.end
                if not (columns := self._so_far.unanswered):
                    return
        self._found_no_pages = bool(self._job.playbook and self._job.playbook.lanes and not pages)

    async def _search(self, columns: tuple[str, ...], is_second_look: bool) -> list[str]:
        if not (self._job.playbook and self._job.playbook.lanes):
            return []
        asked = await self._steps.do(WriteQueries(columns=columns, is_second_look=is_second_look))
        causes: list[Cause] = []

        async def note(cause: Cause) -> None:
            """Research goes on without a failed search. But a wrong key must park the grid."""
            causes.append(cause)
            raise StepFailed(cause, needs_attention=True)

        steps = Steps(on_park=note, own_words=asked.own_words, **self._context)
        research = Research(steps, self._job.playbook)
        pages = await research.look_up(asked.queries)
        if causes:
            raise StepFailed(causes[0], needs_attention=True)
        self._gap = research.failure or self._gap
        return pages

    async def _read_stretch(self, columns: tuple[str, ...], material: str, start: int) -> bool:
        """Returns whether that was the last."""
        task = ReadCells(columns=columns, material=material, start=start, tally=self._so_far.tally)
        read = await self._steps.do(task)
        if read.refused:
            again = task.but(columns=read.refused, tally=read.tally, again_until=read.end)
            read = await self._steps.do(again.but(failures=self._job.row.failures))
        self._so_far = read
        return read.is_last

"""Has the Reader read sources, side by side and within its budget."""

import asyncio
from collections.abc import Iterable, Sequence

from temporalio import workflow

from activities.tasks.ranking import Pool
from activities.tasks.reading import ChooseReading, ReadStretch, ToRead
from masthead.models.causes import Cause
from workflows.steps import StepFailed, Steps, child_id

CALLS_AT_ONCE = 32
_CALLS_IN_ONE_HISTORY = 200  # More calls are split among child workflows, this many each.
# Pages are read as they arrive until this share of the allowance is spent. The rest is kept for
# the documents, and for ranking to choose with once all pages are in.
_SHARE_FOR_NEW_PAGES = 0.6


@workflow.defn(name="ReadSources")
class ReadSources:
    @workflow.run
    async def run(self, tasks: list[ReadStretch]) -> Cause | None:
        """Returns what a person must mend before the rest can be read, if anything."""
        try:
            await _read_side_by_side(Steps(), tasks, asyncio.Semaphore(CALLS_AT_ONCE))
        except StepFailed as failure:
            return failure.why
        return None


class Reading:
    """With a `budget` of zero it does nothing, and passages are chosen by ranking."""

    def __init__(self, steps: Steps, budget: int = 0, allowance: int | None = None) -> None:
        self._steps = steps
        self._budget = budget
        self.left = budget if allowance is None else allowance
        self._kept_back = int(self.left * (1 - _SHARE_FOR_NEW_PAGES))
        self._offered: set[tuple[str, tuple[str, ...]]] = set()
        self._under_way: list[asyncio.Task[None]] = []
        self._slots = asyncio.Semaphore(CALLS_AT_ONCE)
        self._children = 0

    def begin(self, sources: Iterable[str], questions: tuple[str, ...] = ()) -> None:
        """Start reading newly fetched pages in the background."""
        new = tuple(s for s in dict.fromkeys(sources) if (s, questions) not in self._offered)
        self._offered.update((source, questions) for source in new)
        if new and self._room_for_new(questions) > 0:
            self._under_way.append(self._steps.on_the_side(self._read_new(new, questions)))

    async def wait(self) -> None:
        while self._under_way:
            await self._under_way.pop()

    async def finish(
        self, pool: Pool, questions: tuple[str, ...] = (), *, most: int | None = None
    ) -> None:
        """Read the rest of the pool, or its best parts if the budget does not cover it all."""
        await self.wait()
        while allowance := min(self.left, most or self.left):
            chosen = await self._choose(pool, questions, allowance)
            await self._read(chosen, questions)
            if not chosen.more:
                return

    async def _read_new(self, sources: tuple[str, ...], questions: tuple[str, ...]) -> None:
        pool = Pool(queries=(), sources=sources)
        chosen = await self._choose(pool, questions, self.left, new_pages=True)
        if chosen.tokens <= self._room_for_new(questions):
            await self._read(chosen, questions)

    def _room_for_new(self, questions: tuple[str, ...]) -> int:
        """A second look, which has its own questions, gets no later pass, so nothing is kept."""
        return self.left - (0 if questions else self._kept_back)

    async def _choose(
        self, pool: Pool, questions: tuple[str, ...], allowance: int, *, new_pages: bool = False
    ) -> ToRead:
        choice = ChooseReading(
            pool=pool,
            questions=questions,
            budget=self._budget,
            allowance=allowance,
            new_pages=new_pages,
        )
        return await self._steps.do(choice)

    async def _read(self, chosen: ToRead, questions: tuple[str, ...]) -> None:
        self.left = max(0, self.left - chosen.tokens)
        tasks = [ReadStretch(stretch=each, questions=questions) for each in chosen.stretches]
        if len(tasks) <= _CALLS_IN_ONE_HISTORY:
            await _read_side_by_side(self._steps, tasks, self._slots)
            return
        for start in range(0, len(tasks), _CALLS_IN_ONE_HISTORY):
            await self._read_in_a_child(tasks[start : start + _CALLS_IN_ONE_HISTORY])

    async def _read_in_a_child(self, tasks: Sequence[ReadStretch]) -> None:
        steps = self._steps
        while True:
            resumes, self._children = steps.resumes, self._children + 1
            cause = await workflow.execute_child_workflow(
                ReadSources.run,
                [steps.in_context(task) for task in tasks],
                id=child_id(f"reading {self._children}"),
                static_summary="Read the sources",
            )
            if cause is None:
                return
            await steps.park(cause, resumes)
            if steps.resumes == resumes:  # This workflow is one that cannot wait to be resumed.
                raise StepFailed(cause, needs_attention=True)


async def _read_side_by_side(
    steps: Steps, tasks: Sequence[ReadStretch], slots: asyncio.Semaphore
) -> None:
    """A stretch that fails stays unread, and the report's coverage shows that."""

    async def read(task: ReadStretch) -> None:
        async with slots:
            try:
                await steps.do(task)
            except StepFailed as failure:
                if failure.needs_attention:
                    raise

    await asyncio.gather(*map(read, tasks))

"""Where a workflow hands out tasks, and waits when only a person can mend what went wrong."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine, Iterator
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

from temporalio import workflow
from temporalio.exceptions import ActivityError, ApplicationError, is_cancelled_exception

from activities.tasks.base import NEEDS_ATTENTION, R, Task
from masthead.agents.roster import queue_of
from masthead.cause_wording import describe_cause
from masthead.models.causes import Cause
from masthead.text import one_line
from workflows import policies

T = TypeVar("T")
AnyTask = TypeVar("AnyTask", bound=Task[Any])


class StepFailed(ApplicationError):
    """Work that will not succeed by being tried again."""

    def __init__(self, why: Cause, run_id: str = "", *, needs_attention: bool = False) -> None:
        super().__init__(describe_cause(why, run_id), non_retryable=True)
        self.why = why
        self.needs_attention = needs_attention


class Clock:
    """Working time. It stands still while the run waits for a person."""

    def __init__(self) -> None:
        self._worked = 0.0
        self._since = workflow.time()
        self._pauses = 0

    @property
    def is_paused(self) -> bool:
        return self._pauses > 0

    def seconds(self) -> float:
        return self._worked + (0 if self.is_paused else workflow.time() - self._since)

    @contextmanager
    def paused(self) -> Iterator[None]:
        self._worked = self.seconds()
        self._pauses += 1
        try:
            yield
        finally:
            self._pauses -= 1
            self._since = workflow.time()

    async def reach(self, seconds: float) -> None:
        while (left := seconds - self.seconds()) > 0:
            with suppress(TimeoutError):
                await workflow.wait_condition(
                    lambda: self.is_paused, timeout=max(left, 0.01), timeout_summary="Deadline"
                )
            await workflow.wait_condition(lambda: not self.is_paused)


class Steps:
    def __init__(
        self,
        *,
        on_park: Callable[[Cause], Awaitable[None]] | None = None,
        resumes: int = 0,
        **context: Any,
    ) -> None:
        """`context` sets the fields of those names in each task. Without `on_park`, none parks."""
        self.clock = Clock()
        self.resumes = resumes
        self._on_park = on_park
        self._context = context
        self.run_id: str = context.get("run_id", "")
        self._side_work: list[asyncio.Task[Any]] = []

    def in_context(self, task: AnyTask) -> AnyTask:
        fields = type(task).model_fields
        return task.but(**{name: value for name, value in self._context.items() if name in fields})

    async def do(self, task: Task[R], *, may_park: bool = True) -> R:
        task = self.in_context(task)
        while True:
            resumes = self.resumes
            try:
                return await _execute(task)
            except StepFailed as failure:
                if not (failure.needs_attention and may_park and self._on_park):
                    raise
                await self.park(failure.why, resumes)

    async def try_to(self, task: Task[R]) -> R | None:
        """Do an optional task. Returns None if it fails, and never parks the run."""
        try:
            return await self.do(task, may_park=False)
        except StepFailed:
            return None

    def on_the_side(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        """Start work in the background. `clear` cancels it if it is still running."""
        self._side_work.append(task := asyncio.create_task(work))
        return task

    async def within(self, work: asyncio.Future[Any], seconds: float | None) -> None:
        """Wait for the work, but cancel it after so much working time, if a limit is given."""
        if seconds and not work.done():
            limit = self.on_the_side(self.clock.reach(self.clock.seconds() + seconds))
            await workflow.wait_condition(lambda: work.done() or limit.done())
            limit.cancel()
            if work.cancel():
                return
        await work

    def clear(self) -> None:
        for task in self._side_work:
            task.cancel()

    async def park(self, cause: Cause, resumes: int) -> None:
        """Park the run, and wait until it is resumed.

        `resumes` is the number of resumes when the failed work began. If there has been another
        since, the fault may be mended already, so this returns at once.
        """
        if self._on_park and self.resumes == resumes:
            await self._on_park(cause)
            await self.until_resumed(resumes)

    async def until_resumed(self, resumes: int) -> None:
        with self.clock.paused():
            await workflow.wait_condition(lambda: self.resumes > resumes)


async def _execute(task: Task[R]) -> R:
    try:
        result: R = await workflow.execute_activity(
            task.activity,
            task,
            result_type=task.result_type(),
            task_queue=queue_of(task.capability),
            summary=task.summary(),
            start_to_close_timeout=policies.ATTEMPT[task.capability],
            heartbeat_timeout=policies.HEARTBEAT,
            retry_policy=policies.RETRY,
        )
    except ActivityError as error:
        if is_cancelled_exception(error):
            raise asyncio.CancelledError from None
        if isinstance(failure := error.cause, ApplicationError) and failure.type == NEEDS_ATTENTION:
            why = Cause.model_validate(failure.details[0])
            raise StepFailed(why, task.run_id, needs_attention=True) from None
        raise StepFailed(cause_of(error)) from None
    return result


def child_id(name: str) -> str:
    """The id of a child workflow. Ids are not encrypted, so `name` must hold no private text.

    The suffix keeps it apart from the children of an earlier execution.
    """
    info = workflow.info()
    return f"{info.workflow_id}/{name.replace(' ', '-')}@{info.run_id[-4:]}"


def cause_of(error: BaseException) -> Cause:
    if isinstance(error, StepFailed):
        return error.why
    return Cause(kind="step_failed", detail=reason_of(error))


def reason_of(error: BaseException) -> str:
    """The words of the innermost failure, without Temporal's wrappers."""
    while error.__cause__ is not None:
        error = error.__cause__
    return one_line(getattr(error, "message", "") or str(error) or type(error).__name__, 600)

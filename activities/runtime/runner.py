"""Makes an activity of each handler: recorded, heartbeating, and safe to run twice."""

import asyncio
import logging
import traceback
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from pydantic import ValidationError
from temporalio import activity

from activities.runtime import failures, telemetry
from activities.runtime.keyring import KeysAwaited
from activities.runtime.patience import Patience
from activities.runtime.step import DATABASE_IS_AWAY, Resources, Step, persistently
from activities.tasks.base import Task
from masthead.errors import MastheadError, Rejected, Transient
from masthead.models.access import Access
from masthead.models.base import Frozen
from masthead.text import digest, one_line
from memory import collections
from memory.history import runs, steps
from memory.sources import evidence

Handler = Callable[[Any, Step], Awaitable[Frozen]]
HEARTBEAT_SECONDS = 1

logger = logging.getLogger(__name__)


@dataclass
class _Flight:
    """An attempt under way. Whoever asks for the same task meanwhile waits for this one."""

    step: Step
    work: asyncio.Task[Frozen]
    waiting: int = 0


class Runner:
    def __init__(self, resources: Resources, handlers: Mapping[type[Task[Any]], Handler]) -> None:
        self._resources = resources
        self._handlers = handlers
        self._flights: dict[str, _Flight] = {}
        self._strikes: dict[str, int] = {}  # Of steps that belong to no run, and so have no row.
        self._patience = Patience()

    def activities(self, capability: str) -> list[Callable[..., Any]]:
        return [self._define(kind) for kind in self._handlers if kind.capability == capability]

    def _define(self, kind: type[Task[Any]]) -> Callable[..., Any]:
        async def perform(task: Task[Any]) -> Frozen:
            beating = asyncio.create_task(_beat())
            try:
                return await self._join(task)
            except (MastheadError, *DATABASE_IS_AWAY) as error:
                raise failures.sort(error, 0).error() from None
            finally:
                beating.cancel()

        perform.__annotations__ = {"task": kind, "return": kind.result_type()}
        return activity.defn(name=kind.activity)(perform)

    async def _join(self, task: Task[Any]) -> Frozen:
        info = activity.info()
        run = await runs.get(self._resources.db, task.run_id) if task.run_id else None
        key = _key(task, run, info)
        flight = self._flights.get(key)
        if flight is None:
            asker = _name_of_work(task, info.workflow_id or "")
            step = Step(self._resources, task, key, asker, info.attempt, info.scheduled_time, run)
            flight = self._flights[key] = _Flight(step, asyncio.create_task(self._attempt(step)))
            flight.work.add_done_callback(lambda work: self._land(key, work))
        flight.waiting += 1
        try:
            await asyncio.wait([flight.work])
        finally:
            flight.waiting -= 1
            # A call that was sent is billed, so let it finish and record its reply. A retry of this
            # activity can then use it.
            if not flight.waiting and not flight.step.has_called_out:
                flight.work.cancel()
        if flight.work.cancelled():
            raise Transient("Another section gave up this step.", retry_after=0)
        return flight.work.result()

    def _land(self, key: str, work: asyncio.Task[Frozen]) -> None:
        del self._flights[key]
        if not work.cancelled():
            work.exception()  # Mark the error as seen, in case nobody awaits it.

    async def _attempt(self, step: Step) -> Frozen:
        task, outcome = step.task, step.outcome
        if task.recorded and (earlier := await _recorded_result(step)):
            return earlier
        if step.owner:
            outcome.strikes = await steps.begin(step.db, task.run_id, _row(step))
        elif task.recorded:
            raise Rejected(f"There is no run {task.run_id}. It may have been deleted.")
        else:
            outcome.strikes = self._strikes.pop(step.key, 0)
        try:
            result = await self._handlers[type(task)](task, step)
        except Exception as error:
            info = activity.info()
            activity_id = f"{info.workflow_run_id}/{info.activity_id}"
            setback = _setback(self._patience.judge(activity_id, error), step)
            outcome.state, outcome.reason = setback.state, setback.reason
            outcome.strikes = setback.strikes
            if not step.owner and setback.state == "retrying":
                self._strikes[step.key] = setback.strikes
        else:
            outcome.state = "done"
            if task.recorded and step.worth_recording:
                outcome.records[step.key] = result.model_dump(mode="json")
            return result
        finally:
            await asyncio.shield(self._end(step))
        raise setback.error()  # Outside the handler: the original error may quote a key.

    async def _end(self, step: Step) -> None:
        run_id = step.owner.id if step.owner else None
        await persistently(lambda: steps.end(step.db, run_id, step.key, step.outcome))
        telemetry.count(step.outcome.calls)


async def _recorded_result(step: Step) -> Frozen | None:
    """None if there is no record, or none that can still be used."""
    task, db = step.task, step.db
    try:
        found = await steps.recorded(db, task.run_id, step.key)
        result: Frozen = task.result_type().model_validate(found[step.key])
    except (KeyError, ValidationError):  # An earlier release may have recorded another shape.
        return None
    if sources := task.sources_in(result):
        # A week after a run has ended, the upkeep releases what it read, and may then sweep that.
        await evidence.hold(db, collections.run(task.run_id), sources)
        if not set(sources) <= set(await evidence.held(db, collections.run(task.run_id))):
            return None
    return result


def _name_of_work(task: Task[Any], workflow_id: str) -> str:
    """The name under which the work's keys were handed over: its run's id, not Temporal's id."""
    own, slash, rest = workflow_id.partition("/")
    return (task.run_id or own) + slash + rest


def _key(task: Task[Any], run: runs.Run | None, info: activity.Info) -> str:
    if task.recorded:
        return task.record_key(run.outline if run else None)
    return f"{task.activity}-{digest(info.workflow_run_id or '', info.activity_id)}"


def _row(step: Step) -> steps.RecordedStep:
    task = step.task
    return steps.RecordedStep(
        key=step.key,
        task=task.activity,
        part=task.part or "",
        agent=task.performer(),
        capability=task.capability,
        summary=task.summary(),
        attempt=step.attempt,
        queued_at=step.queued_at,
        started_at=datetime.now(UTC),
    )


def _setback(error: Exception, step: Step) -> failures.Setback:
    setback = failures.sort(error, step.outcome.strikes)
    if isinstance(error, MastheadError) or failures.passing_cause(error):
        return setback
    try:
        redact = step.access.redact
    except (KeysAwaited, MastheadError):  # The step had no keys, so its error quotes none.
        redact = Access().redact
    logger.error(redact("".join(traceback.format_exception(error))))
    reason = one_line(redact(setback.reason), 500)
    return failures.Setback(setback.state, reason, setback.strikes, setback.type, setback.delay)


async def _beat() -> None:
    while True:
        await asyncio.sleep(HEARTBEAT_SECONDS)
        activity.heartbeat()

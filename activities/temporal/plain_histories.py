"""Clears the embedded Temporal of what releases before 0.3.0 stored there without seals."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from temporalio.client import Client
from temporalio.service import RPCError

from activities.temporal import executions, schedules
from masthead.agents.roster import WORKFLOW_QUEUE
from masthead.models.base import Frozen
from masthead.models.jobs import REFRESH_WORKFLOW
from masthead.sealing import OPAQUE_ID
from memory.database import Database
from memory.history import runs

# Temporal keeps each schedule in a workflow of its own, which a plain listing leaves out.
_SCHEDULERS = "TemporalNamespaceDivision = 'TemporalScheduler'"
_SCHEDULER_PREFIX = f"temporal-sys-scheduler:{schedules.PREFIX}"


class PlainSchedule(Frozen):
    run_id: str
    seconds: int
    since: datetime  # The start of the interval in which it last fired, or was made.
    paused: bool


async def schedules_in(client: Client) -> tuple[PlainSchedule, ...]:
    found = []
    async for listed in await client.list_schedules():
        if not listed.id.startswith(schedules.PREFIX):
            continue
        try:
            described = await client.get_schedule_handle(listed.id).describe()
        except RPCError as error:
            executions.raise_unless_gone(error)
            continue
        schedule, info = described.schedule, described.info
        if not schedule.spec.intervals:
            continue
        interval = schedule.spec.intervals[0]
        last = max([info.created_at, *(action.scheduled_at for action in info.recent_actions)])
        seconds, offset = int(interval.every.total_seconds()), interval.offset or timedelta()
        into_interval = int((last - offset).timestamp()) % seconds
        found.append(
            PlainSchedule(
                run_id=listed.id.removeprefix(schedules.PREFIX),
                seconds=seconds,
                since=last.replace(microsecond=0) - timedelta(seconds=into_interval),
                paused=schedule.state.paused,
            )
        )
    return tuple(found)


async def replace(
    db: Database, client: Client, plain: Sequence[PlainSchedule], before: datetime
) -> None:
    """Recreate the schedules, sealed, and delete the old histories. Postgres has all their data."""
    for old in plain:
        await schedules.delete(client, schedules.PREFIX + old.run_id)
        if run := await runs.get(db, old.run_id):
            await schedules.start(db, client, run, old.seconds, since=old.since, paused=old.paused)
    doomed = [
        each
        async for each in client.list_workflows(f"TaskQueue = '{WORKFLOW_QUEUE}'")
        # An old schedule may have fired once more since.
        if each.start_time < before or (each.workflow_type == REFRESH_WORKFLOW and _names(each.id))
    ]
    doomed += [
        each
        async for each in client.list_workflows(_SCHEDULERS)
        if each.id.startswith(_SCHEDULER_PREFIX) and _names(each.id)
    ]
    for each in doomed:
        await executions.delete_history(client, each.id, each.run_id)


def _names(workflow_id: str) -> bool:
    """Whether a workflow id holds a run's id in plain text."""
    return not OPAQUE_ID.search(workflow_id)

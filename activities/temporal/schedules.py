"""The Temporal Schedules: one for each report that is refreshed, and one for the daily upkeep."""

from contextlib import suppress
from datetime import UTC, datetime, timedelta

from temporalio.client import (
    Client,
    Schedule,
    ScheduleActionStartWorkflow,
    ScheduleAlreadyRunningError,
    ScheduleIntervalSpec,
    ScheduleSpec,
    ScheduleState,
)
from temporalio.common import TypedSearchAttributes
from temporalio.service import RPCError

from activities.temporal.executions import (
    RPC_TIMEOUT,
    raise_unless_gone,
    with_attributes,
    workflow_id,
)
from masthead.agents.roster import WORKFLOW_QUEUE
from masthead.models.jobs import REFRESH_WORKFLOW, UPKEEP_ID, UPKEEP_WORKFLOW
from memory.coordination import admissions
from memory.database import Database
from memory.history.runs import Run

PREFIX = "refresh/"


async def start(
    db: Database,
    client: Client,
    run: Run,
    seconds: int,
    *,
    since: datetime | None = None,
    paused: bool = False,
) -> None:
    """The first refresh comes one interval after `since`, or at once if that time has passed."""
    await stop(db, client, run.id)
    now = datetime.now(UTC)
    since = since or now.replace(microsecond=0) - timedelta(seconds=1)
    await admissions.note_schedule(db, run.id, seconds, since)
    # Temporal counts intervals from 1970, and then adds the offset.
    offset = timedelta(seconds=int(since.timestamp()) % seconds)
    every = ScheduleSpec(intervals=[ScheduleIntervalSpec(timedelta(seconds=seconds), offset)])
    is_overdue = (now - since).total_seconds() > seconds

    async def create(attributes: TypedSearchAttributes) -> None:
        action = ScheduleActionStartWorkflow(
            REFRESH_WORKFLOW,
            run.id,
            id=workflow_id(client, f"{run.id}/refresh"),
            task_queue=WORKFLOW_QUEUE,
            typed_search_attributes=attributes,
        )
        await client.create_schedule(
            id_of(client, run.id),
            Schedule(action, every, state=ScheduleState(paused=paused)),
            trigger_immediately=is_overdue and not paused,
        )

    await with_attributes(client, create, run.brief.project)


async def stop(db: Database, client: Client, run_id: str) -> bool:
    """Delete a run's refresh schedule. Returns whether it had one."""
    await admissions.forget_schedule(db, run_id)
    return await delete(client, id_of(client, run_id))


async def delete(client: Client, schedule_id: str) -> bool:
    try:
        await client.get_schedule_handle(schedule_id).delete()
    except RPCError as error:
        raise_unless_gone(error)
        return False
    return True


async def next_refresh(client: Client, run_id: str) -> datetime | None:
    try:
        handle = client.get_schedule_handle(id_of(client, run_id))
        schedule = await handle.describe(rpc_timeout=RPC_TIMEOUT)
    except RPCError:
        return None
    return next(iter(schedule.info.next_action_times), None)


async def keep_upkeep(client: Client) -> None:
    daily = ScheduleSpec(intervals=[ScheduleIntervalSpec(timedelta(days=1))])
    action = ScheduleActionStartWorkflow(UPKEEP_WORKFLOW, id=UPKEEP_ID, task_queue=WORKFLOW_QUEUE)
    with suppress(ScheduleAlreadyRunningError):
        await client.create_schedule(UPKEEP_ID, Schedule(action, daily))


def id_of(client: Client, run_id: str) -> str:
    return PREFIX + workflow_id(client, run_id)

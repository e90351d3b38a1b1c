"""The Temporal Schedule that refreshes a report."""

from datetime import UTC, datetime, timedelta

from temporalio.client import (
    Client,
    Schedule,
    ScheduleActionStartWorkflow,
    ScheduleIntervalSpec,
    ScheduleSpec,
)
from temporalio.common import TypedSearchAttributes
from temporalio.service import RPCError, RPCStatusCode

from masthead.agents.roster import WORKFLOW_QUEUE
from masthead.models.jobs import PROJECT_ATTRIBUTE, REFRESH_WORKFLOW
from memory.history.runs import Run
from starter.app.runs.executions import with_attributes


async def start(client: Client, run: Run, seconds: int) -> None:
    await stop(client, run.id)
    # Intervals count from 1970. The offset puts the first refresh one whole interval from now.
    offset = (int(datetime.now(UTC).timestamp()) - 1) % seconds
    every = ScheduleIntervalSpec(timedelta(seconds=seconds), timedelta(seconds=offset))

    async def create(attributes: TypedSearchAttributes) -> None:
        action = ScheduleActionStartWorkflow(
            REFRESH_WORKFLOW,
            run.id,
            id=f"{run.id}/refresh",
            task_queue=WORKFLOW_QUEUE,
            typed_search_attributes=attributes,
        )
        await client.create_schedule(_id(run.id), Schedule(action, ScheduleSpec(intervals=[every])))

    await with_attributes(create, {PROJECT_ATTRIBUTE: run.brief.project})


async def stop(client: Client, run_id: str) -> bool:
    """Whether there was a schedule."""
    try:
        await client.get_schedule_handle(_id(run_id)).delete()
    except RPCError as error:
        if error.status == RPCStatusCode.NOT_FOUND:
            return False
        raise
    return True


async def next_refresh(client: Client, run_id: str) -> datetime | None:
    try:
        schedule = await client.get_schedule_handle(_id(run_id)).describe(
            rpc_timeout=timedelta(seconds=5)
        )
    except RPCError:
        return None
    return next(iter(schedule.info.next_action_times), None)


def _id(run_id: str) -> str:
    return f"refresh/{run_id}"

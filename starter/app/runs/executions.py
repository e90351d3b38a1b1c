"""A run's two halves: its row in Postgres, which lasts, and its workflow in Temporal."""

from collections.abc import Awaitable, Callable
from datetime import UTC, datetime, timedelta
from urllib.parse import quote

from temporalio.client import (
    Client,
    WorkflowExecutionDescription,
    WorkflowExecutionStatus,
    WorkflowUpdateFailedError,
)
from temporalio.common import (
    SearchAttributeKey,
    SearchAttributePair,
    TypedSearchAttributes,
    WorkflowIDConflictPolicy,
)
from temporalio.service import RPCError, RPCStatusCode

from masthead.agents.roster import WORKFLOW_QUEUE
from masthead.models.brief import OPEN_STATUSES, Brief
from masthead.models.causes import Cause
from masthead.models.jobs import CHIEF_EDITOR_WORKFLOW, PROJECT_ATTRIBUTE, STATE_ATTRIBUTE
from masthead.text import one_line
from memory.history import runs
from memory.history.runs import Run
from starter.app.errors import Conflict, NotFound
from starter.app.runs.ids import check_run_id
from starter.app.runs.stalls import is_stalled, stall_in
from starter.app.session import Session

SIGNALS = frozenset({"approve", "resume"})  # The Updates that have a signal of the same name.
RPC_TIMEOUT = timedelta(seconds=5)
# A run's row is written just before its workflow is started.
_STARTING = timedelta(seconds=20)


async def find(session: Session, run_id: str) -> Run:
    check_run_id(run_id)
    run = await runs.get(await session.db(), run_id)
    if run is None:
        raise NotFound(f"There is no run {run_id}. `masthead list` shows those there are.")
    return run


async def start(session: Session, run_id: str, brief: Brief) -> None:
    """If the workflow is already open, this changes nothing."""
    client = await session.client()

    async def start_with(attributes: TypedSearchAttributes) -> None:
        await client.start_workflow(
            CHIEF_EDITOR_WORKFLOW,
            brief,
            id=run_id,
            task_queue=WORKFLOW_QUEUE,
            id_conflict_policy=WorkflowIDConflictPolicy.USE_EXISTING,
            static_summary=one_line(brief.question),
            search_attributes=attributes,
        )

    await with_attributes(
        start_with, {PROJECT_ATTRIBUTE: brief.project, STATE_ATTRIBUTE: "running"}
    )


async def with_attributes(
    request: Callable[[TypedSearchAttributes], Awaitable[None]], keywords: dict[str, str]
) -> None:
    pairs = [SearchAttributePair(SearchAttributeKey.for_keyword(k), v) for k, v in keywords.items()]
    try:
        await request(TypedSearchAttributes(pairs))
    except RPCError as error:
        if "search attribute" not in error.message.lower():
            raise
        await request(TypedSearchAttributes.empty)  # This cluster's owner has not registered them.


async def describe(client: Client, run_id: str) -> WorkflowExecutionDescription | None:
    try:
        return await client.get_workflow_handle(run_id).describe(rpc_timeout=RPC_TIMEOUT)
    except RPCError as error:
        if error.status == RPCStatusCode.NOT_FOUND:
            return None
        raise


async def is_open(client: Client, run_id: str) -> bool:
    execution = await describe(client, run_id)
    return execution is not None and execution.status == WorkflowExecutionStatus.RUNNING


async def update(client: Client, run_id: str, name: str, *values: object) -> bool:
    """Whether there was an open workflow to take it. Its status then shows what it did."""
    try:
        await client.get_workflow_handle(run_id).execute_update(name, args=values)
    except WorkflowUpdateFailedError as error:
        raise Conflict(getattr(error.cause, "message", str(error))) from None
    except RPCError as error:
        if error.status == RPCStatusCode.NOT_FOUND:
            return False
        raise
    return True


async def reconciled(session: Session, client: Client, run: Run) -> Run:
    """The run, with what its workflow could not say: that it was ended, or has stalled."""
    if run.status not in OPEN_STATUSES:
        return run
    execution = await describe(client, run.id)
    if execution and execution.status == WorkflowExecutionStatus.RUNNING:
        if not (run.status == "running" or is_stalled(run)):
            return run
        stall = await stall_in(client, execution)
        if bool(stall) == is_stalled(run):
            return run
        cause = Cause(kind="stalled", detail=stall) if stall else None
        await runs.correct_status(await session.db(), run, "parked" if stall else "running", cause)
        return await find(session, run.id)
    run = await find(session, run.id)  # It may have finished since it was read.
    closed_since = execution and execution.close_time and execution.close_time > run.updated_at
    abandoned = closed_since or datetime.now(UTC) - run.updated_at > _STARTING
    if run.status not in OPEN_STATUSES or not abandoned:
        return run
    ending = (
        execution.status.name.lower().replace("_", " ") if execution and execution.status else ""
    )
    cause = Cause(kind="workflow_lost", detail=ending or "not found")
    await runs.set_status(await session.db(), run.id, "failed", cause)
    return await find(session, run.id)


def ui_address(session: Session, run_id: str) -> str | None:
    ui, addresses = session.ui(), session.addresses or session.stack.addresses()
    if not (ui and addresses):
        return None
    return f"{ui.rstrip('/')}/namespaces/{quote(addresses.namespace)}/workflows/{run_id}"

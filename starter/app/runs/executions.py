"""Finds a run in Postgres, speaks to its workflow, and keeps the two in agreement."""

from datetime import UTC, datetime, timedelta
from urllib.parse import quote

from temporalio.client import Client, WorkflowExecutionStatus, WorkflowUpdateFailedError
from temporalio.service import RPCError, RPCStatusCode

from activities.temporal.codec import key_of
from activities.temporal.executions import describe, handle
from masthead import folders, sealing
from masthead.models.brief import OPEN_STATUSES
from masthead.models.causes import Cause
from masthead.phrases import Phrase
from memory.history import runs
from memory.history.runs import Run
from starter.app.errors import Conflict, NotFound
from starter.app.runs.ids import check_run_id
from starter.app.runs.stalls import is_stalled, stall_in
from starter.app.session import Session

SIGNALS = frozenset({"approve", "resume"})  # The Updates that have a signal of the same name.
# A run's row is written just before its workflow is started.
_STARTING = timedelta(seconds=20)


async def find(session: Session, run_id: str) -> Run:
    check_run_id(run_id)
    run = await runs.get(await session.db(), run_id)
    if run is None:
        raise NotFound(
            Phrase("no_run", f"There is no run {run_id}. `masthead list` shows those there are.")
        )
    return run


async def update(client: Client, run_id: str, name: str, *values: object) -> bool:
    """Send an Update, and wait until the status shows it. False if no workflow is open."""
    try:
        await handle(client, run_id).execute_update(name, args=_inputs(client, values))
    except WorkflowUpdateFailedError as error:
        refusal = getattr(error.cause, "message", str(error))
        if getattr(error.cause, "type", "") == "StaleOutline":
            raise Conflict(Phrase("stale_outline", refusal)) from None
        raise Conflict(Phrase("not_waiting", refusal)) from None
    except RPCError as error:
        if error.status == RPCStatusCode.NOT_FOUND:
            return False
        raise
    return True


async def signal(client: Client, run_id: str, name: str, *values: object) -> None:
    await handle(client, run_id).signal(name, args=_inputs(client, values))


def _inputs(client: Client, values: tuple[object, ...]) -> tuple[object, ...]:
    """The embedded worker takes only sealed input, so an empty message gets None as its input."""
    return values or ((None,) if key_of(client) else ())


async def reconciled(session: Session, client: Client, run: Run) -> Run:
    """The run, with its status corrected if its workflow was terminated or has stalled."""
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
    key = sealing.key_for(addresses.temporal, folders.home(session.environment))
    workflow_id = key.workflow_id(run_id) if key else run_id
    return f"{ui.rstrip('/')}/namespaces/{quote(addresses.namespace)}/workflows/{workflow_id}"

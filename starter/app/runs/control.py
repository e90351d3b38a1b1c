"""Approves, cancels and deletes runs."""

import asyncio
import time
from contextlib import suppress
from pathlib import Path

from temporalio.api.common.v1 import WorkflowExecution
from temporalio.api.workflowservice.v1 import DeleteWorkflowExecutionRequest
from temporalio.client import Client
from temporalio.service import RPCError

from masthead.errors import InputError
from masthead.models.messages import Approval
from masthead.settings.briefs import checked_text
from masthead.settings.outline_files import read_outline
from memory import reports, runs
from starter.app.reports import schedules
from starter.app.runs import executions
from starter.app.runs.following import attend, send_approval
from starter.app.session import Session
from starter.app.workforce import Workforce, vacancies
from starter.cli import terminal
from starter.cli.delivery import Delivery

CANCEL_SECONDS = 10


async def approve(
    session: Session, run_id: str, feedback: str | None, outline: Path | None, delivery: Delivery
) -> int:
    if feedback is not None and outline:
        raise InputError("Give --feedback or --outline, not both.")
    answer = Approval(feedback="" if feedback is None else checked_text(feedback, "feedback"))
    delivery.check(run_id)
    run = await executions.find(session, run_id)
    if run.status != "awaiting_approval" or run.outline is None:
        status = run.status.replace("_", " ")
        raise InputError(f"The run {run_id} does not await approval. Its status is: {status}.")
    if outline:
        answer = Approval(outline=read_outline(outline, run.outline))
    workforce = Workforce(session, run_id, run.brief.team)
    await workforce.engage()
    await workforce.during(send_approval(session, run, answer))
    return await attend(session, workforce, run, delivery)


async def cancel(session: Session, run_id: str) -> None:
    run = await executions.find(session, run_id)
    if run.status not in executions.OPEN_STATUSES:
        terminal.say(f"The run {run_id} has already ended: {run.status.replace('_', ' ')}.")
        return
    client = await session.client()
    if await executions.is_open(client, run_id) and "coordinate" not in await vacancies(session):
        with suppress(RPCError):
            await client.get_workflow_handle(run_id).cancel()
        deadline = time.monotonic() + CANCEL_SECONDS
        while await executions.is_open(client, run_id) and time.monotonic() < deadline:
            await asyncio.sleep(0.1)
    await _terminate(client, run_id, "Cancelled by the user")
    run = await executions.find(session, run_id)
    if run.status in {"complete", "partial"}:
        terminal.say(f"The run {run_id} was published before it could be cancelled.")
        return
    if run.status != "cancelled":
        await runs.set_status(await session.db(), run_id, "cancelled")
    terminal.say(
        f"The run {run_id} is cancelled. Its finished steps are kept: masthead resume {run_id}"
    )


async def delete(session: Session, run_id: str) -> None:
    await executions.find(session, run_id)
    client = await session.client()
    await schedules.stop(client, run_id)
    await _terminate(client, run_id, "Deleted by the user")
    try:
        await _delete_histories(client, run_id)
    except RPCError as error:
        terminal.warn(f"Temporal keeps the run's histories until they expire: {error.message}")
    await reports.delete_run(await session.db(), run_id)
    terminal.say(
        f"The run {run_id} is deleted. Files that were saved from it are left as they are."
    )


async def _terminate(client: Client, run_id: str, reason: str) -> None:
    try:
        await client.get_workflow_handle(run_id).terminate(reason=reason)
    except RPCError:
        if await executions.is_open(client, run_id):
            raise


async def _delete_histories(client: Client, run_id: str) -> None:
    # A run's id holds no quotation mark, so it cannot change the query.
    query = f'WorkflowId = "{run_id}" OR WorkflowId STARTS_WITH "{run_id}/"'
    for found in [execution async for execution in client.list_workflows(query)]:
        # In SQLite, STARTS_WITH ignores the case of letters.
        if found.id.partition("/")[0] == run_id:
            execution = WorkflowExecution(workflow_id=found.id, run_id=found.run_id)
            await client.workflow_service.delete_workflow_execution(
                DeleteWorkflowExecutionRequest(
                    namespace=client.namespace, workflow_execution=execution
                )
            )

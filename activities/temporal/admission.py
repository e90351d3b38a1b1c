"""Lets only the executions that the owner started do any work on the embedded Temporal.

A stranger cannot seal (encrypt) an input, but can copy a sealed one, reset a workflow or trigger a
schedule. Each of those makes a new execution. So each sealed input admits only one execution.
"""

import json

from temporalio.client import Client

from activities.temporal import executions
from activities.temporal.codec import parcel_of
from masthead.models.jobs import REFRESH_WORKFLOW, UPKEEP_ID, UPKEEP_WORKFLOW
from masthead.sealing import Key, for_workflow
from memory.coordination import admissions
from memory.database import Database


async def admit(db: Database, client: Client, key: Key, workflow_id: str, execution: str) -> bool:
    start = await executions.start_event(client, workflow_id, execution)
    if start.workflow_type.name == UPKEEP_WORKFLOW:  # It has no input, and spends nothing.
        return workflow_id.startswith(UPKEEP_ID)
    inputs = start.input.payloads
    opened = key.open(parcel_of(inputs[0]), for_workflow(workflow_id)) if inputs else None
    if opened is None:
        return False
    # Our own worker would seal a fresh input for the child of a workflow that was reset.
    starter = start.continued_execution_run_id or start.parent_workflow_execution.run_id
    ticket: str | None = opened.seal
    if start.workflow_type.name == REFRESH_WORKFLOW:  # A schedule sends the same input each time.
        started = await client.get_workflow_handle(workflow_id, run_id=execution).describe()
        run_id = str(json.loads(opened.content.data or "null"))
        ticket = await admissions.refresh_ticket(db, run_id, started.start_time)
    elif starter and not await admissions.is_admitted(db, starter):
        return False
    return ticket is not None and await admissions.claim(db, ticket, execution)

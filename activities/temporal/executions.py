"""Finding, starting and ending the workflows of a piece of work."""

from collections.abc import Awaitable, Callable
from datetime import timedelta
from typing import Any

from temporalio.api.common.v1 import WorkflowExecution
from temporalio.api.history.v1 import WorkflowExecutionStartedEventAttributes
from temporalio.api.workflowservice.v1 import DeleteWorkflowExecutionRequest
from temporalio.client import (
    Client,
    WorkflowExecutionDescription,
    WorkflowExecutionStatus,
    WorkflowHandle,
)
from temporalio.common import (
    SearchAttributeKey,
    SearchAttributePair,
    TypedSearchAttributes,
    WorkflowIDConflictPolicy,
)
from temporalio.service import RPCError, RPCStatusCode

from activities.temporal.codec import key_of
from masthead.agents.roster import WORKFLOW_QUEUE
from masthead.models.brief import Brief
from masthead.models.jobs import (
    CHIEF_EDITOR_WORKFLOW,
    GRID_WORKFLOW,
    PROJECT_ATTRIBUTE,
    STATE_ATTRIBUTE,
)
from masthead.text import one_line

RPC_TIMEOUT = timedelta(seconds=5)


def workflow_id(client: Client, name: str) -> str:
    """`name` is a run's id, `RUN/…` for further work on it, or `KIND:…` for work of no run."""
    run_id, slash, rest = name.partition("/")
    key = key_of(client)
    return key.workflow_id(run_id) + slash + rest if key and ":" not in run_id else name


def handle(client: Client, name: str, result: type | None = None) -> WorkflowHandle[Any, Any]:
    return client.get_workflow_handle(workflow_id(client, name), result_type=result)


async def start_run(client: Client, run_id: str, brief: Brief) -> None:
    """If its workflow is open already, this changes nothing."""

    async def start_with(attributes: TypedSearchAttributes) -> None:
        await client.start_workflow(
            GRID_WORKFLOW if brief.grid else CHIEF_EDITOR_WORKFLOW,
            brief.but(run_id=run_id),
            id=workflow_id(client, run_id),
            task_queue=WORKFLOW_QUEUE,
            id_conflict_policy=WorkflowIDConflictPolicy.USE_EXISTING,
            static_summary=one_line(brief.question),
            search_attributes=attributes,
        )

    await with_attributes(client, start_with, brief.project)


async def start_job(client: Client, workflow: str, job: object, name: str) -> None:
    """Start a workflow that is not a run, unless it is open already."""
    await client.start_workflow(
        workflow,
        job,
        id=workflow_id(client, name),
        task_queue=WORKFLOW_QUEUE,
        id_conflict_policy=WorkflowIDConflictPolicy.USE_EXISTING,
    )


async def with_attributes(
    client: Client, request: Callable[[TypedSearchAttributes], Awaitable[None]], project: str
) -> None:
    """Search attributes cannot be sealed, so the embedded Temporal is not told the project."""
    keywords = {STATE_ATTRIBUTE: "running"} | (
        {} if key_of(client) else {PROJECT_ATTRIBUTE: project}
    )
    pairs = [SearchAttributePair(SearchAttributeKey.for_keyword(k), v) for k, v in keywords.items()]
    try:
        await request(TypedSearchAttributes(pairs))
    except RPCError as error:
        if "search attribute" not in error.message.lower():
            raise
        await request(TypedSearchAttributes.empty)  # This cluster's owner has not registered them.


async def describe(client: Client, name: str) -> WorkflowExecutionDescription | None:
    try:
        return await handle(client, name).describe(rpc_timeout=RPC_TIMEOUT)
    except RPCError as error:
        raise_unless_gone(error)
    return None


async def is_open(client: Client, name: str) -> bool:
    execution = await describe(client, name)
    return execution is not None and execution.status == WorkflowExecutionStatus.RUNNING


async def terminate(client: Client, name: str, reason: str) -> None:
    """End its workflow at once, and the children with it."""
    try:
        await handle(client, name).terminate(reason=reason)
    except RPCError:
        if await is_open(client, name):
            raise


async def delete_histories(client: Client, run_id: str) -> None:
    """Delete the histories of a run, its children and all follow-up work on it."""
    own = workflow_id(client, run_id)  # It holds no quotation mark, so it cannot change the query.
    query = f'WorkflowId = "{own}" OR WorkflowId STARTS_WITH "{own}/"'
    for found in [execution async for execution in client.list_workflows(query)]:
        if found.id.partition("/")[0] == own:  # In SQLite, STARTS_WITH ignores the letters' case.
            await delete_history(client, found.id, found.run_id)


async def start_event(
    client: Client, workflow_id: str, execution_id: str
) -> WorkflowExecutionStartedEventAttributes:
    """How an execution was started: by whom, and with what. Its payloads are still sealed."""
    execution = client.get_workflow_handle(workflow_id, run_id=execution_id)
    first = await anext(execution.fetch_history_events(page_size=1))
    return first.workflow_execution_started_event_attributes


async def delete_history(client: Client, workflow_id: str, execution_id: str) -> None:
    """An execution that is still open is ended first."""
    execution = WorkflowExecution(workflow_id=workflow_id, run_id=execution_id)
    try:
        await client.workflow_service.delete_workflow_execution(
            DeleteWorkflowExecutionRequest(namespace=client.namespace, workflow_execution=execution)
        )
    except RPCError as error:
        raise_unless_gone(error)


def raise_unless_gone(error: RPCError) -> None:
    if error.status != RPCStatusCode.NOT_FOUND:
        raise error

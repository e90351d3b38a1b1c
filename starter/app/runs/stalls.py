"""Detects stalled runs. After a bug in workflow code, Temporal keeps retrying the workflow."""

import asyncio

from temporalio.api.enums.v1 import WorkflowTaskFailedCause
from temporalio.api.workflowservice.v1 import GetWorkflowExecutionHistoryReverseRequest
from temporalio.client import Client, WorkflowExecutionDescription
from temporalio.service import RPCError

from masthead.text import one_line
from memory.history.runs import Run

_BUGS = {
    WorkflowTaskFailedCause.WORKFLOW_TASK_FAILED_CAUSE_WORKFLOW_WORKER_UNHANDLED_FAILURE,
    WorkflowTaskFailedCause.WORKFLOW_TASK_FAILED_CAUSE_NON_DETERMINISTIC_ERROR,
}
_SUSPECTED_DEADLOCK = "TMPRL1101"  # A busy machine causes this one, and it passes.


def is_stalled(run: Run) -> bool:
    return run.is_held_by("stalled")


async def stall_in(client: Client, execution: WorkflowExecutionDescription) -> str:
    """The fault, if this workflow or one below it is stalled."""
    raw = execution.raw_description
    if raw.pending_workflow_task.attempt > 1 and (fault := await _fault_in(client, execution)):
        return fault

    async def in_child(child_id: str) -> str:
        try:
            return await stall_in(client, await client.get_workflow_handle(child_id).describe())
        except RPCError:  # It has not started yet.
            return ""

    # Reflection outlives its parent, so it is never pending here.
    found = await asyncio.gather(*(in_child(child.workflow_id) for child in raw.pending_children))
    return next(filter(None, found), "")


async def _fault_in(client: Client, execution: WorkflowExecutionDescription) -> str:
    request = GetWorkflowExecutionHistoryReverseRequest(
        namespace=client.namespace,
        execution=execution.raw_info.execution,
        maximum_page_size=100,
    )
    latest = await client.workflow_service.get_workflow_execution_history_reverse(request)
    for event in latest.history.events:
        if event.HasField("workflow_task_completed_event_attributes"):
            break
        failed = event.workflow_task_failed_event_attributes
        if failed.cause in _BUGS:
            fault = await client.data_converter.decode_failure(failed.failure)
            if _SUSPECTED_DEADLOCK not in (message := getattr(fault, "message", str(fault))):
                return f"In {execution.workflow_type}: {one_line(message, 400)}"
    return ""

"""Lets only the executions that the owner started do any work on the embedded Temporal.

A stranger cannot seal (encrypt) an input, but can copy a sealed one, reset a workflow or trigger a
schedule. Each of those makes a new execution. So each sealed input admits only one execution.
"""

import hmac
import json
from typing import Any

from temporalio import activity
from temporalio.api.common.v1 import Payload
from temporalio.client import Client
from temporalio.exceptions import ApplicationError
from temporalio.worker import ActivityInboundInterceptor, ExecuteActivityInput, Interceptor

from activities.runtime import failures
from activities.runtime.step import DATABASE_IS_AWAY
from activities.temporal import executions
from activities.temporal.codec import SIGNATURE, parcel_of
from masthead.models.jobs import REFRESH_WORKFLOW, UPKEEP_ID, UPKEEP_WORKFLOW
from masthead.sealing import Key, for_workflow
from memory.coordination import admissions
from memory.database import Database

_MOST_REMEMBERED = 10_000
_NOT_ADMITTED = (
    "This execution is a copy or a reset of another, or a refresh that is not due, so it does no "
    "work. Use `masthead resume` or `masthead refresh`."
)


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


class Admission(Interceptor):
    """Checks every activity before it runs, since only activities spend or change anything."""

    def __init__(self, db: Database, client: Client, key: Key) -> None:
        self._db, self._client, self._key = db, client, key
        self._admitted: set[str] = set()

    def intercept_activity(self, next: ActivityInboundInterceptor) -> ActivityInboundInterceptor:
        return _Checked(next, self)

    def require_own_id(self, run_id: str, workflow_id: str) -> None:
        """Refuse a run whose workflow id does not match its run id, as no command could find it."""
        if run_id and self._key.workflow_id(run_id) != workflow_id.partition("/")[0]:
            message = f"Start this run with the workflow id that `masthead client {run_id}` prints."
            raise ApplicationError(message, non_retryable=True)

    async def allows(self, info: activity.Info, signature: Payload) -> bool:
        workflow_id, execution = info.workflow_id or "", info.workflow_run_id or ""
        # Anyone can act as a workflow's worker, and ask for an activity with a copied input.
        if not hmac.compare_digest(signature.data, self._key.signature(execution)):
            return False
        if execution in self._admitted:
            return True
        if not await admit(self._db, self._client, self._key, workflow_id, execution):
            return False
        if len(self._admitted) > _MOST_REMEMBERED:
            self._admitted.clear()
        self._admitted.add(execution)
        return True


class _Checked(ActivityInboundInterceptor):
    def __init__(self, next: ActivityInboundInterceptor, admission: Admission) -> None:
        super().__init__(next)
        self._admission = admission

    async def execute_activity(self, input: ExecuteActivityInput) -> Any:
        (task,), info = input.args, activity.info()
        self._admission.require_own_id(task.run_id, info.workflow_id or "")
        signature = input.headers.get(SIGNATURE, Payload())
        try:
            is_allowed = await self._admission.allows(info, signature)
        except DATABASE_IS_AWAY as error:
            raise failures.sort(error, 0).error() from None
        if not is_allowed:
            raise ApplicationError(_NOT_ADMITTED, non_retryable=True)
        return await super().execute_activity(input)

"""Refuses the activities of an execution that is not admitted. Only workers load this."""

import hmac
from typing import Any

from temporalio import activity
from temporalio.api.common.v1 import Payload
from temporalio.client import Client
from temporalio.exceptions import ApplicationError
from temporalio.worker import ActivityInboundInterceptor, ExecuteActivityInput, Interceptor

from activities.runtime import failures
from activities.runtime.step import DATABASE_IS_AWAY
from activities.temporal.admission import admit
from activities.temporal.codec import SIGNATURE
from masthead.sealing import Key
from memory.database import Database

_MOST_REMEMBERED = 10_000
_NOT_ADMITTED = (
    "This execution is a copy or a reset of another, or a refresh that is not due, so it does no "
    "work. Use `masthead resume` or `masthead refresh`."
)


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

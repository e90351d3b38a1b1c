"""Drops each start, signal and update that the owner did not seal, or that is a replayed copy."""

from collections.abc import Sequence
from typing import Any

from temporalio import workflow
from temporalio.api.common.v1 import Payload
from temporalio.api.failure.v1 import ApplicationFailureInfo, Failure
from temporalio.bridge.proto.workflow_activation import WorkflowActivation
from temporalio.bridge.proto.workflow_completion import WorkflowActivationCompletion
from temporalio.worker import WorkflowInstance, WorkflowInstanceDetails, WorkflowRunner

from activities.temporal.codec import SEAL, SEALED_AT, SENDER, SIGNATURE
from masthead.models.jobs import UPKEEP_WORKFLOW
from masthead.sealing import Key

_BETWEEN_WORKFLOWS = "deliver"  # The one signal that workers send. Clients send all others.
_TAKES_NOTHING = "resume"  # It is sent an input only so that it has a seal.
# Not sealed, so that the owner can read it with the client that was refused.
_REFUSAL = Failure(
    message="This Temporal takes only what its owner has sealed for the workflow's id. "
    "`masthead client ID` prints the settings that do that.",
    application_failure_info=ApplicationFailureInfo(type="NotSealed", non_retryable=True),
)


class ScreeningRunner(WorkflowRunner):
    """Wraps the workflow runner, since an interceptor sees only decoded values and no seals."""

    def __init__(self, inner: WorkflowRunner, key: Key) -> None:
        self._inner = inner
        self._key = key

    def prepare_workflow(self, defn: Any) -> None:
        self._inner.prepare_workflow(defn)

    def create_instance(self, det: WorkflowInstanceDetails) -> WorkflowInstance:
        return _Screened(self._inner.create_instance(det), det.info, self._key)

    def set_worker_level_failure_exception_types(
        self, types: Sequence[type[BaseException]]
    ) -> None:
        self._inner.set_worker_level_failure_exception_types(types)


class _Screened(WorkflowInstance):
    """Its decisions rest on the history alone, so a replay makes the same ones."""

    def __init__(self, inner: WorkflowInstance, info: workflow.Info, key: Key) -> None:
        self._inner = inner
        self._info = info
        self._signature = key.signature(info.run_id)
        self._seen: set[bytes] = set()
        self._is_refused = False

    def activate(self, act: WorkflowActivation) -> WorkflowActivationCompletion:
        refusals = WorkflowActivationCompletion()
        refusals.successful.SetInParent()
        for job in list(act.jobs):
            if job.HasField("initialize_workflow"):
                is_open_to_all = self._info.workflow_type == UPKEEP_WORKFLOW
                if not (is_open_to_all or self._is_new(job.initialize_workflow.arguments)):
                    self._is_refused = True
                    command = refusals.successful.commands.add()
                    command.fail_workflow_execution.failure.CopyFrom(_REFUSAL)
            elif job.HasField("signal_workflow"):
                if not self._takes(job.signal_workflow.signal_name, job.signal_workflow.input):
                    act.jobs.remove(job)
            elif job.HasField("do_update") and not self._takes(
                job.do_update.name, job.do_update.input
            ):
                response = refusals.successful.commands.add().update_response
                response.protocol_instance_id = job.do_update.protocol_instance_id
                response.rejected.CopyFrom(_REFUSAL)
                act.jobs.remove(job)
        if self._is_refused:
            return refusals
        completion = self._inner.activate(act)
        for command in completion.successful.commands:
            if command.HasField("schedule_activity"):
                command.schedule_activity.headers[SIGNATURE].data = self._signature
        if completion.HasField("successful") and refusals.successful.commands:
            refusals.successful.MergeFrom(completion.successful)
            completion.successful.CopyFrom(refusals.successful)
        return completion

    def _takes(self, name: str, inputs: Any) -> bool:
        if not self._is_new(inputs):
            return False
        facts = inputs[0].metadata
        if name == _BETWEEN_WORKFLOWS:  # It may be on its way while a section continues as new.
            return bool(facts[SENDER] == b"worker")
        # A message sealed before this execution started was copied from an earlier one.
        is_for_this_one = float(facts[SEALED_AT]) >= self._info.workflow_start_time.timestamp()
        is_taken = bool(facts[SENDER] == b"client" and is_for_this_one)
        if name == _TAKES_NOTHING:
            del inputs[:]
        return is_taken

    def _is_new(self, inputs: Sequence[Payload]) -> bool:
        """Whether there is one input, with a seal that this execution has not had before."""
        seal = inputs[0].metadata.get(SEAL) if len(inputs) == 1 else None
        if seal is None or seal in self._seen:
            return False
        self._seen.add(seal)
        return True

    def get_serialization_context(self, command_info: Any) -> Any:
        return self._inner.get_serialization_context(command_info)

    def get_external_store_context(self, command_info: Any) -> Any:
        return self._inner.get_external_store_context(command_info)

    def get_info(self) -> workflow.Info:
        return self._info

    def get_thread_id(self) -> int | None:
        return self._inner.get_thread_id()

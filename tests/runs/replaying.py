"""Within a release, every history replays: a worker can take over any execution at any point."""

from temporalio.worker import Replayer

from activities.temporal import codec
from activities.temporal.screening import ScreeningRunner
from workflows.registry import WORKFLOWS, sandbox


def replay(masthead, of=None):
    """Returns the types of the workflows that it has replayed."""
    histories = masthead.histories(of=of, sealed=True)
    replayer = Replayer(
        workflows=WORKFLOWS,
        workflow_runner=ScreeningRunner(sandbox(), masthead.key),
        data_converter=codec.converter(masthead.key, "worker"),
    )

    async def each():
        for history in histories:
            yield history

    masthead.temporal(lambda _: replayer.replay_workflows(each()))
    starts = (
        history.events[0].workflow_execution_started_event_attributes for history in histories
    )
    return {start.workflow_type.name for start in starts}

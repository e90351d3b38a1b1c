"""Who is on the team, and whether anyone is there to do their work."""

import asyncio

from temporalio.api.enums.v1 import TaskQueueType
from temporalio.api.taskqueue.v1 import TaskQueue
from temporalio.api.workflowservice.v1 import DescribeTaskQueueRequest
from temporalio.client import Client

from activities.temporal.executions import RPC_TIMEOUT
from masthead.agents.roster import CAPABILITIES, Capability, agents_of, queue_of
from masthead.models.base import Frozen
from masthead.models.team import AgentSetting
from starter.app import notices
from starter.app.errors import operation
from starter.app.session import Session
from starter.app.workforce import describe_vacancies, live_workers


class QueueState(Frozen):
    capability: str
    workers: int
    backlog: int | None  # None: Temporal is not up.


class AgentState(Frozen):
    id: str
    name: str
    capabilities: tuple[str, ...]
    models: tuple[str, ...]
    concurrency: int | None
    workers: int
    backlog: int | None


async def queues(session: Session) -> list[QueueState]:
    workers = (await live_workers(session)).values()
    client = await session.client_if_up()
    backlogs = await asyncio.gather(*(_backlog(client, name) for name in CAPABILITIES))
    return [
        QueueState(capability=name, workers=sum(name in each for each in workers), backlog=backlog)
        for name, backlog in zip(CAPABILITIES, backlogs, strict=True)
    ]


@operation
async def agents(session: Session) -> list[AgentState]:
    team = session.settings.team(web=False)
    state = {queue.capability: queue for queue in await queues(session)}
    listed = []
    for agent in agents_of(team):
        own = [state[name] for name in agent.capabilities]
        backlogs = [queue.backlog for queue in own if queue.backlog is not None]
        one_at_a_time = 1 if agent.is_small(team) else None
        listed.append(
            AgentState(
                id=agent.id,
                name=agent.name,
                capabilities=agent.capabilities,
                models=agent.models(team),
                concurrency=one_at_a_time or team.agents.get(agent.id, AgentSetting()).concurrency,
                workers=min(queue.workers for queue in own),
                backlog=sum(backlogs) if backlogs else None,
            )
        )
    vacant = [name for name, queue in state.items() if not queue.workers]
    if len(vacant) == len(state):
        notices.tell("No worker is live. `masthead up` starts one, and so does any run.")
    elif vacant:
        notices.warn(describe_vacancies(vacant))
    return listed


async def _backlog(client: Client | None, capability: Capability) -> int | None:
    if client is None:
        return None
    kinds = [TaskQueueType.TASK_QUEUE_TYPE_ACTIVITY]
    if capability == "coordinate":
        kinds.append(TaskQueueType.TASK_QUEUE_TYPE_WORKFLOW)
    waiting = 0
    for kind in kinds:
        request = DescribeTaskQueueRequest(
            namespace=client.namespace,
            task_queue=TaskQueue(name=queue_of(capability)),
            task_queue_type=kind,
            report_stats=True,
        )
        answer = await client.workflow_service.describe_task_queue(
            request, retry=True, timeout=RPC_TIMEOUT
        )
        waiting += answer.stats.approximate_backlog_count
    return waiting

"""`masthead agents`: who is on the team, and whether anyone is there to do their work."""

import asyncio
from typing import TypedDict

from temporalio.api.enums.v1 import TaskQueueType
from temporalio.api.taskqueue.v1 import TaskQueue
from temporalio.api.workflowservice.v1 import DescribeTaskQueueRequest
from temporalio.client import Client

from masthead.agents.roster import CAPABILITIES, Capability, agents_of, queue_of
from masthead.models.team import AgentSetting
from starter.app.runs.executions import RPC_TIMEOUT
from starter.app.session import Session
from starter.app.workforce import describe_vacancies, live_workers
from starter.cli import terminal


class Queue(TypedDict):
    capability: str
    workers: int
    backlog: int | None  # None: Temporal is not up.


async def queues(session: Session) -> list[Queue]:
    workers = (await live_workers(session)).values()
    client = await session.client_if_up()
    backlogs = await asyncio.gather(*(_backlog(client, name) for name in CAPABILITIES))
    return [
        Queue(capability=name, workers=sum(name in served for served in workers), backlog=backlog)
        for name, backlog in zip(CAPABILITIES, backlogs, strict=True)
    ]


async def agents(session: Session, as_json: bool) -> None:
    team = session.settings.team(web=False)
    state = {queue["capability"]: queue for queue in await queues(session)}
    listed = []
    for agent in agents_of(team):
        own = [state[name] for name in agent.capabilities]
        backlogs = [queue["backlog"] for queue in own if queue["backlog"] is not None]
        one_at_a_time = 1 if team.is_small and agent.tier else None
        listed.append(
            {
                "id": agent.id,
                "name": agent.name,
                "capabilities": agent.capabilities,
                "models": team.models_for(agent.id, agent.tier) if agent.tier else (),
                "concurrency": one_at_a_time
                or team.agents.get(agent.id, AgentSetting()).concurrency,
                "workers": min(queue["workers"] for queue in own),
                "backlog": sum(backlogs) if backlogs else None,
            }
        )
    if as_json:
        terminal.show_json(listed)
    else:
        terminal.show_records(
            listed, "id", "capabilities", "models", "concurrency", "workers", "backlog"
        )
    vacant = [name for name, queue in state.items() if not queue["workers"]]
    if len(vacant) == len(state):
        terminal.say("No worker is live. `masthead up` starts one, and so does any run.", "yellow")
    elif vacant:
        terminal.warn(describe_vacancies(vacant))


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

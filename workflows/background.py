"""Work beside and after a run, which never delays or fails its report."""

import asyncio
from typing import Any

from temporalio import workflow

from activities.tasks.base import Task
from activities.tasks.coordinating import Playbook
from activities.tasks.remembering import Reflect, Remember, Tidied, Tidy
from activities.tasks.searching import ProbeEngines
from masthead.models.base import Frozen
from masthead.models.brief import Status
from masthead.models.jobs import UPKEEP_WORKFLOW
from workflows.research import Research
from workflows.steps import Steps


class BackgroundJob(Frozen):
    run_id: str
    edition: int
    playbook: Playbook = Playbook()
    queries: tuple[str, ...] = ()
    status: Status = "running"
    version: int | None = None


@workflow.defn(name="Prefetch")
class Prefetch:
    """Searches and fetches while the outline awaits approval, so the sections need not."""

    @workflow.run
    async def run(self, job: BackgroundJob) -> None:
        steps = Steps(run_id=job.run_id, edition=job.edition)
        await Research(steps, job.playbook).look_up(job.queries)


@workflow.defn(name="Reflection")
class Reflection:
    @workflow.run
    async def run(self, job: BackgroundJob) -> None:
        steps = Steps(run_id=job.run_id, edition=job.edition)
        tasks: list[Task[Any]] = [Reflect(status=job.status), ProbeEngines()]
        tasks += [Remember(version=job.version)] if job.version else []
        await asyncio.gather(*(steps.try_to(task) for task in tasks))


@workflow.defn(name=UPKEEP_WORKFLOW)
class Upkeep:
    """Started each day by a Schedule that workers create."""

    @workflow.run
    async def run(self) -> Tidied:
        return await Steps().do(Tidy())

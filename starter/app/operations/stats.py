"""Where the time and the money went."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from datetime import datetime, timedelta

from activities.tasks.coordinating import CloseRun, Log, OpenRun
from masthead.models.base import Frozen
from masthead.models.brief import Status
from memory.history import statistics, steps
from memory.history.steps import RecordedStep
from starter.app.errors import operation
from starter.app.operations.team import QueueState, queues
from starter.app.runs import executions
from starter.app.session import Session

_HANDOVER = timedelta(seconds=0.25)  # From one step's end to the request for the next.


class AgentFigures(Frozen):
    agent: str
    steps: int
    seconds: float
    tokens_in: int
    tokens_out: int
    cost_usd: float | None


class ServiceFigures(Frozen):
    service: str
    kind: str
    calls: int
    failures: int
    cache_hits: int
    p95_seconds: float | None


class TimedStep(Frozen):
    summary: str
    agent: str
    part: str
    start: float
    seconds: float


class Statistics(Frozen):
    runs: int  # That have ended.
    seconds: float  # End to end: of the one run, or else the median.
    p95_seconds: float
    agents: tuple[AgentFigures, ...]
    services: tuple[ServiceFigures, ...]
    queues: tuple[QueueState, ...]
    # Of one run alone.
    run_id: str | None = None
    status: Status | None = None
    critical_path: tuple[TimedStep, ...] = ()


@operation
async def stats(session: Session, run_id: str | None = None, days: int = 7) -> Statistics:
    """Statistics of one run, or of all runs in the last `days` days."""
    run = await executions.find(session, run_id) if run_id is not None else None
    db, scope = await session.db(), statistics.Period(run_id, timedelta(days=days))
    figures = Statistics.model_validate(
        {
            **await statistics.totals(db, scope, OpenRun.activity, CloseRun.activity),
            "agents": await statistics.by_agent(db, scope),
            "services": await statistics.by_service(db, scope),
            "queues": await queues(session),
        }
    )
    if run is None:
        return figures
    path = _timeline(critical_path(await steps.listing(db, run.id)))
    seconds = path[-1].start + path[-1].seconds if path else 0.0
    return figures.but(run_id=run.id, status=run.status, seconds=seconds, critical_path=path)


def critical_path(listed: Sequence[RecordedStep]) -> list[RecordedStep]:
    """The chain of steps that set the latest execution's length.

    It is inferred from their times: a step is taken to have waited for one that ended just before.
    """
    done = sorted((s for s in listed if s.state == "done" and s.task != Log.activity), key=_end)
    openings = [step.queued_at for step in listed if step.task == OpenRun.activity]
    done = [step for step in done if not openings or step.queued_at >= max(openings)]
    closings = [place for place, step in enumerate(done) if step.task == CloseRun.activity]
    ends = [_end(step) for step in done]
    place = closings[-1] if closings else len(done) - 1
    path: list[RecordedStep] = []
    while place >= 0:
        path.append(step := done[place])
        last = bisect_right(ends, step.queued_at, hi=place)
        first = bisect_left(ends, ends[last - 1] - _HANDOVER, hi=last) if last else 0
        # A step that its own section has since followed with another is further back on the path.
        near = sorted(range(first, last), key=lambda p: done[p].queued_at)
        newest = {done[p].part: done[p].queued_at for p in near}
        # Of several that ended together, its own section's and then the longest is the likeliest.
        likelihood = {
            (done[p].part == step.part, ends[p] - done[p].queued_at): p
            for p in near
            if ends[p] >= newest[done[p].part]
        }
        place = likelihood[max(likelihood)] if likelihood else -1
    return path[::-1]


def _end(step: RecordedStep) -> datetime:
    return step.ended_at or step.queued_at


def _timeline(path: Sequence[RecordedStep]) -> tuple[TimedStep, ...]:
    return tuple(
        TimedStep(
            summary=step.summary,
            agent=step.agent,
            part=step.part,
            start=(step.queued_at - path[0].queued_at).total_seconds(),
            seconds=(_end(step) - step.queued_at).total_seconds(),
        )
        for step in path
    )

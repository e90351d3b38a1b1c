"""`masthead stats`: where the time and the money went."""

from bisect import bisect_right
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any

from masthead.agents.roster import REFLECTOR
from masthead.text import one_line
from memory import statistics, steps
from memory.runs import Run
from memory.steps import Step
from starter import terminal
from starter.operations.team import queues
from starter.runs import executions
from starter.session import Session

_BAR_WIDTH = 30


async def stats(session: Session, run_id: str | None, days: int, as_json: bool) -> None:
    run = await executions.find(session, run_id) if run_id is not None else None
    db, scope = await session.db(), statistics.Scope(run_id, timedelta(days=days))
    figures: dict[str, Any] = {
        **await statistics.totals(db, scope),
        "agents": await statistics.by_agent(db, scope),
        "services": await statistics.by_service(db, scope),
        "queues": await queues(session),
    }
    if run:
        figures |= {
            "run_id": run.id,
            "critical_path": _timeline(run, await steps.listing(db, run.id)),
        }
    if as_json:
        terminal.show_json(figures)
        return

    if run:
        terminal.show(
            f"{run.id}: {run.status}, {terminal.duration(figures['seconds'])} end to end", "bold"
        )
    elif figures["runs"]:
        terminal.show(
            f"{terminal.count(figures['runs'], 'run')} in {terminal.count(days, 'day')}. "
            f"End to end: median {terminal.duration(figures['seconds'])}, "
            f"p95 {terminal.duration(figures['p95_seconds'])}",
            "bold",
        )
    else:
        terminal.show(f"No run in the last {terminal.count(days, 'day')}.")
    for table in filter(None, (figures["agents"], figures["services"], figures["queues"])):
        terminal.show()
        terminal.show_records(table, *table[0])
    if path := figures.get("critical_path"):
        _show_timeline(path)


def critical_path(listed: Sequence[Step]) -> list[Step]:
    """From the last step back: each waited for the one that ended last before it was asked for."""
    ended = [(s.ended_at, s) for s in listed if s.ended_at and s.agent != REFLECTOR.id]
    ended.sort(key=lambda pair: pair[0])
    ends = [end for end, _ in ended]
    path: list[Step] = []
    position = len(ended)
    while position:
        path.append(ended[position - 1][1])
        position = bisect_right(ends, path[-1].queued_at, hi=position - 1)
    return path[::-1]


def _timeline(run: Run, listed: Sequence[Step]) -> list[dict[str, Any]]:
    def offset(time: datetime | None) -> float:
        return max(0.0, ((time or run.created_at) - run.created_at).total_seconds())

    return [
        step.model_dump(include={"summary", "agent", "part"})
        | {
            "start": offset(step.queued_at),
            "seconds": offset(step.ended_at) - offset(step.queued_at),
        }
        for step in critical_path(listed)
    ]


def _show_timeline(path: list[dict[str, Any]]) -> None:
    whole = max(step["start"] + step["seconds"] for step in path) or 1
    terminal.show("\nCritical path (start and length, in seconds)", "bold")
    for step in path:
        before = min(_BAR_WIDTH - 1, int(step["start"] / whole * _BAR_WIDTH))
        bar = " " * before + "#" * max(1, round(step["seconds"] / whole * _BAR_WIDTH))
        label = one_line(": ".join(filter(None, [step["part"], step["summary"]])), 70)
        terminal.show(
            f"{step['start']:6.1f} {step['seconds']:5.1f} |{bar[:_BAR_WIDTH]:{_BAR_WIDTH}}| {label}"
        )

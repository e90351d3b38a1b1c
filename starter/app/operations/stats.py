"""`masthead stats`: where the time and the money went."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any

from activities.tasks.coordinating import CloseRun, Log, OpenRun
from masthead.text import one_line
from memory import statistics, steps
from memory.steps import RecordedStep
from starter.app.operations.team import queues
from starter.app.runs import executions
from starter.app.session import Session
from starter.cli import terminal

_BAR_WIDTH = 30
_HANDOVER = timedelta(seconds=0.25)  # From one step's end to the request for the next.


async def stats(session: Session, run_id: str | None, days: int, as_json: bool) -> None:
    run = await executions.find(session, run_id) if run_id is not None else None
    db, scope = await session.db(), statistics.Period(run_id, timedelta(days=days))
    figures: dict[str, Any] = {
        **await statistics.totals(db, scope, OpenRun.activity, CloseRun.activity),
        "agents": await statistics.by_agent(db, scope),
        "services": await statistics.by_service(db, scope),
        "queues": await queues(session),
    }
    if run:
        path = _timeline(critical_path(await steps.listing(db, run.id)))
        seconds = path[-1]["start"] + path[-1]["seconds"] if path else 0.0
        figures |= {"run_id": run.id, "seconds": seconds, "critical_path": path}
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
        terminal.show(f"No run has ended in the last {terminal.count(days, 'day')}.")
    for table in filter(None, (figures["agents"], figures["services"], figures["queues"])):
        terminal.show()
        terminal.show_records(table, *table[0])
    if figures.get("critical_path"):
        _show_timeline(figures["critical_path"], figures["seconds"] or 1)


def critical_path(listed: Sequence[RecordedStep]) -> list[RecordedStep]:
    """Of the latest execution, by inference: a step waited for one that ended just before it."""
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
        # Of several that ended together, its own section's and then the longest is the likeliest.
        likelihood = {
            (done[p].part == step.part, ends[p] - done[p].queued_at): p for p in range(first, last)
        }
        place = likelihood[max(likelihood)] if likelihood else -1
    return path[::-1]


def _end(step: RecordedStep) -> datetime:
    return step.ended_at or step.queued_at


def _timeline(path: Sequence[RecordedStep]) -> list[dict[str, Any]]:
    return [
        step.model_dump(include={"summary", "agent", "part"})
        | {
            "start": (step.queued_at - path[0].queued_at).total_seconds(),
            "seconds": (_end(step) - step.queued_at).total_seconds(),
        }
        for step in path
    ]


def _show_timeline(path: list[dict[str, Any]], whole: float) -> None:
    terminal.show("\nCritical path (start and length, in seconds)", "bold")
    for step in path:
        before = min(_BAR_WIDTH - 1, int(step["start"] / whole * _BAR_WIDTH))
        bar = " " * before + "#" * max(1, round(step["seconds"] / whole * _BAR_WIDTH))
        label = one_line(": ".join(filter(None, [step["part"], step["summary"]])), 70)
        terminal.show(
            f"{step['start']:6.1f} {step['seconds']:5.1f} |{bar[:_BAR_WIDTH]:{_BAR_WIDTH}}| {label}"
        )

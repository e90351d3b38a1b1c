"""`agents` and `stats`."""

from collections.abc import Sequence

from masthead.text import count, one_line
from starter.app.operations import team
from starter.app.operations.stats import TimedStep
from starter.app.operations.stats import stats as statistics_of
from starter.app.session import Session
from starter.cli import terminal

_BAR_WIDTH = 30


async def agents(session: Session, as_json: bool) -> None:
    listed = [agent.model_dump() for agent in await team.agents(session)]
    if as_json:
        terminal.show_json(listed)
    else:
        terminal.show_records(
            listed, "id", "capabilities", "models", "concurrency", "workers", "backlog"
        )


async def stats(session: Session, run_id: str | None, days: int, as_json: bool) -> None:
    figures = await statistics_of(session, run_id, days)
    dumped = figures.model_dump(exclude_unset=True)
    if as_json:
        terminal.show_json(dumped)
        return
    length = terminal.duration(figures.seconds)
    if figures.run_id:
        terminal.show(f"{figures.run_id}: {figures.status}, {length} end to end", "bold")
    elif figures.runs:
        terminal.show(
            f"{count(figures.runs, 'run')} in {count(days, 'day')}. "
            f"End to end: median {length}, p95 {terminal.duration(figures.p95_seconds)}",
            "bold",
        )
    else:
        terminal.show(f"No run has ended in the last {count(days, 'day')}.")
    for table in filter(None, (dumped["agents"], dumped["services"], dumped["queues"])):
        terminal.show()
        terminal.show_records(table, *table[0])
    if figures.critical_path:
        _show_timeline(figures.critical_path, figures.seconds or 1)


def _show_timeline(path: Sequence[TimedStep], whole: float) -> None:
    terminal.show("\nCritical path (start and length, in seconds)", "bold")
    for step in path:
        before = min(_BAR_WIDTH - 1, int(step.start / whole * _BAR_WIDTH))
        bar = " " * before + "#" * max(1, round(step.seconds / whole * _BAR_WIDTH))
        label = one_line(": ".join(filter(None, [step.part, step.summary])), 70)
        terminal.show(
            f"{step.start:6.1f} {step.seconds:5.1f} |{bar[:_BAR_WIDTH]:{_BAR_WIDTH}}| {label}"
        )

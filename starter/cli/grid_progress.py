"""Shows a grid as it fills: a bar at a terminal, and a line now and then in a pipe."""

import sys
from collections.abc import Sequence
from functools import partial

from masthead.models.grid import GridProgress
from masthead.models.report import Usage
from memory.history.runs import Run
from memory.history.steps import RecordedStep
from starter.app.connection import patiently
from starter.app.grids.reading import grid_progress
from starter.app.session import Session
from starter.cli import terminal
from starter.cli.progress import Progress, stage

_BAR_WIDTH = 24
_CELLS_COUNTED_A_SECOND = 5000
_LINES_IN_A_PIPE, _SECONDS_BETWEEN_FAULTS = 10, 10


class GridDisplay(Progress):
    def __init__(self, run: Run) -> None:
        super().__init__(run, drafts=False)
        self.counts = GridProgress()
        self._first: tuple[float, int] | None = None  # When rows began to finish, and how many had.
        self._counted_at = 0.0
        self._said: object = None
        self._fault_at = -float("inf")
        self._live = None
        if sys.stderr.isatty() and not terminal.console().is_dumb_terminal:
            from rich.live import Live

            self._live = Live(
                console=terminal.console(),
                transient=True,
                auto_refresh=False,
                redirect_stdout=False,
                redirect_stderr=False,
            )

    async def look(self, session: Session, run: Run) -> None:
        """Counting a large grid takes a while, so it is done less often than the rest."""
        if self.elapsed() >= self._counted_at + self.counts.cells / _CELLS_COUNTED_A_SECOND:
            self._counted_at = self.elapsed()
            self.counts = await patiently(partial(grid_progress, session, run.id))

    def update(self, run: Run, steps: Sequence[RecordedStep], usage: Usage) -> None:
        step = max(steps, key=lambda each: bool(each.reason), default=None)
        is_filling = self.counts.rows_done < self.counts.rows and self.counts.cells > 0
        if self._live is None:
            self._print(step, is_filling=is_filling)
            return

        from rich.console import Group
        from rich.text import Text

        lines = []
        if self.counts.cells:
            full = _BAR_WIDTH * self.counts.rows_done // self.counts.rows
            bar = Text.assemble(("━" * full, "cyan"), ("─" * (_BAR_WIDTH - full), "dim"))
            lines.append(bar.append(f"  {self._rows()}{self._time_left()}"))
        if step:
            line = Text(stage(step), "yellow" if step.reason else "cyan", no_wrap=not step.reason)
            lines.append(line.append(f" (and {len(steps) - 1} more)" * (len(steps) > 1), "dim"))
        spent = f"{usage.tokens_in + usage.tokens_out:,} tokens"
        cost = f" · {terminal.dollars(usage.cost_usd)}" if usage.cost_usd else ""
        foot = f"{self.elapsed():.0f} s · {spent}{cost} · Ctrl-C leaves it running"
        self._live.start()
        self._live.update(Group(*lines, Text(foot, "dim")), refresh=True)

    def stop(self) -> None:
        if self._live:
            self._live.stop()

    def _print(self, step: RecordedStep | None, *, is_filling: bool) -> None:
        if step and step.reason and self.elapsed() > self._fault_at + _SECONDS_BETWEEN_FAULTS:
            self._fault_at = self.elapsed()
            self.line(f"Waiting to try again. {stage(step)}")
        if is_filling:
            said: object = _LINES_IN_A_PIPE * self.counts.rows_done // self.counts.rows
            text = self._rows()
        elif step and step.task in ("ReadDocument", "ProposeColumns"):
            said, text = step.task, stage(step)
        else:
            return
        if said != self._said:
            self._said = said
            self.line(text)

    def _rows(self) -> str:
        counts = self.counts
        unread = f", {counts.cells_unread:,} cells unread" if counts.cells_unread else ""
        return f"{counts.rows_done:,} of {counts.rows:,} rows{unread}"

    def _time_left(self) -> str:
        done = self.counts.rows_done
        if self._first is None or done < self._first[1]:
            self._first = (self.elapsed(), done)
        seconds, rows = self.elapsed() - self._first[0], done - self._first[1]
        if rows < 10 or done == self.counts.rows:
            return ""
        left = seconds / rows * (self.counts.rows - done)
        return f" · about {left:.0f} s left" if left < 90 else f" · about {left / 60:.0f} min left"

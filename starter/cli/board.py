"""The live board: each section's stage, and the end of its draft as it is written."""

from collections.abc import Sequence

from rich.console import Group
from rich.live import Live
from rich.spinner import Spinner
from rich.text import Text

from masthead.models.report import Usage
from masthead.text import one_line
from memory.history.runs import Run
from memory.history.steps import RecordedStep
from starter.app.runs.overview import draft_of
from starter.cli import terminal
from starter.cli.progress import UNCHECKED, Progress, part_name, stage

_MOST_DRAFT_LINES = 4


class Board(Progress):
    def __init__(self, run: Run, *, drafts: bool) -> None:
        super().__init__(run, drafts=drafts)
        self._spinner = Spinner("dots", style="cyan")
        self._live: Live | None = None

    def update(self, run: Run, steps: Sequence[RecordedStep], usage: Usage) -> None:
        super().update(run, steps, usage)
        parts: dict[str, list[RecordedStep]] = {}
        for step in sorted(steps, key=lambda step: (len(step.part), step.part)):
            parts.setdefault(step.part, []).append(step)
        room = max(3, terminal.console().height - 4)
        draft_lines = min(_MOST_DRAFT_LINES, room // max(1, len(parts)) - 1) if self.drafts else 0
        lines = [line for own in parts.values() for line in _lines(run, own, draft_lines)]

        spent = f"{usage.tokens_in + usage.tokens_out:,} tokens"
        cost = f" · {terminal.dollars(usage.cost_usd)}" if usage.cost_usd else ""
        foot = f"{self.elapsed():.0f} s · {spent}{cost} · Ctrl-C leaves it running"
        self._spinner.update(text=Text(foot, "dim"))
        if self._live is None:
            self._live = Live(
                console=terminal.console(),
                transient=True,
                auto_refresh=False,
                redirect_stdout=False,
                redirect_stderr=False,
            )
            self._live.start()
        self._live.update(Group(*lines[:room], self._spinner), refresh=True)

    def stop(self) -> None:
        if self._live:
            self._live.stop()
        self._live = None


def _lines(run: Run, steps: list[RecordedStep], draft_lines: int) -> list[Text]:
    step = max(steps, key=lambda step: (bool(step.reason), bool(step.preview)))
    draft = one_line(draft_of(step)[-1500:], 1500) if draft_lines > 0 else ""
    line = Text(no_wrap=not step.reason, overflow="ellipsis")
    line.append(one_line(part_name(run.outline, step.part), 40) + "  " * bool(step.part), "bold")
    line.append(UNCHECKED if draft else stage(step), "yellow" if step.reason else "cyan")
    if len(steps) > 1 and not draft:
        line.append(f" (and {len(steps) - 1} more)", "dim")
    if not draft:
        return [line]
    console = terminal.console()
    wrapped = Text(draft).wrap(console, max(10, console.width - 4))[-draft_lines:]
    return [line, *(Text(f"   {part.plain}", "dim italic", no_wrap=True) for part in wrapped)]

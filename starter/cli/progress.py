"""Shows a run as it goes: a live board at a terminal, and plain lines in a pipe."""

import re
import time
from collections.abc import Sequence

from masthead.agents.roster import name_of
from masthead.models.messages import Envelope
from masthead.models.outline import Outline
from masthead.models.parts import Part
from masthead.models.report import Usage
from masthead.text import count, one_line
from memory.history.runs import Run
from memory.history.steps import RecordedStep
from starter.app.runs.overview import draft_of
from starter.app.session import Session
from starter.cli import terminal

UNCHECKED = "draft, not yet checked"

_SENTENCE_END = re.compile(r"[.!?]\s|[。！？\n]")


def part_name(outline: Outline | None, part: str) -> str:
    number = Part(part).place if part else None
    if outline and number and number <= len(outline.sections):
        heading = one_line(Part(part).plan_in(outline).heading, 60)
        return heading if heading.startswith(f"{number}.") else f"{number}. {heading}"
    return f"Section {number}" if number else part.capitalize()


def about(outline: Outline | None, part: str, text: str) -> str:
    return f"{part_name(outline, part)}: {text}" if part else text


def stage(step: RecordedStep) -> str:
    """What a step is doing and, if it has failed before, why."""
    trouble = f" (attempt {step.attempt}: {step.reason})" if step.reason else ""
    return one_line(f"{step.summary or name_of(step.agent)}{trouble}", 600)


class Progress:
    """Prints the lines that both displays share: the outline, decisions and notes."""

    def __init__(self, run: Run, *, drafts: bool) -> None:
        self.drafts = drafts
        self._began = time.monotonic()
        self._outline = run.outline

    def elapsed(self) -> float:
        return time.monotonic() - self._began

    def line(self, text: str, style: str = "") -> None:
        terminal.say(f"{self.elapsed():5.1f} s  {text}", style)

    def hear(self, run: Run, envelope: Envelope) -> None:
        part, content = envelope.context.get("part", ""), one_line(envelope.content, 600)
        text = about(run.outline, part, content)
        if envelope.type == "decision":
            self.line(text, "green")
        elif envelope.type == "note":
            self.line(text, "yellow")

    async def look(self, session: Session, run: Run) -> None:
        """Load whatever else the next `update` is to show."""

    def update(self, run: Run, steps: Sequence[RecordedStep], usage: Usage) -> None:
        if run.outline and run.outline != self._outline:
            self._outline = run.outline
            sections = count(len(run.outline.sections), "section")
            self.line(f"Outline: {one_line(run.outline.title)} ({sections})", "bold")

    def stop(self) -> None:
        """Give the terminal back. The next `update` starts the display again."""


class PlainProgress(Progress):
    def __init__(self, run: Run, *, drafts: bool) -> None:
        super().__init__(run, drafts=drafts)
        self._stages: set[tuple[str, str]] = set()
        self._failures: set[tuple[str, int]] = set()
        self._printed: dict[str, str] = {}  # How much of each step's draft has been printed.

    def update(self, run: Run, steps: Sequence[RecordedStep], usage: Usage) -> None:
        super().update(run, steps, usage)
        # Ten pages that are read at once make one line.
        known = set(self._stages)
        self._stages = {(step.part, step.task) for step in steps}
        for step in steps:
            if step.state == "retrying" and (step.key, step.attempt) not in self._failures:
                self._failures.add((step.key, step.attempt))
                self.line(about(run.outline, step.part, f"Waiting to try again. {stage(step)}"))
            elif step.state == "running" and (step.part, step.task) not in known:
                self.line(about(run.outline, step.part, stage(step)))
            known.add((step.part, step.task))
            if self.drafts and step.preview:
                self._print_sentences(part_name(run.outline, step.part), step)

    def _print_sentences(self, name: str, step: RecordedStep) -> None:
        draft, printed = draft_of(step), self._printed.get(step.key, "")
        start = len(printed) if draft.startswith(printed) else 0  # A retry begins anew.
        end = max((found.end() for found in _SENTENCE_END.finditer(draft, start)), default=start)
        self._printed[step.key] = draft[:end]
        for line in filter(str.strip, draft[start:end].splitlines()):
            self.line(f"{name} ({UNCHECKED}): {line.strip()}")

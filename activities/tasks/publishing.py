"""Putting the report together, and writing its formats."""

from activities.tasks.base import Nothing, SectionTask, Task
from masthead.agents.roster import (
    CHIEF_EDITOR,
    PUBLISHER,
)
from masthead.models.base import Frozen
from masthead.models.jobs import Answer
from masthead.models.outline import Outline
from masthead.models.parts import ReportParts, SectionResult
from masthead.models.report import Format


class Assembled(Frozen):
    version: int
    gaps: tuple[str, ...]
    has_unchecked_edits: bool = False


class Assemble(Task[Assembled]):
    activity = "Assemble"
    agent, capability, recorded = CHIEF_EDITOR, "coordinate", False
    results: tuple[SectionResult, ...]
    limits: str | None = None  # The id of their wording, as the Copy Editor merged them.
    restated: str | None = None  # The id of its sentences that say again what the user has cut.

    def summary(self) -> str:
        return "Assemble the report"

    def parts(self, outline: Outline) -> ReportParts:
        return ReportParts(
            edition=self.edition, outline=outline, results=self.results, limits=self.limits
        )


class Publish(Task[Nothing]):
    activity = "Publish"
    agent, capability, recorded = PUBLISHER, "publish", False
    version: int
    format: Format

    def summary(self) -> str:
        return f"Publisher: write report.{self.format}"


class LoadFonts(Task[Nothing]):
    activity = "LoadFonts"
    agent, capability, recorded = PUBLISHER, "publish", False

    def summary(self) -> str:
        return "Publisher: load the fonts"


class ComposeAnswer(SectionTask[Answer]):
    activity = "ComposeAnswer"
    agent, capability, recorded = CHIEF_EDITOR, "coordinate", False
    result: SectionResult
    answer_id: str = ""

    def summary(self) -> str:
        return "Put the answer together"

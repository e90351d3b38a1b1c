"""The edit of the whole report."""

from activities.tasks.base import SectionTask, Task
from activities.tasks.drafting import DraftCard
from masthead.agents.roster import CHIEF_EDITOR, COPY_EDITOR
from masthead.models.base import Frozen
from masthead.models.makeup import SectionResult


class ProposedEdits(Frozen):
    edits: str  # Their id.
    trial: DraftCard  # The whole report with the edits in it, for the Fact Checker.


class EditReport(SectionTask[ProposedEdits]):
    activity = "EditReport"
    agent, capability = COPY_EDITOR, "write"
    results: tuple[SectionResult, ...]
    redone: str = ""  # The part that a `redo` wrote again.

    def summary(self) -> str:
        return "Copy Editor: edit the whole report"


class EditedReport(Frozen):
    results: tuple[SectionResult, ...]
    limits: str | None = None  # The id of their merged wording.


class AdoptEdits(Task[EditedReport]):
    activity = "AdoptEdits"
    agent, capability, recorded = CHIEF_EDITOR, "coordinate", False
    results: tuple[SectionResult, ...]
    edits: str
    trial: str

    def summary(self) -> str:
        return "Keep the edits that passed their checks"

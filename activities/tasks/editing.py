"""The Copy Editor's pass over the body of a report."""

from activities.tasks.base import SectionTask, Task
from activities.tasks.drafting import DraftCard
from masthead.agents.roster import CHIEF_EDITOR, COPY_EDITOR
from masthead.models.base import Frozen
from masthead.models.parts import Part, SectionResult


class ProposedEdits(Frozen):
    edits: str  # Their id.
    trial: DraftCard  # The whole body with the edits in it, for the Fact Checker.


class EditBody(SectionTask[ProposedEdits]):
    activity = "EditBody"
    agent, capability = COPY_EDITOR, "write"
    results: tuple[SectionResult, ...]
    redone: Part | None = None  # The part that a `redo` wrote again. The others are left alone.

    def summary(self) -> str:
        return "Copy Editor: edit the whole report"


class EditedBody(Frozen):
    results: tuple[SectionResult, ...]
    limits: str | None = None  # The id of their merged wording.


class AdoptEdits(Task[EditedBody]):
    activity = "AdoptEdits"
    agent, capability, recorded = CHIEF_EDITOR, "coordinate", False
    results: tuple[SectionResult, ...]
    edits: str
    trial: str

    def summary(self) -> str:
        return "Keep the edits that passed their checks"

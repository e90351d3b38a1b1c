"""The edit of the whole report."""

from activities.tasks.base import Nothing, SectionTask, Task
from activities.tasks.drafting import DraftCard
from masthead.agents.roster import CHIEF_EDITOR, COPY_EDITOR, PUBLISHER
from masthead.models.base import Frozen
from masthead.models.parts import SectionResult


class Contender(Frozen):
    """A draft that is before the panel, and will be its part's last if it passes."""

    result: SectionResult
    rests_on: tuple[SectionResult, ...] = ()  # First drafts, which review may have changed since.


class Fingerprint(Frozen):
    value: str = ""  # Alike for reports that read alike. Empty: this one is sure to change.


class TakeFingerprint(Task[Fingerprint]):
    activity = "TakeFingerprint"
    agent, capability, recorded = CHIEF_EDITOR, "coordinate", False
    results: tuple[SectionResult, ...]
    contenders: tuple[Contender, ...] = ()  # Those of `results` that are taken to pass.

    def summary(self) -> str:
        return "See how the report will read" if self.contenders else "See how the report reads"


class ProposedEdits(Frozen):
    edits: str  # Their id.
    trial: DraftCard  # The whole report with the edits in it, for the Fact Checker.


class EditReport(SectionTask[ProposedEdits]):
    activity = "EditReport"
    agent, capability = COPY_EDITOR, "write"
    # It is the same task whether it starts before or after the last checks have passed.
    incidental = frozenset({"results", "contenders"})
    fingerprint: str
    results: tuple[SectionResult, ...]
    contenders: tuple[Contender, ...] = ()
    redone: str = ""  # The part that a `redo` wrote again.

    def summary(self) -> str:
        return "Copy Editor: edit the whole report"


class TypesetAhead(Task[Nothing]):
    """Lays out the PDF as it will be if its last checks pass. Nothing is stored or published."""

    activity = "TypesetAhead"
    agent, capability, recorded = PUBLISHER, "publish", False
    results: tuple[SectionResult, ...]
    contenders: tuple[Contender, ...] = ()
    edits: str = ""
    trial: str = ""

    def summary(self) -> str:
        return "Publisher: lay out the pages during the last checks"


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

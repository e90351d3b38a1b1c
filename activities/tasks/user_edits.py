"""Checking the user's edits, and keeping them through a new edition."""

from activities.tasks.base import Nothing, Task
from activities.tasks.drafting import DraftCard
from masthead.agents.roster import CHIEF_EDITOR, COPY_EDITOR, FACT_CHECKER
from masthead.models.base import Frozen
from masthead.models.parts import SectionResult


class Kept(Frozen):
    record: str | None = None  # Its id in Postgres. None: there is nothing.


class ListSuspects(Task[Kept]):
    activity = "ListSuspects"
    agent, capability, recorded = CHIEF_EDITOR, "coordinate", False
    results: tuple[SectionResult, ...]

    def summary(self) -> str:
        return "Look up what the user has cut"


class FindRestated(Task[Kept]):
    activity = "FindRestated"
    agent, capability = COPY_EDITOR, "write"
    suspects: str

    def summary(self) -> str:
        return "Copy Editor: keep out what the user has cut"


class Presented(Frozen):
    draft: DraftCard | None = None  # None: no edit awaits a check.
    docket: str = ""


class PresentEdits(Task[Presented]):
    activity = "PresentEdits"
    agent, capability, recorded = FACT_CHECKER, "review", False
    version: int
    claims: tuple[str, ...] | None = None  # None: all that await a check.

    def summary(self) -> str:
        return "Fact Checker: find passages for the user's edits"


class EnterVerdicts(Task[Nothing]):
    activity = "EnterVerdicts"
    agent, capability, recorded = CHIEF_EDITOR, "coordinate", False
    version: int
    draft: str
    docket: str

    def summary(self) -> str:
        return "Enter the verdicts on the user's edits"

"""Planning the report."""

from activities.tasks.base import Task
from masthead.agents.roster import EDITOR
from masthead.models.base import Frozen
from masthead.models.outline import Outline


class Queried(Frozen):
    questions: tuple[str, ...]


class Clarify(Task[Queried]):
    activity = "Clarify"
    agent, capability = EDITOR, "plan"

    def summary(self) -> str:
        return "Editor: see whether the brief is clear"


class PlanReport(Task[Outline]):
    activity = "PlanReport"
    agent, capability = EDITOR, "plan"
    incidental = frozenset({"snippets", "passages"})
    snippets: tuple[str, ...] = ()
    passages: tuple[str, ...] = ()
    previous: Outline | None = None
    feedback: tuple[str, ...] = ()
    flaw: str = ""  # What the first reading showed to be wrong with `previous`.

    def summary(self) -> str:
        return "Editor: revise the outline" if self.previous else "Editor: plan the report"


class Reconsidered(Frozen):
    flaw: str = ""


class Reconsider(Task[Reconsidered]):
    activity = "Reconsider"
    agent, capability = EDITOR, "plan"
    incidental = frozenset({"passages"})
    outline: Outline
    passages: tuple[str, ...]

    def summary(self) -> str:
        return "Editor: hold the outline against the first reading"

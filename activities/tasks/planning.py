"""Planning the report."""

from activities.tasks.base import Task
from masthead.agents.roster import EDITOR
from masthead.models.outline import Outline


class PlanReport(Task[Outline]):
    activity = "PlanReport"
    agent, capability = EDITOR, "plan"
    incidental = frozenset({"snippets", "passages"})
    snippets: tuple[str, ...] = ()
    passages: tuple[str, ...] = ()
    previous: Outline | None = None
    feedback: tuple[str, ...] = ()

    def summary(self) -> str:
        return "Editor: revise the outline" if self.feedback else "Editor: plan the report"

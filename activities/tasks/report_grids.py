"""The grid that a report orders."""

from activities.tasks.base import Nothing, Task
from masthead.agents.roster import EDITOR
from masthead.models.base import Frozen


class OrderGrid(Task[Nothing]):
    activity = "OrderGrid"
    agent, capability, recorded = EDITOR, "coordinate", False

    def summary(self) -> str:
        return "Editor: order a grid"


class FilledGrid(Frozen):
    fingerprint: str
    listing: str | None  # The source that holds the result of a query for all its rows.
    has_changed: bool  # Since the last version of the report.


class SurveyGrid(Task[FilledGrid]):
    activity = "SurveyGrid"
    agent, capability, recorded = EDITOR, "read", False
    previous_edition: int = 0

    def summary(self) -> str:
        return "List the grid's rows"

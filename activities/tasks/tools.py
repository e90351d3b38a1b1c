"""The Researcher's choice of tools, and their use."""

from activities.tasks.base import SectionTask, Task
from masthead.agents.roster import RESEARCHER
from masthead.agents.tool_choice import Action
from masthead.models.base import Frozen
from masthead.text import one_line


class Actions(Frozen):
    actions: tuple[Action, ...]
    open: tuple[str, ...] = ()  # The questions that the Researcher has yet to see answered.


class ActionResult(Frozen):
    """What one action brought."""

    input: str
    sources: tuple[str, ...]


class Turns(Frozen):
    """How far the Researcher's turns have come."""

    taken: int = 0
    seconds: float = 0
    actions: tuple[Action, ...] = ()
    tried: tuple[str, ...] = ()
    latest: tuple[ActionResult, ...] = ()
    open: tuple[str, ...] = ()


class ChooseTools(SectionTask[Actions]):
    activity = "ChooseTools"
    agent, capability = RESEARCHER, "plan"
    incidental = frozenset({"passages", "leads", "tried", "latest", "open", "snippets"})
    turn: int
    passages: tuple[str, ...]
    leads: tuple[str, ...]
    tried: tuple[str, ...]
    latest: tuple[ActionResult, ...] = ()
    open: tuple[str, ...] = ()
    snippets: tuple[str, ...] = ()  # What the engines said of the leads.

    def summary(self) -> str:
        return f"Researcher: choose what to look up (turn {self.turn})"


class ToolResult(Frozen):
    source: str | None = None
    note: str


class UseTool(Task[ToolResult]):
    activity = "UseTool"
    agent, capability = RESEARCHER, "read"
    incidental = frozenset({"part"})
    action: Action
    grid: str = ""  # As in the playbook, so that a query is run again once the grid has changed.

    def sources_in(self, result: ToolResult) -> tuple[str, ...]:
        return (result.source,) if result.source else ()

    def summary(self) -> str:
        return one_line(f"Use {self.action.name or self.action.tool}: {self.action.input}", 120)

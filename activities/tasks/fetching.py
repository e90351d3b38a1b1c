"""Reading a page of the web."""

from activities.tasks.base import Task
from masthead.agents.roster import RESEARCHER
from masthead.models.base import Frozen
from masthead.text import one_line


class Page(Frozen):
    source: str | None = None
    reason: str = ""  # Why it was skipped.
    may_recover: bool = False


class Fetch(Task[Page]):
    activity = "Fetch"
    agent, capability = RESEARCHER, "read"
    incidental = frozenset({"part", "tries"})
    url: str
    tries: int = 4

    def sources_in(self, result: Page) -> tuple[str, ...]:
        return (result.source,) if result.source else ()

    def summary(self) -> str:
        return f"Read: {one_line(self.url.partition('://')[2], 120)}"

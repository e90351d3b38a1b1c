"""Finding, reading and ranking evidence."""

from activities.tasks.base import Nothing, SectionTask, Task
from masthead.agents.roster import DISTILLER, RESEARCHER
from masthead.agents.tool_choice import Action
from masthead.models.base import Frozen
from masthead.text import one_line


class Found(Frozen):
    urls: tuple[str, ...] = ()
    sources: tuple[str, ...] = ()  # Abstracts, which need no fetch.
    snippets: str | None = None  # The id of what the engine said of each page.


class Search(Task[Found]):
    activity = "Search"
    agent, capability = RESEARCHER, "search"
    incidental = frozenset({"part", "engines", "results", "lane"})
    query: str
    engines: tuple[str, ...]
    results: int
    lane: int = 0  # Only the first is waited for through an outage.

    def summary(self) -> str:
        return f"Search: {one_line(self.query, 120)}"

    def identity(self) -> str:
        return super().identity() + ",".join(sorted(self.engines))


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

    def summary(self) -> str:
        return f"Read: {one_line(self.url.partition('://')[2], 120)}"


class Pool(Frozen):
    """Where to look. The user's documents are always included."""

    queries: tuple[str, ...]
    sources: tuple[str, ...] = ()
    project: bool = False  # Also what earlier runs of the project found.


class Shortlist(Frozen):
    passages: tuple[str, ...] = ()


class Embed(Task[Shortlist]):
    activity = "Embed"
    agent, capability = RESEARCHER, "rank"
    pool: Pool

    def summary(self) -> str:
        return "Embed the likeliest passages"


class Evidence(Frozen):
    passages: tuple[str, ...] = ()
    thin: bool = True
    reserve: tuple[str, ...] = ()  # The next best, for which the writer has no room.


class Rank(SectionTask[Evidence]):
    activity = "Rank"
    agent, capability, recorded = RESEARCHER, "rank", False
    pool: Pool
    # Only these vectors count, so that those which other sections make cannot sway the order.
    shortlist: tuple[str, ...] | None = None
    independent_of: str | None = None  # A draft, whose sources and their copies are left out.

    def summary(self) -> str:
        return "Rank the passages"


class Actions(Frozen):
    actions: tuple[Action, ...]


class ChooseTools(SectionTask[Actions]):
    activity = "ChooseTools"
    agent, capability = RESEARCHER, "plan"
    incidental = frozenset({"passages", "leads", "tried"})
    turn: int
    passages: tuple[str, ...]
    leads: tuple[str, ...]
    tried: tuple[str, ...]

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

    def summary(self) -> str:
        return one_line(f"Use {self.action.name or self.action.tool}: {self.action.input}", 120)


class Distilled(Frozen):
    notes: str  # The id of the notes, by passage.


class Distil(SectionTask[Distilled]):
    activity = "Distil"
    agent, capability = DISTILLER, "write"
    incidental = frozenset({"passages"})
    passages: tuple[str, ...]

    def summary(self) -> str:
        return f"Distiller: condense {len(self.passages)} further passages"


class ProbeEngines(Task[Nothing]):
    activity = "ProbeEngines"
    agent, capability, recorded = RESEARCHER, "search", False

    def summary(self) -> str:
        return "See whether a slow search engine has recovered"

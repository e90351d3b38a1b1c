"""Asking the search engines."""

from activities.tasks.base import Nothing, Task
from activities.tasks.fetching import Page
from masthead.agents.roster import RESEARCHER
from masthead.models.base import Frozen
from masthead.text import one_line


class Snippets(Frozen):
    """What an engine said of each page that it listed."""

    lines: tuple[str, ...]
    urls: tuple[str, ...] = ()  # One for each line.
    query: str = ""


class Found(Frozen):
    sent: str = ""  # The query without its private words. Empty if no search was made.
    urls: tuple[str, ...] = ()
    sources: tuple[str, ...] = ()  # Abstracts, which need no fetch.
    snippets: str | None = None  # The id of its `Snippets`.


class Trail(Frozen):
    """A section's research so far: its questions, searches and pages."""

    questions: tuple[str, ...] = ()
    queries: tuple[str, ...] = ()
    wider_query: str = ""  # Searched when the others find too little.
    is_gathered: bool = False  # Its queries have been searched, and their pages read.
    everything: bool = False  # It draws on all that the run has stored, not only on `sources`.
    sources: tuple[str, ...] = ()
    searched: tuple[str, ...] = ()
    sent: tuple[str, ...] = ()
    snippets: tuple[str, ...] = ()
    leads: tuple[str, ...] = ()
    pages: dict[str, Page] = {}
    failure: str = ""  # Why a search could not be made, if one could not.


class Search(Task[Found]):
    activity = "Search"
    agent, capability = RESEARCHER, "search"
    incidental = frozenset({"part", "engines", "results", "lane", "instruction", "own_words"})
    query: str
    engines: tuple[str, ...]
    results: int
    lane: int = 0  # Only lane 0 is retried through an outage. Others give up after a few tries.
    # Words of the user's that are not in the brief, and that the gate is to let out.
    instruction: str = ""  # From `redo`, or the question put to `ask`.
    own_words: tuple[str, ...] = ()  # Any others, such as the name of a row to research.

    def summary(self) -> str:
        return f"Look for: {one_line(self.query, 120)}"

    def sources_in(self, result: Found) -> tuple[str, ...]:
        return result.sources

    def identity(self) -> str:
        return super().identity() + ",".join(sorted(self.engines))


class ProbeEngines(Task[Nothing]):
    activity = "ProbeEngines"
    agent, capability, recorded = RESEARCHER, "search", False

    def summary(self) -> str:
        return "See whether a slow search engine has recovered"

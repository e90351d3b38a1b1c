"""Choosing the passages that a writer sees."""

from activities.tasks.base import SectionTask, Task
from masthead.agents.roster import RESEARCHER
from masthead.models.base import Frozen


class Pool(Frozen):
    """Where to look. The user's documents are included, unless it is `alone`."""

    queries: tuple[str, ...]
    sources: tuple[str, ...] = ()
    project: bool = False  # Also what earlier runs of the project found.
    everything: bool = False  # Also all that this run has stored, for any section or edition.
    alone: bool = False  # Only its own sources.
    questions: tuple[str, ...] = ()  # Unlike a query, each gets its own share of the passages.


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
    lacking: tuple[str, ...] = ()  # A query for each question or thing that has next to nothing.
    has_long_table: bool = False  # A page's table that bears on the section needs SQL to be summed.


class Rank(SectionTask[Evidence]):
    activity = "Rank"
    agent, capability, recorded = RESEARCHER, "rank", False
    pool: Pool
    by_marks: bool = False  # The Reader has read the pool, so its marks choose the passages.
    # Only these passages' vectors are used, so that what other sections embed cannot change the
    # order.
    shortlist: tuple[str, ...] | None = None
    independent_of: str | None = None  # A draft, whose sources and their copies are left out.
    beyond: str | None = None  # A draft, whose open questions are those of the pool.

    def summary(self) -> str:
        return "Look again in all that was read" if self.beyond else "Rank the passages"

"""The Reader's tasks. Without `questions`, it uses those of the task's part, or of all parts."""

from activities.tasks.base import Nothing, SectionTask
from activities.tasks.ranking import Pool
from masthead.agents.roster import READER
from masthead.models.base import Frozen
from masthead.models.marks import Stretch


class ToRead(Frozen):
    stretches: tuple[Stretch, ...] = ()
    tokens: int = 0  # What they take from the budget.
    more: bool = False  # There were too many to list at once.


class ChooseReading(SectionTask[ToRead]):
    """Finds what has not yet been read for the questions, and how much of it there is room for."""

    activity = "ChooseReading"
    agent, capability, recorded = READER, "rank", False
    pool: Pool
    questions: tuple[str, ...] = ()
    budget: int  # Tokens, for the whole report or answer.
    allowance: int  # Tokens, for this choice.
    new_pages: bool = False  # Only the pool's own sources count, and no document.

    def summary(self) -> str:
        return "Reader: choose what to read"


class ReadStretch(SectionTask[Nothing]):
    """Its marks are kept in Postgres, where ranking finds them."""

    activity = "ReadStretch"
    agent, capability = READER, "read"
    stretch: Stretch
    questions: tuple[str, ...] = ()

    def summary(self) -> str:
        return f"Reader: read {self.stretch.tokens:,} tokens of a source"

"""Bringing a finished report in line with sources that were added or taken away."""

from activities.tasks.base import SectionTask, Task
from activities.tasks.drafting import DraftCard
from masthead.agents.roster import CHIEF_EDITOR, REVISER
from masthead.models.base import Frozen
from masthead.models.parts import Part, SectionResult


class SourceChanges(Frozen):
    added: tuple[str, ...] = ()  # The ids of the sources that have been added and read.
    weakened: tuple[Part, ...] = ()  # The parts that cite a withdrawn source.
    unread: str = ""  # The added files that could not be read, with the reasons.


class FindChanges(Task[SourceChanges]):
    activity = "FindChanges"
    agent, capability, recorded = CHIEF_EDITOR, "coordinate", False
    previous: tuple[SectionResult, ...]
    since: int  # The edition that `previous` is from.
    pages: tuple[str, ...] = ()  # The sources of the pages that were added.

    def summary(self) -> str:
        return "See which sources have changed"


class Reworked(Frozen):
    draft: DraftCard | None = None  # None: the change does not touch the section.


class Rework(SectionTask[Reworked]):
    activity = "Rework"
    agent, capability = REVISER, "write"
    draft: str
    added: tuple[str, ...] = ()
    # The sections that it builds on, as they were and as they are now.
    built_on: tuple[SectionResult, ...] = ()
    builds_on: tuple[SectionResult, ...] = ()

    def summary(self) -> str:
        return "Reviser: rework the sentences that the changed sources touch"


class Requote(SectionTask[Reworked]):
    """For an extractive section. It asks no model."""

    activity = "Requote"
    agent, capability, recorded = CHIEF_EDITOR, "coordinate", False
    draft: str
    added: tuple[str, ...] = ()
    quoted: str | None = None  # A draft of quotations from the added sources.

    def summary(self) -> str:
        return "Take out the withdrawn quotations, and put in the new"

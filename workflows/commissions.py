"""The plan that sections are written to, and what they and the Chief Editor send each other."""

from activities.tasks.coordinating import Playbook
from activities.tasks.searching import Trail
from activities.tasks.tools import Turns
from masthead.models.base import Frozen
from masthead.models.causes import Cause
from masthead.models.messages import Envelope
from masthead.models.outline import Outline
from masthead.models.parts import Part, SectionResult


class Plan(Frozen):
    """What planning has settled, and what it has already read."""

    outline: Outline
    playbook: Playbook
    trails: dict[Part, Trail]  # The research that has been done for each section.
    reading_left: int  # Tokens of the Reader's budget, for the sections to share.
    previous: tuple[SectionResult, ...]  # What the last version of the report was made from.
    redo: Part | None  # The one part that is to be written again.
    outdated: tuple[Part, ...] = ()  # Sections that a `redo` must write anew as a whole.
    grid_listing: str | None = None  # The source that lists the rows of the report's grid.
    has_new_sources: bool = False  # Some were added or withdrawn since the last version.
    is_reworked: bool = False  # They changed `previous`, so its summaries are out of date.

    @property
    def parts(self) -> tuple[Part, ...]:
        return self.playbook.profile.shape.parts(self.outline)

    def earlier(self, part: Part) -> SectionResult | None:
        return next((each for each in self.previous if each.part == part and each.draft), None)

    def instructions_for(self, part: Part) -> tuple[str, ...]:
        return next((each.instructions for each in self.previous if each.part == part), ())

    def is_unchanged(self, body: tuple[SectionResult, ...]) -> bool:
        """Whether these sections read as they did in the last version."""
        before = {each.part: each.draft for each in self.previous}
        return all(each.draft == before.get(each.part) for each in body)


class Commission(Frozen):
    """The input of a section's workflow."""

    run_id: str
    edition: int
    part: Part
    playbook: Playbook
    trail: Trail = Trail()
    reading_tokens: int = 0  # How many tokens the Reader may read for this section.
    findings: tuple[SectionResult, ...] = ()  # The sections that it builds on, or sums up.
    earlier: str | None = None  # Its draft in the last version of the report.
    instruction: str = ""
    language: str = ""
    edited_version: int = 0  # As in `AskJob`.
    resumes: int = 0
    turns: Turns = Turns()  # The Researcher's turns so far, kept across a continue-as-new.


class Filed(Frozen):
    """A section's result, with what the Chief Editor logs of it."""

    result: SectionResult
    decision: str
    searched: tuple[str, ...] = ()


class Delivery(Frozen):
    """A signal between workflows. `resumes` is how many resumes its sender knows of."""

    envelope: Envelope
    cause: Cause | None = None  # Why a section has parked.
    once_checked: bool = False  # Of a `wrap_up`: not before the section has a checked draft.
    resumes: int = 0

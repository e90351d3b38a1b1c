"""The plan that sections are written to, and what they and the Chief Editor send each other."""

from activities.tasks.coordinating import Playbook
from activities.tasks.searching import Known, Trail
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
    sources: tuple[str, ...]  # Read in the survey. Every section may draw on them.
    known: Known
    previous: tuple[SectionResult, ...]  # What the last version of the report was made from.
    redo: Part | None  # The one part that is to be written again.

    @property
    def parts(self) -> tuple[Part, ...]:
        return self.playbook.profile.shape.parts(self.outline)

    def earlier(self, part: Part) -> SectionResult | None:
        return next((each for each in self.previous if each.part == part and each.draft), None)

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
    questions: tuple[str, ...] = ()
    queries: tuple[str, ...] = ()
    wider_query: str = ""  # Searched when the others find too little.
    sources: tuple[str, ...] = ()  # Already read, in the survey.
    findings: tuple[SectionResult, ...] = ()  # The sections that it builds on, or sums up.
    earlier: str | None = None  # Its draft in the last version of the report.
    instruction: str = ""
    language: str = ""
    resumes: int = 0
    known: Known = Known()  # What the Chief Editor has already searched and read for it.
    # Where its research stood, when a long history is continued as new.
    trail: Trail | None = None
    turns: Turns = Turns()


class Filed(Frozen):
    """A section's result, with what the Chief Editor logs of it."""

    result: SectionResult
    decision: str
    searched: tuple[str, ...] = ()


class Delivery(Frozen):
    """An envelope sent as a signal, with how often its sender has seen the run resumed."""

    envelope: Envelope
    cause: Cause | None = None  # Why a section has parked.
    resumes: int = 0

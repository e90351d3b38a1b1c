"""What the Chief Editor and a section send each other."""

from activities.tasks.coordinating import Playbook
from activities.tasks.editing import Contender
from activities.tasks.searching import Known, Trail
from activities.tasks.tools import Turns
from masthead.models.base import Frozen
from masthead.models.messages import Envelope
from masthead.models.parts import SectionResult


class Commission(Frozen):
    run_id: str
    edition: int
    part: str
    playbook: Playbook
    questions: tuple[str, ...] = ()
    queries: tuple[str, ...] = ()
    wider_query: str = ""
    sources: tuple[str, ...] = ()  # Already read, in the survey.
    findings: tuple[SectionResult, ...] = ()  # The sections that it builds on.
    earlier: str | None = None  # Its draft in the last edition.
    keep_earlier: bool = False  # Only mend that draft where the findings have changed.
    instruction: str = ""
    language: str = ""
    resumes: int = 0
    known: Known = Known()  # What the Chief Editor has already searched and read for it.
    names_contenders: bool = False  # It says which draft may be its last, before it is checked.
    # Where its research stood, when a long history is continued as new.
    trail: Trail | None = None
    turns: Turns = Turns()


class Filed(Frozen):
    """A section's result, with what the Chief Editor logs of it."""

    result: SectionResult
    decision: str
    searched: tuple[str, ...] = ()


class Memo(Frozen):
    """An envelope between a section and the Chief Editor."""

    envelope: Envelope
    resumes: int = 0
    findings: tuple[SectionResult, ...] = ()
    contender: Contender | None = None  # Of a revision. None: the part is still changing.

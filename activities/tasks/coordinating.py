"""Opening, steering and closing a run."""

from typing import Literal

from activities.tasks.base import Nothing, Task
from masthead.agents.roster import CHIEF_EDITOR
from masthead.models.base import Frozen
from masthead.models.brief import Brief, Clarification, Depth, Publication, Status
from masthead.models.causes import Cause
from masthead.models.messages import Envelope
from masthead.models.outline import Outline
from masthead.models.parts import Part, SectionResult
from masthead.models.profile import Profile


class Lane(Frozen):
    """Engines to try in order, and how much to ask of them."""

    engines: tuple[str, ...]
    results: int


class Playbook(Frozen):
    """What a workflow needs to know of the run's settings. It is smaller than the brief."""

    profile: Profile = Profile()
    lanes: tuple[Lane, ...] = ()  # Empty: the web is not searched.
    reviewers: tuple[str, ...] = ()
    review_rounds: int = 2
    section_seconds: float = 1800
    research_seconds: float = 900  # After this, a deep section writes from what it has.
    reading_tokens: int = 0  # The Reader's budget. With none, ranking chooses the passages.
    gathering_seconds: float | None = None  # Under a deadline, drafting starts after this.
    has_tools: bool = False
    grid: str = ""  # A hash of the values in the report's own grid, once that is filled.
    has_documents: bool = False
    has_project_evidence: bool = False


class Opening(Frozen):
    playbook: Playbook
    embedding: str | None
    outline: Outline | None  # From an earlier execution or edition.
    outline_accepted: bool
    parked_by: Cause | None = None  # It was parked when it was carried over to this execution.
    previous: tuple[SectionResult, ...] = ()  # What the last edition was made of.
    previous_edition: int = 0
    previous_status: Status = "complete"
    previous_limits: str | None = None
    redo_part: Part | None = None
    cited_urls: tuple[str, ...] = ()  # For a refresh to read again.


class OpenRun(Task[Opening]):
    activity = "OpenRun"
    agent, capability, recorded = CHIEF_EDITOR, "coordinate", False
    brief: Brief

    def summary(self) -> str:
        return "Open the run"


class NextEdition(Task[Brief]):
    activity = "NextEdition"
    agent, capability, recorded = CHIEF_EDITOR, "coordinate", False

    def summary(self) -> str:
        return "Write the brief of a refresh"


class Consult(Task[Playbook]):
    activity = "Consult"
    agent, capability, recorded = CHIEF_EDITOR, "coordinate", False
    depth: Depth

    def summary(self) -> str:
        return "Look up the run's settings"


class Log(Task[Nothing]):
    activity = "Log"
    agent, capability, recorded = CHIEF_EDITOR, "coordinate", False
    envelopes: tuple[Envelope, ...] = ()
    status: Status | None = None
    cause: Cause | None = None

    def summary(self) -> str:
        return f"Note that the run is {self.status}" if self.status else "Log messages"


class NoteClarifications(Task[Nothing]):
    activity = "NoteClarifications"
    agent, capability, recorded = CHIEF_EDITOR, "coordinate", False
    clarifications: tuple[Clarification, ...]
    settled: bool

    def summary(self) -> str:
        return "Add the answers to the brief" if self.settled else "Put the Editor's questions"


class ProposeOutline(Task[Nothing]):
    activity = "ProposeOutline"
    agent, capability, recorded = CHIEF_EDITOR, "coordinate", False
    outline: Outline

    def summary(self) -> str:
        return "Propose the outline"


class AdoptOutline(Task[Playbook]):
    """The playbook is drawn up again, since an engine may have slowed while the outline waited."""

    activity = "AdoptOutline"
    agent, capability, recorded = CHIEF_EDITOR, "coordinate", False
    outline: Outline
    # "accepted": the user has not seen it. "approved": they have. "edited": they wrote it.
    state: Literal["accepted", "approved", "edited"] = "accepted"

    def summary(self) -> str:
        return "Adopt the outline"


class CloseRun(Task[Publication]):
    activity = "CloseRun"
    agent, capability, recorded = CHIEF_EDITOR, "coordinate", False
    status: Status
    cause: Cause | None = None
    version: int | None = None
    # A hash of the question, so that a workflow with the same id but another question cannot close
    # the run.
    question: str = ""
    failed_formats: tuple[str, ...] = ()  # Each as a gap to add to the report.
    envelopes: tuple[Envelope, ...] = ()

    def summary(self) -> str:
        return f"Close the run as {self.status}"

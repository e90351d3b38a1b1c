"""Writing and revising a section."""

from activities.tasks.base import SectionTask
from masthead.agents.roster import (
    DISTILLER,
    RESEARCHER,
    REVISER,
    WRITER,
)
from masthead.models.base import Frozen
from masthead.models.messages import Objection
from masthead.models.parts import ANSWER, SectionResult


class OpenQuestion(Frozen):
    text: str
    search: str


class DraftCard(Frozen):
    """What a workflow needs to know of a draft. The text is in Postgres."""

    id: str
    words: int
    sound: int  # Claims that have failed no check.
    failing: int
    unchecked: int  # Statements on which the Fact Checker has given no verdict.
    unanswered: int = 0  # Of those, how many it will not be asked about again.
    shortfalls: tuple[Objection, ...] = ()  # Of length or form. They get one revision.
    open: tuple[OpenQuestion, ...] = ()  # What it says is missing, and has yet to be looked up.


class Write(SectionTask[DraftCard]):
    activity = "Write"
    agent, capability = RESEARCHER, "write"
    # A resumed run may rank passages differently. The recorded draft lists those that it used.
    incidental = frozenset({"passages", "notes"})
    passages: tuple[str, ...]
    notes: str | None = None
    builds_on: tuple[SectionResult, ...] = ()
    earlier: str | None = None
    again: bool = False  # The first draft found nothing in its passages.
    edited_version: int = 0  # A question that is asked again after an edit needs a new answer.

    def summary(self) -> str:
        return f"Researcher: draft from {len(self.passages)} passages"

    def identity(self) -> str:
        # A question that is asked again, after a refresh, must not get its old answer.
        return super().identity() + ("".join(self.passages) if self.part == ANSWER else "")


class SumUp(SectionTask[DraftCard]):
    activity = "SumUp"
    agent, capability = WRITER, "write"
    findings: tuple[SectionResult, ...]
    earlier: str | None = None  # Its draft in the last version of the report.

    def summary(self) -> str:
        return f"Writer: draft the {str(self.part).partition('-')[0]}"


class Revise(SectionTask[DraftCard]):
    activity = "Revise"
    agent, capability = REVISER, "write"
    incidental = frozenset({"independent", "found"})
    draft: str
    objections: tuple[Objection, ...]
    independent: tuple[str, ...] = ()
    found: tuple[str, ...] = ()  # Passages on the questions that the draft leaves open.
    only_faults: bool = False  # No sentence that has passed its checks may change.

    def summary(self) -> str:
        return "Reviser: patch the sentences at fault" + ", and add what was found" * bool(
            self.found
        )


class Distilled(Frozen):
    notes: str  # The id of the notes, by passage.


class Distil(SectionTask[Distilled]):
    activity = "Distil"
    agent, capability = DISTILLER, "write"
    incidental = frozenset({"passages"})
    passages: tuple[str, ...]

    def summary(self) -> str:
        return f"Distiller: condense {len(self.passages)} further passages"

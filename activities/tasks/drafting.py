"""Drafting, checking and revising a section."""

from typing import Literal

from activities.tasks.base import SectionTask
from masthead.agents.roster import (
    ARBITER,
    CHIEF_EDITOR,
    FACT_CHECKER,
    RESEARCHER,
    REVIEWER,
    REVISER,
    WRITER,
    name_of,
)
from masthead.models.base import Frozen
from masthead.models.jobs import Answer
from masthead.models.makeup import ANSWER, SectionResult
from masthead.models.messages import Objection, Vote


class DraftCard(Frozen):
    """What a workflow needs to know of a draft. The text is in Postgres."""

    id: str
    words: int
    sound: int  # Claims that have failed no check.
    failing: int
    unchecked: int  # Statements that the Fact Checker has yet to see.
    shortfalls: tuple[Objection, ...] = ()  # Of length or form. They are worth one revision.


class Write(SectionTask[DraftCard]):
    activity = "Write"
    agent, capability = RESEARCHER, "write"
    # A resumed run may rank its passages a little differently. The draft names its own.
    incidental = frozenset({"passages", "notes"})
    passages: tuple[str, ...]
    notes: str | None = None
    builds_on: tuple[SectionResult, ...] = ()
    earlier: str | None = None

    def summary(self) -> str:
        return f"Researcher: draft from {len(self.passages)} passages"

    def identity(self) -> str:
        # A question that is asked again, after a refresh, must not get its old answer.
        return super().identity() + ("".join(self.passages) if self.part == ANSWER else "")


class Frame(SectionTask[DraftCard]):
    activity = "Frame"
    agent, capability = WRITER, "write"
    findings: tuple[SectionResult, ...]

    def summary(self) -> str:
        return f"Writer: draft the {self.part}"


class FindStale(SectionTask[DraftCard]):
    activity = "FindStale"
    agent, capability, recorded = CHIEF_EDITOR, "coordinate", False
    draft: str
    before: tuple[SectionResult, ...]
    after: tuple[SectionResult, ...]

    def summary(self) -> str:
        return "See whether review changed what it rests on"


class Checked(Frozen):
    draft: DraftCard
    vote: Vote


class CheckFacts(SectionTask[Checked]):
    activity = "CheckFacts"
    agent, capability = FACT_CHECKER, "review"
    draft: str

    def summary(self) -> str:
        return "Fact Checker: check the claims"


class Review(SectionTask[Vote]):
    activity = "Review"
    agent, capability = REVIEWER, "review"
    draft: str
    member: str
    earlier: tuple[Objection, ...] = ()

    def summary(self) -> str:
        return f"{name_of(self.member)}: review the {'revision' if self.earlier else 'draft'}"

    def performer(self) -> str:
        return self.member


class Ruling(Frozen):
    ruling: Literal["uphold", "overrule", "investigate"]
    reason: str
    query: str = ""


class Arbitrate(SectionTask[Ruling]):
    activity = "Arbitrate"
    agent, capability = ARBITER, "review"
    incidental = frozenset({"independent"})
    draft: str
    votes: tuple[Vote, ...]
    searched: bool = False
    independent: tuple[str, ...] = ()

    def summary(self) -> str:
        return (
            "Arbiter: rule on the new evidence" if self.searched else "Arbiter: rule on the votes"
        )


class Revise(SectionTask[DraftCard]):
    activity = "Revise"
    agent, capability = REVISER, "write"
    incidental = frozenset({"independent"})
    draft: str
    objections: tuple[Objection, ...]
    independent: tuple[str, ...] = ()

    def summary(self) -> str:
        return "Reviser: patch the sentences at fault"


class ComposeAnswer(SectionTask[Answer]):
    activity = "ComposeAnswer"
    agent, capability, recorded = CHIEF_EDITOR, "coordinate", False
    result: SectionResult

    def summary(self) -> str:
        return "Put the answer together"
